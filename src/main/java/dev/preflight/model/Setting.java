package dev.preflight.model;

import dev.preflight.plan.Address;
import dev.preflight.plan.Resource;

/** A place in the user's code: a resource's dotted attribute, or with an empty path its block. */
public record Setting(Address address, String path) {

  public static Setting of(Resource resource, String path) {
    return new Setting(resource.address(), path);
  }

  public static Setting block(Address address) {
    return new Setting(address, "");
  }
}
