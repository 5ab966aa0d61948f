package dev.preflight.report;

import dev.preflight.model.Cause;
import dev.preflight.model.Cluster;
import dev.preflight.model.GroupId;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.model.RejectedChange;
import dev.preflight.model.VersionPin;
import dev.preflight.rehearsal.Timeline;
import dev.preflight.report.GroupSummary.Kind;
import dev.preflight.rules.Severity;
import dev.preflight.terraform.source.Sources;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Puts into a few words what the apply does to each node group. */
final class ClusterSummaries {
  private final Sources sources;
  private final Map<GroupId, Timeline> timelines = new HashMap<>();

  private record Change(Kind kind, String what, String because) {}

  ClusterSummaries(Sources sources, List<Timeline> rehearsed) {
    this.sources = sources;
    rehearsed.forEach(one -> timelines.putIfAbsent(new GroupId(one.group(), one.name()), one));
  }

  List<ClusterSummary> of(List<Cluster> clusters, List<Reported> findings) {
    Set<String> troubled =
        findings.stream()
            .filter(it -> it.finding().severity() != Severity.NOTE)
            .flatMap(it -> it.clusters().stream())
            .collect(Collectors.toSet());
    List<ClusterSummary> summaries = new ArrayList<>();
    for (Cluster cluster : clusters) {
      String label = Ownership.label(cluster, clusters);
      if (cluster.isTouched() || troubled.contains(label)) {
        summaries.add(of(cluster, label));
      }
    }
    return List.copyOf(summaries);
  }

  private ClusterSummary of(Cluster cluster, String label) {
    return new ClusterSummary(
        label,
        cluster.address(),
        cluster.platform(),
        cluster.controlPlane().before(),
        cluster.controlPlane().after(),
        cluster.action(),
        cluster.isTouched()
            ? cluster.groups().stream().map(group -> of(cluster, group)).toList()
            : List.of());
  }

  private GroupSummary of(Cluster cluster, NodeGroup group) {
    Change change = changeTo(cluster, group);
    int nodes =
        group.before().isPresent()
            ? group.nodeCount()
            : group.after().map(shape -> shape.size().desired()).orElse(0);
    return new GroupSummary(
        group.address(),
        group.name(),
        nodes,
        change.kind(),
        change.what(),
        change.because(),
        group.before(),
        group.after(),
        Optional.ofNullable(timelines.get(GroupId.of(group))));
  }

  private Change changeTo(Cluster cluster, NodeGroup group) {
    Operation operation = group.operation();
    int atOnce = operation.nodesAtOnce(group.nodeCount());
    String causes = Cause.summary(operation.causes());
    if (cluster.action().destroys()) {
      return new Change(Kind.REMOVE, "goes with the cluster", "");
    }
    if (group.failure().isPresent()) {
      return new Change(Kind.REFUSED, "new nodes fail", group.failure().get());
    }
    return switch (operation.kind()) {
      case UNTOUCHED -> standstill(cluster, group);
      case ADD -> new Change(Kind.ADD, "is added", "");
      case ROLL -> new Change(Kind.ROLL, "rolls, " + atOnce + " at a time", causes);
      case ROTATE ->
          new Change(
              Kind.ROTATE,
              "is rebuilt through " + ((Operation.Rotate) operation).temporaryName(),
              causes);
      case REPLACE ->
          new Change(
              Kind.REPLACE,
              "is replaced, "
                  + (operation.leavesNoNodes() ? "old nodes go first" : "new nodes first"),
              causes);
      case REMOVE -> new Change(Kind.REMOVE, "is deleted", causes);
      case SHRINK -> new Change(Kind.SHRINK, "loses " + Phrases.count(atOnce, "node"), causes);
    };
  }

  private Change standstill(Cluster cluster, NodeGroup group) {
    Optional<RejectedChange> refusal =
        group.refusals().stream().filter(RejectedChange::certain).findFirst();
    if (refusal.isPresent()) {
      return new Change(Kind.REFUSED, "change is refused", refusal.get().reason());
    }
    if (!cluster.leavesBehind(group)) {
      return new Change(Kind.UNTOUCHED, "keeps its nodes", "");
    }
    VersionPin pin = group.pin().orElseThrow();
    String what = pin.kind() == VersionPin.Kind.IMAGE ? "AMI pinned" : "pinned";
    return new Change(
        Kind.LEFT_BEHIND,
        group.versionAfter().map(version -> "stays on " + version).orElse("keeps its AMI"),
        sources
            .locate(pin.setting().address(), pin.setting().path())
            .map(place -> what + " at " + place.file() + ":" + place.line())
            .orElse(pin.because()));
  }
}
