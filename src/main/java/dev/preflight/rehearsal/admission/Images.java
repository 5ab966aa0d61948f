package dev.preflight.rehearsal.admission;

import dev.preflight.kube.Container;
import dev.preflight.kube.Pod;
import dev.preflight.rehearsal.cluster.Baseline;
import dev.preflight.rehearsal.cluster.SimulatedNode;
import dev.preflight.rehearsal.cluster.SimulatedPod;
import dev.preflight.rehearsal.rollout.NodeLabels;
import dev.preflight.rehearsal.scheduling.NodeConstraints;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What the cluster shows of whether an image starts on a node. No registry is asked. */
public final class Images {

  private static final Map<String, Pattern> NAMED_FOR =
      Map.of(
          "amd64", Pattern.compile("amd64|x86[-_]64"), "arm64", Pattern.compile("arm64|aarch64"));

  private final Baseline baseline;
  private final Map<String, String> architectures = new HashMap<>();
  private final Map<String, Map<String, Pod>> failingPulls = new HashMap<>();
  private final Map<String, Set<String>> runningOn = new HashMap<>();

  public Images(Baseline baseline) {
    this.baseline = baseline;
    baseline
        .nodes()
        .forEach(
            node ->
                node.label(NodeLabels.ARCH).ifPresent(it -> architectures.put(node.name(), it)));
  }

  public Optional<Setback> failure(SimulatedPod pod, SimulatedNode node) {
    Map<String, Pod> failing = failingPulls.computeIfAbsent(pod.namespace(), this::failingPullsIn);
    String arch = node.labels().get(NodeLabels.ARCH);
    for (Container container : pod.spec().containers()) {
      String image = container.image();
      Pod witness = failing.get(image);
      if (witness != null && !isCached(image, node)) {
        return Optional.of(
            new Setback(
                Setback.Cause.IMAGE_PULL,
                "pod %s cannot pull %s now, and a new pod has to pull it too"
                    .formatted(witness.name(), image),
                witness.owner().equals(pod.pod().owner())));
      }
      if (pod.spec().lifecycle().neverPulled().contains(image) && !isCached(image, node)) {
        return Optional.of(
            new Setback(
                Setback.Cause.IMAGE_NEVER_PULLED,
                image
                    + " has imagePullPolicy Never, so it starts only if the node already holds it",
                false));
      }
      if (arch != null
          && changesArchitecture(pod, arch)
          && isNamedForAnother(image, arch)
          && !runsOn(image, arch)) {
        return Setback.of(
            Setback.Cause.ARCHITECTURE,
            "it lands on an %s node, and %s is named for another architecture"
                .formatted(arch, image));
      }
    }
    return Optional.empty();
  }

  /** Those that nothing shows to run on the node's architecture, where that is new to the pod. */
  public List<String> unproven(SimulatedPod pod, SimulatedNode node) {
    String arch = node.labels().get(NodeLabels.ARCH);
    if (arch == null || !changesArchitecture(pod, arch) || asksFor(pod, arch)) {
      return List.of();
    }
    return pod.spec().images().stream()
        .filter(image -> !runsOn(image, arch) && !isNamedFor(image, arch))
        .distinct()
        .toList();
  }

  private static boolean asksFor(SimulatedPod pod, String arch) {
    return NodeConstraints.of(pod.spec(), List.of())
            .conditions()
            .anyMatch(it -> it.values().contains(arch))
        || pod.spec().placement().tolerations().stream().anyMatch(it -> it.value().equals(arch));
  }

  private boolean changesArchitecture(SimulatedPod pod, String arch) {
    return pod.pod()
        .nodeName()
        .map(architectures::get)
        .filter(old -> !old.equals(arch))
        .isPresent();
  }

  private static boolean isNamedForAnother(String image, String arch) {
    return !isNamedFor(image, arch)
        && NAMED_FOR.keySet().stream().anyMatch(other -> isNamedFor(image, other));
  }

  private static boolean isNamedFor(String image, String arch) {
    Pattern name = NAMED_FOR.get(arch);
    return name != null && name.matcher(image).find();
  }

  private boolean runsOn(String image, String arch) {
    return runningOn
        .computeIfAbsent(
            arch,
            unused ->
                baseline.index().pods().stream()
                    .filter(
                        pod ->
                            pod.ready()
                                && pod.nodeName().map(architectures::get).equals(Optional.of(arch)))
                    .flatMap(pod -> pod.spec().images().stream())
                    .collect(Collectors.toSet()))
        .contains(image);
  }

  private boolean isCached(String image, SimulatedNode node) {
    return node.original()
        && baseline.index().podsOn(node.name()).stream()
            .anyMatch(pod -> pod.ready() && pod.spec().images().contains(image));
  }

  /** Another namespace has other pull secrets, so its failures prove nothing here. */
  private Map<String, Pod> failingPullsIn(String namespace) {
    Map<String, Pod> failing = new HashMap<>();
    baseline
        .podsIn(namespace)
        .forEach(
            it ->
                it.pod()
                    .unpullableImage()
                    .ifPresent(image -> failing.putIfAbsent(image, it.pod())));
    return failing;
  }
}
