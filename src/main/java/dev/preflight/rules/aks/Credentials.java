package dev.preflight.rules.aks;

import dev.preflight.model.Setting;
import dev.preflight.plan.Action;
import dev.preflight.plan.Plan;
import dev.preflight.plan.Value;
import dev.preflight.platform.aks.view.AksCluster;
import dev.preflight.platform.aks.view.FederatedCredential;
import dev.preflight.platform.aks.view.Field;
import dev.preflight.platform.aks.view.Values;
import dev.preflight.rules.Scene;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The plan's federated credentials, by the issuer that they trust. */
final class Credentials {
  private final Plan plan;
  private final Map<String, List<FederatedCredential>> trustingNow = new HashMap<>();
  private final Map<String, List<FederatedCredential>> trustingAfter = new HashMap<>();

  private Credentials(Plan plan) {
    this.plan = plan;
    for (FederatedCredential credential : FederatedCredential.in(plan)) {
      credential
          .before()
          .issuer()
          .text()
          .ifPresent(
              url -> trustingNow.computeIfAbsent(url, key -> new ArrayList<>()).add(credential));
      credential
          .after()
          .issuer()
          .text()
          .ifPresent(
              url -> trustingAfter.computeIfAbsent(url, key -> new ArrayList<>()).add(credential));
    }
  }

  static Credentials in(Scene scene) {
    return scene.view(Credentials.class, it -> new Credentials(it.plan()));
  }

  List<FederatedCredential> trusting(AksCluster cluster) {
    return trustingNow.getOrDefault(issuer(cluster), List.of());
  }

  /** Those that move to another issuer, with none left in their place. */
  List<FederatedCredential> leaving(AksCluster cluster) {
    List<FederatedCredential> remaining = trustingAfter.getOrDefault(issuer(cluster), List.of());
    return trusting(cluster).stream()
        .filter(
            it ->
                movesAway(it)
                    && remaining.stream().noneMatch(other -> covers(other.after(), it.before())))
        .toList();
  }

  /** An unknown issuer is another one only if it is that of a cluster which this apply makes. */
  private boolean movesAway(FederatedCredential credential) {
    Value issuer = credential.after().issuer();
    if (issuer.isUnknown()) {
      Setting setting = credential.setting("issuer");
      return plan.configuration().referencedBy(setting.address(), setting.path()).stream()
          .anyMatch(it -> it.action() == Action.CREATE);
    }
    return issuer.text().isPresent() && credential.before().issuer().differsFrom(issuer);
  }

  private static boolean covers(
      FederatedCredential.Trust planned, FederatedCredential.Trust present) {
    return (planned.subject().isUnknown() || !present.subject().differsFrom(planned.subject()))
        && (planned.identity().isUnknown()
            || Values.is(planned.identity(), present.identity().text().orElse("")));
  }

  private static String issuer(AksCluster cluster) {
    return cluster.before(Field.ISSUER).text().orElse("");
  }
}
