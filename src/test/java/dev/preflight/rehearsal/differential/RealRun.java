package dev.preflight.rehearsal.differential;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.io.json.Value;
import dev.preflight.rehearsal.lab.App;
import dev.preflight.rehearsal.lab.JsonNodes;
import dev.preflight.rehearsal.lab.Lab;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Builds a generated cluster on the real control plane, and plays the platform's part on it. */
final class RealRun implements AutoCloseable {
  private static final String LISTED =
      "nodes,pods,deployments,replicasets,statefulsets,daemonsets,pdb,pvc,pv,priorityclasses,services,resourcequotas,limitranges";

  private final Api api;
  private final Lab lab;
  private final WebhookServer webhooks;
  private final Random random;
  private final String namespace;
  private final Kubelets kubelets;
  private Witness witness;

  RealRun(Api api, WebhookServer webhooks, Lab lab, long seed) {
    this.webhooks = webhooks;
    this.api = api;
    this.lab = lab;

    random = new Random(new SplittableRandom(seed).nextLong());
    namespace = lab.apps().get(0).id().namespace();
    kubelets = new Kubelets(api, namespace);
  }

  /** The real scheduler places the pods. Returns what kubectl then lists. */
  List<String> build() throws IOException {
    api.createNamespace(namespace, "");
    for (String node : lab.nodes()) {
      api.create(node);
    }
    deploy(lab.apps().subList(0, 1));
    // Left alone, the scheduler would never put all of a workload's pods on one node.
    List<String> rest =
        api.list("v1", "Node", "").stream()
            .skip(1)
            .map(node -> Api.text(node, "metadata.name"))
            .toList();
    cordon(rest, true);
    deploy(lab.apps().subList(1, 3));
    cordon(rest, false);
    deploy(lab.apps().subList(3, lab.apps().size()));
    kubelets.awaitClaims();
    kubelets.settle();
    kubelets.settleWithRetry();
    for (App app : lab.apps()) {
      guardAndBreak(app);
    }
    List<String> listing = new ArrayList<>();
    for (String json : lab.extras()) {
      enforce(json).ifPresent(listing::add);
    }
    kubelets.settle();
    listing.add(api.cluster().kubectl("get", LISTED, "-n", namespace, "-o", "json"));
    return listing;
  }

  /** Returns the object as the rehearsal is to see it, if kubectl is not asked for it. */
  private Optional<String> enforce(String json) throws IOException {
    Value object = Value.parse(json).orElseThrow();
    switch (Api.text(object, "kind")) {
      case "Namespace" -> {
        api.cluster().call("PATCH", "/api/v1/namespaces/" + namespace, json);
        return Optional.of(json);
      }
      case "ValidatingWebhookConfiguration" -> {
        webhooks.register(json);
        return Optional.of(json);
      }
      default -> {
        api.create(json);
        return Optional.empty();
      }
    }
  }

  private void deploy(List<App> apps) throws IOException {
    for (App app : apps) {
      kubelets.expect(app);
      for (String manifest : app.manifests()) {
        api.create(manifest);
      }
    }
    kubelets.settle();
  }

  private void guardAndBreak(App app) throws IOException {
    for (String budget : app.budgetManifests()) {
      api.create(budget);
    }
    Stream<LivePod> ready =
        kubelets.pods().stream().filter(pod -> pod.app().equals(app.id().name()) && pod.ready());
    // A lone ready pod is left alone: nothing would tell whether its replacement is to recover.
    List<LivePod> candidates = ready.toList();
    if (app.unreadyReplicas() == 1 && candidates.size() > 1) {
      kubelets.report(candidates.get(0), false);
    }
  }

  Set<Verdicts.Verdict> perform() throws IOException {
    witness = new Witness(lab.apps(), kubelets.pods());
    kubelets.observe(witness::look);
    List<Deque<Steps.Step>> groups =
        new ArrayList<>(lab.changes().stream().map(change -> Steps.of(change, random)).toList());
    groups.removeIf(Deque::isEmpty);
    while (!groups.isEmpty()) {
      // Each group goes at its own speed.
      Collections.shuffle(groups, random);
      play(
          groups.subList(0, 1 + random.nextInt(groups.size())).stream()
              .map(Deque::removeFirst)
              .toList());
      groups.removeIf(Deque::isEmpty);
    }
    kubelets.settleWithRetry();
    return witness.verdicts(kubelets.pods(), kubelets.refused());
  }

  private void play(List<Steps.Step> steps) throws IOException {
    Map<String, Boolean> honoursPdbs = new HashMap<>();
    for (Steps.Step step : steps) {
      step.leaving().forEach(node -> honoursPdbs.put(node, step.honoursPdbs()));
      for (String node : step.joining()) {
        api.create(node);
      }
    }
    kubelets.settle();
    cordon(steps.stream().flatMap(step -> step.cordoned().stream()).toList(), true);
    drain(honoursPdbs);
    kubelets.settle();
    for (String node : honoursPdbs.keySet()) {
      api.cluster().call("DELETE", "/api/v1/nodes/" + node, "");
    }
    kubelets.settle();
  }

  private void drain(Map<String, Boolean> honoursPdbs) throws IOException {
    Set<String> nodes = honoursPdbs.keySet();
    boolean retried = false;
    for (List<LivePod> left = podsOn(nodes); !left.isEmpty(); left = podsOn(nodes)) {
      if (evictAny(left)) {
        kubelets.settleHolding();
        retried = false;
      } else if (kubelets.settle()) {
        retried = false;
      } else if (!retried) {
        retried = !kubelets.settleWithRetry();
      } else {
        left.forEach(pod -> witness.refused(pod, honoursPdbs.get(pod.node())));
        // They stop with their machines, before any controller hears of it.
        for (LivePod pod : left) {
          kubelets.report(pod, false);
        }
        for (LivePod pod : left) {
          kubelets.delete(pod);
        }
        kubelets.settleHolding();
      }
    }
  }

  private boolean evictAny(List<LivePod> pods) throws IOException {
    boolean any = false;
    for (LivePod pod : pods) {
      String eviction =
          JsonNodes.of(
              "{'apiVersion': 'policy/v1', 'kind': 'Eviction', 'metadata': {'name': '%s'}, 'deleteOptions': {'preconditions': {'uid': '%s'}}}",
              pod.name(), pod.uid());
      int status = api.cluster().send("POST", pod.path() + "/eviction", eviction).status();
      assertThat(status).isIn(201, 404, 409, 429, 500);
      any |= status < 429;
    }
    return any;
  }

  private List<LivePod> podsOn(Set<String> nodes) {
    return kubelets.pods().stream()
        .filter(pod -> !pod.isDaemon() && nodes.contains(pod.node()))
        .toList();
  }

  private void cordon(List<String> nodes, boolean closed) throws IOException {
    for (String node : nodes) {
      api.cluster()
          .call(
              "PATCH",
              "/api/v1/nodes/" + node,
              JsonNodes.of("{'spec': {'unschedulable': %s}}", closed));
    }
    kubelets.settle();
  }

  /** Empties the cluster for the next seed. */
  @Override
  public void close() throws IOException {
    api.deleteAll("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "");
    api.deleteAll("policy/v1", "PodDisruptionBudget", namespace);
    api.deleteAll("v1", "Node", "");
    do {
      for (String kind : List.of("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet")) {
        api.deleteAll("apps/v1", kind, namespace);
      }
      api.deleteAll("v1", "Pod", namespace);
    } while (!api.list("apps/v1", "ReplicaSet", namespace).isEmpty()
        || !api.list("v1", "Pod", namespace).isEmpty());
    api.deleteAll("v1", "PersistentVolumeClaim", namespace);
    api.deleteAll("v1", "PersistentVolume", "");
  }
}
