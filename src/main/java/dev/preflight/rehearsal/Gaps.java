package dev.preflight.rehearsal;

import dev.preflight.fact.Fact;
import dev.preflight.fact.MissingInput;
import dev.preflight.fact.Remedy;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Placement;
import dev.preflight.kube.Pod;
import dev.preflight.kube.PodSpec;
import dev.preflight.model.Cluster;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Phrases;
import dev.preflight.rehearsal.rollout.GroupsToRehearse;
import dev.preflight.rehearsal.rollout.Rollout;
import dev.preflight.rehearsal.rollout.Runs;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What a rehearsal lacks, in words that tell how to supply it. */
public final class Gaps {
  /** Up to so many volumes, a node whose limit is not known is taken to attach without a word. */
  private static final int FEWEST_ATTACHMENTS = 4;

  /** What was assumed about whether a new pod is admitted, where it fits, and how it starts. */
  public record Doubts(
      List<MissingInput> admission, List<MissingInput> placement, List<MissingInput> lifecycle) {
    static final Doubts NONE = new Doubts(List.of(), List.of(), List.of());
  }

  private Gaps() {}

  /** Without these objects any verdict on a drain would be a guess. */
  static Optional<MissingInput> inState(Fact<ClusterState> fact) {
    if (fact.known().isEmpty()) {
      return Optional.of(fact.missing().orElse(MissingInput.because("the cluster was not found")));
    }
    return fact.known()
        .get()
        .having(
            Kind.NODES,
            Kind.PODS,
            Kind.PDBS,
            Kind.DEPLOYMENTS,
            Kind.REPLICA_SETS,
            Kind.STATEFUL_SETS)
        .missing();
  }

  /** The plan says that it has nodes, which go, and the cluster's state shows none. */
  public static boolean isUnseen(NodeGroup group) {
    return Rehearsal.losesNodes(group) && group.liveNodes().isEmpty();
  }

  static Stream<NodeGroup> unseen(Cluster cluster) {
    return cluster.groups().stream().filter(Gaps::isUnseen);
  }

  static Optional<MissingInput> inGroups(Cluster cluster, GroupsToRehearse groups) {
    List<String> names =
        unseen(cluster).map(group -> Phrases.quoted(group.name())).sorted().toList();
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of(
            MissingInput.because(
                "no node in %s could be matched to %s; supply a listing that has its nodes"
                    .formatted(groups.baseline().state().origin(), Phrases.list(names))));
  }

  static Optional<MissingInput> inSample(Runs runs) {
    return runs.untriedNodes() == 0
        ? Optional.empty()
        : Optional.of(
            MissingInput.because(
                "the platform may pick any node to take away, and %s could not be tried; drain the ones that you want gone yourself"
                    .formatted(Phrases.count(runs.untriedNodes(), "node"))));
  }

  static Doubts doubts(GroupsToRehearse groups, Rollout.Result run) {
    if (groups.podsAtStake().anyMatch(pod -> pod.spec().lifecycleIfSaved().isEmpty())) {
      List<MissingInput> tooOld =
          List.of(
              MissingInput.from(
                  MissingInput.CLUSTER,
                  "the snapshot does not hold what admits, starts and stops a pod",
                  new Remedy("take a new one with this release")));
      return new Doubts(tooOld, inPlacement(groups, run), tooOld);
    }
    return new Doubts(inAdmission(groups).stream().toList(), inPlacement(groups, run), List.of());
  }

  /** Said once, however many kinds are missing. */
  private static Optional<MissingInput> inAdmission(GroupsToRehearse groups) {
    ClusterState state = groups.baseline().state();
    Set<PodSpec> specs = Collections.newSetFromMap(new IdentityHashMap<>());
    groups
        .podsAtStake()
        .filter(pod -> pod.owner().isPresent())
        .forEach(pod -> specs.add(pod.spec()));
    Map<String, Fact<?>> needed = new LinkedHashMap<>();
    needed.put("quotas", state.get(Kind.QUOTAS));
    needed.put("LimitRanges", state.get(Kind.LIMIT_RANGES));
    needed.put(
        "webhooks",
        state
            .webhooks()
            .flatMap(all -> all.isEmpty() ? Fact.of(all) : state.services().map(any -> all)));
    needed.put("Pod Security", state.namespaces());
    needed.put("ServiceAccounts", state.serviceAccounts());
    if (specs.stream()
        .map(PodSpec::priorityClassName)
        .anyMatch(name -> !name.isEmpty() && !name.startsWith("system-"))) {
      needed.put("PriorityClasses", state.priorityClasses());
    }
    if (specs.stream().anyMatch(spec -> !spec.lifecycle().runtimeClassName().isEmpty())) {
      needed.put("RuntimeClasses", state.get(Kind.RUNTIME_CLASSES));
    }
    needed.values().removeIf(fact -> fact.missing().isEmpty() || specs.isEmpty());
    return needed.values().stream()
        .flatMap(fact -> fact.missing().stream())
        .findFirst()
        .map(why -> why.wantedFor(Phrases.list(needed.keySet()) + " were taken to refuse no pod"));
  }

  /** What may keep a pod off a node that the rehearsal put it on. */
  private static List<MissingInput> inPlacement(GroupsToRehearse groups, Rollout.Result run) {
    ClusterState state = groups.baseline().state();
    List<MissingInput> doubts = new ArrayList<>();
    if (run.volumes() > FEWEST_ATTACHMENTS) {
      String assumed = "a new node was taken to attach " + run.volumes() + " volumes";
      doubts.add(
          state
              .get(Kind.CSI_NODES)
              .missing()
              .orElse(MissingInput.because("no live node of its machine type shows the limit"))
              .wantedFor(assumed));
    }
    if (run.unknownSizes()) {
      doubts.add(
          MissingInput.because(
              "the size of the new nodes is not known, so they were taken to hold any pod; a live node of the same machine type would tell it"));
    }
    state
        .controllers()
        .daemonSets()
        .missing()
        .ifPresent(
            why -> doubts.add(why.wantedFor("new nodes were taken to run no DaemonSet pods")));
    if (groups.podsAtStake().anyMatch(pod -> !pod.spec().claimNames().isEmpty())) {
      state
          .having(Kind.VOLUME_CLAIMS, Kind.VOLUMES)
          .missing()
          .ifPresent(why -> doubts.add(why.wantedFor("volumes were taken to attach in any zone")));
    }
    if (groups.podsAtStake().anyMatch(Gaps::selectsNamespaces)) {
      state
          .namespaces()
          .missing()
          .ifPresent(why -> doubts.add(why.wantedFor("namespaces were taken to have no labels")));
    }
    return doubts;
  }

  private static boolean selectsNamespaces(Pod pod) {
    Placement placement = pod.spec().placement();
    return Stream.concat(placement.podAffinity().stream(), placement.podAntiAffinity().stream())
        .flatMap(term -> term.namespaceSelector().stream())
        .anyMatch(selector -> !selector.matchesEverything());
  }
}
