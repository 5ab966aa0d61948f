package dev.preflight.aks;

import dev.preflight.aks.capacity.QuotaLoads;
import dev.preflight.aks.capacity.SubnetLoads;
import dev.preflight.aks.cluster.AksCluster;
import dev.preflight.aks.cluster.AksPlan;
import dev.preflight.aks.cluster.AksValidation;
import dev.preflight.aks.cluster.FederatedCredentials;
import dev.preflight.aks.nodepool.PoolChange;
import dev.preflight.aks.nodepool.PoolSide;
import dev.preflight.aks.runbook.AksSteps;
import dev.preflight.aks.survey.AksProgress;
import dev.preflight.aks.usage.AksLosses;
import dev.preflight.azure.AzureFacts;
import dev.preflight.azure.AzureTopic;
import dev.preflight.azure.Region;
import dev.preflight.azure.ResourceIds;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Needs;
import dev.preflight.fact.Query;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.model.Cluster;
import dev.preflight.model.Model;
import dev.preflight.model.usage.Surroundings;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.platform.Analysis;
import dev.preflight.platform.GroupRanges;
import dev.preflight.rules.Check;
import dev.preflight.runbook.RunbookSteps;
import dev.preflight.terraform.plan.Plan;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The plan's AKS clusters and what surrounds them. */
public final class AksAnalysis implements Analysis {

  private static final GroupRanges RANGES =
      new GroupRanges(
          "azurerm_subnet",
          "address_prefixes",
          "network_profile.service_cidr",
          Optional.of("network_profile.pod_cidr"));

  private final Plan plan;

  private final Model model;
  private final List<AksCluster> clusters;
  private final FederatedCredentials credentials;

  AksAnalysis(Plan plan, Facts facts) {

    this.plan = plan;

    clusters = new AksPlan(plan, facts).clusters();
    credentials = new FederatedCredentials(plan);
    List<PoolChange> changes = PoolChange.lasting(clusters);
    List<Cluster> models = clusters.stream().map(AksCluster::model).toList();
    model =
        new Model(
                models,
                SubnetLoads.of(new AzureFacts(facts), changes),
                QuotaLoads.of(new AzureFacts(facts), changes),
                RANGES.in(plan, models))
            .refusing(AksValidation.refusals(clusters))
            .lacking(AksValidation.unreadProfiles(clusters));
  }

  @Override
  public Model model() {
    return model;
  }

  public List<AksCluster> clusters() {
    return clusters;
  }

  public FederatedCredentials federatedCredentials() {
    return credentials;
  }

  @Override
  public void addUsage(UsageGraph graph, Surroundings around) {
    new AksLosses(plan, clusters, around, graph).add();
  }

  @Override
  public List<ClusterQuery> ways() {
    return clusters.stream().map(AksCluster::query).toList();
  }

  @Override
  public List<Check<?>> arrivalChecks(Plan original, Model planned) {
    return List.of(new Check<>(new AksProgress(planned), this));
  }

  @Override
  public RunbookSteps steps() {
    return new AksSteps(clusters);
  }

  @Override
  public Needs needs() {
    return Needs.all(clusters.stream().map(AksAnalysis::needsOf).toList());
  }

  private static Needs needsOf(AksCluster cluster) {
    boolean touched =
        cluster.model().isTouched()
            || cluster.poolChanges().stream().anyMatch(PoolChange::startsNodes);
    if (!touched || cluster.action().destroys()) {
      return Needs.NONE;
    }
    List<PoolSide> sides =
        cluster.poolChanges().stream()
            .filter(change -> change.group().isTouched() || change.startsNodes())
            .flatMap(change -> Stream.of(change.before(), change.after()))
            .toList();
    Query azure =
        AzureTopic.about(
            sides.stream()
                .flatMap(side -> Stream.concat(side.subnet().stream(), side.podSubnet().stream()))
                .flatMap(subnet -> ResourceIds.networkOf(subnet.id()).stream())
                .distinct()
                .toList(),
            cluster.id().stream().toList(),
            sides.isEmpty()
                ? List.of()
                : List.of(cluster.region().map(Region::key).orElse(AzureTopic.CLUSTERS_REGIONS)));
    return Needs.of(cluster.survives() ? List.of(azure, cluster.query()) : List.of(azure));
  }
}
