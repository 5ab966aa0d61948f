package dev.preflight.eks.usage;

import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.Truth;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.access.NodeRoleDoubts;
import dev.preflight.eks.addon.PlannedAddon;
import dev.preflight.eks.capacity.RunningNodes;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.network.AclCuts;
import dev.preflight.eks.network.PeerCuts;
import dev.preflight.fact.Fact;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.objects.NodePoolRolls;
import dev.preflight.model.usage.CloudLosses;
import dev.preflight.model.usage.ControllerUsers;
import dev.preflight.model.usage.Dependents;
import dev.preflight.model.usage.Loss;
import dev.preflight.model.usage.Surroundings;
import dev.preflight.model.usage.Thing;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.model.usage.Use;
import dev.preflight.model.usage.Use.Stake;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What an apply takes away from EKS clusters that {@code uses.tsv} cannot express. */
public record EksLosses(EksAnalysis eks, Surroundings around, UsageGraph graph) {
  private static final Set<String> REPORTED_APART =
      Set.of(PlannedAddon.CNI, PlannedAddon.DNS, PlannedAddon.KUBE_PROXY);

  public void add() {
    for (EksCluster cluster : eks.survivingClusters()) {
      if (!cluster.isBeingTornDown()) {
        cluster.addons().stream()
            .filter(it -> it.isUninstalled() && !REPORTED_APART.contains(it.name()))
            .forEach(it -> loseAddon(cluster, it));
        new FargateProfiles(cluster, graph).add();
        new NodeRoleDoubts(eks, cluster, graph).add();
        cluster.resource().ifPresent(it -> loseBuiltInPools(cluster, it));
        RunningNodes.of(cluster)
            .filter(RunningNodes::lowersPodLimit)
            .ifPresent(it -> lowerPodLimit(cluster, it));
      }
      for (Resource disk : eks.plan().ofType("aws_ebs_volume", "aws_efs_file_system")) {
        String id = disk.before().get("id").text().orElse("");
        if (disk.action().destroys() && around.isTied(disk)) {
          graph.uses(
              CloudLosses.thing(disk),
              Dependents.in(
                  cluster.state(),
                  live ->
                      live.ofVolumes(
                          it -> it.storage().orElseThrow().handle().contains(id),
                          Stake.BREAKS,
                          "the data on it is lost")));
        }
      }
    }
    eks.plan().ofType("aws_kms_key").stream()
        .filter(it -> it.existsBefore() && !it.action().destroys())
        .forEach(this::narrowKey);
    eks.plan().ofType("aws_iam_policy_attachment").stream()
        .filter(it -> it.action().changes())
        .forEach(this::stripOthers);
    new SelectedTags(eks, around, graph).add();
    new AclCuts(eks, graph).add();
    new PeerCuts(eks, graph).add();
  }

  private void loseAddon(EksCluster cluster, PlannedAddon addon) {
    Thing thing = new Thing("add-on", addon.name(), addon.address().text());
    Loss loss =
        Loss.ofDestroyed(
            thing,
            addon.resource(),
            "apply preserve = true first to keep it running, or add a moved block if it was only renamed");
    ControllerUsers.lose(graph, loss, addon.name(), cluster.state());
    if (ControllerUsers.of(addon.name()).isEmpty()) {
      graph.use(thing, Use.by(Thing.NOBODY, Stake.AT_RISK, "EKS deletes its pods"));
    }
  }

  private void lowerPodLimit(EksCluster cluster, RunningNodes nodes) {
    Thing thing = new Thing("the VPC CNI's IP addresses for each node", "", cluster.key());
    String effect =
        "their kubelets keep their max-pods, so pods are scheduled that get no IP address";
    boolean capped = nodes.isCappedByMinimum();
    graph.lose(
        Loss.of(
                thing,
                "lowers",
                nodes.setting(),
                capped
                    ? "without WARM_IP_TARGET, a node gets no more IP addresses than MINIMUM_IP_TARGET"
                    : "prefix delegation is turned off, or MAX_ENI is lowered",
                capped
                    ? "set WARM_IP_TARGET above 0"
                    : "replace the nodes with ones whose max-pods fits the new settings, and change the settings afterwards")
            .presuming(Stake.AT_RISK, effect));
    graph.uses(
        thing,
        Dependents.in(
            cluster.state(), live -> live.ofNodes(nodes::outgrows, Stake.AT_RISK, effect)));
  }

  private void loseBuiltInPools(EksCluster cluster, Resource resource) {
    String path = "compute_config.node_pools";
    for (String pool : resource.before().path(path).texts()) {
      if (cluster.usesAutoMode() && !resource.latest(path).texts().contains(pool)) {
        Thing thing = new Thing("the built-in NodePool", pool, cluster.key() + path);
        String effect = "all of its nodes are drained and terminated";
        graph.lose(
            Loss.of(
                    thing,
                    "removes",
                    AttributeRef.of(resource, path),
                    resource.describeChange(path),
                    "move its pods to a NodePool of your own first")
                .presuming(Stake.AT_RISK, effect));
        graph.uses(
            thing,
            Dependents.in(
                cluster.state(),
                live ->
                    live.ofNodes(
                        it -> it.label(NodePoolRolls.POOL_LABEL).equals(Optional.of(pool)),
                        Stake.BREAKS,
                        effect)));
      }
    }
  }

  private void narrowKey(Resource key) {
    Thing thing = CloudLosses.thing(key);
    if (key.before().get("is_enabled").isTrue() && key.after().get("is_enabled").isFalse()) {
      graph.lose(
          Loss.of(
              thing,
              "disables",
              AttributeRef.of(key, "is_enabled"),
              key.describeChange("is_enabled"),
              "keep the key enabled for as long as anything is encrypted with it"));
      graph.uses(thing, Fact.of(around.cloud().usersOf(key)));
      return;
    }
    Resource holder =
        eks.plan().ofType("aws_kms_key_policy").stream()
            .filter(
                it ->
                    it.action().changes()
                        && it.after().get("key_id").texts().stream()
                            .anyMatch(id -> id.endsWith(key.before().get("id").text().orElse("?"))))
            .findFirst()
            .orElse(key);
    if (holder.equals(key) && !key.changes("policy")) {
      return;
    }
    for (EksCluster cluster : eks.survivingClusters()) {
      if (cluster
          .current("encryption_config.provider.key_arn")
          .text()
          .equals(key.before().get("arn").text())) {
        Truth narrowed =
            eks.iam().narrowsKey(key, holder, cluster.current("role_arn").text().orElse(""));
        if (narrowed == Truth.YES) {
          graph.lose(
              Loss.of(
                  thing,
                  "narrows the policy of",
                  AttributeRef.of(holder, "policy"),
                  "the cluster's role or its AWS account may do less with the key",
                  "keep the statements that let the cluster's role and the account use the key"));
          graph.use(
              thing,
              Use.by(
                  new Thing("cluster", cluster.name(), ""),
                  Stake.AT_RISK,
                  "EKS may no longer be able to decrypt its Secrets"));
        } else if (narrowed == Truth.MAYBE) {
          graph.doubt(holder, "The policy of the cluster's key is not known until apply.");
        }
      }
    }
  }

  /** This resource type owns every use of its policy in the AWS account, whoever attached it. */
  private void stripOthers(Resource attachment) {
    Value planned = attachment.after().get("roles");
    Value policy = attachment.latest("policy_arn");
    Set<String> declared =
        eks.plan().ofType("aws_iam_role").stream()
            .flatMap(it -> it.before().get("name").texts().stream())
            .collect(Collectors.toSet());
    Stream<String> foreign =
        attachment.before().get("roles").texts().stream().filter(role -> !declared.contains(role));
    Stream<String> unlisted =
        eks.plan().ofType("aws_iam_role_policy_attachment").stream()
            .filter(
                it ->
                    attachment.action() == Action.CREATE
                        && it.existsAfter()
                        && !it.latest("policy_arn").differsFrom(policy))
            .flatMap(it -> it.after().get("role").texts().stream());
    List<String> stripped =
        Stream.concat(foreign, unlisted).filter(role -> !planned.texts().contains(role)).toList();
    if (!stripped.isEmpty()
        && !planned.hasUnknown()
        && (around.isTied(attachment) || !eks.clusters().isEmpty())) {
      Thing thing = new Thing("policy", Arns.name(policy.shown()), attachment.address().text());
      graph.lose(
          Loss.of(
              thing,
              attachment.action() == Action.CREATE ? "claims" : "detaches",
              AttributeRef.of(attachment, "roles"),
              "aws_iam_policy_attachment detaches its policy from every role in the AWS account that it does not list",
              "use aws_iam_role_policy_attachment, and drop this resource with a removed block that has destroy = false"));
      stripped.forEach(
          role ->
              graph.use(
                  thing,
                  Use.by(
                      new Thing("role", role, ""),
                      Stake.AT_RISK,
                      "whatever runs on that role loses those permissions")));
    }
  }
}
