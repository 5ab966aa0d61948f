package dev.preflight.rules.eks.identity;

import dev.preflight.live.Fact;
import dev.preflight.live.kube.WorkloadId;
import dev.preflight.platform.eks.identity.OidcProvider;
import dev.preflight.rehearsal.iam.Account;
import dev.preflight.rehearsal.iam.Caller;
import java.util.List;
import java.util.Optional;

/** A service account, or a pattern of them, that can assume a role before the apply. */
record Holder(Account account, Caller caller, Fact<Usage> usage) {

  static Holder of(Caller.WebIdentity token, Fact<Usage> usage) {
    return new Holder(token.account(), token, usage);
  }

  static Holder of(Caller.PodIdentity pod, Fact<Usage> usage) {
    return new Holder(pod.account(), pod, usage);
  }

  Optional<Caller.WebIdentity> token() {
    return caller instanceof Caller.WebIdentity token ? Optional.of(token) : Optional.empty();
  }

  boolean usesPodIdentity() {
    return token().isEmpty();
  }

  boolean comesThrough(OidcProvider provider) {
    return token().filter(token -> token.providerArn().equals(provider.arn())).isPresent();
  }

  List<WorkloadId> workloads() {
    return usage.known().map(Usage::workloads).orElse(List.of());
  }

  String name() {
    if (account.equals(Account.ANY)) {
      return "service accounts at large";
    }
    return account.name().contains("*") ? "accounts in " + account : account.toString();
  }
}
