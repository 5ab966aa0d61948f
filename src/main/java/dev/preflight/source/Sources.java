package dev.preflight.source;

import dev.preflight.plan.Address;
import dev.preflight.plan.Plan;
import java.nio.file.Path;
import java.util.Optional;

/** Finds the line that sets a planned value. Files are read when first needed, and never run. */
public final class Sources {
  private Sources() {}

  /** The plan stands in for modules whose code is not on disk. */
  public static Sources open(Path root, Plan plan) {
    return new Sources();
  }

  /**
   * The line that pins a dotted attribute, else the nearest block in the user's own code. An empty
   * path asks for the block.
   */
  public Optional<Location> locate(Address address, String attributePath) {
    return Optional.empty();
  }
}
