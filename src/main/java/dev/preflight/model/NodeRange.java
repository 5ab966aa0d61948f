package dev.preflight.model;

import dev.preflight.live.Fact;
import dev.preflight.plan.Address;
import java.util.List;

/**
 * An address range that nodes are not in today and that the apply makes or moves them to.
 *
 * @param setting where the range is written
 * @param users the machines or groups that get an address in it; none when it is only prepared
 * @param reserved the cluster's own ranges, which it must stay clear of
 */
public record NodeRange(
    String cidr, Setting setting, List<Address> users, Fact<List<Reserved>> reserved) {

  /** {@code name} is such as "the pod range". */
  public record Reserved(String cidr, String name) {}
}
