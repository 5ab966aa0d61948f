package dev.preflight.model.usage;

import dev.preflight.fact.Fact;
import dev.preflight.io.Shell;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.ListedObject;
import dev.preflight.kube.NodePool;
import dev.preflight.kube.Pod;
import dev.preflight.kube.Service;
import dev.preflight.kube.VolumeClaim;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.objects.NodePoolRolls;
import dev.preflight.model.objects.ObjectId;
import dev.preflight.model.objects.ObjectSet;
import dev.preflight.model.objects.PlannedObject;
import dev.preflight.model.usage.Use.Stake;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The edges from a Kubernetes object or a Helm release to what goes or stops with it. */
record ObjectUsers(ObjectSet set, Dependents live, Predicate<ObjectId> isMeantToGo) {
  static final String DELETED_WITH = "everything in it is deleted with it";
  private static final List<String> WORKLOADS =
      List.of("Deployment", "StatefulSet", "DaemonSet", "ReplicationController", "Pod");

  static boolean isWorkload(ObjectId id) {
    return WORKLOADS.contains(id.type());
  }

  Fact<List<Use>> of(ObjectId id) {
    String name = id.name();
    Predicate<Pod> beside = pod -> pod.namespace().equals(id.namespace());
    return switch (id.type()) {
      case "Namespace" -> live.state().volumeClaims().map(claims -> inNamespace(name, claims));
      case "PersistentVolumeClaim" ->
          live.state().volumeClaims().flatMap(claims -> ofClaim(id, claims));
      case "PersistentVolume" ->
          live.ofVolumes(
              it -> it.name().equals(name),
              Stake.BREAKS,
              "the delete waits for as long as the claim is bound");
      case "Service" -> live.state().services().map(services -> ofService(id, services));
      case "ServiceAccount" ->
          staying(
              pod -> beside.test(pod) && pod.spec().serviceAccountName().equals(name),
              Stake.BREAKS,
              "their tokens stop working");
      case "PriorityClass" ->
          staying(
              pod -> pod.spec().priorityClassName().equals(name),
              Stake.AT_RISK,
              "their next pods are refused");
      case "RuntimeClass" ->
          staying(
              pod -> pod.spec().lifecycle().runtimeClassName().equals(name),
              Stake.AT_RISK,
              "their next pods are refused");
      case "ConfigMap", "Secret" ->
          listed(
              it ->
                  it.namespace().equals(id.namespace())
                      && it.needs().contains(id.type() + "/" + name),
              user -> workload(user, Stake.AT_RISK, "their next pods do not start without it"));
      case "CustomResourceDefinition" -> ofDefinition(name);
      case "NodePool" ->
          live.ofNodes(
              node -> node.label(NodePoolRolls.POOL_LABEL).equals(Optional.of(name)),
              Stake.BREAKS,
              "all of its nodes are drained and terminated together");
      case "EC2NodeClass", "NodeClass", "AKSNodeClass" ->
          live.state().get(Kind.NODE_POOLS).map(pools -> ofNodeClass(name, pools));
      case "ENIConfig" ->
          live.ofNodes(
              node -> node.zone().equals(Optional.of(name)) || node.labels().containsValue(name),
              Stake.BREAKS,
              "they can attach no more ENIs for pods");
      default -> isWorkload(id) ? ofWorkload(id) : Fact.of(List.of());
    };
  }

  private Use use(ObjectId user, Stake stake, String effect) {
    return Use.by(Dependents.thing(user, set.home().key()), stake, effect);
  }

  private Use workload(ObjectId user, Stake stake, String effect) {
    return use(user, stake, effect).running(List.of(user.asWorkload()));
  }

  private static ObjectId idOf(Service service) {
    return new ObjectId("Service", service.namespace(), service.name());
  }

  private static boolean isBalanced(Service service) {
    return service.type().equals(Optional.of(Dependents.BALANCED));
  }

  /** Of the workloads that have such pods, those that the apply leaves. */
  private List<ObjectId> remaining(List<WorkloadId> workloads) {
    return workloads.stream().map(ObjectId::of).filter(isMeantToGo.negate()).toList();
  }

  private Fact<List<Use>> staying(Predicate<Pod> wanted, Stake stake, String effect) {
    return Fact.of(
        remaining(live.running(wanted)).stream().map(it -> workload(it, stake, effect)).toList());
  }

  private Fact<List<Use>> listed(Predicate<ListedObject> wanted, Function<ObjectId, Use> use) {
    return live.state()
        .get(Kind.OWNERSHIP)
        .map(
            all ->
                all.stream()
                    .filter(wanted)
                    .map(ObjectId::of)
                    .filter(isMeantToGo.negate())
                    .map(use)
                    .toList());
  }

  private List<Use> inNamespace(String name, List<VolumeClaim> claims) {
    Stream<Use> workloads =
        Stream.concat(
                live.running(pod -> pod.namespace().equals(name)).stream(),
                live.state().controllers().known().stream()
                    .filter(it -> it.namespace().equals(name) && it.owner().isEmpty())
                    .map(Controller::id))
            .distinct()
            .map(ObjectId::of)
            .filter(isMeantToGo.negate())
            .map(it -> workload(it, Stake.BREAKS, DELETED_WITH));
    // Without the workloads beside them, the Services make no difference to the verdict.
    Stream<Use> others =
        Stream.concat(
                claims.stream()
                    .map(it -> new ObjectId("PersistentVolumeClaim", it.namespace(), it.name())),
                knownServices().filter(ObjectUsers::isBalanced).map(ObjectUsers::idOf))
            .filter(it -> it.namespace().equals(name) && !isMeantToGo.test(it))
            .map(it -> use(it, Stake.BREAKS, DELETED_WITH));
    return Stream.concat(workloads, others).map(Use::falling).toList();
  }

  private Stream<Service> knownServices() {
    return live.state().services().known().stream().flatMap(List::stream);
  }

  private Fact<List<Use>> ofClaim(ObjectId id, List<VolumeClaim> claims) {
    return claims.stream()
        .filter(it -> it.namespace().equals(id.namespace()) && it.name().equals(id.name()))
        .findFirst()
        .map(claim -> live.dataOf(claim).map(data -> ofData(id, claim, data)))
        .orElse(Fact.of(List.of()));
  }

  private List<Use> ofData(ObjectId id, VolumeClaim claim, List<String> data) {
    List<ObjectId> users = remaining(live.mounting(claim));
    String effect =
        data.isEmpty()
            ? "the delete waits for the pod that mounts it, and a new claim starts empty"
            : "its volume and the data on it are deleted";
    if (users.isEmpty() && !data.isEmpty()) {
      Stake stake = set.after(id).isEmpty() && isMeantToGo.test(id) ? Stake.AT_RISK : Stake.BREAKS;
      return List.of(Use.by(Thing.NOBODY, stake, effect).losing(data));
    }
    return users.stream().map(it -> workload(it, Stake.BREAKS, effect).losing(data)).toList();
  }

  private List<Use> ofService(ObjectId id, List<Service> services) {
    List<Use> uses = new ArrayList<>(webhooks(id::equals));
    for (Service service : services.stream().filter(it -> idOf(it).equals(id)).toList()) {
      List<WorkloadId> behind =
          remaining(live.behind(service)).stream().map(ObjectId::asWorkload).toList();
      if (isBalanced(service)) {
        uses.add(ObjectLosses.ofLoadBalancer(!isMeantToGo.test(id)).running(behind));
      } else if (!behind.isEmpty() && isMeantToGo.test(id)) {
        String effect = "its name no longer resolves, though its pods run on";
        uses.add(Use.by(new Thing("its clients", "", ""), Stake.AT_RISK, effect).running(behind));
      }
    }
    return uses;
  }

  private List<Use> ofNodeClass(String name, List<NodePool> pools) {
    String effect = "no new node can launch, and the delete waits for the last old one";
    return pools.stream()
        .filter(pool -> pool.nodeClassRef().name().equals(name))
        .map(pool -> new ObjectId("NodePool", "", pool.name()))
        .filter(isMeantToGo.negate())
        .map(pool -> use(pool, Stake.BREAKS, effect))
        .toList();
  }

  private Fact<List<Use>> ofDefinition(String name) {
    String effect = "every object of its kind is deleted with it";

    String group = name.substring(name.indexOf('.') + 1);
    String plural = name.replaceFirst("\\..*", "");
    Predicate<String> isOfIt =
        type ->
            isPlural(plural, type.replaceFirst("\\..*", "").toLowerCase(Locale.ROOT))
                && (type.endsWith("." + group)
                    || (!type.contains(".")
                        && ListedObject.typeOf(group + "/", type).equals(type)));
    Stream<Use> planned =
        set.objects().stream()
            .filter(PlannedObject::stays)
            .map(PlannedObject::id)
            .filter(it -> isOfIt.test(it.type()))
            .map(it -> use(it, Stake.BREAKS, effect).falling());
    List<Use> owned =
        live.ofPods(
            pod ->
                pod.owner()
                    .filter(it -> isOfIt.test(ListedObject.typeOf(it.apiVersion(), it.kind())))
                    .isPresent(),
            Stake.BREAKS,
            effect);
    return listed(it -> isOfIt.test(it.type()), it -> use(it, Stake.BREAKS, effect).falling())
        .map(
            listed ->
                Stream.of(listed.stream(), planned, owned.stream()).flatMap(it -> it).toList())
        .flatMap(
            seen ->
                seen.isEmpty()
                    ? Fact.unavailable(
                        "no object of "
                            + name
                            + " was seen, but they may not have been listed; look with `kubectl get "
                            + Shell.quote(name)
                            + " -A`")
                    : Fact.of(seen));
  }

  private static boolean isPlural(String plural, String kind) {
    return List.of(kind, kind + "s", kind + "es", kind.replaceFirst("y$", "ies")).contains(plural);
  }

  /** A controller that others rely on, or the backend of a webhook that stays. */
  private Fact<List<Use>> ofWorkload(ObjectId id) {
    List<Use> uses = new ArrayList<>();
    for (ControllerUsers row : ControllerUsers.of(id.name())) {
      Fact<List<Use>> found = row.in(Fact.of(live.state()));
      if (found.missing().isPresent()) {
        return found;
      }
      found.known().ifPresent(uses::addAll);
    }
    List<WorkloadId> alone = List.of(id.asWorkload());
    uses.addAll(
        webhooks(
            target ->
                knownServices()
                    .anyMatch(it -> target.equals(idOf(it)) && live.behind(it).equals(alone))));
    return Fact.of(uses);
  }

  /** The usual listing has no webhooks, and to ask for them at each delete would be noise. */
  private List<Use> webhooks(Predicate<ObjectId> isBackend) {
    return live.state().webhooks().known().stream()
        .flatMap(List::stream)
        .filter(
            hook ->
                hook.failsClosed()
                    && hook.service()
                        .filter(
                            it ->
                                isBackend.test(new ObjectId("Service", it.namespace(), it.name())))
                        .isPresent())
        .filter(
            hook ->
                Stream.of("Mutating", "Validating")
                    .noneMatch(
                        it ->
                            isMeantToGo.test(
                                new ObjectId(
                                    it + "WebhookConfiguration", "", hook.configuration()))))
        .map(
            hook ->
                Use.by(
                    new Thing("webhook", hook.name(), ""),
                    Stake.BREAKS,
                    "the webhook fails closed, so each request that it covers is refused"))
        .toList();
  }
}
