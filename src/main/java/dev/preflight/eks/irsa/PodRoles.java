package dev.preflight.eks.irsa;

import dev.preflight.aws.iam.Arns;
import dev.preflight.aws.iam.Caller;
import dev.preflight.aws.iam.ServiceAccountPattern;
import dev.preflight.fact.Fact;
import dev.preflight.fact.MissingInput;
import dev.preflight.kube.ClusterIndex;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Pod;
import dev.preflight.kube.PodSpec;
import dev.preflight.kube.ServiceAccount;
import dev.preflight.kube.WorkloadId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Which pods of one cluster use which IAM role. */
public final class PodRoles {
  private static final String ROLE_VARIABLE = "AWS_ROLE_ARN";
  private static final String AGENT_VARIABLE = "AWS_CONTAINER_CREDENTIALS_FULL_URI";
  private static final String ANNOTATIONS = "eks.amazonaws.com/";

  private final Fact<ClusterIndex> index;
  private final List<MissingInput> unread = new ArrayList<>();
  private final Map<ServiceAccountPattern, ServiceAccount> accounts = new HashMap<>();
  private final Map<ServiceAccountPattern, List<Pod>> pods = new HashMap<>();
  private final Map<ServiceAccountPattern, List<Controller>> cronJobs = new HashMap<>();
  private final SortedMap<String, SortedSet<ServiceAccountPattern>> accountsByRoleArn =
      new TreeMap<>();
  private final Map<String, Set<String>> arnsByRoleName = new HashMap<>();

  PodRoles(ClusterState state) {
    index = state.index();
    for (ServiceAccount object : read(state.serviceAccounts())) {
      ServiceAccountPattern account = new ServiceAccountPattern(object.namespace(), object.name());
      accounts.put(account, object);
      annotatedRole(account).ifPresent(arn -> link(arn, account));
    }
    for (Pod pod : read(state.pods())) {
      if (!pod.finished() && !pod.terminating()) {
        file(pods, pod.namespace(), pod.spec(), pod);
      }
    }
    for (Controller job : read(state.controllers().cronJobs())) {
      file(cronJobs, job.namespace(), job.template().spec(), job);
    }
  }

  /** Whether a pod has AWS credentials that are not its node's. */
  public static boolean hasOwnCredentials(PodSpec pod) {
    return Stream.of(
            ROLE_VARIABLE, AGENT_VARIABLE, "AWS_ACCESS_KEY_ID", "AWS_SHARED_CREDENTIALS_FILE")
        .anyMatch(pod::setsEnv);
  }

  /**
   * What could not be read goes with every answer, so that "nothing uses it" is not taken as
   * proved.
   */
  private <T> List<T> read(Fact<List<T>> objects) {
    objects.missing().ifPresent(unread::add);
    return objects.known().stream().flatMap(List::stream).toList();
  }

  RoleUser.Usage unused() {
    return new RoleUser.Usage(0, List.of(), unread);
  }

  private <T> void file(
      Map<ServiceAccountPattern, List<T>> into, String namespace, PodSpec spec, T user) {
    ServiceAccountPattern account = new ServiceAccountPattern(namespace, spec.serviceAccountName());
    into.computeIfAbsent(account, absent -> new ArrayList<>()).add(user);
    spec.env(ROLE_VARIABLE).ifPresent(arn -> link(arn, account));
  }

  private void link(String arn, ServiceAccountPattern account) {
    if (!accountsByRoleArn.containsKey(arn)) {
      arnsByRoleName.computeIfAbsent(nameOf(arn), absent -> new TreeSet<>()).add(arn);
    }
    accountsByRoleArn.computeIfAbsent(arn, absent -> new TreeSet<>()).add(account);
  }

  private static String nameOf(String arn) {
    return Arns.name(arn).toLowerCase(Locale.ROOT);
  }

  /** Every role that an annotation or a pod names. */
  Set<String> roleArns() {
    return accountsByRoleArn.keySet();
  }

  /** The ServiceAccounts that are annotated with the role, or whose pods carry it. */
  SortedSet<ServiceAccountPattern> accountsNaming(String roleArn) {
    SortedSet<ServiceAccountPattern> naming = new TreeSet<>();
    for (String arn : arnsByRoleName.getOrDefault(nameOf(roleArn), Set.of())) {
      if (Arns.sameRole(arn, roleArn)) {
        naming.addAll(accountsByRoleArn.getOrDefault(arn, new TreeSet<>()));
      }
    }
    return naming;
  }

  String audienceOf(ServiceAccountPattern account) {
    return annotation(account, "audience").orElse(Caller.WebIdentity.DEFAULT_AUDIENCE);
  }

  /** A pod keeps the role that it started with, and its successor gets the annotation's. */
  RoleUser.Usage throughToken(ServiceAccountPattern account, String roleArn) {
    boolean annotated =
        annotatedRole(account).filter(arn -> Arns.sameRole(arn, roleArn)).isPresent();
    return usage(
        List.of(account),
        spec ->
            spec.env(ROLE_VARIABLE).filter(arn -> Arns.sameRole(arn, roleArn)).isPresent()
                || (annotated && !spec.setsEnv(AGENT_VARIABLE)));
  }

  RoleUser.Usage throughAgent(ServiceAccountPattern pattern) {
    return usage(matching(pattern), spec -> !spec.setsEnv(ROLE_VARIABLE));
  }

  RoleUser.Usage runningAs(ServiceAccountPattern pattern) {
    return usage(matching(pattern), spec -> true);
  }

  Stream<Pod> podsMatching(ServiceAccountPattern pattern) {
    return matching(pattern).stream().flatMap(this::podsOf);
  }

  List<ServiceAccountPattern> matching(ServiceAccountPattern pattern) {
    return pattern.namespace().equals("*")
        ? Stream.concat(pods.keySet().stream(), cronJobs.keySet().stream())
            .distinct()
            .filter(pattern::includes)
            .toList()
        : List.of(pattern);
  }

  /**
   * The ServiceAccounts whose pods were started with Pod Identity, wherever their association
   * lives.
   */
  List<ServiceAccountPattern> accountsOnAgent() {
    return pods.keySet().stream()
        .filter(account -> podsOf(account).anyMatch(pod -> pod.spec().setsEnv(AGENT_VARIABLE)))
        .sorted()
        .toList();
  }

  /** Whether any of its pods has only its node's credentials; empty when none runs. */
  public Optional<Boolean> usesNodeRole(ServiceAccountPattern account) {
    return podsOf(account).map(pod -> !hasOwnCredentials(pod.spec())).reduce(Boolean::logicalOr);
  }

  private Stream<Pod> podsOf(ServiceAccountPattern account) {
    return pods.getOrDefault(account, List.of()).stream();
  }

  private RoleUser.Usage usage(List<ServiceAccountPattern> of, Predicate<PodSpec> uses) {
    List<Pod> running =
        of.stream().flatMap(this::podsOf).filter(pod -> uses.test(pod.spec())).toList();
    SortedSet<WorkloadId> workloads =
        new TreeSet<>(
            running.stream().map(pod -> index.known().orElseThrow().workloadOf(pod)).toList());
    of.stream()
        .flatMap(account -> cronJobs.getOrDefault(account, List.of()).stream())
        .filter(job -> uses.test(job.template().spec()))
        .forEach(job -> workloads.add(job.id()));
    return new RoleUser.Usage(running.size(), List.copyOf(workloads), unread);
  }

  Optional<String> annotatedRole(ServiceAccountPattern account) {
    return annotation(account, "role-arn");
  }

  private Optional<String> annotation(ServiceAccountPattern account, String name) {
    return Optional.ofNullable(accounts.get(account))
        .flatMap(object -> object.annotation(ANNOTATIONS + name));
  }
}
