package dev.preflight.eks;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.iam.IamPlan;
import dev.preflight.aws.vpc.Subnets;
import dev.preflight.eks.access.AccessAnalysis;
import dev.preflight.eks.capacity.EksCapacity;
import dev.preflight.eks.cluster.ClusterValidation;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.cluster.EksPlan;
import dev.preflight.eks.irsa.Chains;
import dev.preflight.eks.irsa.Identities;
import dev.preflight.eks.irsa.StandingTrust;
import dev.preflight.eks.network.VpcAnalysis;
import dev.preflight.eks.nodegroup.NodeGroups;
import dev.preflight.eks.runbook.EksSteps;
import dev.preflight.eks.survey.EksProgress;
import dev.preflight.eks.usage.EksLosses;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Needs;
import dev.preflight.fact.Query;
import dev.preflight.io.Lazy;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.model.AccessChain;
import dev.preflight.model.ApiCall;
import dev.preflight.model.Cluster;
import dev.preflight.model.Model;
import dev.preflight.model.usage.Surroundings;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.platform.Analysis;
import dev.preflight.platform.GroupRanges;
import dev.preflight.rules.Check;
import dev.preflight.rules.Findings;
import dev.preflight.runbook.RunbookSteps;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The plan's EKS clusters and what surrounds them. Each part is worked out when first asked for.
 */
public final class EksAnalysis implements Analysis {
  private static final GroupRanges RANGES =
      new GroupRanges(
          Subnets.TYPE,
          "cidr_block",
          "kubernetes_network_config.service_ipv4_cidr",
          Optional.empty());

  private final Plan plan;
  private final Facts facts;
  private final Model model;
  private final EksPlan resources;

  private final Lazy<IamPlan> iam = new Lazy<>(() -> new IamPlan(plan(), facts()));
  private final Lazy<Identities> irsa = new Lazy<>(() -> new Identities(this));
  private final Lazy<VpcAnalysis> vpc = new Lazy<>(() -> new VpcAnalysis(this));
  private final Lazy<AccessAnalysis> access = new Lazy<>(() -> new AccessAnalysis(this));

  EksAnalysis(Plan plan, Facts facts) {
    this.plan = plan;
    this.facts = facts;
    resources = new EksPlan(plan, facts);
    List<Cluster> clusters = clusters().stream().map(EksCluster::model).toList();
    EksCapacity capacity = new EksCapacity(resources.lookups());
    changes().forEach(capacity::add);
    model =
        new Model(
                clusters,
                List.of(),
                List.of(),
                RANGES.in(plan, clusters),
                auditedCalls(),
                ClusterValidation.refusals(clusters()),
                List.of(),
                false)
            .plus(capacity.loads());
  }

  @Override
  public Model model() {
    return model;
  }

  public Plan plan() {
    return plan;
  }

  public Facts facts() {
    return facts;
  }

  public Optional<LocalDate> today() {
    return plan.day();
  }

  public List<EksCluster> clusters() {
    return resources.clusters();
  }

  /** Those that exist both before and after. Other clusters have nothing left to break. */
  public List<EksCluster> survivingClusters() {
    return clusters().stream().filter(cluster -> cluster.model().survives()).toList();
  }

  /** The cluster that a node group, add-on, access entry or the like belongs to. */
  public Optional<EksCluster> clusterOf(Resource part) {
    return resources.clusterOf(part);
  }

  public Subnets subnets() {
    return resources.lookups().subnets();
  }

  public EksPlan resources() {
    return resources;
  }

  /** The clusters in which the plan changes something and which it does not destroy. */
  public List<EksCluster> changes() {
    return clusters().stream()
        .filter(cluster -> cluster.changes() && !cluster.isDestroyed())
        .toList();
  }

  /** The same, for a rule that turns on the planned version. The others are not checked. */
  public List<EksCluster> changesOfKnownVersion(Findings out) {
    List<EksCluster> known = new ArrayList<>();
    for (EksCluster cluster : changes()) {
      if (!cluster.isNew() && cluster.resource().isPresent() && cluster.target().isEmpty()) {
        out.notChecked(
            "the version of cluster " + cluster.quotedName() + " is not known until apply");
      } else {
        known.add(cluster);
      }
    }
    return known;
  }

  public IamPlan iam() {
    return iam.get();
  }

  public VpcAnalysis vpc() {
    return vpc.get();
  }

  public Identities irsa() {
    return irsa.get();
  }

  public AccessAnalysis access() {
    return access.get();
  }

  @Override
  public List<AccessChain> accessChains() {
    return new Chains(iam(), irsa()).draw();
  }

  @Override
  public void addUsage(UsageGraph graph, Surroundings around) {
    new EksLosses(this, around, graph).add();
  }

  @Override
  public List<ClusterQuery> ways() {
    return clusters().stream().filter(EksCluster::existsBefore).map(EksCluster::query).toList();
  }

  @Override
  public List<Check<?>> arrivalChecks(Plan original, Model planned) {
    return List.of(
        new Check<>(new EksProgress(original, planned), this),
        new Check<>(new StandingTrust(original), this));
  }

  @Override
  public RunbookSteps steps() {
    return new EksSteps(this);
  }

  @Override
  public Needs needs() {
    List<ClusterQuery> objects = new ArrayList<>();
    List<Query> queries = new ArrayList<>(changes().stream().map(EksCapacity::query).toList());
    for (EksCluster cluster : clusters()) {
      if (cluster.existsBefore() && cluster.changes()) {
        objects.add(cluster.query().with(Set.of(ClusterQuery.Extra.DISRUPTION)));
        if (cluster.model().isTouched()) {
          queries.add(NodeGroups.query(cluster));
        }
      }
    }
    return Needs.of(objects).merge(Needs.of(queries));
  }

  private Map<String, List<ApiCall>> auditedCalls() {
    Map<String, List<ApiCall>> calls = new HashMap<>();
    for (EksCluster cluster : clusters()) {
      cluster
          .live(AwsTopic.INSIGHTS)
          .known()
          .map(insights -> insights.stream().flatMap(it -> it.calls().stream()).toList())
          .ifPresent(audited -> calls.put(cluster.key(), audited));
    }
    return calls;
  }
}
