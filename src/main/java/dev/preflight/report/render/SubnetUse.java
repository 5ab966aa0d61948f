package dev.preflight.report.render;

import dev.preflight.model.SubnetLoad;
import java.util.HashMap;
import java.util.Map;

/** A subnet at the peak of the apply: demands of one stage add up, and the largest stage counts. */
record SubnetUse(SubnetLoad load, SubnetLoad.Need least, SubnetLoad.Need peak) {
  /** Worst first. */
  enum Fit {
    SHORT,
    TIGHT,
    UNPROVEN,
    FITS
  }

  static SubnetUse of(SubnetLoad load) {
    Map<Integer, SubnetLoad.Need> stages = new HashMap<>();
    load.demands()
        .forEach(demand -> stages.merge(demand.stage(), demand.full(), SubnetLoad.Need::plus));
    return new SubnetUse(
        load,
        load.demands().stream()
            .map(SubnetLoad.Demand::least)
            .reduce(SubnetLoad.Need.NONE, SubnetLoad.Need::max),
        stages.values().stream().reduce(SubnetLoad.Need.NONE, SubnetLoad.Need::max));
  }

  Fit fit() {
    return load.room().known().map(this::fitIn).orElse(Fit.UNPROVEN);
  }

  private Fit fitIn(SubnetLoad.Room room) {
    if (exceeds(least, room)) {
      return Fit.SHORT;
    }
    if (exceeds(peak, room)) {
      return Fit.TIGHT;
    }
    boolean blocksKnown = peak.blocks() == 0 || room.freeBlocks().known().isPresent();
    return room.measured() && blocksKnown && load.gaps().isEmpty() ? Fit.FITS : Fit.UNPROVEN;
  }

  private static boolean exceeds(SubnetLoad.Need need, SubnetLoad.Room room) {
    return need.addresses() > room.free()
        || room.freeBlocks().known().filter(free -> need.blocks() > free).isPresent();
  }
}
