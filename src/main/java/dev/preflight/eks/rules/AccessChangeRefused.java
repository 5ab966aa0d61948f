package dev.preflight.eks.rules;

import dev.preflight.aws.Eks;
import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.IamPlan;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.access.AccessAnalysis;
import dev.preflight.eks.access.AccessEntry;
import dev.preflight.eks.access.AuthMode;
import dev.preflight.eks.access.AwsAuthResource;
import dev.preflight.eks.access.ClusterAccess;
import dev.preflight.eks.cluster.ClusterValidation;
import dev.preflight.eks.irsa.Association;
import dev.preflight.eks.irsa.DuplicateAssociations;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Needs;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Phrases;
import dev.preflight.model.RejectedChange;
import dev.preflight.rules.Draft;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.terraform.plan.Action;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A change to who has access, for people or for pods, that the API turns down. */
public final class AccessChangeRefused implements Rule<EksAnalysis> {
  @Override
  public String id() {
    return "access-change-refused";
  }

  @Override
  public Needs needs(EksAnalysis planOnly) {
    Needs entries =
        AccessAnalysis.changesIn(planOnly.plan())
            ? planOnly.access().needs(access -> !created(access).isEmpty())
            : Needs.NONE;
    return associations(planOnly).map(DuplicateAssociations::needs).reduce(entries, Needs::merge);
  }

  private static Stream<DuplicateAssociations> associations(EksAnalysis eks) {
    return eks.clusters().stream().filter(Association::anyAfter).map(DuplicateAssociations::new);
  }

  @Override
  public void check(EksAnalysis eks, Findings out) {
    associations(eks).forEach(all -> all.check(out));
    if (!AccessAnalysis.changesIn(eks.plan())) {
      return;
    }
    for (RejectedChange refusal : ClusterValidation.ofAccess(eks.clusters())) {
      out.refused(refusal.setting().address(), refusal.setting().address().text(), refusal);
    }
    for (ClusterAccess access : eks.access().all()) {
      AuthMode.Change mode = access.mode();
      List<AccessEntry> created = created(access);
      access.requireMode(out);
      if (mode.isRefused()) {
        reportMode(access, out);
      } else if (mode.endsIn(AuthMode.CONFIG_MAP) && !mode.isUnknown() && !created.isEmpty()) {
        out.blocker(
                created.get(0).address(),
                "EKS refuses access entries while " + access.name() + " is in CONFIG_MAP mode.")
            .related(created.stream().map(AccessEntry::address).toList())
            .fix("set authentication_mode = \"API_AND_CONFIG_MAP\" on the cluster");
      } else {
        created.forEach(entry -> checkEntry(eks.iam(), access, entry, out));
      }
      for (AwsAuthResource map : access.maps()) {
        if (access.liveMap().known().isPresent() && map.wantsToBeFirst(access.maps())) {
          String message = "The aws-auth ConfigMap exists already in %s, so creating it fails.";
          out.blocker(map.address(), message.formatted(access.name()))
              .fix("import it, or write its keys with kubernetes_config_map_v1_data");
        }
      }
    }
  }

  private static List<AccessEntry> created(ClusterAccess access) {
    return access.entries().stream().filter(entry -> entry.action().creates()).toList();
  }

  private static void reportMode(ClusterAccess access, Findings out) {
    AuthMode.Change mode = access.mode();
    AuthMode from = mode.before().orElseThrow();
    String message =
        "EKS refuses to move the authentication mode of %s from %s to %s."
            .formatted(access.name(), from, mode.after().orElseThrow());
    AttributeRef setting = mode.setting().orElseThrow();
    out.blocker(setting.address(), message)
        .evidence(
            "the mode moves from CONFIG_MAP to API_AND_CONFIG_MAP to API, one step an update, and never back")
        .fix(
            mode.goesBack()
                ? "keep " + from + ", and grant access through access entries"
                : "apply API_AND_CONFIG_MAP first, create the access entries, then move to API")
        .at(setting);
  }

  private static void checkEntry(
      IamPlan iam, ClusterAccess access, AccessEntry entry, Findings out) {
    if (entry.principalAfter().isEmpty()) {
      boolean newRole =
          iam.roles().awaitedBy(entry.resource(), entry.principalSetting().path()).isPresent();
      if (!newRole && access.existsBefore()) {
        out.notChecked("the principal of " + entry.address() + " is unknown until apply");
      }
      return;
    }
    String arn = entry.principalAfter().get();
    if (Arns.samePrincipal(entry.principalBefore(), arn)) {
      if (entry.action() != Action.DELETE_THEN_CREATE) {
        exists(out, entry, "the entry is replaced create-first").fix("replace it delete-first");
      }
      return;
    }
    for (AccessEntry other : access.entries()) {
      boolean stays = Arns.samePrincipal(other.principalAfter(), arn);
      if (Arns.samePrincipal(other.principalBefore(), arn)
          || (stays && other.address().compareTo(entry.address()) < 0)) {
        String why =
            stays
                ? " is for the same principal"
                : " holds it, and nothing makes its delete come first";
        exists(out, entry, other.address() + why)
            .related(List.of(other.address()))
            .fix(
                stays
                    ? "keep one of the two"
                    : "add a moved block from the old resource address to this one");
        return;
      }
    }
    checkOutsideThePlan(iam, access, entry, arn, out);
  }

  private static void checkOutsideThePlan(
      IamPlan iam, ClusterAccess access, AccessEntry entry, String arn, Findings out) {
    Fact<List<Eks.AccessEntry>> live = access.liveEntries();
    boolean firstEntries = live instanceof Fact.Absent;
    if (live.known().isPresent()) {
      if (live.known().get().stream()
          .anyMatch(other -> Arns.samePrincipal(Optional.of(other.principalArn()), arn))) {
        String id = access.cluster().orElseThrow().name() + ":" + arn;
        exists(out, entry, "the cluster lists an entry for it that Terraform does not know")
            .fix("adopt it with an import block whose id is " + Phrases.quoted(id));
      }
    } else if (access.nodeUses(arn).stream().anyMatch(use -> use.kind().isAdmittedByEks())) {
      likelyExists(
              out,
              entry,
              "EKS makes the entry of a managed node group's or a Fargate profile's role itself")
          .fix("drop this resource");
    } else if (firstEntries
        && (access.existsBefore() || access.admitsCreator())
        && iam.isPlanner(arn)) {
      likelyExists(
              out,
              entry,
              "it runs Terraform, and in this apply EKS makes an entry for the cluster's creator")
          .fix(
              access.existsBefore()
                  ? "change the mode in an apply of its own, then import the entry if EKS made it"
                  : "set bootstrap_cluster_creator_admin_permissions = false");
    } else if (firstEntries && access.existsBefore()) {
      out.notChecked(
          "the new mode gives the cluster's creator an access entry, and AWS does not say who that is");
    } else {
      out.require("whether a new access entry exists already is not known", live);
    }
  }

  private static Draft exists(Findings out, AccessEntry entry, String why) {
    return out.blocker(entry.address(), subject(entry) + " exists already, so creating it fails.")
        .evidence(why)
        .at(entry.principalSetting());
  }

  private static Draft likelyExists(Findings out, AccessEntry entry, String why) {
    String message = subject(entry) + " is likely to exist already, and creating it then fails.";
    return out.warning(entry.address(), message).evidence(why).at(entry.principalSetting());
  }

  private static String subject(AccessEntry entry) {
    return "An access entry for " + Arns.name(entry.principalAfter().orElseThrow());
  }
}
