package dev.preflight.model;

import dev.preflight.fact.Fact;
import java.util.List;

/** A quota, and what this apply asks of it. */
public record QuotaLoad(
    String name, String region, Unit unit, Fact<Usage> usage, List<Demand> demands) {

  public enum Unit {
    VCPU,
    GIB;

    public String of(long amount) {
      return this == VCPU ? Phrases.count(amount, "vCPU") : amount + " GiB";
    }
  }

  public record Usage(int limit, int used) {
    public int left() {
      return Math.max(0, limit - used);
    }
  }

  /** As {@link SubnetLoad.Demand}, in the quota's unit. An estimate has a least need of zero. */
  public record Demand(
      AttributeRef setting,
      Requester requester,
      int least,
      int full,
      List<String> sums,
      String fix) {
    public String subject() {
      return requester.doing();
    }
  }

  public long peak() {
    return demands.stream().mapToLong(Demand::full).sum();
  }

  public Fit fit() {
    if (!(usage instanceof Fact.Known<Usage> known)) {
      return Fit.UNPROVEN;
    }
    int left = known.value().left();
    if (demands.stream().anyMatch(demand -> demand.least() > left)) {
      return Fit.SHORT;
    }
    return peak() > left ? Fit.TIGHT : Fit.FITS;
  }
}
