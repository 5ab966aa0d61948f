package dev.preflight.rehearsal.world;

import dev.preflight.live.kube.LabelSelector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One namespace's pods by label. A label key is indexed when a selector first asks for it. */
final class PodIndex {
  private final List<Replica> pods = new ArrayList<>();
  private final Map<String, Map<String, List<Replica>>> byLabel = new HashMap<>();

  void add(Replica pod) {
    pods.add(pod);
    byLabel.forEach((key, byValue) -> file(pod, key, byValue));
  }

  List<Replica> matching(LabelSelector selector) {
    List<Replica> fewest = pods;
    for (Map.Entry<String, String> label : SelectorIndex.requiredLabels(selector)) {
      List<Replica> labelled =
          byLabel
              .computeIfAbsent(label.getKey(), this::index)
              .getOrDefault(label.getValue(), List.of());
      if (labelled.size() < fewest.size()) {
        fewest = labelled;
      }
    }
    List<Replica> matching = new ArrayList<>();
    for (Replica pod : fewest) {
      if (!pod.gone() && selector.matches(pod.labels())) {
        matching.add(pod);
      }
    }
    return matching;
  }

  private Map<String, List<Replica>> index(String key) {
    Map<String, List<Replica>> byValue = new HashMap<>();
    pods.forEach(pod -> file(pod, key, byValue));
    return byValue;
  }

  private static void file(Replica pod, String key, Map<String, List<Replica>> byValue) {
    String value = pod.labels().get(key);
    if (value != null) {
      byValue.computeIfAbsent(value, unused -> new ArrayList<>()).add(pod);
    }
  }
}
