package dev.preflight.aks.rules;

import dev.preflight.aks.AksAnalysis;
import dev.preflight.aks.cluster.AksCluster;
import dev.preflight.aks.cluster.FederatedCredential;
import dev.preflight.aks.cluster.FederatedCredentials;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Needs;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Pod;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Phrases;
import dev.preflight.rules.Draft;
import dev.preflight.rules.Findings;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** A workload identity credential stops taking the tokens of its cluster's ServiceAccount. */
public final class FederatedCredentialStranded implements Rule<AksAnalysis> {

  @Override
  public String id() {
    return "federated-credential-stranded";
  }

  @Override
  public Needs needs(AksAnalysis planOnly) {
    return Needs.of(
        planOnly.clusters().stream()
            .filter(
                cluster ->
                    cluster.survives()
                        && !planOnly.federatedCredentials().leaving(cluster).isEmpty())
            .map(AksCluster::query)
            .toList());
  }

  @Override
  public void check(AksAnalysis aks, Findings out) {
    FederatedCredentials credentials = aks.federatedCredentials();
    for (AksCluster cluster : aks.clusters()) {
      if (cluster.action().replaces()) {
        leftOnOldIssuer(cluster, credentials.stayingWith(cluster), out);
      } else if (cluster.survives()) {
        credentials.leaving(cluster).forEach(credential -> abandoned(cluster, credential, out));
      }
    }
  }

  /** A note, because the cluster's replacement is the cause and has a finding of its own. */
  private static void leftOnOldIssuer(
      AksCluster cluster, List<FederatedCredential> stuck, Findings out) {
    if (stuck.isEmpty()) {
      return;
    }
    String message =
        "The replacement of cluster %s gets its own issuer URL, and %s will still name the old one."
            .formatted(
                Phrases.quoted(cluster.name()),
                Phrases.count(stuck.size(), "federated credential"));
    List<String> accounts = stuck.stream().map(FederatedCredential::serviceAccount).toList();
    out.note(stuck.get(0).resource().address(), message)
        .evidence("ServiceAccounts: " + Phrases.list(accounts))
        .related(cluster.address().stream().toList())
        .related(stuck.stream().map(it -> it.resource().address()).toList())
        .fix(
            "take issuer from the cluster's oidc_issuer_url, here and in any other Terraform state")
        .at(stuck.get(0).setting("issuer"));
  }

  private static void abandoned(AksCluster cluster, FederatedCredential credential, Findings out) {
    String account = credential.serviceAccount();
    Optional<List<WorkloadId>> users =
        cluster.state().flatMap(state -> runningAs(state, account)).known();
    Severity severity =
        users.map(it -> it.isEmpty() ? Severity.NOTE : Severity.BLOCKER).orElse(Severity.WARNING);
    Optional<AttributeRef> edit = credential.changed().map(credential::setting);
    String what =
        credential
            .changed()
            .map(it -> "moves to another " + it.replace("audiences", "audience"))
            .orElse(
                credential.resource().existsAfter() ? "moves to another identity" : "is deleted");
    String message =
        "ServiceAccount %s of cluster %s loses its Azure identity: the credential %s."
            .formatted(account, Phrases.quoted(cluster.name()), what);
    Draft finding =
        out.add(severity, credential.resource().address(), message)
            .fix(
                credential.resource().existsAfter()
                    ? "add a second credential for the new values, and remove this one when no pod here needs it"
                    : "keep the credential until no pod needs it; if only its resource address changed, use a moved block");
    edit.ifPresent(it -> finding.at(it).evidence(credential.resource().describeChange(it.path())));
    users.ifPresent(finding::workloads);
    if (severity == Severity.NOTE) {
      finding.evidence("No pod runs as that ServiceAccount.");
    }
  }

  private static Fact<List<WorkloadId>> runningAs(ClusterState state, String account) {
    Predicate<Pod> runsAs =
        pod -> account.equals(pod.namespace() + "/" + pod.spec().serviceAccountName());
    return state
        .index()
        .map(index -> index.pods().stream().filter(runsAs).map(index::workloadOf).toList());
  }
}
