package dev.preflight.rules;

/** What a rule's findings mean to the runbook and the pictures, which know no rule by its id. */
public enum Concern {
  /** New nodes lack the IP addresses to start. */
  IP_ADDRESSES,
  /** New nodes lack the quota to start. */
  QUOTA,
  /** New nodes do not launch or join, for another reason. */
  NEW_NODES,
  /** Taking the upgrade in the runbook's order resolves it. */
  UPGRADE_ORDER,
  /** Moving the pods by the runbook's steps resolves it. */
  MOVING_PODS,
  /** The same, for a pod that a drain cannot evict. */
  STALLED_DRAIN,
  /** The IP range that nodes move to is a bad choice. */
  NODE_RANGE,
  /**
   * The runbook's procedure for its resource is another way to make the change, which avoids it.
   */
  OTHER_WAY,
  OTHER;

  public boolean isRoom() {
    return this == IP_ADDRESSES || this == QUOTA;
  }
}
