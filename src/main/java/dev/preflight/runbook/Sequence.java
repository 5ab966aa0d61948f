package dev.preflight.runbook;

import dev.preflight.model.Cluster;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Finding;
import dev.preflight.runbook.Runbook.Passage;
import dev.preflight.runbook.Runbook.Procedure;
import dev.preflight.runbook.Runbook.Step;
import dev.preflight.terraform.Edit;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns a plan into one numbered sequence of patches, with all that it runs into said first. */
final class Sequence {
  /** Each one takes rehearsals of its own, and nobody follows hundreds. */
  private static final int MOST_MOVES = 12;

  private final RunbookInput input;
  private final StepWriter out;
  private final List<ClusterSteps> clusters;
  private final Map<Finding, Repair> repairs = new LinkedHashMap<>();

  Sequence(RunbookInput input) {
    this.input = input;
    out = new StepWriter(input);
    clusters =
        input.sites().stream()
            .filter(it -> it.cluster().survives())
            .map(it -> new ClusterSteps(out, it))
            .filter(ClusterSteps::hasSteps)
            .toList();
  }

  Optional<Procedure> write() {
    List<ResourceAddress> about =
        clusters.stream().flatMap(ClusterSteps::subjects).distinct().toList();
    int moves = clusters.stream().mapToInt(ClusterSteps::size).sum();
    if (clusters.isEmpty()) {
      return Optional.empty();
    } else if (moves > MOST_MOVES) {
      return Optional.of(
          new Procedure(
              "Change " + Phrases.count(moves, "node group"),
              "A runbook takes at most "
                  + MOST_MOVES
                  + " node groups. Plan fewer at a time to get their steps.",
              Optional.empty(),
              List.of(),
              about));
    }
    for (Finding finding : input.alarms()) {
      if (!about.contains(finding.address())) {
        input
            .repair(finding)
            .ifPresentOrElse(
                repair -> repairs.put(finding, repair), () -> out.standing.add(finding));
      }
    }
    out.standing.forEach(finding -> out.foreseen.put(finding, ""));
    out.atOnce.addAll(edits(Repair.When.NOW));
    input.analysis().model().clusters().stream()
        .flatMap(it -> it.groups().stream())
        .filter(it -> it.isTouched() && clusters.stream().noneMatch(steps -> steps.hasStepsFor(it)))
        .forEach(
            it -> {
              out.unheld.add(it.address());
              out.unheld.addAll(it.related());
            });
    clusters.forEach(ClusterSteps::hold);
    begin();
    clusters.forEach(
        it ->
            it.write(
                edits(Repair.When.WITH_NEW_VERSION).stream()
                    .filter(edit -> isPartOf(it.cluster(), edit.address()))
                    .toList()));

    List<Step> steps = new ArrayList<>();
    if (!out.foreseen.isEmpty()) {
      steps.add(foreseen());
    }
    steps.add(baseline());
    if (out.hasBlindDrain) {
      steps.add(DrainSteps.lookForPdbs());
    }
    out.pdbs.forEach((key, pdbs) -> DrainSteps.preparePdbs(pdbs, where(key)).ifPresent(steps::add));
    steps.addAll(out.steps);
    out.pdbs.forEach((key, pdbs) -> DrainSteps.restorePdbs(pdbs, where(key)).ifPresent(steps::add));
    Procedure procedure =
        new Procedure(
            clusters.stream().map(ClusterSteps::title).collect(Collectors.joining("; ")),
            summary(),
            out.choices.size() == 1
                ? Optional.of(out.choices.get(0).comparison())
                : Optional.empty(),
            steps,
            about);
    return Optional.of(Aiming.of(input.options(), clusters.size()).aimed(procedure));
  }

  /** What no hold can put off, and then what has to come before everything else. */
  private void begin() {
    Cluster first = clusters.get(0).cluster();
    List<NodeGroup> retired = clusters.stream().flatMap(it -> it.emptyRetired().stream()).toList();
    if (!retired.isEmpty()) {
      DrainSteps.delete(
          out,
          first,
          retired,
          new Stages.Apply(
              Map.of(),
              List.of(),
              retired.stream().map(NodeGroup::address).collect(Collectors.toSet())));
    }
    List<Edit> fixes = edits(Repair.When.EARLIER);
    List<Edit> settings = clusters.stream().flatMap(it -> it.lateSettings().stream()).toList();
    if (!fixes.isEmpty() || (!settings.isEmpty() && !out.stages.hasBegun())) {
      String title = "Apply what has to come first";
      String text =
          "These must be in force before the version changes: "
              + Phrases.list(
                  Stream.concat(
                          fixes.stream().map(Edit::instruction),
                          settings.stream().map(it -> "the new " + it.path()))
                      .toList())
              + ".";
      out.add(
          title,
          out.apply(title, text, first, new Stages.Apply(Map.of(), fixes, Set.of()), false),
          Passage.of("The apply succeeds, and no node is replaced."),
          Passage.of("Revert the edit and apply."),
          fixes.stream().map(Edit::address).toList());
    }
    out.stages.settle(fixes);
    out.stages.settle(settings);
  }

  private Step foreseen() {
    List<Finding> findings =
        out.foreseen.keySet().stream().sorted(Comparator.comparing(Finding::severity)).toList();
    List<String> points = findings.stream().map(this::point).distinct().toList();
    return new Step(
            "Settle what the steps run into",
            new Passage(
                "No step clears these. A blocker has to go before you begin. By going on you accept each warning: its step lets it pass.",
                points,
                List.of()),
            Passage.of("If you changed anything, plan again and write this runbook again."),
            Passage.of("Nothing has begun."))
        .clearing(findings);
  }

  private String point(Finding finding) {
    String step = out.foreseen.getOrDefault(finding, "");
    return "%s %s%s: %s%s%s"
        .formatted(
            Phrases.capitalized(finding.severity().label()),
            finding.rule(),
            step.isEmpty() ? "" : ", in the step “" + step + "”",
            finding.message(),
            finding.workloads().size() > 1
                ? " Workloads: " + Phrases.list(finding.workloads()) + "."
                : "",
            finding.fix().isEmpty() ? "" : " Fix: " + finding.fix() + ".");
  }

  private static Step baseline() {
    return new Step(
        "Note what is healthy now",
        Passage.of(
            "Keep this output to compare with after each step.",
            "kubectl get nodes -o wide",
            DrainSteps.UNHEALTHY_PODS),
        Passage.of(
            "Every node is Ready.", "kubectl wait --for=condition=Ready nodes --all --timeout=60s"),
        Passage.of(""));
  }

  private String summary() {
    String ways =
        out.choices.stream().map(it -> " " + it.recommendation()).collect(Collectors.joining());
    return "Start from the code as it was planned, and do not apply that plan. Each patch builds on the one before, and is a pull request of its own; --patches DIR saves them for git apply. Run the commands in the Terraform root"
        + (input.options().kubectl().isEmpty() || clusters.size() > 1
            ? ", with kubectl pointed at "
                + (clusters.size() > 1 ? "the step's cluster" : clusters.get(0).cluster().name())
            : "")
        + ". The check before each apply stops on whatever is not foreseen here."
        + Terraform.untracedVariables(input)
        + ways
        + (input.options().alternative()
            ? " These steps take the other way, wherever there is one."
            : ways.isEmpty() ? "" : " --alternative shows the other way.");
  }

  private List<Edit> edits(Repair.When when) {
    return repairs.values().stream()
        .filter(it -> it.when() == when)
        .flatMap(it -> it.edits().stream())
        .distinct()
        .toList();
  }

  private boolean isPartOf(Cluster cluster, ResourceAddress address) {
    return input.sites().stream()
        .anyMatch(
            it ->
                it.cluster().key().equals(cluster.key())
                    && it.platform().partsOf(cluster).contains(address));
  }

  private String where(String key) {
    return clusters.stream()
        .map(ClusterSteps::cluster)
        .filter(it -> clusters.size() > 1 && it.key().equals(key))
        .map(it -> " of " + it.name())
        .collect(Collectors.joining());
  }
}
