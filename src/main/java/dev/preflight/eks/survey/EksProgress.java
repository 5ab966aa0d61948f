package dev.preflight.eks.survey;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.aws.Eks;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.addon.PlannedAddon;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Needs;
import dev.preflight.fact.Query;
import dev.preflight.io.json.Value;
import dev.preflight.model.GroupId;
import dev.preflight.model.Model;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.arrival.NotArrived;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * What only AWS can say of an apply's progress: add-ons, node group updates and instance refreshes.
 */
public record EksProgress(Plan plan, Model planned) implements Rule<EksAnalysis> {
  private static final String WAIT =
      "if it is still under way, pass --wait; else see why it stopped, and apply again";
  private static final Set<String> TAGGED_BY_VERSION =
      Set.of(PlannedAddon.CNI, PlannedAddon.KUBE_PROXY, PlannedAddon.DNS);

  @Override
  public String id() {
    return NotArrived.ID;
  }

  @Override
  public Needs needs(EksAnalysis applied) {
    return Needs.of(applied.clusters().stream().map(this::query).toList());
  }

  private Query query(EksCluster cluster) {
    Query query = addons(cluster).isEmpty() ? cluster.asking() : cluster.asking(AwsTopic.ADDONS);
    for (NodeGroup group : rolled(cluster)) {
      List<String> name = group.after().flatMap(NodeShape::name).stream().toList();
      if (group.nameLabel().isEmpty()) {
        query = query.with(AwsTopic.INSTANCE_REFRESH, name).with(AwsTopic.SCALING_GROUP, name);
      } else if (!group.showsOnItsNodes()) {
        query = query.with(AwsTopic.NODEGROUPS, cluster.name());
      }
    }
    return query;
  }

  private List<PlannedAddon> addons(EksCluster cluster) {
    return cluster.addons().stream()
        .flatMap(it -> plan.at(it.address()).stream())
        .map(PlannedAddon::new)
        .filter(PlannedAddon::isReapplied)
        .toList();
  }

  private List<NodeGroup> rolled(EksCluster cluster) {
    return planned.clusters().stream()
        .filter(it -> it.key().equals(cluster.key()))
        .flatMap(it -> it.groups().stream())
        .filter(
            it ->
                it.operation().kind() == Operation.Kind.ROLL && cluster.resourcesOf(it).isPresent())
        .toList();
  }

  @Override
  public void check(EksAnalysis applied, Findings out) {
    for (EksCluster cluster : applied.clusters()) {
      addons(cluster).forEach(addon -> checkAddon(cluster, addon, out));
      for (NodeGroup group : rolled(cluster)) {
        String name = group.after().flatMap(NodeShape::name).orElse("");
        if (group.nameLabel().isEmpty()) {
          checkRefresh(cluster, group, name, out);
        } else if (!group.showsOnItsNodes()) {
          String what = "the update of " + Phrases.quoted(group.name());
          out.require(what, cluster.live(AwsTopic.NODEGROUPS)).stream()
              .flatMap(List::stream)
              .filter(it -> it.name().equals(name))
              .forEach(it -> checkUpdate(group, it, out));
        }
      }
    }
  }

  private static void checkAddon(EksCluster cluster, PlannedAddon addon, Findings out) {
    Fact<Eks.Addon> installed = cluster.installedAddon(addon.name());
    Optional<String> wanted = addon.versionAfter();
    Optional<Boolean> imageFits = wanted.flatMap(version -> runsImageOf(cluster, addon, version));
    Optional<String> behind;
    if (installed.missing().isPresent() && imageFits.isPresent()) {
      behind = Optional.of("its image is of another version").filter(any -> !imageFits.get());
    } else if (installed instanceof Fact.Absent) {
      behind = Optional.of("it is not installed");
    } else {
      behind =
          out.require("add-on " + addon.name(), installed)
              .filter(
                  it ->
                      !it.status().equals("ACTIVE")
                          || !wanted.orElse(it.version()).equals(it.version()))
              .map(it -> "it is %s on %s".formatted(it.status(), it.version()));
    }
    behind.ifPresent(
        how ->
            out.blocker(
                    addon.address(),
                    "Add-on %s has not arrived%s: %s."
                        .formatted(addon.name(), wanted.map(it -> " at " + it).orElse(""), how))
                .at(addon.versionSetting())
                .fix(WAIT));
  }

  /** Empty where the cluster cannot tell, as when only the build or the configuration changes. */
  private static Optional<Boolean> runsImageOf(
      EksCluster cluster, PlannedAddon addon, String version) {
    boolean sameRelease = release(version).equals(release(addon.versionBefore().orElse("")));
    Pattern tag = Pattern.compile(":" + Pattern.quote(release(version)) + "(?!\\d)");
    return addon
        .workloadIn(cluster)
        .known()
        .filter(any -> TAGGED_BY_VERSION.contains(addon.name()))
        .map(it -> it.template().spec().images().stream().anyMatch(tag.asPredicate()))
        .filter(fits -> !fits || !sameRelease);
  }

  private static String release(String addonVersion) {
    return addonVersion.replaceFirst("-.*", "");
  }

  private static boolean isBehind(Resource group, String path, String now) {
    Value wanted = group.after().path(path);
    boolean stillOld =
        path.startsWith("launch")
            && wanted.isUnknown()
            && group.before().path(path).texts().contains(now);
    return group.changes(path)
        && wanted
            .text()
            .filter(it -> !it.startsWith("$"))
            .map(it -> !it.equals(now))
            .orElse(stillOld);
  }

  private void checkUpdate(NodeGroup group, Eks.Nodegroup live, Findings out) {
    Resource resource = plan.at(group.address()).orElseThrow();
    if (!live.status().equals("ACTIVE")
        || isBehind(resource, "release_version", live.releaseVersion())
        || isBehind(resource, "launch_template.version", live.launchTemplateVersion().orElse(""))) {
      out.blocker(
              group.address(),
              "%s has not arrived: EKS has it %s, on release %s%s."
                  .formatted(
                      Phrases.quoted(group.name()),
                      live.status(),
                      live.releaseVersion(),
                      live.launchTemplateVersion()
                          .map(it -> " and launch template version " + it)
                          .orElse("")))
          .group(GroupId.of(group))
          .fix(WAIT);
    }
  }

  /** Terraform starts a refresh and does not wait for it. */
  private void checkRefresh(EksCluster cluster, NodeGroup group, String name, Findings out) {
    String quoted = Phrases.quoted(group.name());
    Optional<List<Ec2.InstanceRefresh>> all =
        out.require(
            "the instance refresh of " + quoted,
            cluster.aws().get(AwsTopic.INSTANCE_REFRESH, cluster.scope(), name));
    Optional<Ec2.InstanceRefresh> latest =
        all.stream().flatMap(List::stream).filter(it -> !isOlderThanPlan(it)).findFirst();
    if (all.isEmpty() || latest.filter(it -> it.status().equals("Successful")).isPresent()) {
      return;
    }
    String how =
        latest
            .map(
                it ->
                    "its instance refresh is %s, at %d%%"
                        .formatted(it.status(), it.percentComplete()))
            .orElse("no instance refresh has started since the plan was made");
    out.blocker(group.address(), "%s has not arrived: %s.".formatted(quoted, how))
        .group(GroupId.of(group))
        .evidence(
            latest.map(Ec2.InstanceRefresh::reason).filter(it -> !it.isEmpty()).stream().toList())
        .fix(WAIT);
  }

  private boolean isOlderThanPlan(Ec2.InstanceRefresh refresh) {
    return refresh
        .started()
        .flatMap(at -> plan.header().timestamp().filter(at::isBefore))
        .isPresent();
  }
}
