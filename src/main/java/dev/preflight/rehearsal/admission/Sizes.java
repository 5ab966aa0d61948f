package dev.preflight.rehearsal.admission;

import dev.preflight.kube.ContainerSize;
import dev.preflight.kube.LimitRange;
import dev.preflight.kube.PodSpec;
import dev.preflight.kube.Resources;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiPredicate;
import java.util.function.ToLongFunction;

/** A pod's containers, as LimitRanges and quotas see them. */
record Sizes(List<ContainerSize> containers) {

  static Sizes of(PodSpec spec) {
    return new Sizes(spec.lifecycle().sizes());
  }

  /** Containers that the template lacks were injected, and keep their sizes. */
  Sizes resetTo(PodSpec template) {
    return new Sizes(
        containers.stream()
            .map(
                own ->
                    of(template).containers.stream()
                        .filter(it -> it.name().equals(own.name()))
                        .findFirst()
                        .orElse(own))
            .toList());
  }

  Sizes withDefaults(List<LimitRange> ranges) {
    return ranges.isEmpty()
        ? this
        : new Sizes(containers.stream().map(it -> withDefaults(it, ranges)).toList());
  }

  private static ContainerSize withDefaults(ContainerSize container, List<LimitRange> ranges) {
    Map<String, Long> requests = new TreeMap<>(container.requests());
    Map<String, Long> limits = new TreeMap<>(container.limits());
    for (LimitRange range : ranges) {
      for (LimitRange.Bounds bounds : range.bounds()) {
        bounds.defaultRequest().forEach(requests::putIfAbsent);
        bounds.defaultLimit().forEach(limits::putIfAbsent);
      }
    }
    return new ContainerSize(container.name(), container.role(), requests, limits);
  }

  Map<String, Long> requests() {
    return ContainerSize.total(containers, ContainerSize::requests);
  }

  Map<String, Long> limits() {
    return ContainerSize.total(containers, ContainerSize::limits);
  }

  /** CPU and memory alone. */
  Resources requested() {
    Map<String, Long> all = requests();
    return new Resources(all.getOrDefault("cpu", 0L), all.getOrDefault("memory", 0L), 0, Map.of());
  }

  Optional<Setback> outside(List<LimitRange> ranges) {
    for (LimitRange range : ranges) {
      for (LimitRange.Bounds bounds : range.bounds()) {
        for (ContainerSize size :
            bounds.ofPod()
                ? List.of(new ContainerSize("", ContainerSize.Role.REGULAR, requests(), limits()))
                : containers) {
          Optional<String> why = breach(size, bounds);
          if (why.isPresent()) {
            return Setback.of(
                Setback.Cause.LIMIT_RANGE,
                "LimitRange %s %s, which %s does not meet"
                    .formatted(
                        range.name(),
                        why.get(),
                        bounds.ofPod() ? "the pod" : "container " + size.name()));
          }
        }
      }
    }
    return Optional.empty();
  }

  private static Optional<String> breach(ContainerSize size, LimitRange.Bounds bounds) {
    ToLongFunction<String> request = name -> size.requests().getOrDefault(name, 0L);
    ToLongFunction<String> limit = name -> size.limits().getOrDefault(name, Long.MAX_VALUE);
    BiPredicate<String, Long> below = (name, min) -> request.applyAsLong(name) < min;
    BiPredicate<String, Long> above =
        (name, max) -> Math.max(limit.applyAsLong(name), request.applyAsLong(name)) > max;
    BiPredicate<String, Long> overLimit =
        (name, any) -> request.applyAsLong(name) > limit.applyAsLong(name);
    BiPredicate<String, Long> overRatio =
        (name, ratio) ->
            limit.applyAsLong(name) * 1000.0 > (double) ratio * request.applyAsLong(name);
    String byDefault = "sets a default %s limit of %s, and so a request no higher";
    return first(bounds.min(), below, "asks for a %s request of at least %s")
        .or(() -> first(bounds.max(), above, "asks for a %s limit of at most %s"))
        .or(() -> first(bounds.defaultLimit(), overLimit, byDefault))
        .or(() -> first(bounds.maxRatio(), overRatio, "has a maxLimitRequestRatio for %s"));
  }

  private static Optional<String> first(
      Map<String, Long> bounds, BiPredicate<String, Long> broken, String words) {
    return new TreeMap<>(bounds)
        .entrySet().stream()
            .filter(it -> broken.test(it.getKey(), it.getValue()))
            .findFirst()
            .map(it -> words.formatted(it.getKey(), Resources.shown(it.getKey(), it.getValue())));
  }
}
