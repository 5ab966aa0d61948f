package dev.preflight.eks.cluster;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Eks;
import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.OidcProvider;
import dev.preflight.aws.vpc.Subnets;
import dev.preflight.eks.EksPlatform;
import dev.preflight.eks.addon.PlannedAddon;
import dev.preflight.eks.capacity.ClusterCni;
import dev.preflight.eks.nextnode.NextNodes;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.eks.nodegroup.NodeGroups;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Query;
import dev.preflight.fact.Topic;
import dev.preflight.io.Lazy;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cause;
import dev.preflight.model.Cluster;
import dev.preflight.model.ControlPlane;
import dev.preflight.model.KubeVersion;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An EKS cluster: its resources in the plan, its objects, AWS's answers, and the model of it. */
public final class EksCluster {
  private static final List<String> ROLLBACK_CONDITIONS =
      List.of(
          "the upgrade to this version finished at most 7 days ago, and the cluster was not created on it",
          "the older version is still supported, with upgrade policy EXTENDED if that is extended support",
          "no rollback readiness insight is in ERROR or UNKNOWN",
          "nodes go back first; add-ons are not reverted");

  private final EksPlan owner;
  private final EksPlan.Members members;
  private final List<EksGroup> groups;
  private final Lazy<ControlPlane> controlPlane = new Lazy<>(this::readControlPlane);
  private final Lazy<List<NodeGroup>> planned = new Lazy<>(() -> NodeGroups.of(this));
  private final Lazy<NextNodes> nextNodes = new Lazy<>(() -> new NextNodes(this, planned.get()));
  private final Lazy<Fact<ClusterState>> state;
  private final Lazy<Cluster> model = new Lazy<>(this::buildModel);

  EksCluster(EksPlan owner, EksPlan.Members members, List<EksGroup> groups) {
    this.owner = owner;
    state = new Lazy<>(() -> owner.stateOf(this));
    this.members = members;
    this.groups = groups;
  }

  /** Unique in the plan, and the same as its model's. */
  public String key() {
    return resource()
        .map(cluster -> cluster.address() + (cluster.deposed() ? " (deposed)" : ""))
        .orElseGet(() -> String.join("/", "eks", scope().account(), scope().region(), name()));
  }

  public String name() {
    return members.name();
  }

  public String quotedName() {
    return Phrases.quoted(name());
  }

  public AwsScope scope() {
    return members.scope();
  }

  /** Empty when the cluster lives in another Terraform state. */
  public Optional<Resource> resource() {
    return members.cluster().filter(cluster -> !cluster.data());
  }

  public Optional<Resource> resourceOrDataSource() {
    return members.cluster();
  }

  /** Everything that names it: node groups, add-ons, access entries and so on. */
  public List<Resource> parts() {
    return List.copyOf(members.parts());
  }

  public List<Resource> parts(String type) {
    return members.parts().stream().filter(part -> part.type().equals(type)).toList();
  }

  public List<EksGroup> groups() {
    return groups;
  }

  /** Empty for a Karpenter NodePool, which the plan does not hold. */
  public Optional<EksGroup> resourcesOf(NodeGroup model) {
    return groups.stream()
        .filter(one -> one.resource().address().equals(model.address()))
        .findFirst();
  }

  public List<PlannedAddon> addons() {
    return parts("aws_eks_addon").stream().map(PlannedAddon::new).toList();
  }

  /** An attribute as it is now, from the resource or else the data source. */
  public Value current(String path) {
    return members.cluster().map(Side.BEFORE::of).orElse(Value.ABSENT).path(path);
  }

  /** An attribute's planned value where it has a known one, else its present value. */
  public Value latest(String path) {
    return resource().map(cluster -> cluster.latest(path)).orElseGet(() -> current(path));
  }

  public Optional<String> issuer() {
    return current("identity.oidc.issuer").text();
  }

  public boolean usesAutoMode() {
    return latest("compute_config.enabled").isTrue();
  }

  public boolean leavesAtEndOfStandardSupport() {
    return latest("upgrade_policy.support_type").texts().contains("STANDARD");
  }

  public boolean isIpv6() {
    return latest("kubernetes_network_config.ip_family").texts().contains("ipv6");
  }

  public boolean existsBefore() {
    return resource().map(Resource::existsBefore).orElse(true);
  }

  /** Whether it is the plan's only EKS cluster. */
  public boolean isAlone() {
    return owner.clusters().size() == 1;
  }

  public boolean isNew() {
    return !existsBefore();
  }

  public boolean isDestroyed() {
    return resource().filter(cluster -> cluster.action().destroys()).isPresent();
  }

  /** Whether a Terraform state that holds only parts of the cluster deletes them all. */
  public boolean isBeingTornDown() {
    return resource().isEmpty()
        && !groups.isEmpty()
        && parts().stream().noneMatch(Resource::existsAfter);
  }

  /** Whether the plan changes the cluster or any of its parts. */
  public boolean changes() {
    return Stream.concat(resource().stream(), members.parts().stream())
        .anyMatch(part -> part.action().changes());
  }

  public Optional<KubeVersion> from() {
    return controlPlane().before();
  }

  public Optional<KubeVersion> target() {
    return controlPlane().after();
  }

  public boolean rises() {
    return controlPlane().rises();
  }

  /** Whether the control plane changes its minor, up or down. */
  public boolean moves() {
    return controlPlane().minorsGained() != 0;
  }

  /** Whether the upgrade is the one that takes the cluster to this version or past it. */
  public boolean reaches(KubeVersion version) {
    return from().filter(version::isAbove).isPresent() && endsAtOrAbove(version);
  }

  public boolean endsAtOrAbove(KubeVersion version) {
    return target().filter(target -> !version.isAbove(target)).isPresent();
  }

  /** Only a cluster that {@link #moves} or {@link #isNew} is sure to have one in the plan. */
  public AttributeRef versionSetting() {
    return controlPlane().setting().orElseThrow();
  }

  /** The cluster's resource address if its version moves, since it is then a cause; else none. */
  public List<ResourceAddress> cause() {
    return moves() ? List.of(versionSetting().address()) : List.of();
  }

  /** The node groups whose nodes are replaced a few at a time. */
  public List<EksGroup> rollingGroups() {
    Set<ResourceAddress> rolling =
        model().groups().stream()
            .filter(group -> group.operation().kind() == Operation.Kind.ROLL)
            .map(NodeGroup::address)
            .collect(Collectors.toSet());
    return groups.stream().filter(group -> rolling.contains(group.address())).toList();
  }

  public Plan plan() {
    return lookups().plan();
  }

  public AwsLookups lookups() {
    return owner.lookups();
  }

  public Subnets subnets() {
    return lookups().subnets();
  }

  public Facts aws() {
    return lookups().aws();
  }

  /** AWS's answer about this cluster. */
  public <T> Fact<T> live(Topic<T> topic) {
    return isNew() ? Fact.absent() : aws().get(topic, scope(), name());
  }

  /** An add-on as EKS reports it; absent if it is not installed. */
  public Fact<Eks.Addon> installedAddon(String name) {
    return live(AwsTopic.ADDONS)
        .flatMap(
            all ->
                all.stream()
                    .filter(addon -> addon.name().equals(name))
                    .findFirst()
                    .map(Fact::of)
                    .orElseGet(Fact::absent));
  }

  /** Asks AWS these topics about this cluster. */
  public Query asking(Topic<?>... topics) {
    Query query = Query.in(scope());
    for (Topic<?> topic : topics) {
      query = isNew() ? query : query.with(topic, name());
    }
    return query;
  }

  /** Its Kubernetes objects. Known only if they were shown to be this cluster's. */
  public Fact<ClusterState> state() {
    return state.get();
  }

  /** A DaemonSet or Deployment of kube-system. */
  public Fact<Controller> systemWorkload(Controller.Kind kind, String name) {
    return state().flatMap(state -> state.controllers().find(kind, "kube-system", name));
  }

  /** Asks for its Kubernetes objects. */
  public ClusterQuery query() {
    // A narrower security group can cut the control plane off from a webhook.
    boolean firewall = owner.changesSecurityGroups();
    return new ClusterQuery(
        key(),
        name(),
        current("endpoint").texts(),
        Optional.of(new ClusterQuery.Eks(name(), scope())),
        firewall
            ? Set.of(ClusterQuery.Extra.EKS, ClusterQuery.Extra.DISRUPTION)
            : Set.of(ClusterQuery.Extra.EKS));
  }

  public ControlPlane controlPlane() {
    return controlPlane.get();
  }

  public NextNodes nextNodes() {
    return nextNodes.get();
  }

  public Cluster model() {
    return model.get();
  }

  private ControlPlane readControlPlane() {
    Optional<KubeVersion> now =
        current("version")
            .text()
            .or(
                () ->
                    aws().get(AwsTopic.CLUSTER, scope(), name()).known().map(Eks.Cluster::version))
            .or(() -> state().known().flatMap(known -> known.identity().serverVersion()))
            .flatMap(KubeVersion::parse);
    return resource()
        .map(
            resource ->
                new ControlPlane(
                    now,
                    KubeVersion.of(resource.after().get("version")),
                    Optional.of(AttributeRef.of(resource, "version")),
                    false,
                    ROLLBACK_CONDITIONS))
        .orElse(ControlPlane.steadyAt(now));
  }

  private Cluster buildModel() {
    return new Cluster(
        key(),
        resource().map(Resource::address),
        name(),
        "EKS",
        resource().map(Resource::action).orElse(Action.UNPLANNED),
        isDestroyed() ? Cause.ofDestruction(resource().orElseThrow()) : List.of(),
        controlPlane(),
        planned.get().stream().map(group -> group.failing(nextNodes().failureOf(group))).toList(),
        state(),
        EksPlatform.NODES.with(
            state().known().flatMap(read -> ClusterCni.of(this).standingLimit())));
  }

  /** The ARN of the IAM OIDC provider for its issuer, in its own AWS account. */
  public String oidcProviderArn() {
    return "arn:%s:iam::%s:oidc-provider/%s"
        .formatted(
            Arns.partition(current("arn").text().orElse("")),
            scope().account(),
            OidcProvider.withoutScheme(issuer().orElse("")));
  }
}
