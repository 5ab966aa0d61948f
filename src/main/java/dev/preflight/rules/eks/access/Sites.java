package dev.preflight.rules.eks.access;

import dev.preflight.live.Fact;
import dev.preflight.live.Needs;
import dev.preflight.live.aws.AwsFacts;
import dev.preflight.live.aws.AwsQuery;
import dev.preflight.live.aws.AwsTopic;
import dev.preflight.live.kube.ClusterQuery;
import dev.preflight.live.kube.ClusterState;
import dev.preflight.live.kube.Node;
import dev.preflight.model.Cluster;
import dev.preflight.platform.eks.EksCluster;
import dev.preflight.platform.eks.EksPlan;
import dev.preflight.platform.eks.access.AuthMode;
import dev.preflight.platform.eks.access.AwsAuthResource;
import dev.preflight.platform.eks.access.RoleUse;
import dev.preflight.platform.eks.access.RoleUses;
import dev.preflight.platform.eks.identity.IamPlan;
import dev.preflight.platform.eks.identity.IamRole;
import dev.preflight.rules.Scene;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The clusters that outlast the apply, each with what decides who may enter it. */
final class Sites {
  private final Scene scene;
  private final List<EksCluster> clusters;
  private final RoleUses roleUses;
  private final Map<String, Cluster> modelByKey = new HashMap<>();
  private final List<Site> all = new ArrayList<>();
  private final Map<String, Site> byKey = new HashMap<>();
  private final Map<IamRole, List<EksCluster>> clustersByRole = new HashMap<>();

  private Sites(Scene scene) {
    this.scene = scene;

    clusters = EksPlan.of(scene.plan()).clusters();
    roleUses = new RoleUses(scene.plan(), IamPlan.of(scene.plan()).roles(), scene.facts().aws());
    scene.model().clusters().forEach(cluster -> modelByKey.put(cluster.key(), cluster));
    Map<String, List<AwsAuthResource>> mapsByCluster = new HashMap<>();
    Map<String, List<AwsAuthResource>> mapsByModule = new TreeMap<>();
    for (AwsAuthResource map : AwsAuthResource.in(scene.plan())) {
      Optional<String> key = map.cluster(scene.plan(), clusters).map(EksCluster::key);
      (key.isPresent() ? mapsByCluster : mapsByModule)
          .computeIfAbsent(
              key.orElse(map.resource().address().modulePrefix()), absent -> new ArrayList<>())
          .add(map);
    }
    for (EksCluster cluster : clusters) {
      Site site = site(cluster, mapsByCluster.getOrDefault(cluster.key(), List.of()));
      site.uses().stream()
          .map(RoleUse::role)
          .distinct()
          .forEach(
              role ->
                  clustersByRole.computeIfAbsent(role, absent -> new ArrayList<>()).add(cluster));
      if (!cluster.isDestroyed()) {
        all.add(site);
        byKey.put(cluster.key(), site);
      }
    }
    mapsByModule.values().forEach(maps -> all.add(siteOfMapAlone(maps)));
  }

  static Sites of(Scene scene) {
    return scene.view(Sites.class, Sites::new);
  }

  List<Site> all() {
    return all;
  }

  /** Empty for a cluster that is destroyed. */
  Optional<Site> siteOf(EksCluster cluster) {
    return Optional.ofNullable(byKey.get(cluster.key()));
  }

  /** The clusters that run on a role, or whose groups do; destroyed ones too. */
  List<EksCluster> clustersOn(IamRole role) {
    return clustersByRole.getOrDefault(role, List.of());
  }

  RoleUses roleUses() {
    return roleUses;
  }

  private Optional<Cluster> model(EksCluster cluster) {
    return Optional.ofNullable(modelByKey.get(cluster.key()));
  }

  Fact<ClusterState> state(EksCluster cluster) {
    return model(cluster)
        .map(Cluster::state)
        .orElse(Fact.unavailable(scene.facts().whyUnread(cluster.key())));
  }

  /** The live facts on who may enter these clusters. */
  static Needs needs(Stream<Site> sites) {
    List<ClusterQuery> states = new ArrayList<>();
    List<AwsQuery> aws = new ArrayList<>();
    for (Site site : sites.filter(Site::existsBefore).toList()) {
      site.cluster()
          .ifPresent(
              cluster -> {
                AwsQuery query =
                    AwsQuery.in(cluster.scope())
                        .with(AwsTopic.CLUSTER, cluster.name())
                        .with(AwsTopic.NODEGROUPS, cluster.name());
                aws.add(
                    site.liveEntries() instanceof Fact.Absent
                        ? query
                        : query.with(AwsTopic.ACCESS_ENTRIES, cluster.name()));
                states.add(cluster.query());
              });
    }
    return Needs.ofClusters(states).merge(Needs.ofAws(aws));
  }

  private Site site(EksCluster cluster, List<AwsAuthResource> maps) {
    AwsFacts aws = scene.facts().aws();
    Optional<AuthMode> before = AuthMode.before(cluster, aws);
    boolean noEntries = !cluster.existsBefore() || before.equals(Optional.of(AuthMode.CONFIG_MAP));
    return new Site(
        Optional.of(cluster),
        before,
        AuthMode.after(cluster, aws),
        maps,
        state(cluster).flatMap(state -> state.configMaps().awsAuth()),
        noEntries
            ? Fact.absent()
            : aws.accessEntries(cluster.scope(), cluster.name(), clusters.size() == 1),
        roleUses.of(cluster),
        state(cluster).flatMap(ClusterState::nodes).map(nodes -> strays(cluster, nodes)));
  }

  private long strays(EksCluster cluster, List<Node> nodes) {
    // Karpenter's pools are modelled under the cluster's own address, and their role is not known.
    return nodes.size()
        - model(cluster).stream()
            .flatMap(
                model ->
                    model.groups().stream()
                        .filter(group -> !model.address().equals(Optional.of(group.address()))))
            .mapToLong(group -> group.liveNodes().size())
            .sum();
  }

  private Site siteOfMapAlone(List<AwsAuthResource> maps) {
    String why =
        "the plan does not say which cluster this aws-auth is in; add a data \"aws_eks_cluster\" block";
    return new Site(
        Optional.empty(),
        Optional.empty(),
        Optional.empty(),
        maps,
        Fact.unavailable(why),
        Fact.unavailable(why),
        List.of(),
        Fact.unavailable(why));
  }
}
