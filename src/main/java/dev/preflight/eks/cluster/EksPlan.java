package dev.preflight.eks.cluster;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsScopes;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.eks.nodegroup.LaunchTemplates;
import dev.preflight.eks.nodegroup.SelfManagedNodes;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.io.Lazy;
import dev.preflight.kube.ClusterState;
import dev.preflight.platform.ClusterMatcher;
import dev.preflight.terraform.References;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The EKS clusters of a plan, each with the resources that belong to it. */
public final class EksPlan {
  private static final String[] PART_TYPES = {
    EksGroup.MANAGED,
    "aws_eks_access_entry",
    "aws_eks_access_policy_association",
    "aws_eks_addon",
    "aws_eks_fargate_profile",
    "aws_eks_identity_provider_config",
    "aws_eks_pod_identity_association"
  };

  private final Plan plan;
  private final Lazy<AwsLookups> lookups;
  private final Lazy<Boolean> changesSecurityGroups;
  private final Lazy<ClusterMatcher<EksCluster>> states;
  private final List<Members> drafts = new ArrayList<>();
  private final Map<String, List<Members>> draftsByAccount = new HashMap<>();
  private final Map<List<String>, List<Members>> candidates = new HashMap<>();
  private final Map<String, EksCluster> byKey = new LinkedHashMap<>();
  private final Lazy<List<EksCluster>> clusters = new Lazy<>(() -> List.copyOf(byKey.values()));
  private final Map<Resource, EksCluster> byPart = new HashMap<>();

  /** What the plan holds of one cluster. {@code anchor} is its first resource. */
  record Members(String name, AwsScope scope, Resource anchor, List<Resource> parts) {
    Optional<Resource> cluster() {
      return Optional.of(anchor).filter(EksPlan::isCluster);
    }

    private boolean isNamed(String wanted) {
      return name.equals(wanted)
          || (isCluster(anchor) && anchor.after().get("name").texts().contains(wanted));
    }
  }

  public EksPlan(Plan plan, Facts facts) {
    this.plan = plan;
    changesSecurityGroups =
        new Lazy<>(
            () ->
                plan.resources().stream()
                    .anyMatch(it -> it.action().changes() && it.type().contains("security_group")));
    lookups = new Lazy<>(() -> new AwsLookups(plan, facts));
    states =
        new Lazy<>(
            () ->
                new ClusterMatcher<>(
                    facts,
                    clusters().stream().filter(EksCluster::existsBefore).toList(),
                    EksCluster::key,
                    EksEvidence::in));
    plan.ofType("aws_eks_cluster").forEach(cluster -> draft(cluster, nameIn(cluster, "name")));
    for (Resource lookup : plan.ofType("data.aws_eks_cluster")) {
      lookup.latest("name").text().ifPresent(name -> findOrDraft(lookup, name));
    }
    plan.ofType(PART_TYPES).forEach(part -> ownerOf(part).parts().add(part));
    LaunchTemplates templates = new LaunchTemplates(plan);
    for (Resource group : plan.ofType(EksGroup.SELF_MANAGED)) {
      ownerOfSelfManaged(templates.join(group)).ifPresent(owner -> owner.parts().add(group));
    }
    for (Members draft : drafts) {
      EksCluster cluster = new EksCluster(this, draft, templates.groupsAmong(draft.parts()));
      byKey.put(cluster.key(), cluster);
      byPart.put(draft.anchor(), cluster);
      cluster.parts().forEach(part -> byPart.put(part, cluster));
    }
  }

  public List<EksCluster> clusters() {
    return clusters.get();
  }

  /** By the key of its {@code model.Cluster}; empty for another platform's. */
  public Optional<EksCluster> cluster(String key) {
    return Optional.ofNullable(byKey.get(key));
  }

  public Optional<EksCluster> clusterOf(Resource part) {
    return Optional.ofNullable(byPart.get(part));
  }

  boolean changesSecurityGroups() {
    return changesSecurityGroups.get();
  }

  public AwsLookups lookups() {
    return lookups.get();
  }

  Fact<ClusterState> stateOf(EksCluster cluster) {
    return cluster.existsBefore() ? states.get().stateOf(cluster, cluster.name()) : Fact.absent();
  }

  private Members ownerOf(Resource part) {
    if (part.before().get("cluster_name").isUnset()
        && part.after().get("cluster_name").isUnknown()) {
      List<Resource> referenced = plan.configuration().referencedBy(part.address(), "cluster_name");
      List<Members> named =
          drafts.stream().filter(draft -> referenced.contains(draft.anchor())).toList();
      List<Members> made =
          drafts.stream().filter(draft -> draft.anchor().action().creates()).toList();
      Optional<Members> owner = nearest(part, named).or(() -> nearest(part, made));
      if (owner.isPresent()) {
        return owner.get();
      }
    }
    return findOrDraft(part, nameIn(part, "cluster_name"));
  }

  /** Other distributions tag their groups the same way, so the tag alone does not make it EKS. */
  private Optional<Members> ownerOfSelfManaged(EksGroup group) {
    Optional<String> name = SelfManagedNodes.clusterName(group);
    Resource resource = group.resource();
    if (name.isPresent()) {
      return SelfManagedNodes.bootstrapsEks(group) || SelfManagedNodes.namesEksEndpoint(group)
          ? Optional.of(findOrDraft(resource, name.get()))
          : find(resource, name.get());
    }
    if (!SelfManagedNodes.bootstrapsEks(group)) {
      return Optional.empty();
    }
    // They are nodes of some cluster, though only the shell knows its name.
    return Optional.of(
        drafts.size() == 1 ? drafts.get(0) : draft(resource, resource.address().text()));
  }

  private Members findOrDraft(Resource part, String name) {
    return find(part, name).orElseGet(() -> draft(part, name));
  }

  private Optional<Members> find(Resource part, String name) {
    AwsScope scope = AwsScopes.of(plan, part);
    List<Members> namesakes =
        candidates.computeIfAbsent(
            List.of(name, scope.account(), scope.region()), first -> named(name, scope));
    // A cluster moved without a moved block stands twice: once deleted, once created.
    List<Members> sameSide =
        namesakes.stream()
            .filter(draft -> draft.anchor().existsBefore() == part.existsBefore())
            .toList();
    return nearest(part, sameSide).or(() -> nearest(part, namesakes));
  }

  /** Hundreds of accounts may each have a cluster of one name. */
  private List<Members> named(String name, AwsScope scope) {
    List<Members> likely =
        scope.account().isEmpty() || draftsByAccount.containsKey("")
            ? drafts
            : draftsByAccount.getOrDefault(scope.account(), List.of());
    return likely.stream()
        .filter(draft -> draft.isNamed(name) && AwsScopes.mayBeSame(scope, draft.scope()))
        .toList();
  }

  private static Optional<Members> nearest(Resource part, List<Members> candidates) {
    return References.nearest(part, candidates, draft -> draft.anchor().address());
  }

  private Members draft(Resource anchor, String name) {
    Members draft = new Members(name, AwsScopes.of(plan, anchor), anchor, new ArrayList<>());
    drafts.add(draft);
    candidates.clear();
    draftsByAccount.computeIfAbsent(draft.scope().account(), first -> new ArrayList<>()).add(draft);
    return draft;
  }

  private static boolean isCluster(Resource resource) {
    return resource.type().equals("aws_eks_cluster");
  }

  private static String nameIn(Resource resource, String attribute) {
    return resource
        .before()
        .get(attribute)
        .text()
        .or(() -> resource.after().get(attribute).text())
        .orElse(resource.address().text());
  }
}
