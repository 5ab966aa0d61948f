package dev.preflight.aws.iam;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** A role's trust policy before and after an apply, and whom the difference shuts out. */
public record Trust(Policy before, Policy after) {
  private static final String FEDERATED = Statement.principal("Federated", "");

  public static Trust unchanged(Policy policy) {
    return new Trust(policy, policy);
  }

  /** Such as {@code oidc.eks.eu-west-1.amazonaws.com/id/…}, or the dual-stack {@code oidc-eks…}. */
  public static boolean isEksIssuer(String issuer) {
    String[] parts = issuer.split("/", -1);
    return parts.length == 3
        && parts[0].replace('-', '.').startsWith("oidc.eks.")
        && parts[1].equals("id");
  }

  public boolean isEdited() {
    return !before.equals(after);
  }

  /** Whether the caller could assume the role so far. */
  public boolean admitted(Caller caller) {
    return admits(before, caller) == Truth.YES;
  }

  public Truth admits(Caller caller) {
    return admits(after, caller);
  }

  private Truth admits(Policy policy, Caller caller) {
    Truth admitted = Truth.YES;
    for (Request request : caller.requests()) {
      admitted = admitted.and(policy.allows(request, condition -> holds(condition, request)));
    }
    return admitted;
  }

  /**
   * A condition that cannot be decided here, such as one on the source IP address, is taken not to
   * have stood in the way so far. So it counts against a caller only when it is new or stricter.
   */
  private Truth holds(Condition condition, Request request) {
    Truth holds = condition.holdsFor(request);
    if (holds != Truth.MAYBE) {
      return holds;
    }
    for (Statement statement : before.statements()) {
      for (Condition old : statement.conditions()) {
        if (statement.allows() == Truth.YES && condition.followsFrom(old) == Truth.YES) {
          return Truth.YES;
        }
        if (statement.allows() == Truth.NO && old.followsFrom(condition) == Truth.YES) {
          return Truth.NO;
        }
      }
    }
    return Truth.MAYBE;
  }

  /** The ARNs of the Kubernetes OIDC providers that the role trusted so far. */
  public List<String> providers() {
    List<String> providers = new ArrayList<>();
    for (String principal : principals()) {
      Optional<String> issuer = Caller.WebIdentity.issuerOf(principal);
      if (principal.startsWith(FEDERATED)
          && issuer.filter(Glob::isLiteral).isPresent()
          && isKubernetes(issuer.get())) {
        providers.add(principal.substring(FEDERATED.length()));
      }
    }
    return providers;
  }

  private boolean isKubernetes(String issuer) {
    return isEksIssuer(issuer)
        || values(before, issuer + ":sub").stream()
            .anyMatch(subject -> subject.startsWith(ServiceAccountPattern.SUBJECT_PREFIX));
  }

  public boolean trustedPodIdentity() {
    return principals().contains(Statement.principal("Service", Caller.PodIdentity.SERVICE));
  }

  private SortedSet<String> principals() {
    SortedSet<String> principals = new TreeSet<>();
    for (Statement statement : before.statements()) {
      if (statement.allows() == Truth.YES && !statement.principals().negated()) {
        principals.addAll(statement.principals().patterns());
      }
    }
    return principals;
  }

  /**
   * Tokens that were admitted so far, one for each ServiceAccount or pattern that either policy
   * names. Whoever else is shut out is shut out together with one of these.
   */
  public List<Caller.WebIdentity> tokens(String providerArn) {
    String issuer = Caller.WebIdentity.issuerOrArn(providerArn);
    List<ServiceAccountPattern> named =
        named(issuer + ":sub").stream().map(ServiceAccountPattern::ofSubject).toList();
    Set<String> audiences = new LinkedHashSet<>(List.of(Caller.WebIdentity.DEFAULT_AUDIENCE));
    audiences.addAll(values(before, issuer + ":aud"));
    List<Caller.WebIdentity> tokens = new ArrayList<>();
    for (ServiceAccountPattern account : withIntersections(named)) {
      for (String audience : audiences) {
        Caller.WebIdentity token = new Caller.WebIdentity(providerArn, account, audience);
        if (admitted(token)) {
          tokens.add(token);
          break;
        }
      }
    }
    return tokens;
  }

  /** The ServiceAccounts that Pod Identity's session tags tell apart in either policy. */
  public SortedSet<ServiceAccountPattern> taggedAccounts() {
    List<ServiceAccountPattern> named = new ArrayList<>();
    named(Caller.PodIdentity.NAMESPACE_KEY)
        .forEach(value -> named.add(new ServiceAccountPattern(value, "*")));
    named(Caller.PodIdentity.ACCOUNT_KEY)
        .forEach(value -> named.add(new ServiceAccountPattern("*", value)));
    return withIntersections(named);
  }

  private static SortedSet<ServiceAccountPattern> withIntersections(
      List<ServiceAccountPattern> named) {
    SortedSet<ServiceAccountPattern> accounts = new TreeSet<>(named);
    accounts.add(ServiceAccountPattern.ANY);
    for (ServiceAccountPattern anyName :
        named.stream().filter(one -> !Glob.isLiteral(one.name())).toList()) {
      for (ServiceAccountPattern anywhere : named) {
        if (!Glob.isLiteral(anywhere.namespace())) {
          accounts.add(new ServiceAccountPattern(anyName.namespace(), anywhere.name()));
        }
      }
    }
    return accounts;
  }

  private SortedSet<String> named(String key) {
    SortedSet<String> values = values(before, key);
    values.addAll(values(after, key));
    return values;
  }

  private static SortedSet<String> values(Policy policy, String key) {
    SortedSet<String> values = new TreeSet<>();
    for (Statement statement : policy.statements()) {
      for (Condition condition : statement.conditions()) {
        if (condition.isOn(key) && !condition.operator().equals("Null")) {
          values.addAll(condition.values());
        }
      }
    }
    values.remove(Policy.UNKNOWN);
    return values;
  }

  /** What differs between the two policies, one line for each side of a difference. */
  public List<String> differences() {
    SortedSet<String> old = parts(before);
    SortedSet<String> planned = parts(after);
    List<String> lines = new ArrayList<>();
    old.stream().filter(part -> !planned.contains(part)).forEach(part -> lines.add("was: " + part));
    planned.stream().filter(part -> !old.contains(part)).forEach(part -> lines.add("now: " + part));
    return lines;
  }

  private static SortedSet<String> parts(Policy policy) {
    SortedSet<String> parts = new TreeSet<>();
    for (Statement statement : policy.statements()) {
      String effect = statement.allows() == Truth.NO ? "Deny " : "";
      statement.principals().split().forEach(name -> parts.add(effect + "Principal " + name));
      statement.actions().split().forEach(name -> parts.add(effect + "Action " + name));
      statement.conditions().forEach(condition -> parts.add(effect + condition));
    }
    return parts;
  }
}
