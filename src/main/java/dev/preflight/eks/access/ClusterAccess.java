package dev.preflight.eks.access;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Eks;
import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Needs;
import dev.preflight.fact.Query;
import dev.preflight.io.Lazy;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.ConfigMaps;
import dev.preflight.kube.Node;
import dev.preflight.rules.Findings;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What decides who may enter one cluster: its mode, access entries, aws-auth and node roles. */
public final class ClusterAccess {
  private static final String NO_CLUSTER =
      "the plan does not say which cluster this aws-auth is in; add a data \"aws_eks_cluster\" block";

  private final Optional<EksCluster> cluster;
  private final AuthMode.Change mode;
  private final List<AwsAuthResource> maps;
  private final List<RoleUse> uses;
  private final Fact<List<Eks.AccessEntry>> liveEntries;
  private final Lazy<ClusterPrincipals> principals;

  ClusterAccess(
      EksAnalysis eks,
      Optional<EksCluster> cluster,
      List<AwsAuthResource> maps,
      List<RoleUse> uses) {
    this.cluster = cluster;
    this.maps = maps;
    this.uses = uses;
    mode = cluster.map(AuthMode.Change::of).orElse(AuthMode.Change.UNSEEN);
    liveEntries =
        !existsBefore() || mode.startsIn(AuthMode.CONFIG_MAP)
            ? Fact.absent()
            : cluster
                .map(
                    one ->
                        AwsTopic.accessEntries(
                            one.aws(), one.scope(), one.name(), eks.clusters().size() == 1))
                .orElse(Fact.unavailable(NO_CLUSTER));
    principals = new Lazy<>(() -> new ClusterPrincipals(this, eks.iam().roles()));
  }

  /** Empty for an {@code aws-auth} whose cluster the plan does not hold. */
  public Optional<EksCluster> cluster() {
    return cluster;
  }

  public String name() {
    return cluster.map(known -> "cluster " + known.name()).orElse("the cluster");
  }

  public boolean existsBefore() {
    return cluster.map(EksCluster::existsBefore).orElse(true);
  }

  public boolean isInAccountOf(IamRole role) {
    return cluster
        .filter(one -> one.scope().account().equals(Arns.account(role.arn())))
        .isPresent();
  }

  public AuthMode.Change mode() {
    return mode;
  }

  /** Says so if the next mode is unknown until apply. */
  public void requireMode(Findings out) {
    if (mode.isUnknown()) {
      out.notChecked("the authentication mode of " + name() + " is unknown until apply");
    }
  }

  public List<AwsAuthResource> maps() {
    return maps;
  }

  List<RoleUse> uses() {
    return uses;
  }

  public List<AccessEntry> entries() {
    return parts(AccessEntry.ENTRY);
  }

  List<AccessEntry> associations() {
    return parts(AccessEntry.ASSOCIATION);
  }

  private List<AccessEntry> parts(String type) {
    return cluster.stream().flatMap(one -> one.parts(type).stream()).map(AccessEntry::new).toList();
  }

  /** Absent while the cluster takes no access entries. */
  public Fact<List<Eks.AccessEntry>> liveEntries() {
    return liveEntries;
  }

  public Fact<ConfigMaps.AwsAuth> liveMap() {
    return cluster
        .map(EksCluster::state)
        .orElse(Fact.unavailable(NO_CLUSTER))
        .flatMap(state -> state.configMaps().awsAuth());
  }

  public ClusterPrincipals principals() {
    return principals.get();
  }

  /** Whether whoever created the cluster was made its administrator, or may have been. */
  public boolean admitsCreator() {
    String path = "access_config.bootstrap_cluster_creator_admin_permissions";
    return cluster
        .flatMap(EksCluster::resource)
        .filter(own -> own.latest(path).isFalse())
        .isEmpty();
  }

  /** Whether the apply changes any of these. */
  public boolean isEdited() {
    return mode.setting().isPresent()
        || mode.isUnknown()
        || Stream.concat(entries().stream(), associations().stream()).anyMatch(AccessEntry::changes)
        || maps.stream().anyMatch(map -> map.resource().action().changes())
        || uses.stream().anyMatch(use -> !use.stays());
  }

  /** How many of its nodes belong to no known node group; empty when the nodes were not read. */
  Optional<Long> strayNodes() {
    // Karpenter's NodePools go by the cluster's resource address, and their role is not known.
    long placed =
        cluster.stream()
            .map(EksCluster::model)
            .flatMap(
                model ->
                    model.groups().stream()
                        .filter(group -> !model.address().equals(Optional.of(group.address()))))
            .mapToLong(group -> group.liveNodes().size())
            .sum();
    // A Fargate node runs on its profile's role, which is known if the plan holds profiles.
    boolean profiles = uses.stream().anyMatch(use -> use.kind() == RoleUse.Kind.FARGATE);
    return cluster
        .flatMap(one -> one.state().flatMap(ClusterState::nodes).known())
        .map(
            nodes ->
                nodes.stream().filter(node -> !(profiles && isOnFargate(node))).count() - placed);
  }

  private static boolean isOnFargate(Node node) {
    return node.label("eks.amazonaws.com/compute-type").equals(Optional.of("fargate"));
  }

  boolean mayHaveStrayNodes() {
    return !strayNodes().equals(Optional.of(0L));
  }

  boolean getsNewGroupOn(String roleArn) {
    return cluster.stream()
        .flatMap(one -> one.groups().stream())
        .map(EksGroup::resource)
        .filter(group -> group.action().creates())
        .anyMatch(group -> Arns.samePrincipal(group.after().get("node_role_arn").text(), roleArn));
  }

  public List<RoleUse> nodeUses(String roleArn) {
    return uses.stream()
        .filter(use -> use.kind() != RoleUse.Kind.CONTROL_PLANE)
        .filter(use -> Arns.samePrincipal(Optional.of(use.role().arn()), roleArn))
        .toList();
  }

  Needs needs() {
    if (cluster.isEmpty() || !existsBefore()) {
      return Needs.NONE;
    }
    Query query =
        liveEntries instanceof Fact.Absent
            ? cluster.get().asking(AwsTopic.CLUSTER, AwsTopic.NODEGROUPS)
            : cluster.get().asking(AwsTopic.CLUSTER, AwsTopic.NODEGROUPS, AwsTopic.ACCESS_ENTRIES);
    return Needs.of(List.of(cluster.get().query())).merge(Needs.of(List.of(query)));
  }
}
