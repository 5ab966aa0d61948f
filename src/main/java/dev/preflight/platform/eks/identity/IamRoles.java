package dev.preflight.platform.eks.identity;

import dev.preflight.plan.Action;
import dev.preflight.plan.Plan;
import dev.preflight.plan.Resource;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The plan's roles, by resource, ARN and name. */
public final class IamRoles {
  static final String TYPE = "aws_iam_role";
  static final String TRUST = "assume_role_policy";

  private final Plan plan;
  private final Map<Resource, IamRole> byResource = new LinkedHashMap<>();
  private final Map<String, IamRole> byPrincipal = new HashMap<>();
  private final Map<String, IamRole> onlyNamed = new LinkedHashMap<>();
  private final Namesakes namesBefore;
  private final Namesakes namesAfter;
  private final Set<String> accounts = new HashSet<>();

  IamRoles(Plan plan) {
    this.plan = plan;
    namesBefore = new Namesakes(plan);
    namesAfter = new Namesakes(plan);
    List<Resource> roles = plan.ofType(TYPE, "data." + TYPE);
    for (Resource role : roles) {
      role.before().get("name").text().ifPresent(name -> namesBefore.add(name, role));
      role.after().get("name").text().ifPresent(name -> namesAfter.add(name, role));
    }
    roles.forEach(this::add);
    for (Resource other :
        plan.ofType(
            TYPE,
            ManagedPolicies.TYPE,
            "aws_iam_openid_connect_provider",
            "aws_eks_cluster",
            "data.aws_eks_cluster",
            "data.aws_caller_identity")) {
      other.latest("arn").text().map(Arns::account).ifPresent(accounts::add);
    }
  }

  private void add(Resource resource) {
    String name =
        resource
            .before()
            .get("name")
            .text()
            .or(() -> resource.after().get("name").text())
            .orElse("");
    String arn = resource.before().get("arn").text().orElse(arnOf("", name));
    IamRole role =
        new IamRole(
            arn,
            Optional.of(resource).filter(own -> !own.data()),
            resource,
            fateOf(resource, name));
    IamRole known =
        role.fate() == IamRole.Fate.CREATED
            ? null
            : byPrincipal.putIfAbsent(Arns.principal(arn), role);
    byResource.put(resource, known != null && resource.data() ? known : role);
  }

  private IamRole.Fate fateOf(Resource role, String name) {
    if (!role.action().destroys()) {
      return role.action() == Action.CREATE ? IamRole.Fate.CREATED : IamRole.Fate.KEPT;
    }
    if (role.action() == Action.DELETE) {
      boolean twin =
          namesAfter.nearest(name, role).filter(other -> other.action().creates()).isPresent();
      return twin ? IamRole.Fate.CLASHING : IamRole.Fate.DELETED;
    }
    if (role.changes("name") || role.changes("path")) {
      return IamRole.Fate.RENAMED;
    }
    return role.action() == Action.DELETE_THEN_CREATE
        ? IamRole.Fate.RECREATED
        : IamRole.Fate.CLASHING;
  }

  /** In the plan's order; those that are only named come last. */
  public List<IamRole> all() {
    return Stream.concat(byResource.values().stream(), onlyNamed.values().stream())
        .distinct()
        .toList();
  }

  public Optional<IamRole> withArn(String arn) {
    return Optional.ofNullable(byPrincipal.get(Arns.principal(arn)));
  }

  /** The role with this ARN, which {@code asker} names, wherever it lives. */
  public IamRole atArn(String arn, Resource asker) {
    return withArn(arn).orElseGet(() -> elsewhere(arn, asker));
  }

  /** The role that has this name before the apply. */
  public IamRole named(String name, Resource asker) {
    return namesBefore
        .nearest(name, asker)
        .map(byResource::get)
        .orElseGet(() -> elsewhere(name, asker, accountFor(asker)));
  }

  /** The role that has this name after the apply. */
  IamRole namedAfter(String name, Resource asker) {
    return namesAfter.nearest(name, asker).map(byResource::get).orElseGet(() -> named(name, asker));
  }

  /** The one new role that an attribute refers to while its value is unknown. */
  public Optional<IamRole> awaitedBy(Resource asker, String path) {
    List<Resource> made =
        plan.configuration().referencedBy(asker.address(), path).stream()
            .filter(other -> other.type().equals(TYPE) && other.action().creates())
            .toList();
    return made.stream()
        .filter(role -> made.size() == 1 || role.address().key().equals(asker.address().key()))
        .findFirst()
        .map(byResource::get);
  }

  private IamRole elsewhere(String name, Resource asker, String account) {
    return elsewhere(arnOf(account, name), asker);
  }

  private IamRole elsewhere(String arn, Resource asker) {
    return onlyNamed.computeIfAbsent(
        Arns.principal(arn), key -> new IamRole(arn, Optional.empty(), asker, IamRole.Fate.KEPT));
  }

  /**
   * A customer's policy attaches only within its account; else the plan's only account is meant.
   */
  private String accountFor(Resource asker) {
    return asker
        .latest("policy_arn")
        .text()
        .map(Arns::account)
        .filter(account -> !account.equals("aws"))
        .orElse(accounts.size() == 1 ? accounts.iterator().next() : "");
  }

  private static String arnOf(String account, String name) {
    return "arn:aws:iam::" + account + ":role/" + name;
  }
}
