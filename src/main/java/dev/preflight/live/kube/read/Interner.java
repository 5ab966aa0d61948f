package dev.preflight.live.kube.read;

import dev.preflight.live.kube.Owner;
import dev.preflight.live.kube.PodSpec;
import dev.preflight.plan.Value;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Keeps one copy of what thousands of pods repeat. */
final class Interner {
  private final Map<String, String> texts = new HashMap<>();
  private final Map<Map<String, String>, Map<String, String>> labels = new HashMap<>();
  private final Map<Optional<Owner>, Optional<Owner>> owners = new HashMap<>();
  private final Map<PodSpec, PodSpec> specs = new HashMap<>();

  private Field lastSource = Field.root(Value.ABSENT);
  private @Nullable PodSpec lastSpec;

  String text(String text) {
    return texts.computeIfAbsent(text, first -> first);
  }

  Map<String, String> labels(Map<String, String> map) {
    return labels.computeIfAbsent(map, first -> first);
  }

  Optional<Owner> owner(Optional<Owner> owner) {
    return owners.computeIfAbsent(owner, first -> first);
  }

  /** Replicas are listed together, so a spec is most often the last one again, on another node. */
  PodSpec spec(Field spec) {
    if (lastSpec == null || !spec.equalsApartFrom("nodeName", lastSource)) {
      lastSpec = specs.computeIfAbsent(PodSpecs.of(spec), first -> first);
      lastSource = spec;
    }
    return lastSpec;
  }
}
