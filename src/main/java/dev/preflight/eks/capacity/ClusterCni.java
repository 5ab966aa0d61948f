package dev.preflight.eks.capacity;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.aws.Eks;
import dev.preflight.aws.vpc.Subnets;
import dev.preflight.eks.addon.PlannedAddon;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.io.json.Value;
import dev.preflight.kube.Container;
import dev.preflight.kube.Node;
import dev.preflight.model.NodeConventions;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What is known of a cluster's CNI.
 *
 * @param planned differs from {@code present} when this apply reconfigures the add-on, which may
 *     happen before or after the nodes start
 * @param doubt why the settings are only assumed; they then cannot prove a blocker
 * @param foreign the cluster runs another CNI, so only the nodes' own IP addresses can be counted
 * @param podSubnets the subnet of each ENIConfig, by its name
 */
public record ClusterCni(
    EksCluster eks,
    VpcCniSettings present,
    VpcCniSettings planned,
    Optional<String> doubt,
    boolean foreign,
    Map<String, String> podSubnets) {
  private static final String CNI_TAG = "kubernetes.io/role/cni";
  private static final String CLUSTER_TAG = "cni.networking.k8s.aws/cluster/";

  public static ClusterCni of(EksCluster eks) {
    Optional<PlannedAddon> addon = PlannedAddon.cniOf(eks);
    Value after = addon.map(one -> one.configurationAfter(eks.plan())).orElse(Value.ABSENT);
    Map<String, String> envBefore =
        VpcCniSettings.envIn(addon.map(PlannedAddon::configurationBefore).orElse(Value.ABSENT));
    Map<String, String> envAfter = VpcCniSettings.envIn(after);
    Optional<Container> running = eks.state().known().flatMap(VpcCniSettings::container);
    Optional<Eks.Addon> installed = eks.installedAddon(PlannedAddon.CNI).known();
    Map<String, String> configured =
        envBefore.isEmpty() ? installed.map(VpcCniSettings::envIn).orElse(Map.of()) : envBefore;
    VpcCniSettings present =
        running.map(VpcCniSettings::of).orElse(VpcCniSettings.DEFAULTS.with(configured));
    if (eks.isIpv6()) {
      present = present.with(Map.of("ENABLE_IPv6", "true"));
    }
    boolean edited = !after.isUnknown() && !envAfter.equals(envBefore);
    VpcCniSettings planned = edited ? present.without(envBefore.keySet()).with(envAfter) : present;

    boolean foreign = running.isEmpty() && listsDaemonSets(eks);
    Optional<String> doubt = Optional.empty();
    if (present.ipv6()) {
      foreign = false;
    } else if (foreign) {
      doubt =
          Optional.of(
              "the cluster runs no aws-node DaemonSet, so only the nodes' own IP addresses were counted");
    } else if (after.isUnknown()
        && addon.filter(one -> one.resource().action().changes()).isPresent()) {
      doubt =
          Optional.of(
              "the planned configuration of the vpc-cni add-on is not known, or is neither JSON nor YAML");
    } else if (running.filter(ClusterCni::hidesSettings).isPresent()) {
      doubt =
          Optional.of("aws-node takes variables from a ConfigMap or Secret, which was not read");
    } else if (running.isEmpty()
        && configured.isEmpty()
        && (eks.existsBefore() || envAfter.isEmpty())) {
      doubt =
          Optional.of(
              "the VPC CNI's settings were not read; use --live, or pass a listing with DaemonSets to --state");
    }
    return new ClusterCni(eks, present, planned, doubt, foreign, podSubnets(eks, after));
  }

  /** A cap on each node's pod IPs that is in place and stays. A new one is reported by itself. */
  public Optional<NodeConventions.PodIps> standingLimit() {
    return planned
        .cap()
        .filter(cap -> doubt.isEmpty() && present.cap().equals(planned.cap()))
        .map(
            cap ->
                new NodeConventions.PodIps(
                    VpcCniSettings.DAEMON_SET, cap, "MINIMUM_IP_TARGET without WARM_IP_TARGET"));
  }

  List<VpcCniSettings> candidates() {
    return present.equals(planned) ? List.of(present) : List.of(planned, present);
  }

  /**
   * Where the pods of a node in one of {@code own} get their IPs; empty if its ENIConfig is
   * unknown.
   */
  Optional<List<String>> subnetsForPods(NodeGroup group, NodeShape shape, List<String> own) {
    if (planned.ipv6() || foreign) {
      return Optional.of(own);
    }
    if (planned.customNetworking()) {
      return Optional.ofNullable(
              podSubnets.get(eniConfigName(group, shape, eks.subnets().zone(own.get(0)))))
          .filter(id -> !id.isEmpty())
          .map(List::of);
    }
    return Optional.of(planned.discoversSubnets() ? withDiscovered(own) : own);
  }

  public String eniConfigName(NodeGroup group, NodeShape shape, Optional<String> zone) {
    String key = planned.eniConfigLabel();
    Optional<Node> peer =
        group.liveNodes().stream().filter(node -> node.zone().equals(zone)).findFirst();
    return peer.flatMap(node -> node.annotation(planned.eniConfigAnnotation()))
        .or(() -> key.endsWith("kubernetes.io/zone") ? zone : Optional.empty())
        .or(() -> Optional.ofNullable(shape.registration().labels().get(key)))
        .or(() -> peer.flatMap(node -> node.label(key)))
        .orElse("default");
  }

  private static Map<String, String> podSubnets(EksCluster cluster, Value addonValues) {
    Map<String, String> subnets = new TreeMap<>();
    cluster
        .state()
        .flatMap(state -> state.customResources().eniConfigs())
        .known()
        .ifPresent(all -> all.forEach(config -> subnets.put(config.name(), config.subnet())));
    addonValues
        .path("eniConfig.subnets")
        .fields()
        .forEach((name, entry) -> subnets.put(name, entry.get("id").text().orElse("")));
    return subnets;
  }

  private static boolean listsDaemonSets(EksCluster cluster) {
    return cluster
        .state()
        .flatMap(state -> state.controllers().daemonSets())
        .known()
        .filter(all -> !all.isEmpty())
        .isPresent();
  }

  private static boolean hidesSettings(Container container) {
    return container.importsEnv()
        || container.opaqueEnv().stream()
            .anyMatch(name -> name.endsWith("_TARGET") || name.startsWith("ENABLE_"));
  }

  /** The subnets in which the CNI may put the pods of a node in one of {@code own}. */
  List<String> withDiscovered(List<String> own) {
    Subnets subnets = eks.subnets();
    String first = own.get(0);
    Set<String> usable = new TreeSet<>(own);
    Stream.concat(
            subnets.vpc(first).stream()
                .flatMap(vpc -> AwsTopic.subnetsOf(eks.aws(), vpc).stream())
                .map(Ec2.Subnet::id),
            subnets.plannedBeside(first).stream())
        .filter(
            id ->
                subnets.zone(id).equals(subnets.zone(first))
                    && isOpenTo(eks.name(), subnets.tags(id)))
        .forEach(usable::add);
    List<String> open =
        usable.stream().filter(id -> !"0".equals(subnets.tags(id).get(CNI_TAG))).toList();
    return open.isEmpty() ? own : open;
  }

  /** Whether the plan tags subnets of the same VPC for the CNI to discover. */
  boolean hasSpillover(String id) {
    Subnets subnets = eks.subnets();
    return subnets.plannedBeside(id).stream()
        .anyMatch(key -> subnets.tags(key).containsKey(CNI_TAG));
  }

  private static boolean isOpenTo(String cluster, Map<String, String> tags) {
    return tags.containsKey(CNI_TAG)
        && (tags.containsKey(CLUSTER_TAG + cluster)
            || tags.keySet().stream().noneMatch(key -> key.startsWith(CLUSTER_TAG)));
  }
}
