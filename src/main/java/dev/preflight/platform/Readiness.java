package dev.preflight.platform;

import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Needs;
import dev.preflight.io.InputException;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Node;
import dev.preflight.kube.NodePool;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cause;
import dev.preflight.model.Cluster;
import dev.preflight.model.ControlPlane;
import dev.preflight.model.Draining;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.Model;
import dev.preflight.model.NodeConventions;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.model.Pace;
import dev.preflight.model.Phrases;
import dev.preflight.model.objects.NodePoolRolls;
import dev.preflight.rules.Check;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedAnalysis;
import dev.preflight.rules.SharedRules;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.ResourceAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Asks of a running cluster what is otherwise asked of a plan, by sketching the plan. */
public final class Readiness {
  private static final int MOST_MINORS_AHEAD = 6;
  private static final List<String> GROUP_LABELS =
      List.of(
          "alpha.eksctl.io/nodegroup-name",
          "cloud.google.com/gke-nodepool",
          "kops.k8s.io/instancegroup");

  /** They speak of Terraform code, or of the roll that was asked for. */
  private static final Set<String> NEVER =
      Set.of("nodes-rolled", "node-version-pinned", "node-ami-pinned", "apply-timeout");

  /**
   * The nodes and pods are the same at each step, so later ones ask only what turns on the version.
   */
  private static final Set<String> EVERY_STEP =
      Set.of("version-support", "addon-incompatible", "api-removed", "ami-family-ended");

  private final List<Platform<?>> platforms;
  private final ClusterState state;
  private final List<Node> nodes;
  private final Optional<Survey> survey;

  private static final String SUBNETS = "subnet-ips-exhausted";

  private record UnseenSubnets() implements Rule<SharedAnalysis> {
    @Override
    public String id() {
      return SUBNETS;
    }

    @Override
    public void check(SharedAnalysis shared, Findings out) {
      out.notChecked(
          "only the cloud tells which subnets the nodes are in; give it credentials, or pass a snapshot to --state");
    }
  }

  /** One minor of the path, or the roll. */
  public record Step(String name, Plan plan, Function<Facts, PlanAnalysis> analysis) {}

  public Readiness(List<Platform<?>> platforms, ClusterState state) {
    this.platforms = platforms;
    this.state = state;
    nodes = state.nodes().known().orElseThrow();
    survey = platforms.stream().flatMap(platform -> platform.survey(state).stream()).findFirst();
  }

  public Needs needs(Facts soFar) {
    return survey.map(it -> it.needs(soFar)).orElse(Needs.NONE);
  }

  public boolean isPlaced(Facts cloud) {
    return survey.filter(it -> it.isPlaced(cloud)).isPresent();
  }

  /** With no {@code groups}, all of them are rolled. */
  public List<Step> steps(Facts facts, Optional<String> target, List<String> groups, Instant now) {
    Set<String> known =
        nodes.stream()
            .flatMap(node -> groupOf(node).stream())
            .collect(Collectors.toCollection(TreeSet::new));
    for (String group : groups) {
      if (!known.contains(group)) {
        throw new InputException(
            "no node belongs to a group \"%s\"; the cluster has %s"
                .formatted(group, String.join(", ", known)));
      }
    }
    Optional<KubeVersion> told =
        survey
            .flatMap(it -> it.version(facts))
            .or(() -> state.identity().serverVersion().flatMap(KubeVersion::parse));
    KubeVersion current =
        told.or(
                () ->
                    nodes.stream()
                        .flatMap(it -> KubeVersion.parse(it.kubeletVersion()).stream())
                        .max(Comparator.naturalOrder()))
            .orElseThrow(
                () -> new InputException(state.origin() + " shows no node with a kubelet version"));
    KubeVersion last = target.map(it -> target(it, current, facts)).orElse(current);
    Predicate<String> rolls = name -> groups.isEmpty() || groups.contains(name);

    List<Step> steps = new ArrayList<>();
    for (int i = 0; i < Math.max(1, last.minorsAbove(current)); i++) {
      Sketch sketch =
          new Sketch(
              current.plus(i), current.plus(Math.min(i + 1, last.minorsAbove(current))), i == 0);
      if (told.isEmpty() && sketch.upgrades()) {
        sketch.assume(
            "The control plane is taken to be on " + current + ", as its newest kubelet is.");
      }
      if (known.stream().filter(rolls).count() > 1) {
        sketch.assume(
            "The groups roll at the same time, as Terraform would roll them. Pass --group to take one alone.");
      }
      survey.ifPresent(it -> it.sketch(sketch, facts, rolls));
      List<NodeGroup> others = unmanaged(sketch, rolls);
      Plan plan = sketch.plan(now);
      String name = survey.map(it -> it.name(facts)).orElse(state.origin());
      steps.add(
          new Step(
              sketch.upgrades() ? sketch.from + " → " + sketch.to : name,
              plan,
              all -> analysis(plan, all, sketch, name, others)));
    }
    return steps;
  }

  private KubeVersion target(String text, KubeVersion current, Facts facts) {
    KubeVersion newest = survey.map(it -> it.newest(facts)).orElse(current.plus(MOST_MINORS_AHEAD));
    List<String> ahead =
        Stream.iterate(current.plus(1), it -> !it.isAbove(newest), it -> it.plus(1))
            .map(KubeVersion::toString)
            .toList();
    String offered =
        ahead.isEmpty() ? "there is none newer" : "after that come " + String.join(", ", ahead);
    String refusal =
        "--to %s is no version to upgrade to; the cluster is on %s, and %s"
            .formatted(text, current, offered);
    return KubeVersion.parse(text)
        .filter(it -> it.equals(current) || ahead.contains(it.toString()))
        .orElseThrow(() -> new InputException(refusal));
  }

  private Optional<String> groupOf(Node node) {
    if (node.label("eks.amazonaws.com/compute-type").equals(Optional.of("fargate"))) {
      return Optional.empty();
    }
    boolean controlPlane = node.label("node-role.kubernetes.io/control-plane").isPresent();
    return node.label(NodePoolRolls.POOL_LABEL)
        .or(() -> survey.flatMap(it -> it.groupOf(node)))
        .or(() -> GROUP_LABELS.stream().flatMap(label -> node.label(label).stream()).findFirst())
        .or(() -> Optional.of(controlPlane ? "control-plane" : "self-managed"));
  }

  /** NodePools, and nodes that someone has to drain and replace. */
  private List<NodeGroup> unmanaged(Sketch sketch, Predicate<String> rolls) {
    Map<String, List<Node>> byGroup = new TreeMap<>();
    for (Node node : nodes) {
      if (node.label(NodePoolRolls.POOL_LABEL).isPresent()
          || survey.flatMap(it -> it.groupOf(node)).isEmpty()) {
        groupOf(node)
            .filter(rolls)
            .ifPresent(name -> byGroup.computeIfAbsent(name, first -> new ArrayList<>()).add(node));
      }
    }
    List<NodeGroup> groups = new ArrayList<>();
    byGroup.forEach(
        (name, own) -> {
          Optional<KubeVersion> version = KubeVersion.oldestKubelet(own);
          Optional<KubeVersion> next = sketch.upgrades() ? Optional.of(sketch.to) : version;
          Optional<NodePool> pool =
              state.get(Kind.NODE_POOLS).known().stream()
                  .flatMap(List::stream)
                  .filter(it -> it.name().equals(name))
                  .findFirst();
          Cause cause =
              because(sketch, Sketch.address(pool.isPresent() ? "nodepool" : "nodegroup", name));
          if (pool.isPresent()) {
            Function<Optional<KubeVersion>, NodeShape> shape =
                at -> NodePoolRolls.shape(pool.get(), own, at, Map.of(), Optional.empty());
            groups.add(
                NodePoolRolls.group(
                    pool.get(), own, cause, shape.apply(version), shape.apply(next)));
          } else {
            sketch.assume(
                "No update settings are known for %s, so its nodes are taken to be replaced one at a time, each after a new one is up."
                    .formatted(Phrases.quoted(name)));
            Draining draining =
                new Draining(
                    Draining.PdbHandling.HONOURED,
                    "A drain waits for as long as a PDB refuses an eviction.");
            Pace pace = new Pace(1, 1, Pace.Style.REPLACE_BATCH, Duration.ZERO, Optional.empty());
            groups.add(
                NodeGroup.of(
                    cause.setting().address(),
                    name,
                    Optional.of(NodeShape.of(name, version, own.size())),
                    Optional.of(NodeShape.of(name, next, own.size())),
                    new Operation.Roll(List.of(cause), draining, pace, Optional.empty()),
                    own));
          }
        });
    return groups;
  }

  private static Cause because(Sketch sketch, ResourceAddress group) {
    return sketch.upgrades()
        ? new Cause(Cause.Kind.VERSION, "the upgrade to " + sketch.to, AttributeRef.block(group))
        : new Cause(Cause.Kind.IMAGE, "a new node image", AttributeRef.block(group));
  }

  private PlanAnalysis analysis(
      Plan plan, Facts facts, Sketch sketch, String name, List<NodeGroup> others) {
    UnaryOperator<Model> amend =
        model -> {
          Cluster cluster =
              model.clusters().stream().findFirst().orElseGet(() -> standIn(sketch, name));
          // The platform's own pools follow the control plane whether or not they were asked for.
          Stream<NodeGroup> managed =
              cluster.groups().stream()
                  .filter(it -> !it.liveNodes().isEmpty())
                  .filter(it -> !it.nameLabel().equals(Optional.of(NodePoolRolls.POOL_LABEL)))
                  .map(it -> it.because(because(sketch, it.address())));
          return model.withClusters(
              List.of(cluster.withGroups(Stream.concat(managed, others.stream()).toList())));
        };
    return new PlanAnalysis(platforms, plan, facts)
        .asking(
            new Occasion(Occasion.Question.READY, sketch.assumptions()),
            amend,
            (shared, usual) ->
                sketch.isFirstStep
                    ? firstChecks(shared, usual, others)
                    : usual.stream().filter(it -> EVERY_STEP.contains(it.rule().id())).toList());
  }

  private List<Check<?>> firstChecks(
      SharedAnalysis shared, List<Check<?>> usual, List<NodeGroup> others) {
    List<Check<?>> checks = new ArrayList<>(usual);
    checks.removeIf(it -> NEVER.contains(it.rule().id()));
    if (survey.isPresent() && !isPlaced(shared.facts())) {
      Check<?> unseen = new Check<>(new UnseenSubnets(), shared);
      checks.replaceAll(it -> it.rule().id().equals(SUBNETS) ? unseen : it);
    }
    checks.addAll(Check.all(SharedRules.READINESS, shared));
    survey.ifPresent(it -> checks.addAll(Check.all(it.rulesFor(others, shared.facts()), shared)));
    return checks;
  }

  private Cluster standIn(Sketch sketch, String name) {
    ResourceAddress address = Sketch.address("cluster", name);
    ControlPlane plane =
        new ControlPlane(
            Optional.of(sketch.from),
            Optional.of(sketch.to),
            Optional.of(AttributeRef.block(address)),
            false,
            List.of());
    return new Cluster(
        address.text(),
        Optional.of(address),
        name,
        "Kubernetes",
        Action.NO_OP,
        List.of(),
        plane,
        List.of(),
        Fact.of(state),
        NodeConventions.NONE);
  }
}
