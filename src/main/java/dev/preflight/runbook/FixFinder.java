package dev.preflight.runbook;

import dev.preflight.io.Lazy;
import dev.preflight.model.Cluster;
import dev.preflight.model.ControlPlane;
import dev.preflight.model.GroupId;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.rehearsal.Rehearsal;
import dev.preflight.rules.Concern;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.rules.drain.PdbMissing;
import dev.preflight.terraform.Edit;
import dev.preflight.terraform.source.EditedCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Offers an edit only if the code can take it, and the plan that it would give is better. */
final class FixFinder {
  /** Each one is a new analysis of the whole plan. */
  private static final int MOST_REPAIRS = 24;

  /** In all those analyses together. */
  private static final int MOST_RESOURCES = 50_000;

  private final RunbookInput input;
  private final Map<Finding, Repair> chosen = new LinkedHashMap<>();
  private final Map<Finding, String> effects = new HashMap<>();
  private final Map<Finding, String> left = new LinkedHashMap<>();
  private List<Finding> current;

  FixFinder(RunbookInput input) {
    this.input = input;
    current = input.findings();
  }

  Fixes find() {
    List<Finding> alarms = input.alarms();
    int tried = 0;
    int affordable =
        Math.max(2, Math.min(MOST_REPAIRS, MOST_RESOURCES / (1 + input.plan().resources().size())));
    for (Finding finding : alarms) {
      List<Repair> repairs = repairs(finding);
      left.put(
          finding,
          repairs.isEmpty()
              ? "it takes a decision: " + finding.fix()
              : "run preflight fix again once these edits are in");
      for (Repair repair : repairs) {
        if (current.stream().anyMatch(it -> isSame(it, finding))
            && !chosen.containsKey(finding)
            && ++tried <= affordable) {
          consider(finding, repair);
        }
      }
    }
    left.keySet()
        .removeIf(
            finding ->
                chosen.containsKey(finding)
                    || current.stream().noneMatch(it -> isSame(it, finding)));
    List<String> manifests = new ArrayList<>();
    List<String> remarks = new ArrayList<>();
    for (Rehearsal rehearsal : input.analysis().rehearsals().all()) {
      PdbEdits pdbs = new PdbEdits();
      if (pdbs.learn(rehearsal, alarms)) {
        remarks.addAll(withPdbs(rehearsal.cluster(), pdbs));
      }
      if (!pdbs.manifests().isEmpty()) {
        manifests.add("# Cluster " + rehearsal.cluster().name().replaceAll("\\R", " "));
        manifests.addAll(pdbs.manifests());
      }
      remarks.addAll(pdbs.notOurs());
    }
    Stream<String> unfixed =
        left.entrySet().stream().map(it -> name(it.getKey()) + ": " + it.getValue());
    return new Fixes(
        batch(false),
        batch(true),
        Stream.concat(unfixed, remarks.stream()).distinct().toList(),
        manifests);
  }

  /**
   * Strikes off what the manifests clear, and gives what the drain runs into once it gets further.
   */
  private List<String> withPdbs(Cluster cluster, PdbEdits pdbs) {
    List<Finding> still = Forecast.of(input, cluster, cluster.groups(), pdbs).findings();
    Set<GroupId> groups = cluster.groups().stream().map(GroupId::of).collect(Collectors.toSet());
    left.keySet()
        .removeIf(
            it ->
                pdbs.notOurs().isEmpty()
                    && (it.concern() == Concern.STALLED_DRAIN
                        || it.rule().equals(new PdbMissing().id()))
                    && it.group().filter(groups::contains).isPresent()
                    && still.stream().noneMatch(other -> isSame(it, other)));
    return still.stream()
        .filter(
            it ->
                input.findings().stream()
                    .noneMatch(
                        old -> isSame(it, old) && old.workloads().containsAll(it.workloads())))
        .map(it -> it.rule() + ", once the PDBs let the drain through: " + it.message())
        .toList();
  }

  /** Alternatives, the mildest first. */
  private List<Repair> repairs(Finding finding) {
    for (RunbookInput.Site site : input.sites()) {
      Cluster cluster = site.cluster();
      ControlPlane plane = cluster.controlPlane();
      NodeGroup group =
          cluster.groups().stream()
              .filter(it -> finding.group().equals(Optional.of(GroupId.of(it))))
              .findFirst()
              .orElse(null);
      if (group != null
          && finding.concern() == Concern.UPGRADE_ORDER
          && cluster.leavesBehind(group)) {
        return Repair.of(
                Repair.When.WITH_NEW_VERSION,
                site.platform().toVersion(cluster, group, reachable(plane)))
            .stream()
            .toList();
      } else if (group != null
          && finding.concern().isRoom()
          && group.operation().kind() == Operation.Kind.ROLL) {
        return site.platform().lessSurge(cluster, group);
      } else if (finding.concern() == Concern.UPGRADE_ORDER
          && plane.minorsGained() > 1
          && plane.setting().equals(Optional.of(finding.setting()))) {
        KubeVersion next = reachable(plane);
        List<Edit> edits = new ArrayList<>();
        edits.add(Edit.set(finding.setting().address(), finding.setting().path(), next));
        cluster.groups().stream()
            .filter(it -> it.versionAfter().filter(to -> to.isAbove(next)).isPresent())
            .filter(it -> !Moves.movesByItself(cluster, it))
            .forEach(it -> edits.addAll(site.platform().toVersion(cluster, it, next)));
        edits.addAll(site.platform().holdParts(cluster));
        return List.of(new Repair(Repair.When.NOW, edits.stream().map(Edit::forNow).toList()));
      }
    }
    return input.repair(finding).stream().toList();
  }

  private static KubeVersion reachable(ControlPlane plane) {
    return plane.minorsGained() > 1 && !plane.maySkip()
        ? plane.before().orElseThrow().plus(1)
        : plane.after().orElseThrow();
  }

  private void consider(Finding finding, Repair repair) {

    boolean earlier = repair.when() == Repair.When.EARLIER;
    chosen.put(finding, repair);
    EditedCode code = input.sources().edit(edits(earlier));
    Optional<String> refusal =
        code.refused().entrySet().stream()
            .findFirst()
            .map(
                it ->
                    !it.getKey().isForAPerson()
                        ? "preflight cannot "
                            + it.getKey().instruction()
                            + ", as "
                            + it.getValue()
                            + "; "
                            + finding.fix()
                        : input.byHand(it.getKey(), ""));
    if (refusal.isEmpty() && code.since(input.sources().edit(List.of())).isEmpty()) {
      refusal = Optional.of("the diff would show a secret or user data: " + finding.fix());
    }
    refusal
        .or(() -> judge(finding))
        .ifPresent(
            why -> {
              chosen.remove(finding);
              left.put(finding, why);
            });
  }

  /** Empty if the plan is the better for the edit. */
  private Optional<String> judge(Finding finding) {
    List<Finding> next =
        input
            .judge()
            .plan(
                new Projection(input.plan(), edits(false)).after(edits(true)).plan(it -> it),
                any -> true)
            .findings();
    List<Finding> brought =
        next.stream()
            .filter(
                it ->
                    current.stream()
                        .noneMatch(
                            old -> isSame(it, old) && old.severity().compareTo(it.severity()) <= 0))
            .toList();
    Optional<Finding> blocker =
        brought.stream().filter(it -> it.severity() == Severity.BLOCKER).findFirst();
    if (blocker.isPresent()) {
      return blocker.map(
          it -> "its edit brings a blocker, so see preflight runbook: " + it.message());
    } else if (next.stream()
        .anyMatch(it -> isSame(it, finding) && it.severity() == finding.severity())) {
      return Optional.of("no edit of the code is enough: " + finding.fix());
    }
    effects.put(
        finding,
        brought.stream()
            .filter(it -> it.group().isPresent())
            .map(it -> " Then: " + it.message())
            .collect(Collectors.joining()));
    current = next;
    return Optional.empty();
  }

  private Fixes.Batch batch(boolean earlier) {
    List<String> clears = new ArrayList<>();
    Lazy<EditedCode> code = new Lazy<>(() -> input.sources().edit(edits(earlier)));
    chosen.forEach(
        (finding, repair) -> {
          if ((repair.when() == Repair.When.EARLIER) == earlier) {
            String edits =
                repair.edits().stream()
                    .filter(it -> code.get().needed(it) && !holdsWhatIsThere(it))
                    .map(Edit::instruction)
                    .collect(Collectors.joining("; "));
            clears.add(name(finding) + ": " + edits + "." + effects.get(finding));
          }
        });
    return clears.isEmpty()
        ? Fixes.Batch.EMPTY
        : new Fixes.Batch(clears, code.get().since(input.sources().edit(List.of())).orElseThrow());
  }

  private boolean holdsWhatIsThere(Edit edit) {
    return edit.kind() == Edit.Kind.HOLD
        && input
            .plan()
            .at(edit.address())
            .filter(it -> !it.before().path(edit.path()).differsFrom(edit.value()))
            .isPresent();
  }

  private List<Edit> edits(boolean earlier) {
    return chosen.values().stream()
        .filter(it -> (it.when() == Repair.When.EARLIER) == earlier)
        .flatMap(it -> it.edits().stream())
        .distinct()
        .toList();
  }

  private static boolean isSame(Finding one, Finding other) {
    return one.rule().equals(other.rule()) && one.address().equals(other.address());
  }

  private static String name(Finding finding) {
    return finding.rule()
        + " on "
        + finding.group().map(it -> Phrases.quoted(it.name())).orElse(finding.address().text());
  }
}
