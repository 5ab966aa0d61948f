package dev.preflight.kube;

import dev.preflight.kube.ClusterQuery.Extra;
import dev.preflight.kube.CustomResources.CalicoInstallation;
import dev.preflight.kube.CustomResources.CalicoIpPool;
import dev.preflight.kube.CustomResources.Ec2NodeClass;
import dev.preflight.kube.CustomResources.EniConfig;
import dev.preflight.kube.parse.AdmissionObjects;
import dev.preflight.kube.parse.ClusterObjects;
import dev.preflight.kube.parse.ConfigMapObjects;
import dev.preflight.kube.parse.CustomObjects;
import dev.preflight.kube.parse.Field;
import dev.preflight.kube.parse.Interner;
import dev.preflight.kube.parse.OwnedObjects;
import dev.preflight.kube.parse.WorkloadObjects;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * A kind of Kubernetes object: where the API serves it, the record that it is read into, and its
 * field in a snapshot. A new kind is a record, a constant here and a line in the ClusterRole.
 */
public final class Kind<T> {
  private static final List<Kind<?>> ALL = new ArrayList<>();

  public static final Kind<Node> NODES =
      essential("v1/Node", "nodes", Node.class, ClusterObjects::node);
  public static final Kind<Pod> PODS =
      new Kind<>("v1/Pod", "", "pods", true, Pod.class, WorkloadObjects::pod);
  public static final Kind<Controller> DEPLOYMENTS =
      controller("apps/v1/Deployment", "deployments");
  public static final Kind<Controller> REPLICA_SETS =
      controller("apps/v1/ReplicaSet", "replicaSets");
  public static final Kind<Controller> STATEFUL_SETS =
      controller("apps/v1/StatefulSet", "statefulSets");
  public static final Kind<Controller> DAEMON_SETS = controller("apps/v1/DaemonSet", "daemonSets");
  public static final Kind<Controller> JOBS = controller("batch/v1/Job", "jobs");
  public static final Kind<Controller> CRON_JOBS = controller("batch/v1/CronJob", "cronJobs");
  public static final Kind<Controller> REPLICATION_CONTROLLERS =
      controller("v1/ReplicationController", "replicationControllers");
  public static final Kind<PodDisruptionBudget> PDBS =
      essential(
          "policy/v1/PodDisruptionBudget",
          "budgets",
          PodDisruptionBudget.class,
          WorkloadObjects::budget);
  public static final Kind<VolumeClaim> VOLUME_CLAIMS =
      essential(
          "v1/PersistentVolumeClaim",
          "volumeClaims",
          VolumeClaim.class,
          ClusterObjects::volumeClaim);
  public static final Kind<Volume> VOLUMES =
      essential("v1/PersistentVolume", "volumes", Volume.class, ClusterObjects::volume);
  public static final Kind<ServiceAccount> SERVICE_ACCOUNTS =
      essential(
          "v1/ServiceAccount",
          "serviceAccounts",
          ServiceAccount.class,
          ClusterObjects::serviceAccount);
  public static final Kind<Namespace> NAMESPACES =
      essential("v1/Namespace", "namespaces", Namespace.class, ClusterObjects::namespace);
  public static final Kind<PriorityClass> PRIORITY_CLASSES =
      essential(
          "scheduling.k8s.io/v1/PriorityClass",
          "priorityClasses",
          PriorityClass.class,
          ClusterObjects::priorityClass);
  public static final Kind<Service> SERVICES =
      essential("v1/Service", "services", Service.class, ClusterObjects::service);
  public static final Kind<ResourceQuota> QUOTAS =
      optional("v1/ResourceQuota", "quotas", ResourceQuota.class, AdmissionObjects::quota);
  public static final Kind<LimitRange> LIMIT_RANGES =
      optional("v1/LimitRange", "limitRanges", LimitRange.class, AdmissionObjects::limitRange);
  public static final Kind<RuntimeClass> RUNTIME_CLASSES =
      optional(
          "node.k8s.io/v1/RuntimeClass",
          "runtimeClasses",
          RuntimeClass.class,
          AdmissionObjects::runtimeClass);
  public static final Kind<CsiNode> CSI_NODES =
      optional("storage.k8s.io/v1/CSINode", "csiNodes", CsiNode.class, AdmissionObjects::csiNode);
  public static final Kind<Ingress> INGRESSES =
      optional(
          "networking.k8s.io/v1/Ingress", "ingresses", Ingress.class, AdmissionObjects::ingress);

  public static final Kind<String> DEFINITIONS =
      optional(
          "apiextensions.k8s.io/v1/CustomResourceDefinition",
          "definitions",
          String.class,
          OwnedObjects::definition);

  /** Not a kind of the API: it is gathered from the objects of all the others. */
  public static final Kind<ListedObject> OWNERSHIP =
      optional(
          "preflight/v1/Helm ownership", "ownership", ListedObject.class, OwnedObjects::object);

  public static final Kind<EniConfig> ENI_CONFIGS =
      custom(
          "crd.k8s.amazonaws.com/v1alpha1/ENIConfig",
          "eniConfigs",
          EniConfig.class,
          CustomObjects::eniConfig);
  public static final Kind<NodePool> NODE_POOLS =
      custom("karpenter.sh/v1/NodePool", "nodePools", NodePool.class, CustomObjects::nodePool);
  public static final Kind<Ec2NodeClass> EC2_NODE_CLASSES =
      custom(
          "karpenter.k8s.aws/v1/EC2NodeClass",
          "ec2NodeClasses",
          Ec2NodeClass.class,
          CustomObjects::ec2NodeClass);
  public static final Kind<CalicoInstallation> CALICO_INSTALLATIONS =
      custom(
          "operator.tigera.io/v1/Installation",
          "calicoInstallations",
          CalicoInstallation.class,
          CustomObjects::calicoInstallation);
  public static final Kind<CalicoIpPool> CALICO_IP_POOLS =
      custom(
          "crd.projectcalico.org/v1/IPPool",
          "calicoIpPools",
          CalicoIpPool.class,
          CustomObjects::calicoIpPool);

  // These are kept only as ClusterState's webhooks and configMaps.
  public static final Kind<ClusterObjects.Webhooks> MUTATING_WEBHOOKS = webhooks("Mutating");
  public static final Kind<ClusterObjects.Webhooks> VALIDATING_WEBHOOKS = webhooks("Validating");
  static final Kind<ConfigMaps.AwsAuth> AWS_AUTH =
      configMap("kube-system/aws-auth", ConfigMaps.AwsAuth.class, ConfigMapObjects::awsAuth);
  static final Kind<ConfigMaps.Kubeadm> KUBEADM_CONFIG =
      configMap("kube-system/kubeadm-config", ConfigMaps.Kubeadm.class, ConfigMapObjects::kubeadm);
  static final Kind<ConfigMapObjects.KubeProxy> KUBE_PROXY = kubeProxy("kube-proxy");
  static final Kind<ConfigMapObjects.KubeProxy> KUBE_PROXY_CONFIG = kubeProxy("kube-proxy-config");
  static final Kind<String> CLUSTER_INFO =
      configMap("kube-public/cluster-info", String.class, ConfigMapObjects::joinServer);
  static final Kind<ConfigMapObjects.Autoscaler> AUTOSCALER_STATUS =
      configMap(
          "kube-system/cluster-autoscaler-status",
          ConfigMapObjects.Autoscaler.class,
          ConfigMapObjects::autoscaler);

  static {
    listOnlyFor(
        Set.of(Extra.DISRUPTION, Extra.DRAIN, Extra.API_USE, Extra.OBJECTS),
        List.of(PDBS, PRIORITY_CLASSES, SERVICES, MUTATING_WEBHOOKS, VALIDATING_WEBHOOKS));
    listOnlyFor(
        Set.of(Extra.DRAIN), List.of(QUOTAS, LIMIT_RANGES, RUNTIME_CLASSES, CSI_NODES, INGRESSES));
    listOnlyFor(Set.of(Extra.DEFINITIONS), List.of(DEFINITIONS));
    listOnlyFor(Set.of(Extra.EKS, Extra.OBJECTS), List.of(ENI_CONFIGS, EC2_NODE_CLASSES, AWS_AUTH));
    listOnlyFor(
        Set.of(Extra.KUBEADM, Extra.OBJECTS),
        List.of(CALICO_INSTALLATIONS, CALICO_IP_POOLS, KUBEADM_CONFIG, CLUSTER_INFO));
  }

  public final String apiVersion;
  public final String group;
  public final String name;
  public final String resource;

  /** The namespace and name of a single ConfigMap; empty for a kind that is listed. */
  public final String configMap;

  /** Such as {@code controllers.jobs}; empty for a kind that is not stored as it is. */
  public final String snapshotField;

  public final Class<T> type;
  public final BiFunction<Field, Interner, T> reader;
  private final boolean essential;
  private Set<Extra> onlyFor = Set.of();

  private Kind(
      String path,
      String configMap,
      String field,
      boolean essential,
      Class<T> type,
      BiFunction<Field, Interner, T> reader) {
    this.apiVersion = parent(path);
    this.group = parent(apiVersion);
    this.name = path.substring(apiVersion.length() + 1);
    this.resource = name.toLowerCase(Locale.ROOT) + (name.endsWith("s") ? "es" : "s");
    this.configMap = configMap;
    this.snapshotField = field;
    this.essential = essential;
    this.type = type;
    this.reader = reader;
    ALL.add(this);
  }

  private static void listOnlyFor(Set<Extra> extras, List<Kind<?>> kinds) {
    kinds.forEach(kind -> kind.onlyFor = extras);
  }

  private static <T> Kind<T> essential(
      String path, String field, Class<T> type, Function<Field, T> reader) {
    return new Kind<>(path, "", field, true, type, (object, shared) -> reader.apply(object));
  }

  private static <T> Kind<T> optional(
      String path, String field, Class<T> type, Function<Field, T> reader) {
    return new Kind<>(path, "", field, false, type, (object, shared) -> reader.apply(object));
  }

  private static <T> Kind<T> custom(
      String path, String field, Class<T> type, Function<Field, T> reader) {
    return optional(path, "customResources." + field, type, reader);
  }

  private static Kind<Controller> controller(String path, String field) {
    Controller.Kind kind =
        Controller.Kind.of(parent(path), path.replaceAll(".*/", "")).orElseThrow();
    BiFunction<Field, Interner, Controller> reader =
        (object, shared) -> WorkloadObjects.controller(kind, object, shared);
    return new Kind<>(path, "", "controllers." + field, true, Controller.class, reader);
  }

  private static Kind<ClusterObjects.Webhooks> webhooks(String phase) {
    String path = "admissionregistration.k8s.io/v1/" + phase + "WebhookConfiguration";
    return optional(path, "", ClusterObjects.Webhooks.class, ClusterObjects::webhooks);
  }

  private static <T> Kind<T> configMap(String key, Class<T> type, Function<Field, T> reader) {
    return new Kind<>("v1/ConfigMap", key, "", false, type, (map, shared) -> reader.apply(map));
  }

  private static Kind<ConfigMapObjects.KubeProxy> kubeProxy(String name) {
    return configMap(
        "kube-system/" + name, ConfigMapObjects.KubeProxy.class, ConfigMapObjects::kubeProxy);
  }

  public static List<Kind<?>> all() {
    return List.copyOf(ALL);
  }

  /** A custom resource that only shares a kind's name, as Knative's Service does, is none. */
  public static Optional<Kind<?>> of(String apiVersion, String name, String key) {
    String group = parent(apiVersion);
    for (Kind<?> kind : ALL) {
      if (kind.name.equals(name)
          && (!kind.isConfigMap() || kind.configMap.equals(key))
          && (kind.group.equals(group)
              || (kind == CALICO_IP_POOLS && group.equals("projectcalico.org")))) {
        return Optional.of(kind);
      }
    }
    return Optional.empty();
  }

  public static Kind<Controller> of(Controller.Kind kind) {
    return switch (kind) {
      case DEPLOYMENT -> DEPLOYMENTS;
      case REPLICA_SET -> REPLICA_SETS;
      case STATEFUL_SET -> STATEFUL_SETS;
      case DAEMON_SET -> DAEMON_SETS;
      case JOB -> JOBS;
      case CRON_JOB -> CRON_JOBS;
      case REPLICATION_CONTROLLER -> REPLICATION_CONTROLLERS;
    };
  }

  private static String parent(String path) {
    return path.substring(0, Math.max(0, path.lastIndexOf('/')));
  }

  public boolean isConfigMap() {
    return !configMap.isEmpty();
  }

  /** Whether a run with --live fails without it. The rest only sharpen some findings. */
  public boolean isEssential() {
    return essential;
  }

  /** Whether a live read with these extras lists it. */
  public boolean isReadFor(Set<Extra> extras) {
    return onlyFor.isEmpty() || !Collections.disjoint(onlyFor, extras);
  }

  public boolean isOnlyFor(Extra extra) {
    return onlyFor.equals(Set.of(extra));
  }

  /** The name that kubectl and RBAC messages use, such as {@code deployments.apps}. */
  public String qualifiedResource() {
    return group.isEmpty() ? resource : resource + "." + group;
  }

  @Override
  public String toString() {
    return isConfigMap() ? "ConfigMap " + configMap : name;
  }
}
