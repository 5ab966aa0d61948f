package dev.preflight.eks.cluster;

import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.vpc.Egress;
import dev.preflight.aws.vpc.Subnets;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.model.ApiConstraints;
import dev.preflight.model.Phrases;
import dev.preflight.model.RejectedChange;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Changes to a cluster and its parts, node groups aside, that plan cleanly and that EKS turns down.
 */
public final class ClusterValidation {
  public static final ApiConstraints CONSTRAINTS = new ApiConstraints("eks-constraints.tsv");

  private static final String SUBNETS = "vpc_config.subnet_ids";
  private static final String SUPPORT = "upgrade_policy.support_type";
  private static final String ENTRY = "aws_eks_access_entry";
  private static final Set<String> ACCESS = Set.of(ENTRY, "aws_eks_access_policy_association");

  private ClusterValidation() {}

  public static List<RejectedChange> refusals(List<EksCluster> clusters) {
    List<RejectedChange> found = new ArrayList<>();
    for (EksCluster cluster : clusters) {
      Resource own = cluster.resource().orElse(null);
      if (own != null && own.action().changes() && own.existsAfter()) {
        found.addAll(
            of(own, Map.of(), List.of(subnets(cluster, own), standardSupport(cluster, own))));
      }
      Stream.concat(
              cluster.parts().stream()
                  .filter(part -> !ACCESS.contains(part.type()) && !EksGroup.isGroup(part)),
              cluster.groups().stream().flatMap(group -> group.templateAfter().stream()).distinct())
          .forEach(
              part ->
                  found.addAll(of(part, Map.of(), List.of(publicFargateSubnet(cluster, part)))));
    }
    return found;
  }

  /** Of access entries and their policies. */
  public static List<RejectedChange> ofAccess(List<EksCluster> clusters) {
    List<RejectedChange> found = new ArrayList<>();
    for (EksCluster cluster : clusters) {
      Map<String, Resource> entries = new HashMap<>();
      for (Resource entry : cluster.parts(ENTRY)) {
        entry.after().get("principal_arn").text().ifPresent(arn -> entries.put(arn, entry));
      }
      for (Resource part : cluster.parts()) {
        if (ACCESS.contains(part.type())) {
          Resource entry = entries.get(part.after().get("principal_arn").text().orElse(""));
          Map<String, ApiConstraints.Part> tied =
              entry == null ? Map.of() : Map.of("entry", ApiConstraints.Part.of(entry));
          found.addAll(of(part, tied, List.of(foreignNodeRole(cluster, part))));
        }
      }
    }
    return found;
  }

  /** What the table of constraints refuses and then the others, each with its cost. */
  private static List<RejectedChange> of(
      Resource resource,
      Map<String, ApiConstraints.Part> tied,
      List<Optional<RejectedChange>> others) {
    return Stream.concat(
            CONSTRAINTS.refusals(resource, tied).stream(),
            others.stream().flatMap(Optional::stream))
        .map(it -> it.certain() ? it.costing(RejectedChange.costOf(resource.action())) : it)
        .toList();
  }

  private static Optional<RejectedChange> foreignNodeRole(EksCluster cluster, Resource entry) {
    String own = cluster.scope().account();
    boolean forNodes =
        entry.type().equals(ENTRY)
            && entry.action().creates()
            && !entry.after().get("type").text().orElse("STANDARD").equals("STANDARD");
    return entry
        .after()
        .get("principal_arn")
        .text()
        .map(Arns::account)
        .filter(account -> forNodes && !own.isEmpty() && !account.isEmpty() && !account.equals(own))
        .map(
            account ->
                RejectedChange.of(
                    entry,
                    "principal_arn",
                    "the role of a node's access entry must be in the cluster's AWS account",
                    "use a role of account " + own));
  }

  private static Optional<RejectedChange> subnets(EksCluster cluster, Resource own) {
    if (!own.action().creates() && !own.changes(SUBNETS)) {
      return Optional.empty();
    }
    Subnets subnets = cluster.subnets();
    List<String> after = Subnets.named(cluster.plan(), own, SUBNETS);
    List<String> before = own.action().creates() ? List.of() : own.before().path(SUBNETS).texts();
    Set<String> vpcs =
        new TreeSet<>(
            own.action().creates() ? List.of() : own.before().path("vpc_config.vpc_id").texts());
    after.forEach(id -> subnets.vpc(id).ifPresent(vpcs::add));
    if (vpcs.size() > 1) {
      return Optional.of(
          RejectedChange.of(
              own,
              SUBNETS,
              "a cluster's subnets are all in the VPC that it was created in",
              "use subnets of that VPC; another VPC needs a new cluster",
              "VPCs: " + Phrases.list(vpcs)));
    }
    // An unknown list refers to all instances of a block, of which it may take only some.
    boolean exact = !own.after().path(SUBNETS).hasUnknown();
    Optional<Set<String>> zones = zones(subnets, after).filter(any -> !after.isEmpty());
    Optional<Set<String>> created = zones(subnets, before).filter(any -> !before.isEmpty());
    if (zones.isPresent() && created.isPresent() && !zones.equals(created)) {
      RejectedChange refusal =
          RejectedChange.of(
              own,
              SUBNETS,
              "a cluster's subnets stay in the zones that it was created with",
              "keep one subnet or more in each of "
                  + Phrases.list(created.get())
                  + " and no other zone; node groups may use any zone",
              "zones " + created.get() + " → " + zones.get());
      return Optional.of(
          exact || after.stream().allMatch(id -> before.contains(id) || subnets.isNew(id))
              ? refusal
              : refusal.uncertain());
    }
    return zones
        .filter(all -> exact && all.size() < 2)
        .map(
            all ->
                RejectedChange.of(
                    own,
                    SUBNETS,
                    "a cluster needs subnets in two zones or more",
                    "add a subnet in another zone",
                    "all are in " + Phrases.list(all)));
  }

  private static Optional<Set<String>> zones(Subnets subnets, List<String> ids) {
    Set<String> zones = new TreeSet<>();
    ids.forEach(id -> zones.add(subnets.zone(id).orElse("")));
    return zones.contains("") ? Optional.empty() : Optional.of(zones);
  }

  /** The provider upgrades first, so the policy meets the planned version. */
  private static Optional<RejectedChange> standardSupport(EksCluster cluster, Resource own) {
    if (!own.after().path(SUPPORT).texts().contains("STANDARD")
        || !(own.action().creates() || own.changes(SUPPORT))) {
      return Optional.empty();
    }
    Optional<LocalDate> today = cluster.plan().day();
    return SupportCalendar.ofTarget(cluster)
        .filter(release -> today.isPresent() && !today.get().isBefore(release.standardEnds()))
        .map(
            release ->
                RejectedChange.of(
                    own,
                    SUPPORT,
                    "support_type cannot be STANDARD on a version that is already in extended support",
                    "keep EXTENDED until the cluster is on a version in standard support",
                    "standard support for "
                        + release.version()
                        + " ended on "
                        + release.standardEnds()));
  }

  private static Optional<RejectedChange> publicFargateSubnet(
      EksCluster cluster, Resource profile) {
    if (!profile.type().equals("aws_eks_fargate_profile") || !profile.action().creates()) {
      return Optional.empty();
    }
    return profile.after().get("subnet_ids").texts().stream()
        .filter(id -> cluster.lookups().egress(id, Side.AFTER).kind() == Egress.Kind.INTERNET)
        .findFirst()
        .map(
            id ->
                RejectedChange.of(
                    profile,
                    "subnet_ids",
                    "Fargate takes only private subnets",
                    "use subnets that have no route to an internet gateway",
                    id + ": " + cluster.lookups().egress(id, Side.AFTER).story()));
  }
}
