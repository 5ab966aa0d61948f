package dev.preflight.aws;

import java.util.Optional;

/** One of EC2's regional vCPU quotas. Each covers a set of families, on demand or as Spot. */
public record QuotaClass(String code, String name) {

  /** Empty for a family with no vCPU quota (Mac) or one newer than this list. */
  public static Optional<QuotaClass> of(String instanceType, boolean spot) {
    return switch (instanceType.split("[^a-z]", 2)[0]) {
      case "a", "c", "d", "h", "i", "im", "is", "m", "r", "t", "z" ->
          pick(spot, "Standard (A, C, D, H, I, M, R, T, Z)", "L-1216C47A", "L-34B43A08");
      case "dl" -> pick(spot, "DL", "L-6E869C2A", "L-85EED4F7");
      case "f" -> pick(spot, "F", "L-74FC7D96", "L-88CF9481");
      case "g", "gr", "vt" -> pick(spot, "G and VT", "L-DB2E81BA", "L-3819A6DF");
      case "inf" -> pick(spot, "Inf", "L-1945791B", "L-B5D1601B");
      case "p" -> pick(spot, "P", "L-417A185B", "L-7212CCBC");
      case "trn" -> pick(spot, "Trn", "L-2C3B7624", "L-6B0D517C");
      case "x" -> pick(spot, "X", "L-7295265B", "L-E3A00192");
      case "hpc" -> spot ? Optional.empty() : onDemand("HPC", "L-F7808C92");
      case "u" -> spot ? Optional.empty() : onDemand("High Memory", "L-43DA4232");
      default -> Optional.empty();
    };
  }

  private static Optional<QuotaClass> pick(
      boolean spot, String families, String onDemandCode, String spotCode) {
    return spot
        ? Optional.of(new QuotaClass(spotCode, "All " + families + " Spot Instance Requests"))
        : onDemand(families, onDemandCode);
  }

  private static Optional<QuotaClass> onDemand(String families, String code) {
    return Optional.of(new QuotaClass(code, "Running On-Demand " + families + " instances"));
  }
}
