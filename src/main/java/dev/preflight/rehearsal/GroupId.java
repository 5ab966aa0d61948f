package dev.preflight.rehearsal;

import dev.preflight.model.NodeGroup;
import dev.preflight.plan.Address;

/** Tells groups apart. An address is not enough: every drifting NodePool has its cluster's. */
public record GroupId(Address address, String name) {

  static GroupId of(NodeGroup group) {
    return new GroupId(group.address(), group.name());
  }
}
