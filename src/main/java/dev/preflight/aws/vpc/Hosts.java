package dev.preflight.aws.vpc;

import dev.preflight.model.Cause;
import dev.preflight.model.IpRange;
import java.util.List;
import java.util.Optional;

/**
 * One end of a connection, as security groups see it on one side of the apply.
 *
 * @param groups the keys of its security groups
 * @param cidrs those of its subnets; none when the plan does not show them all
 * @param move the change that puts it in other security groups
 */
public record Hosts(List<String> groups, List<String> cidrs, Optional<Cause> move) {
  private static final List<String> INTERNAL =
      List.of("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10");

  /** Whether a permission's peer takes in these hosts, or may. */
  public boolean mayBe(String peer) {
    if (mayBeAll(peer)) {
      return true;
    }
    if (!peer.contains("/") || peer.contains(":")) {
      return false;
    }
    return cidrs.isEmpty()
        ? IpRange.covers(INTERNAL, peer)
        : cidrs.stream().anyMatch(cidr -> IpRange.covers(List.of(peer), cidr));
  }

  /** The ranges of its subnets that none of these peers takes in, even in part. */
  public List<String> leftOutBy(List<String> peers) {
    if (peers.stream().anyMatch(this::mayBeAll)) {
      return List.of();
    }
    List<IpRange> ranges =
        IpRange.parseAll(peers.stream().filter(peer -> peer.contains("/")).toList());
    return IpRange.parseAll(cidrs).stream()
        .filter(own -> ranges.stream().noneMatch(own::overlaps))
        .map(IpRange::toString)
        .toList();
  }

  /** Whether it is certain that a peer takes in some of these hosts. */
  public boolean is(String peer) {
    return groups.contains(peer)
        || peer.equals("0.0.0.0/0")
        || (!cidrs.isEmpty() && !peer.startsWith("pl-") && mayBe(peer));
  }

  private boolean mayBeAll(String peer) {
    return SecurityGroups.isAmong(peer, groups)
        || peer.equals("0.0.0.0/0")
        || peer.startsWith("pl-");
  }
}
