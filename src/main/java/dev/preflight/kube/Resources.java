package dev.preflight.kube;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongBinaryOperator;

/**
 * What a node offers or a pod asks for. A pod's requests count no {@code pods}.
 *
 * @param others ephemeral storage, huge pages and extended resources, in whole units, by name
 */
public record Resources(long cpuMillis, long memoryBytes, long pods, Map<String, Long> others) {
  public static final Resources NONE = new Resources(0, 0, 0, Map.of());

  public long other(String name) {
    return others.getOrDefault(name, 0L);
  }

  /** An amount as manifests write it. The key is a resource, or a quota's name for one. */
  public static String shown(String key, long amount) {
    if (key.endsWith("cpu")) {
      return amount + "m";
    }
    return key.endsWith("memory") || key.endsWith("storage") || key.contains("hugepages-")
        ? (amount >> 20) + "Mi"
        : Long.toString(amount);
  }

  /** The sum, which stops at the largest long instead of overflowing. */
  public Resources plus(Resources more) {
    return combine(more, ContainerSize::sum);
  }

  public Resources minus(Resources less) {
    return combine(less, (a, b) -> a - b);
  }

  /** The larger amount of each resource. */
  public Resources max(Resources other) {
    return combine(other, Math::max);
  }

  private Resources combine(Resources that, LongBinaryOperator operator) {
    Map<String, Long> combined = others;
    if (!that.others.isEmpty()) {
      Map<String, Long> sorted = new TreeMap<>(others);
      that.others.forEach(
          (name, amount) -> sorted.put(name, operator.applyAsLong(other(name), amount)));
      combined = Collections.unmodifiableMap(sorted);
    }
    return new Resources(
        operator.applyAsLong(cpuMillis, that.cpuMillis),
        operator.applyAsLong(memoryBytes, that.memoryBytes),
        operator.applyAsLong(pods, that.pods),
        combined);
  }
}
