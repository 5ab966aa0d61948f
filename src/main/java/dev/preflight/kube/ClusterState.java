package dev.preflight.kube;

import dev.preflight.fact.Fact;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What is known of one Kubernetes cluster. Lists are sorted by namespace and name.
 *
 * @param origin for messages: a file's name, or a kubeconfig context
 * @param assumptions sentences for the report, on kinds that a listing was taken to have none of
 */
public record ClusterState(
    String origin,
    Identity identity,
    Inventory objects,
    Fact<List<Webhook>> webhooks,
    ConfigMaps configMaps,
    ApiUses apiUses,
    List<String> assumptions) {

  /** Saves everything that the drain and identity rules read. */
  public static final String LISTING_COMMAND =
      "kubectl get nodes,namespaces,pods,deployments,replicasets,statefulsets,daemonsets,jobs,cronjobs,"
          + "pdb,pvc,pv,serviceaccounts,services,priorityclasses,resourcequotas,limitranges,runtimeclasses,"
          + "ingresses,mutatingwebhookconfigurations,validatingwebhookconfigurations,csinodes -A -o json";

  /** From the kinds as they were read. */
  public static ClusterState of(
      String origin, Identity identity, Inventory read, ApiUses uses, List<String> assumptions) {
    Fact<List<Webhook>> hooks =
        read.get(Kind.MUTATING_WEBHOOKS)
            .flatMap(
                mutating ->
                    read.get(Kind.VALIDATING_WEBHOOKS)
                        .map(
                            validating ->
                                Stream.concat(mutating.stream(), validating.stream())
                                    .flatMap(one -> one.all().stream())
                                    .toList()));
    return new ClusterState(
        origin, identity, read.stored(), hooks, ConfigMaps.of(read), uses, assumptions);
  }

  public <T> Fact<List<T>> get(Kind<T> kind) {
    return objects.get(kind);
  }

  /** This state, unless one of the kinds could not be read. */
  public Fact<ClusterState> having(Kind<?>... kinds) {
    Fact<ClusterState> state = Fact.of(this);
    for (Kind<?> kind : kinds) {
      state = state.flatMap(it -> get(kind).map(any -> it));
    }
    return state;
  }

  /** A cheap copy, with objects of one kind added, changed or removed. */
  public <T> ClusterState with(Kind<T> kind, UnaryOperator<List<T>> edit) {
    return new ClusterState(
        origin, identity, objects.with(kind, edit), webhooks, configMaps, apiUses, assumptions);
  }

  /** Built once, and unavailable if the pods are. */
  public Fact<ClusterIndex> index() {
    return objects.index();
  }

  public Fact<List<Node>> nodes() {
    return get(Kind.NODES);
  }

  public Fact<List<Pod>> pods() {
    return get(Kind.PODS);
  }

  public Fact<List<PodDisruptionBudget>> budgets() {
    return get(Kind.PDBS);
  }

  public Fact<List<VolumeClaim>> volumeClaims() {
    return get(Kind.VOLUME_CLAIMS);
  }

  public Fact<List<Volume>> volumes() {
    return get(Kind.VOLUMES);
  }

  public Fact<List<ServiceAccount>> serviceAccounts() {
    return get(Kind.SERVICE_ACCOUNTS);
  }

  public Fact<List<Namespace>> namespaces() {
    return get(Kind.NAMESPACES);
  }

  public Fact<List<PriorityClass>> priorityClasses() {
    return get(Kind.PRIORITY_CLASSES);
  }

  public Fact<List<Service>> services() {
    return get(Kind.SERVICES);
  }

  public Controllers controllers() {
    return new Controllers(objects);
  }

  public CustomResources customResources() {
    return new CustomResources(
        get(Kind.ENI_CONFIGS),
        get(Kind.NODE_POOLS),
        get(Kind.EC2_NODE_CLASSES),
        get(Kind.CALICO_INSTALLATIONS),
        get(Kind.CALICO_IP_POOLS));
  }

  public ClusterState readFor(String queryKey) {
    Identity keyed =
        new Identity(
            Optional.of(queryKey), identity.server, identity.issuer, identity.serverVersion);
    return new ClusterState(origin, keyed, objects, webhooks, configMaps, apiUses, assumptions);
  }

  /**
   * Which cluster this is. A kubectl listing tells none of it.
   *
   * @param queryKey the key of the query that it was read for
   * @param server the API server's URL
   * @param issuer of its service account tokens
   * @param serverVersion such as v1.31.4-eks-aeac579
   */
  public record Identity(
      Optional<String> queryKey,
      Optional<String> server,
      Optional<String> issuer,
      Optional<String> serverVersion) {
    public static final Identity UNKNOWN =
        new Identity(Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());
  }
}
