package dev.preflight.rehearsal.admission;

import java.util.Optional;

/**
 * Why a pod's replacement is not admitted, or does not start.
 *
 * @param sure the inputs leave no room for it to go better
 */
public record Setback(Cause cause, String detail, boolean sure) {
  /** Each has a different way out. */
  public enum Cause {
    POD_SECURITY,
    SERVICE_ACCOUNT,
    PRIORITY_CLASS,
    RUNTIME_CLASS,
    LIMIT_RANGE,
    QUOTA_DEMANDS,
    QUOTA_FULL,
    WEBHOOK,
    IMAGE_PULL,
    IMAGE_NEVER_PULLED,
    ARCHITECTURE,
    NO_IP_ADDRESS;

    public boolean isMissingObject() {
      return this == SERVICE_ACCOUNT || this == PRIORITY_CLASS || this == RUNTIME_CLASS;
    }

    public boolean isAtStart() {
      return compareTo(IMAGE_PULL) >= 0;
    }
  }

  static Optional<Setback> of(Cause cause, String detail) {
    return Optional.of(new Setback(cause, detail, true));
  }

  public boolean isFullQuota() {
    return cause == Cause.QUOTA_FULL;
  }
}
