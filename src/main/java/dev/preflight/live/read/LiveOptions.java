package dev.preflight.live.read;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/**
 * How to reach the cluster and the cloud.
 *
 * @param helmReleases also read Helm's release Secrets, to find API versions that an upgrade drops
 * @param environment the process's environment variables
 */
public record LiveOptions(
    Mode mode,
    Optional<Path> kubeconfig,
    Optional<String> context,
    Optional<String> profile,
    Optional<String> region,
    boolean helmReleases,
    Map<String, String> environment) {

  /** How hard to try. */
  public enum Mode {
    /** Open no connection. */
    OFFLINE,
    /** Use only a matching kubeconfig context and credentials from the environment or a profile. */
    AT_HAND,
    /** Everything must be read, by any means. */
    LIVE
  }
}
