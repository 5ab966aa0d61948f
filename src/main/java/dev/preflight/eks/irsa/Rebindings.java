package dev.preflight.eks.irsa;

import dev.preflight.aws.iam.Caller;
import dev.preflight.aws.iam.IamRole;
import dev.preflight.aws.iam.Trust;
import dev.preflight.aws.iam.Truth;
import dev.preflight.eks.EksAnalysis;
import dev.preflight.eks.addon.PlannedAddon;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Fact;
import dev.preflight.model.AttributeRef;
import dev.preflight.rules.Findings;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * ServiceAccounts that lose a role through an association, an annotation or the Pod Identity agent.
 */
public final class Rebindings {
  private final EksAnalysis eks;
  private final Map<EksCluster, Resource> removedAgents = new LinkedHashMap<>();
  private final List<Binding> candidates;

  /** {@code what} begins a sentence that the ServiceAccounts' names end. */
  public record Loss(
      AttributeRef setting,
      List<ResourceAddress> related,
      List<RoleUser> users,
      String what,
      String fix) {}

  /** A destroyed role or cluster is another rule's finding. */
  Rebindings(EksAnalysis eks) {
    this.eks = eks;
    for (EksCluster cluster : eks.changes()) {
      removedAgent(cluster).ifPresent(agent -> removedAgents.put(cluster, agent));
    }
    candidates =
        eks.irsa().bindings().all().stream()
            .filter(binding -> binding.changes() || losesAgent(binding))
            .filter(binding -> !binding.role().isDestroyed() && !binding.goesWithCluster())
            .toList();
  }

  /** The add-on that hands Pod Identity's credentials to pods. Auto Mode has its own. */
  private static Optional<Resource> removedAgent(EksCluster cluster) {
    List<PlannedAddon> agents =
        cluster.addons().stream()
            .filter(addon -> addon.name().equals(PodIdentityChecks.AGENT))
            .toList();
    return cluster.usesAutoMode() || agents.stream().anyMatch(PlannedAddon::stays)
        ? Optional.empty()
        : agents.stream()
            .filter(PlannedAddon::isUninstalled)
            .map(PlannedAddon::resource)
            .findFirst();
  }

  private boolean losesAgent(Binding binding) {
    return binding.next().filter(Binding.Next::podIdentity).isPresent()
        && binding.cluster().filter(removedAgents::containsKey).isPresent();
  }

  /** The bindings that the apply changes or cuts off. */
  public List<Binding> candidates() {
    return candidates;
  }

  public List<Loss> losses() {
    return Stream.concat(
            candidates.stream()
                .filter(one -> !losesAgent(one))
                .flatMap(one -> lossOf(one).stream()),
            removedAgents.entrySet().stream().map(one -> lossOfAgent(one.getKey(), one.getValue())))
        .filter(loss -> !loss.users.isEmpty())
        .toList();
  }

  private Loss lossOfAgent(EksCluster cluster, Resource agent) {
    List<Binding> here =
        candidates.stream().filter(one -> one.cluster().equals(Optional.of(cluster))).toList();
    List<ResourceAddress> related = new ArrayList<>();
    List<RoleUser> users = new ArrayList<>();
    for (Binding binding : here) {
      if (losesAgent(binding) && users.addAll(users(binding))) {
        related.add(binding.setting().address());
        related.addAll(binding.role().addresses());
      }
    }
    // Pods also show associations that live in other Terraform states.
    eks.irsa().states().of(cluster).known().stream()
        .flatMap(pods -> pods.accountsOnAgent().stream())
        .filter(
            seen ->
                here.stream().noneMatch(one -> one.podIdentity() && one.account().includes(seen)))
        .forEach(seen -> users.add(eks.irsa().users().onAgent(cluster, seen, Optional.empty())));
    return new Loss(
        AttributeRef.block(agent.address()),
        related,
        users,
        "The Pod Identity agent is removed, so no credentials reach",
        "keep the add-on while associations exist, or set preserve = true in an earlier apply");
  }

  /** Says if the users of an agent that goes, or a ServiceAccount's next role, were not seen. */
  public void reportGaps(Findings out) {
    for (EksCluster cluster : removedAgents.keySet()) {
      out.require(
          "which pods use the Pod Identity agent is not known", eks.irsa().states().of(cluster));
    }
    for (Binding binding : candidates) {
      if (binding.next().isPresent()) {
        out.require(
            "the role that " + binding.setting().address() + " moves to is not known",
            binding
                .nextRole()
                .map(eks.iam()::trust)
                .orElse(Fact.unavailable("it is unknown until apply")));
      }
    }
  }

  /**
   * The ServiceAccounts that are handed another role, which the plan holds and which lets them in.
   */
  public List<Binding> handOvers() {
    return candidates.stream()
        .filter(
            one ->
                one.nextRole()
                    .filter(next -> !next.equals(one.role()))
                    .flatMap(IamRole::resource)
                    .isPresent())
        .filter(one -> !users(one).isEmpty() && lossOf(one).isEmpty())
        .toList();
  }

  private Optional<Loss> lossOf(Binding binding) {
    List<RoleUser> users = users(binding);
    List<ResourceAddress> roles = new ArrayList<>(binding.role().addresses());
    if (binding.next().isEmpty()) {
      String means = binding.podIdentity() ? "No Pod Identity association" : "No IRSA annotation";
      String what = means + " gives role " + binding.role().name() + " any longer to";
      String fix = "move the pods to their new identity and restart them before this goes";
      return Optional.of(new Loss(binding.setting(), roles, users, what, fix));
    }
    if (users.stream().noneMatch(user -> isRefusedByNextRole(user, binding))) {
      return Optional.empty();
    }
    IamRole next = binding.nextRole().orElseThrow();
    roles.addAll(next.addresses());
    String what =
        "Role %s takes the place of %s but does not trust"
            .formatted(next.name(), binding.role().name());
    String fix =
        binding.next().get().podIdentity()
            ? "let the role's trust policy allow sts:AssumeRole and sts:TagSession to pods.eks.amazonaws.com"
            : "name the cluster's OIDC provider and this ServiceAccount in the role's trust policy";
    return Optional.of(new Loss(binding.setting(), roles, users, what, fix));
  }

  private boolean isRefusedByNextRole(RoleUser user, Binding binding) {
    Optional<? extends Caller> caller =
        binding.next().orElseThrow().podIdentity()
            ? Optional.of(
                binding
                    .cluster()
                    .map(one -> eks.irsa().users().agent(one, user.account(), Side.AFTER))
                    .orElse(new Caller.PodIdentity(Optional.empty(), user.account())))
            : user.token().filter(token -> !token.providerArn().isEmpty());
    Optional<Trust> trust = binding.nextRole().flatMap(next -> eks.iam().trust(next).known());
    // A pattern of ServiceAccounts is refused as a whole by a role that trusts just the one in use.
    return user.account().isLiteral()
        && caller.isPresent()
        && trust.filter(known -> known.admits(caller.get()) == Truth.NO).isPresent();
  }

  /** Those that the role itself still admits: the others are reported with the role. */
  public List<RoleUser> users(Binding binding) {
    List<RoleUser> admitted =
        eks.irsa().users().of(binding.role()).stream()
            .filter(user -> user.token().isEmpty() == binding.podIdentity())
            .filter(user -> user.trusted() != Truth.NO && !user.cutByProvider())
            .toList();
    List<RoleUser> named =
        admitted.stream().filter(user -> binding.account().includes(user.account())).toList();
    return named.isEmpty()
        ? admitted.stream().filter(user -> user.account().includes(binding.account())).toList()
        : named;
  }
}
