package dev.preflight.aks.cluster;

import dev.preflight.model.AttributeRef;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The plan's federated credentials, by the issuer that they trust. */
public final class FederatedCredentials {
  private final Plan plan;
  private final Map<Optional<String>, List<FederatedCredential>> trustingNow;
  private final Map<Optional<String>, List<FederatedCredential>> trustingAfter;

  public FederatedCredentials(Plan plan) {
    this.plan = plan;
    List<FederatedCredential> all = FederatedCredential.in(plan);
    trustingNow = all.stream().collect(Collectors.groupingBy(it -> it.before().issuer().text()));
    trustingAfter = all.stream().collect(Collectors.groupingBy(it -> it.after().issuer().text()));
  }

  /** Those that name the cluster's present issuer both before and after the apply. */
  public List<FederatedCredential> stayingWith(AksCluster cluster) {
    return trusting(cluster).stream()
        .filter(it -> it.after().issuer().text().equals(issuer(cluster)))
        .toList();
  }

  private List<FederatedCredential> trusting(AksCluster cluster) {
    return issuer(cluster).isEmpty()
        ? List.of()
        : trustingNow.getOrDefault(issuer(cluster), List.of());
  }

  /** Those that go or stop taking their ServiceAccount's tokens, with none left in their place. */
  public List<FederatedCredential> leaving(AksCluster cluster) {
    return trusting(cluster).stream().filter(this::isLost).toList();
  }

  /** The same of those that trust the ServiceAccounts of a cluster which is none of these. */
  public List<FederatedCredential> leavingOthers(List<AksCluster> clusters) {
    Set<Optional<String>> known =
        clusters.stream().map(FederatedCredentials::issuer).collect(Collectors.toSet());
    return trustingNow.entrySet().stream()
        .filter(it -> it.getKey().isPresent() && !known.contains(it.getKey()))
        .flatMap(it -> it.getValue().stream())
        .filter(this::isLost)
        .toList();
  }

  private boolean isLost(FederatedCredential credential) {
    FederatedCredential.Trust present = credential.before();
    Stream<FederatedCredential> successors =
        Stream.concat(
            trustingAfter.getOrDefault(present.issuer().text(), List.of()).stream(),
            trustingAfter.getOrDefault(Optional.empty(), List.of()).stream()
                .filter(this::mayKeepIssuer));
    return credential.resource().action().changes()
        && present.subject().text().orElse("").startsWith("system:serviceaccount:")
        && successors.noneMatch(other -> covers(other.after(), present));
  }

  /** An unknown issuer is another one only if it is that of a cluster which this apply makes. */
  private boolean mayKeepIssuer(FederatedCredential credential) {
    AttributeRef setting = credential.setting("issuer");
    return credential.after().issuer().isUnknown()
        && plan.configuration().referencedBy(setting.address(), setting.path()).stream()
            .noneMatch(it -> it.action() == Action.CREATE);
  }

  private static boolean covers(
      FederatedCredential.Trust planned, FederatedCredential.Trust present) {
    return (planned.subject().isUnknown() || !present.subject().differsFrom(planned.subject()))
        && (planned.audiences().hasUnknown()
            || planned.audiences().texts().containsAll(present.audiences().texts()))
        && (planned.identity().isUnknown()
            || Values.is(planned.identity(), present.identity().text().orElse("")));
  }

  private static Optional<String> issuer(AksCluster cluster) {
    return cluster.before(AksField.ISSUER).text();
  }
}
