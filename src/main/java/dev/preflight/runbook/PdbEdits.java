package dev.preflight.runbook;

import dev.preflight.io.Shell;
import dev.preflight.kube.ClusterIndex;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.LabelSelector;
import dev.preflight.kube.PodDisruptionBudget;
import dev.preflight.kube.Requirement;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.Draining;
import dev.preflight.rehearsal.Harm;
import dev.preflight.rehearsal.Impact;
import dev.preflight.rehearsal.Rehearsal;
import dev.preflight.rehearsal.eviction.EvictionDenial;
import dev.preflight.rehearsal.eviction.Relaxation;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.core.io.JsonStringEncoder;

/** The PDBs to add and to loosen so that drains go through, gathered from their rehearsals. */
final class PdbEdits {
  private final Map<String, Relaxation> loosened = new TreeMap<>();
  private final Map<WorkloadId, PodDisruptionBudget> added = new TreeMap<>();
  private final Map<WorkloadId, String> withoutSelector = new TreeMap<>();
  private final Map<String, String> releases = new HashMap<>();

  /** Takes in what a rehearsal met on behalf of these findings; true if any of it is new. */
  boolean learn(Rehearsal rehearsal, List<Finding> findings) {
    ClusterIndex index = rehearsal.index().orElse(null);
    if (index == null) {
      return false;
    }
    Set<WorkloadId> reported =
        findings.stream()
            .filter(it -> it.severity() != Severity.NOTE)
            .flatMap(it -> it.workloads().stream())
            .collect(Collectors.toSet());
    ClusterState state = rehearsal.cluster().state().known().orElseThrow();
    state.get(Kind.OWNERSHIP).known().stream()
        .flatMap(List::stream)
        .filter(it -> it.type().equals("PodDisruptionBudget"))
        .forEach(
            it ->
                it.release()
                    .ifPresent(name -> releases.put(it.namespace() + "/" + it.name(), name)));
    int before = loosened.size() + added.size();
    List<EvictionDenial> refusals = new ArrayList<>();
    for (Impact<Harm> impact : rehearsal.impacts()) {
      if (!reported.contains(impact.workload())) {
        continue;
      }
      // A looser PDB does not help a pod whose replacement cannot start.
      if (impact.harm() instanceof Harm.Refused refused
          && refused.draining().pdbs() == Draining.PdbHandling.HONOURED
          && refused.keeper().isEmpty()
          && refused
              .culprit()
              .filter(it -> it.replacement() || it.setback().isPresent())
              .isEmpty()) {
        refusals.add(refused.refusal());
      } else if (impact.harm() instanceof Harm.Unguarded) {
        guard(impact.workload(), index, state);
      }
    }
    Relaxation.of(refusals, index.pods()).forEach(it -> loosened.putIfAbsent(it.name(), it));
    return loosened.size() + added.size() > before;
  }

  private void guard(WorkloadId workload, ClusterIndex index, ClusterState state) {
    Optional<LabelSelector> selector =
        state.controllers().known().stream()
            .filter(it -> it.id().equals(workload))
            .findFirst()
            .flatMap(Controller::selector);
    List<String> taken =
        Stream.concat(state.budgets().known().orElseThrow().stream(), added.values().stream())
            .filter(it -> it.namespace().equals(workload.namespace()))
            .map(PodDisruptionBudget::name)
            .toList();
    PodDisruptionBudget pdb =
        new PodDisruptionBudget(
            workload.namespace(),
            workload.name()
                + (taken.contains(workload.name())
                    ? "-" + workload.kind().toLowerCase(Locale.ROOT)
                    : ""),
            selector,
            Optional.empty(),
            Optional.of(new PodDisruptionBudget.Amount(1, false)),
            false,
            Optional.empty(),
            Optional.empty());
    Optional<WorkloadId> other =
        index.pods().stream()
            .filter(pdb::covers)
            .map(index::workloadOf)
            .filter(it -> !it.equals(workload))
            .findFirst();
    if (selector.isEmpty()) {
      withoutSelector.put(
          workload, "an operator makes its pods, so ask for a PDB in that resource");
    } else if (other.isPresent()) {
      withoutSelector.put(
          workload,
          "its selector also matches pods of "
              + other.get()
              + ", so give them a label of their own first");
    } else {
      added.putIfAbsent(workload, pdb);
    }
  }

  /** The state with these edits made. */
  ClusterState in(ClusterState state) {
    return state.with(
        Kind.PDBS,
        pdbs -> Stream.concat(pdbs.stream().map(this::relaxed), added.values().stream()).toList());
  }

  private PodDisruptionBudget relaxed(PodDisruptionBudget pdb) {
    Relaxation edit = loosened.get(key(pdb));
    return edit == null ? pdb : edit.relaxed();
  }

  List<Relaxation> loosened() {
    return List.copyOf(loosened.values());
  }

  List<PodDisruptionBudget> added() {
    return List.copyOf(added.values());
  }

  /** What an apply by hand would not settle, since something else owns it. */
  List<String> notOurs() {
    List<String> lines = new ArrayList<>();
    String owned = "PDB %s belongs to %s, which would put it back: set %s there";
    for (Relaxation one : loosened.values()) {
      ownerOf(one.budget()).ifPresent(it -> lines.add(owned.formatted(one.name(), it, one.edit())));
    }
    withoutSelector.forEach((workload, why) -> lines.add(workload + " gets no PDB here: " + why));
    return lines;
  }

  /** YAML for kubectl apply. */
  List<String> manifests() {
    return Stream.concat(
            added.values().stream(),
            loosened.values().stream()
                .filter(it -> ownerOf(it.budget()).isEmpty())
                .map(Relaxation::relaxed))
        .flatMap(pdb -> yaml(pdb).stream())
        .toList();
  }

  private Optional<String> ownerOf(PodDisruptionBudget pdb) {
    return pdb.owner()
        .map(it -> it.kind() + " " + it.name())
        .or(() -> Optional.ofNullable(releases.get(key(pdb))).map(it -> "the Helm release " + it));
  }

  private static String key(PodDisruptionBudget pdb) {
    return pdb.namespace() + "/" + pdb.name();
  }

  /** The amount that is not wanted is written as null, or kubectl apply would leave the old one. */
  private static List<String> yaml(PodDisruptionBudget pdb) {
    LabelSelector selector = pdb.selector().orElseThrow();
    List<String> lines =
        new ArrayList<>(
            List.of(
                "---",
                "apiVersion: policy/v1",
                "kind: PodDisruptionBudget",
                "metadata:",
                "  name: " + quoted(pdb.name()),
                "  namespace: " + quoted(pdb.namespace()),
                "spec:",
                "  maxUnavailable: " + Relaxation.json(pdb.maxUnavailable()),
                "  minAvailable: " + Relaxation.json(pdb.minAvailable())));
    if (pdb.alwaysAllowsUnhealthy()) {
      lines.add("  unhealthyPodEvictionPolicy: AlwaysAllow");
    }
    lines.add(selector.matchesEverything() ? "  selector: {}" : "  selector:");
    if (!selector.matchLabels().isEmpty()) {
      lines.add("    matchLabels:");
      new TreeMap<>(selector.matchLabels())
          .forEach((key, value) -> lines.add("      " + quoted(key) + ": " + quoted(value)));
    }
    if (!selector.matchExpressions().isEmpty()) {
      lines.add("    matchExpressions:");
      for (Requirement it : selector.matchExpressions()) {
        List<String> values = it.values().stream().map(PdbEdits::quoted).toList();
        lines.add(
            "      - { key: %s, operator: %s, values: %s }"
                .formatted(quoted(it.key()), it.operator().spelling(), values));
      }
    }
    return lines;
  }

  static String create(PodDisruptionBudget pdb) {
    LabelSelector selector = pdb.selector().orElseThrow();
    Stream<String> expressions =
        selector.matchExpressions().stream()
            .map(
                it ->
                    it.values().isEmpty()
                        ? (it.operator() == Requirement.Operator.EXISTS ? "" : "!") + it.key()
                        : "%s %s (%s)"
                            .formatted(
                                it.key(),
                                it.operator().spelling().toLowerCase(Locale.ROOT),
                                String.join(",", it.values())));
    String labels =
        Stream.concat(
                new TreeMap<>(selector.matchLabels())
                    .entrySet().stream().map(it -> it.getKey() + "=" + it.getValue()),
                expressions)
            .collect(Collectors.joining(","));
    return Shell.command(
        "kubectl",
        "create",
        "pdb",
        pdb.name(),
        "--namespace=" + pdb.namespace(),
        "--selector=" + labels,
        "--max-unavailable=1");
  }

  private static String quoted(String text) {
    StringBuilder json = new StringBuilder("\"");
    JsonStringEncoder.getInstance().quoteAsString(text, json);
    return json.append('"').toString();
  }
}
