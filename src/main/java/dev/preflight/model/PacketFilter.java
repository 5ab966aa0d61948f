package dev.preflight.model;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** An ordered list of allow and deny rules: a network ACL, or a network security group. */
public record PacketFilter(List<Entry> entries, boolean allowsTheRest) {
  public static final PacketFilter OPEN = new PacketFilter(List.of(), true);

  /**
   * One rule.
   *
   * @param protocol tcp, udp, or empty for any
   * @param peer a CIDR block, or a name such as a service tag; {@code 0.0.0.0/0} for anyone
   */
  public record Entry(
      int priority,
      boolean inbound,
      boolean allows,
      String protocol,
      int from,
      int to,
      String peer) {
    private Entry unranked() {
      return new Entry(0, inbound, allows, protocol, from, to, peer);
    }
  }

  /** Traffic that nodes need. {@code peers} are the blocks or names that take in its other end. */
  public record Traffic(
      boolean inbound, String protocol, int port, Predicate<String> peers, String loss) {}

  public enum Passes {
    ALL,
    SOME,
    NONE
  }

  /**
   * The first entry that takes in the other end decides. A narrower allow before it lets some
   * through.
   */
  public Passes decide(Traffic traffic) {
    boolean some = false;
    for (Entry entry : entries.stream().sorted(Comparator.comparing(Entry::priority)).toList()) {
      if (entry.inbound == traffic.inbound
          && (entry.protocol.isEmpty() || entry.protocol.equals(traffic.protocol))
          && entry.from <= traffic.port
          && traffic.port <= entry.to) {
        if (entry.peer.equals("0.0.0.0/0") || traffic.peers.test(entry.peer)) {
          return entry.allows ? Passes.ALL : some ? Passes.SOME : Passes.NONE;
        }
        some |= entry.allows && !IpRange.covers(IpRange.PRIVATE, entry.peer);
      }
    }
    return allowsTheRest ? Passes.ALL : some ? Passes.SOME : Passes.NONE;
  }

  /**
   * Whether {@code after} lacks an allow that this has, or has a deny that is new or comes sooner.
   */
  public boolean narrowsTo(PacketFilter after) {
    Map<Entry, Integer> now = priorities();
    Map<Entry, Integer> next = after.priorities();
    List<Entry> allows = now.keySet().stream().filter(Entry::allows).toList();
    List<Entry> denies = next.keySet().stream().filter(it -> !it.allows).toList();
    if ((allowsTheRest && !after.allowsTheRest)
        || !next.keySet().containsAll(allows)
        || !now.keySet().containsAll(denies)) {
      return true;
    }
    for (Entry allow : allows) {
      for (Entry deny : denies) {
        if (allow.inbound == deny.inbound
            && precedes(now, allow, deny)
            && precedes(next, deny, allow)) {
          return true;
        }
      }
    }
    return false;
  }

  private Map<Entry, Integer> priorities() {
    return entries.stream().collect(Collectors.toMap(Entry::unranked, Entry::priority, Math::min));
  }

  private static boolean precedes(Map<Entry, Integer> priorities, Entry one, Entry other) {
    return priorities.getOrDefault(one, 0) < priorities.getOrDefault(other, 0);
  }
}
