package dev.preflight.eks.survey;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.aws.Eks;
import dev.preflight.eks.addon.PlannedAddon;
import dev.preflight.eks.cluster.SupportCalendar;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.eks.nodegroup.Membership;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Needs;
import dev.preflight.fact.Query;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Node;
import dev.preflight.kube.ServerAddress;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Phrases;
import dev.preflight.platform.Sketch;
import dev.preflight.platform.Survey;
import dev.preflight.rules.Rule;
import dev.preflight.rules.SharedAnalysis;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An EKS cluster, from its nodes and from whatever AWS answers. */
public final class EksSurvey implements Survey {
  /** A table may be this many releases behind. */
  private static final int UNLISTED_RELEASES = 3;

  /** How the AWS CLI and eksctl name a kubeconfig context. */
  private static final Pattern CONTEXT =
      Pattern.compile("(?::cluster/|@)([\\w-]+)(?:$|\\.[\\w-]+\\.eksctl\\.io)");

  private static final Pattern REGION = Pattern.compile("\\.([a-z]{2}(?:-[a-z]+)+-\\d)\\.eks\\.");

  private record Found(AwsScope scope, String name, Optional<Eks.Cluster> described) {}

  private final ClusterState state;
  private final List<Node> nodes;
  private final AwsScope scope;
  private final Optional<String> hint;

  private EksSurvey(ClusterState state, List<Node> nodes) {
    this.state = state;
    this.nodes = nodes;
    Optional<String> region =
        state
            .identity()
            .server()
            .flatMap(url -> group(REGION, url))
            .or(() -> label("topology.kubernetes.io/region"));
    scope = new AwsScope("", region.orElse(""));
    Fact<Controller> cni =
        state.controllers().find(Controller.Kind.DAEMON_SET, "kube-system", "aws-node");
    hint =
        group(CONTEXT, state.origin())
            .or(() -> cni.known().flatMap(it -> it.template().spec().env("CLUSTER_NAME")))
            .or(() -> label("alpha.eksctl.io/cluster-name"));
  }

  public static Optional<Survey> of(ClusterState state, Predicate<Node> isOfEks) {
    return state
        .nodes()
        .known()
        .filter(
            nodes ->
                nodes.stream()
                    .anyMatch(isOfEks.or(node -> node.label(Membership.GROUP_LABEL).isPresent())))
        .map(nodes -> new EksSurvey(state, nodes));
  }

  private static Optional<String> group(Pattern pattern, String text) {
    return Optional.of(pattern.matcher(text)).filter(Matcher::find).map(match -> match.group(1));
  }

  private Optional<String> label(String key) {
    return nodes.stream().flatMap(node -> node.label(key).stream()).findFirst();
  }

  /**
   * A name repeats from one account to the next, so only the endpoint or the issuer proves it to be
   * this cluster.
   */
  private Optional<Found> proved(Facts facts) {
    return facts.table(AwsTopic.CLUSTER).entrySet().stream()
        .filter(entry -> entry.getValue().known().filter(this::isThis).isPresent())
        .map(
            entry -> {
              String[] key = entry.getKey().split("/", 3);
              return new Found(new AwsScope(key[0], key[1]), key[2], entry.getValue().known());
            })
        .findFirst();
  }

  private boolean isThis(Eks.Cluster cluster) {
    ClusterState.Identity identity = state.identity();
    return (identity.server().isPresent()
            && cluster
                .endpoint()
                .map(ServerAddress::of)
                .equals(identity.server().map(ServerAddress::of)))
        || (identity.issuer().isPresent() && cluster.issuer().equals(identity.issuer()));
  }

  private Found found(Facts facts) {
    return proved(facts)
        .orElseGet(() -> new Found(scope, hint.orElse("cluster"), Optional.empty()));
  }

  @Override
  public Needs needs(Facts soFar) {
    Optional<Found> found = proved(soFar);
    Query query = Query.in(found.map(Found::scope).orElse(scope));
    if (found.isPresent()) {
      query =
          query
              .with(AwsTopic.NODEGROUPS, found.get().name)
              .with(AwsTopic.ADDONS, found.get().name)
              .with(AwsTopic.RELEASES, AwsTopic.ALL)
              .with(
                  AwsTopic.LAUNCH_TEMPLATE,
                  described(soFar).stream().flatMap(it -> it.launchTemplateId().stream()).toList());
      if (nodes.stream().anyMatch(SelfManagedBacklog::isSelfManaged)) {
        query = SelfManagedBacklog.ask(query, found.get().scope, found.get().name, soFar);
      }
    } else if (hint.isPresent() && soFar.table(AwsTopic.CLUSTER).isEmpty()) {
      query = query.with(AwsTopic.CLUSTER, hint.get());
    } else {
      query =
          query
              .with(AwsTopic.CLUSTER_NAMES, AwsTopic.ALL)
              .with(
                  AwsTopic.CLUSTER,
                  soFar.allKnown(AwsTopic.CLUSTER_NAMES).flatMap(List::stream).toList());
    }
    return Needs.of(List.of(query));
  }

  @Override
  public boolean isPlaced(Facts facts) {
    return proved(facts).isPresent();
  }

  private List<Eks.Nodegroup> described(Facts facts) {
    return proved(facts)
        .flatMap(it -> facts.get(AwsTopic.NODEGROUPS, it.scope, it.name).known())
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  @Override
  public String name(Facts facts) {
    return found(facts).name;
  }

  @Override
  public Optional<KubeVersion> version(Facts facts) {
    return found(facts).described.flatMap(it -> KubeVersion.parse(it.version()));
  }

  @Override
  public KubeVersion newest(Facts facts) {
    List<Eks.Release> live = facts.allKnown(AwsTopic.RELEASES).flatMap(List::stream).toList();
    return (live.isEmpty() ? SupportCalendar.BUNDLED : live)
        .stream()
            .flatMap(it -> KubeVersion.parse(it.version()).stream())
            .max(Comparator.naturalOrder())
            .orElseThrow()
            .plus(live.isEmpty() ? UNLISTED_RELEASES : 0);
  }

  @Override
  public Optional<String> groupOf(Node node) {
    return node.label(Membership.GROUP_LABEL);
  }

  @Override
  public void sketch(Sketch sketch, Facts facts, Predicate<String> rolls) {
    Found found = found(facts);
    Map<String, Object> part = Map.of("cluster_name", found.name, "region", found.scope.region());
    Map<String, Object> cluster =
        new HashMap<>(
            Map.of(
                "name",
                found.name,
                "region",
                found.scope.region(),
                "version",
                sketch.from.toString()));
    found.described.ifPresent(
        it -> {
          cluster.put("vpc_config", List.of(Map.of("subnet_ids", it.subnetIds())));
          // Its facts are filed under the account only if they were read for a plan.
          Optional.of(it.arn())
              .filter(any -> !found.scope.account().isEmpty())
              .ifPresent(arn -> cluster.put("arn", arn));
        });
    state.identity().server().ifPresent(url -> cluster.put("endpoint", url));
    sketch.add(
        Sketch.address("cluster", found.name),
        "aws_eks_cluster",
        cluster,
        sketch.upgrades() ? Map.of("version", sketch.to.toString()) : Map.of());
    if (!sketch.isFirstStep) {
      sketch.assume("kube-proxy is taken to follow the control plane at each step.");
      sketch.add(
          Sketch.address("addon", PlannedAddon.KUBE_PROXY),
          "aws_eks_addon",
          with(part, "addon_name", PlannedAddon.KUBE_PROXY),
          Map.of("addon_version", Sketch.UNKNOWN));
    }
    Map<String, List<Node>> byGroup = new TreeMap<>();
    for (Node node : nodes) {
      groupOf(node)
          .ifPresent(name -> byGroup.computeIfAbsent(name, any -> new ArrayList<>()).add(node));
    }
    byGroup.forEach(
        (name, own) ->
            addGroup(sketch, facts, with(part, "node_group_name", name), own, rolls.test(name)));
  }

  @Override
  public List<Rule<SharedAnalysis>> rulesFor(List<NodeGroup> unmanaged, Facts facts) {
    Found found = found(facts);
    return List.of(new SelfManagedBacklog(unmanaged, found.scope, found.name, facts));
  }

  private void addGroup(
      Sketch sketch, Facts facts, Map<String, Object> group, List<Node> own, boolean rolls) {
    String name = groupOf(own.get(0)).orElseThrow();
    Optional<Eks.Nodegroup> live =
        described(facts).stream().filter(it -> it.name().equals(name)).findFirst();
    KubeVersion oldest = KubeVersion.oldestKubelet(own).orElse(sketch.from);
    Map<String, Object> edits =
        new HashMap<>(
            sketch.upgrades()
                ? Map.of("version", sketch.to.toString())
                : Map.of("release_version", oldest + ".0-next"));
    group.put("version", (sketch.isFirstStep ? oldest : sketch.from).toString());
    group.put(
        "instance_types",
        own.stream().flatMap(it -> it.instanceType().stream()).distinct().toList());
    int size = own.size();
    int min = Math.min(size, live.map(Eks.Nodegroup::min).orElse(size));
    int max = Math.max(size, live.map(Eks.Nodegroup::max).orElse(size));
    group.put(
        "scaling_config", List.of(Map.of("desired_size", size, "min_size", min, "max_size", max)));
    own.get(0)
        .label("eks.amazonaws.com/capacityType")
        .ifPresent(it -> group.put("capacity_type", it));
    live.ifPresent(it -> group.put("subnet_ids", it.subnetIds()));
    String amiType = live.map(Eks.Nodegroup::amiType).orElse("");
    if (amiType.equals("CUSTOM")) {
      sketch.assume(
          "%s has an AMI of your own, which is taken to be rebuilt for each version."
              .formatted(Phrases.quoted(name)));
    } else if (!amiType.isEmpty()) {
      group.put("ami_type", amiType);
    }
    Eks.UpdateConfig update = live.flatMap(Eks.Nodegroup::updateConfig).orElse(null);
    if (update == null) {
      sketch.assume(
          "Where EKS's update settings were not read, its defaults stand in: one node at a time, with extra nodes first.");
    } else {
      group.put(
          "update_config",
          List.of(
              Map.of(
                  "max_unavailable", update.maxUnavailable(),
                  "max_unavailable_percentage", update.maxUnavailablePercentage(),
                  "update_strategy", update.strategy())));
    }
    live.filter(it -> sketch.isFirstStep)
        .ifPresent(it -> addTemplate(sketch, facts, it, group, edits));
    sketch.add(
        Sketch.address("nodegroup", name), EksGroup.MANAGED, group, rolls ? edits : Map.of());
  }

  /**
   * A roll takes the launch template's latest version, as a Terraform configuration most often
   * does.
   */
  private static void addTemplate(
      Sketch sketch,
      Facts facts,
      Eks.Nodegroup live,
      Map<String, Object> group,
      Map<String, Object> edits) {
    String id = live.launchTemplateId().orElse("");
    String running = live.launchTemplateVersion().orElse("");
    Long latest =
        facts.get(AwsTopic.LAUNCH_TEMPLATE, id).known().stream()
            .flatMap(List::stream)
            .map(Ec2.LaunchTemplateVersion::number)
            .max(Comparator.naturalOrder())
            .orElse(null);
    if (latest != null && !running.equals(latest.toString())) {
      sketch.add(
          Sketch.address("launchtemplate", live.name()),
          "aws_launch_template",
          Map.of("id", id, "latest_version", latest),
          Map.of());
      group.put("launch_template", List.of(Map.of("id", id, "version", running)));
      edits.put("launch_template", List.of(Map.of("id", id, "version", latest.toString())));
    }
  }

  private static Map<String, Object> with(Map<String, Object> values, String name, Object value) {
    Map<String, Object> more = new HashMap<>(values);
    more.put(name, value);
    return more;
  }
}
