package dev.preflight.eks.capacity;

import dev.preflight.model.Phrases;
import dev.preflight.model.SubnetLoad;

/**
 * How a CNI that hands out the network's own addresses stocks one node, as the VPC CNI does.
 *
 * @param enis those that can hold pods
 * @param slots what each holds besides its own address: single addresses, or /28 prefixes
 * @param maxPods the pool stops growing once it can serve this many
 */
public record WarmPool(int enis, int slots, int maxPods, boolean prefixes, Targets targets) {
  static final int PREFIX_SIZE = 16;

  /** What is kept spare. Either address target overrides the other two. */
  public record Targets(int enis, int prefixes, int addresses, int minimumAddresses) {
    public boolean countAddresses() {
      return addresses > 0 || minimumAddresses > 0;
    }

    /** With no spare address to keep, the CNI never asks for more than the minimum. */
    boolean stopAtMinimum() {
      return addresses == 0 && minimumAddresses > 0;
    }
  }

  /** What a node holds: each ENI has one IP address of its own besides. */
  public record Stock(int enis, int singles, int prefixes) {
    public SubnetLoad.Need need() {
      return new SubnetLoad.Need(enis + singles + PREFIX_SIZE * prefixes, prefixes);
    }

    /** Such as {@code 2 ENIs + 18 for pods}. */
    public String sum() {
      return Phrases.count(enis, "ENI")
          + " + "
          + (prefixes > 0
              ? Phrases.count(prefixes, "prefix") + " × " + PREFIX_SIZE
              : singles + " for pods");
    }
  }

  /** The most pods that can run, with those on the host's network. */
  int podLimit() {
    if (!targets.stopAtMinimum()) {
      return maxPods;
    }
    Stock stock = stockFor(0);
    return Math.min(
        maxPods, stock.singles + PREFIX_SIZE * stock.prefixes + EksAllocatable.HOST_NETWORK_PODS);
  }

  /** The steady state with this many pods that are not on the host's network. */
  public Stock stockFor(int pods) {
    if (enis < 1 || slots < 1) {
      return new Stock(Math.min(1, enis), 0, 0);
    }
    int forPods = targets.stopAtMinimum() ? 0 : pods + targets.addresses;
    int wanted = Math.min(maxPods, Math.max(forPods, targets.minimumAddresses));
    if (prefixes) {
      int blocks =
          targets.countAddresses()
              ? divideUp(wanted, PREFIX_SIZE)
              : wholeUnits(pods, PREFIX_SIZE, targets.prefixes);
      blocks = Math.min(blocks, enis * slots);
      return new Stock(Math.max(1, divideUp(blocks, slots)), 0, blocks);
    }
    int singles = targets.countAddresses() ? wanted : slots * wholeUnits(pods, slots, targets.enis);
    singles = Math.min(singles, enis * slots);
    return new Stock(Math.max(1, divideUp(singles, slots)), singles, 0);
  }

  /**
   * With a target of zero, another unit is still taken as soon as none of its addresses is free.
   */
  private int wholeUnits(int pods, int size, int spare) {
    int units = spare == 0 ? pods / size + 1 : divideUp(pods, size) + spare;
    return Math.min(units, divideUp(maxPods, size));
  }

  public static int divideUp(int amount, int parts) {
    return -Math.floorDiv(-amount, parts);
  }
}
