package dev.preflight.rules.capacity;

import dev.preflight.model.IpRange;
import dev.preflight.model.NodeRange;
import dev.preflight.rules.Concern;
import dev.preflight.rules.Draft;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedAnalysis;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.List;

/** A new node range is public IP address space. */
public final class CidrNotPrivate implements Rule<SharedAnalysis> {

  /** Not routed on the internet either: carriers' shared space, and the range for benchmarks. */
  private static final List<String> SET_ASIDE = List.of("100.64.0.0/10", "198.18.0.0/15");

  @Override
  public String id() {
    return "cidr-not-private";
  }

  @Override
  public Concern concern() {
    return Concern.NODE_RANGE;
  }

  @Override
  public void check(SharedAnalysis shared, Findings out) {
    for (NodeRange range : shared.model().ranges()) {
      range.gap().ifPresent(out::notChecked);
      if (IpRange.parse(range.cidr()).filter(IpRange::isIpv4).isPresent()
          && !IpRange.covers(IpRange.PRIVATE, range.cidr())) {
        report(range, out).related(range.users()).at(range.setting());
      }
    }
  }

  private static Draft report(NodeRange range, Findings out) {
    ResourceAddress address = range.setting().address();
    return IpRange.covers(SET_ASIDE, range.cidr())
        ? out.note(
            address,
            range.cidr()
                + " is outside RFC 1918, though not routed on the internet; a carrier or VPN may use it too.")
        : out.warning(
                address, "The new node range " + range.cidr() + " is public IP address space.")
            .evidence(
                "the private ranges are 10.0.0.0/8, 172.16.0.0/12 (172.16.0.0 to 172.31.255.255) and 192.168.0.0/16",
                "it works inside the network, but hides the real owners of those IP addresses and misses rules written for private ranges")
            .fix("choose a private range, unless these IP addresses are yours");
  }
}
