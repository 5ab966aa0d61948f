package dev.preflight.eks.irsa;

import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.Caller;
import dev.preflight.aws.iam.Grants;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.IamRoles;
import dev.preflight.aws.iam.Permissions;
import dev.preflight.aws.iam.ServiceAccountPattern;
import dev.preflight.aws.iam.Trust;
import dev.preflight.aws.iam.Truth;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Fact;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Pod;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Findings;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What stands between a Pod Identity association and its pods' credentials after the apply, and did
 * not before.
 */
public final class PodIdentityChecks {
  private static final String AGENT_NAME = "pod-identity-agent";
  static final String AGENT = "eks-" + AGENT_NAME;
  private static final String TARGET = "target_role_arn";

  private final EksAnalysis eks;
  private final EksCluster cluster;
  private final List<Resource> profiles;

  /** {@code why} completes "Pod Identity cannot work, since ". */
  public record Obstacle(
      AttributeRef setting,
      Optional<IamRole> role,
      RoleUser user,
      String why,
      String fix,
      boolean certain) {}

  private record Reason(AttributeRef setting, String why, String fix, boolean certain) {}

  public PodIdentityChecks(EksAnalysis eks, EksCluster cluster) {
    this.eks = eks;
    this.cluster = cluster;
    profiles = cluster.parts("aws_eks_fargate_profile");
  }

  /** Whether the cluster's pods and add-ons are worth reading for this. */
  public boolean isCalledFor() {
    List<Association> all = Association.in(cluster, Side.AFTER);
    if (all.isEmpty()) {
      return false;
    }
    Set<IamRole> touched = Set.copyOf(eks.iam().touched());
    return profiles.stream().anyMatch(profile -> profile.action().creates())
        || all.stream()
            .anyMatch(
                one ->
                    one.resource().action().changes()
                        || one.role(eks.iam().roles(), TARGET)
                            .filter(touched::contains)
                            .isPresent());
  }

  public List<Obstacle> obstacles(Findings out) {
    List<Obstacle> found = new ArrayList<>();
    Map<ServiceAccountPattern, Association> earlier = new HashMap<>();
    Association.in(cluster, Side.BEFORE).forEach(one -> earlier.put(one.account(), one));
    for (Association next : Association.in(cluster, Side.AFTER)) {
      Optional<Association> before = Optional.ofNullable(earlier.get(next.account()));
      Optional<Reason> cause =
          before.isEmpty() ? agent(next, out).or(() -> unsupportedNodes(next)) : Optional.empty();
      cause
          .or(() -> fargateProfile(next, before.isEmpty()))
          .or(() -> trust(next, before))
          .or(() -> target(next, before, out))
          .ifPresent(reason -> found.add(obstacle(next, reason)));
    }
    return found;
  }

  private Obstacle obstacle(Association next, Reason reason) {
    // The webhook prefers Pod Identity, so pods that have IRSA today are affected too.
    Fact<RoleUser.Usage> usage =
        cluster.isNew()
            ? Fact.of(RoleUser.Usage.NONE)
            : eks.irsa().states().of(cluster).map(pods -> pods.runningAs(next.account()));
    RoleUser user = new RoleUser(caller(next), usage, Truth.NO, false);
    return new Obstacle(
        reason.setting,
        next.role(eks.iam().roles(), "role_arn"),
        user,
        reason.why,
        reason.fix,
        reason.certain);
  }

  private Caller.PodIdentity caller(Association association) {
    return new Caller.PodIdentity(
        cluster.current("arn").text(), association.account(), association.isTagged());
  }

  /**
   * Auto Mode has the agent built in. An agent that this apply removes is reported with the add-on.
   */
  private Optional<Reason> agent(Association next, Findings out) {
    boolean planned =
        cluster.usesAutoMode()
            || cluster.addons().stream()
                .anyMatch(addon -> addon.name().equals(AGENT) && addon.stays())
            || Side.AFTER.all(eks.plan(), "helm_release").stream()
                .flatMap(release -> release.after().get("chart").text().stream())
                .anyMatch(chart -> chart.contains(AGENT_NAME));
    if (planned || cluster.installedAddon(AGENT).known().isPresent()) {
      return Optional.empty();
    }
    Fact<Boolean> runs =
        cluster.isNew()
            ? Fact.of(false)
            : cluster
                .state()
                .flatMap(state -> state.controllers().daemonSets())
                .map(all -> all.stream().anyMatch(one -> one.id().name().contains(AGENT_NAME)));
    return out.require("whether the cluster runs " + AGENT + " is not known", runs)
        .filter(running -> !running)
        .map(
            no ->
                new Reason(
                    next.setting("role_arn"),
                    "the cluster does not run " + AGENT,
                    "add the add-on " + AGENT + " in an earlier apply",
                    true));
  }

  private Stream<Pod> pods(Association association) {
    return eks.irsa().states().of(cluster).known().stream()
        .flatMap(pods -> pods.podsMatching(association.account()));
  }

  private Optional<Reason> unsupportedNodes(Association next) {
    Set<String> hosts =
        pods(next).flatMap(pod -> pod.nodeName().stream()).collect(Collectors.toSet());
    return cluster.state().flatMap(ClusterState::nodes).known().stream()
        .flatMap(List::stream)
        .filter(node -> hosts.contains(node.name()))
        .flatMap(
            node ->
                Stream.concat(
                    node.label("eks.amazonaws.com/compute-type").filter("fargate"::equals).stream(),
                    node.label("kubernetes.io/os").filter("windows"::equals).stream()))
        .findFirst()
        .map(
            kind ->
                new Reason(
                    next.setting("role_arn"),
                    "the pods run on " + Phrases.capitalized(kind) + ", which has no Pod Identity",
                    "keep IRSA for them, or move them to Linux nodes on EC2",
                    true));
  }

  /** Pods that are made after the apply go to Fargate if a profile selects them. */
  private Optional<Reason> fargateProfile(Association next, boolean isNew) {
    for (Resource profile : profiles) {
      for (Value selector :
          isNew || profile.action().creates()
              ? profile.after().get("selector").items()
              : List.<Value>of()) {
        Map<String, String> labels = selector.get("labels").textMap();
        boolean selects =
            new ServiceAccountPattern(selector.get("namespace").text().orElse(""), "*")
                    .includes(next.account())
                && (labels.isEmpty()
                    || pods(next)
                        .anyMatch(pod -> pod.labels().entrySet().containsAll(labels.entrySet())));
        if (selects && (isNew || !profile.before().get("selector").items().contains(selector))) {
          return Optional.of(
              new Reason(
                  isNew ? next.setting("role_arn") : AttributeRef.of(profile, "selector"),
                  profile + " sends the pods to Fargate, which has no Pod Identity",
                  "use IRSA for pods on Fargate",
                  true));
        }
      }
    }
    return Optional.empty();
  }

  /**
   * Another role, or an edited trust policy, under an association that stays is judged with that
   * role.
   */
  private Optional<Reason> trust(Association next, Optional<Association> before) {
    Optional<IamRole> role = next.role(eks.iam().roles(), "role_arn");
    boolean retagged =
        before
                .filter(
                    old ->
                        old.isTagged() != next.isTagged()
                            && old.role(eks.iam().roles(), "role_arn").equals(role))
                .isPresent()
            && role.filter(IamRole::trustChanges).isEmpty();
    boolean judgedHere = retagged || (before.isEmpty() && !isHandedOver(next, role));
    if (role.isEmpty()
        || !judgedHere
        || !next.account().isLiteral()
        || eks.iam()
            .trust(role.get())
            .known()
            .filter(trust -> trust.admits(caller(next)) == Truth.NO)
            .isEmpty()) {
      return Optional.empty();
    }
    String policy = "the trust policy of " + role.get().address();
    AttributeRef setting = next.setting(retagged ? Association.NO_TAGS : "role_arn");
    return Optional.of(
        retagged && !next.isTagged()
            ? new Reason(
                setting,
                policy + " asks for a session tag, and disable_session_tags stops sending it",
                "drop the conditions on aws:RequestTag first, or keep the tags",
                true)
            : new Reason(
                setting,
                policy + " does not admit the association",
                "let it allow sts:AssumeRole and sts:TagSession to pods.eks.amazonaws.com for this ServiceAccount",
                true));
  }

  private boolean isHandedOver(Association next, Optional<IamRole> role) {
    return next.resource().existsBefore()
        && eks.irsa().bindings().all().stream()
            .anyMatch(
                old ->
                    old.setting().address().equals(next.resource().address())
                        && old.changes()
                        && old.nextRole().equals(role));
  }

  /** The association's role assumes the target, and pods get the target's credentials. */
  private Optional<Reason> target(Association next, Optional<Association> before, Findings out) {
    IamRoles roles = eks.iam().roles();
    Optional<IamRole> target = next.role(roles, TARGET);
    Optional<IamRole> former = before.flatMap(old -> old.role(roles, TARGET));
    Optional<IamRole> first = next.role(roles, "role_arn");
    if (target.isEmpty() || first.isEmpty()) {
      return former
          .filter(any -> next.values().get(TARGET).isUnset())
          .map(
              old ->
                  new Reason(
                      next.setting(TARGET),
                      "the pods no longer get the target role " + old.name(),
                      "check that the association's own role allows all that they need",
                      false));
    }
    boolean edited =
        !target.equals(former)
            || next.resource().changes("role_arn")
            || next.resource().changes(Association.NO_TAGS);
    if (!edited && !target.get().trustChanges() && !target.get().isDestroyed()) {
      return Optional.empty();
    }
    String arn = first.get().arn();
    String account = Arns.account(arn).isEmpty() ? cluster.scope().account() : Arns.account(arn);
    Optional<Trust> trust =
        out.require(
            "the trust policy of the target role " + target.get().name() + " is not known",
            eks.iam().trust(target.get()));
    Function<String, Truth> admits =
        principal ->
            trust
                .map(known -> known.admits(new Caller.Chained(principal, arn, next.isTagged())))
                .orElse(Truth.MAYBE);
    // A new role's ARN is not known yet, so nothing shows that the target leaves it out.
    if (first.get().fate() != IamRole.Fate.CREATED
        && admits.apply(arn).or(admits.apply(account)) == Truth.NO) {
      return Optional.of(
          new Reason(
              edited ? next.setting(TARGET) : target.get().trustSetting(),
              "the target role %s does not trust %s"
                  .formatted(target.get().name(), first.get().name()),
              "let the target's trust policy allow sts:AssumeRole and sts:TagSession to that role",
              true));
    }
    Grants grants = eks.iam().grants(first.get());
    boolean mayNotAssume =
        edited
            && first.get().resource().isPresent()
            && !grants.presumed()
            && grants.after().stream().noneMatch(Grants.Grant::isUnread)
            && Permissions.allow(Grants.known(grants.after()), "sts:AssumeRole") == Truth.NO
            && (admits.apply(arn) == Truth.NO
                || !Set.of("", account).contains(Arns.account(target.get().arn())));
    return mayNotAssume
        ? Optional.of(
            new Reason(
                next.setting(TARGET),
                "no policy of %s allows sts:AssumeRole on the target role"
                    .formatted(first.get().address()),
                "allow it sts:AssumeRole and sts:TagSession on the target",
                false))
        : Optional.empty();
  }
}
