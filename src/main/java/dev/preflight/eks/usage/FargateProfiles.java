package dev.preflight.eks.usage;

import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nodegroup.Membership;
import dev.preflight.fact.Fact;
import dev.preflight.io.json.Value;
import dev.preflight.kube.Node;
import dev.preflight.kube.Pod;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.usage.Dependents;
import dev.preflight.model.usage.Loss;
import dev.preflight.model.usage.Thing;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.model.usage.Use;
import dev.preflight.model.usage.Use.Stake;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.io.FilenameUtils;

/** The pods that lose their Fargate profile, or that a new one takes off their nodes. */
record FargateProfiles(EksCluster cluster, UsageGraph graph) {
  private static final String TYPE = "aws_eks_fargate_profile";
  private static final String STOPPED =
      "its pods are deleted with it, all at once and whatever their PDBs say";

  void add() {
    for (Resource profile : cluster.parts(TYPE)) {
      if (profile.action().destroys()) {
        lose(profile);
      }
      if (profile.action().creates()
          && profile.before().get("selector").differsFrom(profile.after().get("selector"))) {
        capture(profile);
      }
    }
  }

  private void capture(Resource profile) {
    Thing thing =
        new Thing(
            "Fargate profile",
            profile.after().get("fargate_profile_name").shown(),
            profile.address() + " after");
    graph.lose(
        Loss.of(
            thing,
            "creates",
            AttributeRef.of(profile, "selector"),
            "a new pod that a profile selects runs on Fargate or not at all",
            "give the selector labels that those pods do not have"));
    Predicate<Pod> captured =
        pod ->
            !pod.ownedByDaemonSet()
                && selects(profile.after(), pod)
                && cluster.parts(TYPE).stream().noneMatch(it -> selects(it.before(), pod));
    graph.uses(thing, Dependents.in(cluster.state(), live -> unsuited(live, captured)));
  }

  private static Fact<List<Use>> unsuited(Dependents live, Predicate<Pod> captured) {
    String effect =
        "it selects pods that need an EBS volume, a GPU or the host's network or ports, so their successors stay Pending";
    Predicate<Pod> needsNode =
        pod ->
            pod.spec().hostNetwork()
                || !pod.spec().hostPorts().isEmpty()
                || pod.spec().requests().other("nvidia.com/gpu") > 0;
    return live.mountingVolumes(
            it -> it.csiDriver().filter(driver -> driver.startsWith("ebs.")).isPresent())
        .map(
            onEbs ->
                live.running(captured.and(needsNode.or(onEbs))).stream()
                    .map(it -> Use.by(Thing.NOBODY, Stake.AT_RISK, effect).running(List.of(it)))
                    .toList());
  }

  private void lose(Resource profile) {
    Thing thing =
        new Thing(
            "Fargate profile",
            profile.before().get("fargate_profile_name").shown(),
            profile.address().text());
    List<Resource> staying =
        cluster.parts(TYPE).stream()
            .filter(it -> !it.action().destroys() || it.action() == Action.CREATE_THEN_DELETE)
            .filter(it -> it.action() != Action.CREATE)
            .toList();

    graph.lose(
        Loss.ofDestroyed(
                thing,
                profile,
                "add a profile under another name that selects the same pods, restart them, and delete this one in a later apply")
            .presuming(Stake.AT_RISK, STOPPED));
    Predicate<Pod> hasOther = pod -> staying.stream().anyMatch(it -> selects(it.after(), pod));
    graph.uses(
        thing,
        Dependents.in(
            cluster.state(),
            live ->
                live.state()
                    .nodes()
                    .map(nodes -> stoppedPods(live, runsOn(profile, nodes), hasOther))));
  }

  private static List<Use> stoppedPods(
      Dependents live, Predicate<Pod> own, Predicate<Pod> hasOther) {
    String pending = STOPPED + ", and those made while no profile selects them stay Pending";
    List<Use> uses =
        new ArrayList<>(live.ofPods(own.and(hasOther.negate()), Stake.BREAKS, pending));
    uses.addAll(live.ofPods(own.and(hasOther), Stake.AT_RISK, STOPPED));
    return uses;
  }

  private static Predicate<Pod> runsOn(Resource profile, List<Node> nodes) {
    String name = profile.before().get("fargate_profile_name").shown();
    Set<String> fargate =
        nodes.stream()
            .filter(it -> it.label(Membership.COMPUTE_LABEL).equals(Optional.of("fargate")))
            .map(Node::name)
            .collect(Collectors.toSet());
    return pod ->
        pod.nodeName().filter(fargate::contains).isPresent()
            && Optional.ofNullable(pod.labels().get("eks.amazonaws.com/fargate-profile"))
                .map(name::equals)
                .orElseGet(() -> selects(profile.before(), pod));
  }

  private static boolean selects(Value profile, Pod pod) {
    return profile.get("selector").items().stream()
        .anyMatch(
            selector ->
                FilenameUtils.wildcardMatch(
                        pod.namespace(), selector.get("namespace").text().orElse(""))
                    && selector.get("labels").textMap().entrySet().stream()
                        .allMatch(label -> hasLabel(pod, label.getKey(), label.getValue())));
  }

  private static boolean hasLabel(Pod pod, String keyPattern, String valuePattern) {
    return pod.labels().entrySet().stream()
        .anyMatch(
            label ->
                FilenameUtils.wildcardMatch(label.getKey(), keyPattern)
                    && FilenameUtils.wildcardMatch(label.getValue(), valuePattern));
  }
}
