package dev.preflight.aws.vpc;

import dev.preflight.io.json.Value;
import dev.preflight.model.IpRange;
import java.util.List;
import java.util.Locale;

/**
 * One thing that a security group allows.
 *
 * @param group the key of the group that it is in
 * @param protocol tcp, udp, -1 for all, or another number
 * @param peer a group's key, a CIDR block or a prefix list's id
 */
public record SecurityGroupRule(
    String group, boolean inbound, String protocol, int from, int to, String peer) {

  public static SecurityGroupRule of(String group, boolean inbound, Value rule, String peer) {
    Value named = rule.get("protocol").isUnset() ? rule.get("ip_protocol") : rule.get("protocol");
    String protocol =
        switch (named.text().orElse("-1").toLowerCase(Locale.ROOT)) {
          case "all", "-1" -> "-1";
          case "6", "tcp" -> "tcp";
          case "17", "udp" -> "udp";
          default -> "other";
        };
    boolean all = protocol.equals("-1");
    return new SecurityGroupRule(
        group,
        inbound,
        protocol,
        all ? 0 : rule.get("from_port").integer().orElse(0),
        all ? 65535 : rule.get("to_port").integer().orElse(65535),
        peer);
  }

  public boolean opens(String wantedProtocol, int port) {
    return (protocol.equals("-1") || protocol.equals(wantedProtocol)) && from <= port && port <= to;
  }

  /** A peer that is yet to be made may be the old one's successor. */
  boolean covers(SecurityGroupRule lost) {
    boolean samePeer =
        peer.equals(lost.peer)
            || peer.equals("0.0.0.0/0")
            || IpRange.covers(List.of(peer), lost.peer)
            || !peer.matches("(sg|pl)-.*|.*/\\d+");
    return inbound == lost.inbound
        && samePeer
        && opens(lost.protocol, lost.from)
        && opens(lost.protocol, lost.to);
  }

  /** ICMP, SSH and RDP, which no workload is reached by. */
  public boolean isForAdministration() {
    return protocol.equals("other") || (from == to && (from == 22 || from == 3389));
  }

  /** Such as {@code tcp 443 from sg-0a1b}. */
  public String describe() {
    String ports =
        protocol.equals("-1")
            ? "all traffic"
            : protocol + " " + (from == to ? from : from + "-" + to);
    return ports + (inbound ? " from " : " to ") + peer;
  }
}
