package dev.preflight.model.usage;

import dev.preflight.fact.Fact;
import dev.preflight.io.Shell;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.ListedObject;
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
      case "Namespace" -> inNamespace(name);
      case "PersistentVolumeClaim" -> ofClaim(id);
      case "PersistentVolume" ->
          live.ofVolumes(
              it -> it.name().equals(name),
              Stake.BREAKS,
              "the delete waits for as long as the claim is bound");
      case "Service" -> ofService(id);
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
          live.state()
              .get(Kind.NODE_POOLS)
              .map(
                  pools ->
                      pools.stream()
                          .filter(pool -> pool.nodeClassRef().name().equals(name))
                          .map(pool -> new ObjectId("NodePool", "", pool.name()))
                          .filter(isMeantToGo.negate())
                          .map(
                              pool ->
                                  use(
                                      pool,
                                      Stake.BREAKS,
                                      "no new node can launch, and the delete waits for the last old one"))
                          .toList());
      case "ENIConfig" ->
          live.ofNodes(
              node -> node.zone().equals(Optional.of(name)) || node.labels().containsValue(name),
              Stake.BREAKS,
              "they can attach no more ENIs for pods");
      default -> isWorkload(id) ? ofWorkload(id) : Fact.of(List.of());
    };
  }

  Use use(ObjectId user, Stake stake, String effect) {
    return Use.by(Dependents.thing(user, set.home().key()), stake, effect);
  }

  private Use workload(ObjectId user, Stake stake, String effect) {
    return use(user, stake, effect)
        .running(List.of(new WorkloadId(user.namespace(), user.type(), user.name())));
  }

  private Fact<List<Use>> staying(Predicate<Pod> wanted, Stake stake, String effect) {
    return Fact.of(
        live.running(wanted).stream()
            .map(ObjectId::of)
            .filter(isMeantToGo.negate())
            .map(it -> workload(it, stake, effect))
            .toList());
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

  private Fact<List<Use>> inNamespace(String name) {
    Stream<ObjectId> workloads =
        Stream.concat(
                live.running(pod -> pod.namespace().equals(name)).stream(),
                live.state().controllers().known().stream()
                    .filter(it -> it.namespace().equals(name) && it.owner().isEmpty())
                    .map(Controller::id))
            .distinct()
            .map(ObjectId::of);
    List<Use> uses =
        new ArrayList<>(
            workloads
                .filter(isMeantToGo.negate())
                .map(it -> workload(it, Stake.BREAKS, DELETED_WITH).falling())
                .toList());
    return live.state()
        .volumeClaims()
        .flatMap(
            claims -> {
              // Without the workloads beside them, the Services make no difference to the verdict.
              List<Service> services =
                  live.state().services().known().stream().flatMap(List::stream).toList();
              Stream.concat(
                      claims.stream()
                          .map(
                              it ->
                                  new ObjectId("PersistentVolumeClaim", it.namespace(), it.name())),
                      services.stream()
                          .filter(it -> it.type().equals(Optional.of(Dependents.BALANCED)))
                          .map(it -> new ObjectId("Service", it.namespace(), it.name())))
                  .filter(it -> it.namespace().equals(name) && !isMeantToGo.test(it))
                  .forEach(it -> uses.add(use(it, Stake.BREAKS, DELETED_WITH).falling()));
              return Fact.of(uses);
            });
  }

  private Fact<List<Use>> ofClaim(ObjectId id) {
    return live.state()
        .volumeClaims()
        .flatMap(
            claims -> {
              Optional<VolumeClaim> claim =
                  claims.stream()
                      .filter(
                          it ->
                              it.namespace().equals(id.namespace()) && it.name().equals(id.name()))
                      .findFirst();
              return claim.isEmpty()
                  ? Fact.of(List.of())
                  : live.dataOf(claim.get())
                      .map(
                          data -> {
                            List<ObjectId> users =
                                live.mounting(claim.get()).stream()
                                    .map(ObjectId::of)
                                    .filter(isMeantToGo.negate())
                                    .toList();
                            String effect =
                                data.isEmpty()
                                    ? "the delete waits for the pod that mounts it, and a new claim starts empty"
                                    : "its volume and the data on it are deleted";
                            return users.isEmpty() && !data.isEmpty()
                                ? List.of(
                                    Use.by(
                                            Thing.NOBODY,
                                            set.after(id).isEmpty() && isMeantToGo.test(id)
                                                ? Stake.AT_RISK
                                                : Stake.BREAKS,
                                            effect)
                                        .losing(data))
                                : users.stream()
                                    .map(it -> workload(it, Stake.BREAKS, effect).losing(data))
                                    .toList();
                          });
            });
  }

  private Fact<List<Use>> ofService(ObjectId id) {
    return live.state()
        .services()
        .map(
            services -> {
              List<Use> uses = new ArrayList<>(webhooks(service -> service.equals(id)));
              for (Service service : services) {
                if (service.namespace().equals(id.namespace())
                    && service.name().equals(id.name())) {
                  List<WorkloadId> behind =
                      live.behind(service).stream()
                          .filter(it -> !isMeantToGo.test(ObjectId.of(it)))
                          .toList();
                  if (service.type().equals(Optional.of(Dependents.BALANCED))) {
                    uses.add(ObjectLosses.ofLoadBalancer(!isMeantToGo.test(id)).running(behind));
                  } else if (!behind.isEmpty() && isMeantToGo.test(id)) {
                    uses.add(
                        Use.by(
                                new Thing("its clients", "", ""),
                                Stake.AT_RISK,
                                "its name no longer resolves, though its pods run on")
                            .running(behind));
                  }
                }
              }
              return uses;
            });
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
    WorkloadId workload = new WorkloadId(id.namespace(), id.type(), id.name());
    uses.addAll(
        webhooks(
            target ->
                live.state().services().known().stream()
                    .flatMap(List::stream)
                    .anyMatch(
                        it ->
                            target.equals(new ObjectId("Service", it.namespace(), it.name()))
                                && live.behind(it).equals(List.of(workload)))));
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
