package dev.preflight.eks.rules;

import static dev.preflight.rules.Severity.BLOCKER;
import static dev.preflight.rules.Severity.NOTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Eks;
import dev.preflight.aws.Iam;
import dev.preflight.cli.Catalogue;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Query;
import dev.preflight.kube.WorkloadId;
import dev.preflight.platform.Arrival;
import dev.preflight.rules.Finding;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/** What {@code preflight verify} says of the roles that running pods use. */
class StandingTrustTest {
  private static final String RULE = "irsa-trust-lost";
  private static final String TRUST = "/assume_role_policy";
  private static final String FRONTEND_ARN = Variants.ACCOUNT + "role/shop-frontend";
  private static final String AGENT_VARIABLE = "AWS_CONTAINER_CREDENTIALS_FULL_URI";
  private static final String NO_TAGGING = Shop.AGENT_TRUST.replace("TagSession", "Other");
  private static final String NOBODY = Shop.AGENT_TRUST.replace("pods.eks", "ec2");

  private static Arrival arrival(Case now) {
    return new Arrival(Catalogue.PLATFORMS, now.plan(), Optional.empty());
  }

  private static Checked verify(Case now) {
    return Checked.by(arrival(now).analysis(now.analysis().shared().facts()).checks());
  }

  private static Case editingPods(Case shop, UnaryOperator<String> edit) {
    return shop.editEach(
        "Pod", pod -> pod.setAll((ObjectNode) Case.json(edit.apply(pod.toString()))));
  }

  /** The orders pods were restarted onto Pod Identity, and their annotation was left. */
  private static Case ordersOnAgent(Case shop) {
    return editingPods(
        shop,
        pod -> pod.contains("shop-orders") ? pod.replace("AWS_ROLE_ARN", AGENT_VARIABLE) : pod);
  }

  /** AWS lists an association for shop/frontend that the plan does not hold. */
  private static Case listed(Fact<Iam.Role> role) {
    Case shop = Shop.unchanged();
    AwsScope scope = AwsScope.ofArn(Shop.present("aws_eks_cluster.main", "arn"));
    return Variants.withAws(
        shop,
        Facts.builder()
            .put(
                AwsTopic.POD_IDENTITIES,
                scope,
                "shop",
                Fact.of(List.of(new Eks.PodIdentity("shop", "frontend", FRONTEND_ARN))))
            .put(AwsTopic.ROLE, scope, FRONTEND_ARN, role));
  }

  private static Case listed(String trust) {
    return listed(Fact.of(new Iam.Role(FRONTEND_ARN, trust)));
  }

  @Test
  void anAssociationsRoleMustTrustPodIdentity() {
    assertThat(verify(Shop.withPodIdentity()).of(RULE)).isEmpty();
    Finding lost =
        verify(Shop.withPodIdentity().after(Shop.FRONTEND, TRUST, Variants.quoted(NO_TAGGING)))
            .only(RULE, BLOCKER);
    assertThat(lost.workloads()).containsExactly(new WorkloadId("shop", "Deployment", "frontend"));
  }

  @Test
  void anOldFaultIsANoteUnlessTheApplyLedThePodsToIt() {
    Case shop = Shop.withPodIdentity().standing(Shop.FRONTEND, TRUST, Variants.quoted(NOBODY));
    verify(shop).only(RULE, NOTE);
    shop.before(Shop.ASSOCIATION, "/role_arn", Variants.quoted(Shop.ORDERS_ARN))
        .actions(Shop.ASSOCIATION, "update");
    verify(shop).only(RULE, BLOCKER);
  }

  @Test
  void aRoleThatWasUnknownIsAskedOfAws() {
    Case shop = Edits.unknown(Shop.withPodIdentity(), Shop.ASSOCIATION, "role_arn");
    Checked checked = verify(Edits.delete(shop, Shop.FRONTEND));
    assertThat(checked.of(RULE)).isEmpty();
    assertThat(checked.unchecked()).contains(RULE);
    assertThat(arrival(shop).needs(shop.analysis().shared().facts()).ofType(Query.class))
        .anyMatch(query -> query.names(AwsTopic.POD_IDENTITIES).contains("shop"));
  }

  @Test
  void associationsOutsideThePlanCount() {
    assertThat(verify(listed(Shop.AGENT_TRUST)).of(RULE)).isEmpty();
    verify(listed(NOBODY)).only(RULE, BLOCKER);
    assertThat(verify(listed(Fact.absent())).only(RULE, BLOCKER).message()).contains("not exist");
    Case shop = listed(NOBODY);
    assertThat(arrival(shop).needs(shop.analysis().shared().facts()).ofType(Query.class))
        .anyMatch(query -> query.names(AwsTopic.ROLE).contains(FRONTEND_ARN));
    Checked untold = verify(listed(NO_TAGGING));
    assertThat(untold.of(RULE)).isEmpty();
    assertThat(untold.notChecked().toString()).contains("disable_session_tags");
  }

  @Test
  void podsThatMovedToPodIdentityNoLongerNeedIrsa() {
    Checked checked = verify(ordersOnAgent(Case.of(Shop.FIXTURE)));
    assertThat(checked.of(RULE)).isEmpty();
    assertThat(checked.unchecked()).contains(RULE);
  }

  @Test
  void podsKeepTheArnOfARoleThatWasRenamed() {
    Case shop =
        Edits.replace(Shop.unchanged(), Shop.ORDERS, "arn").after(Shop.ORDERS, "/name", "\"next\"");
    assertThat(verify(shop).only(RULE, BLOCKER).message()).contains("shop-orders", "not exist");
  }
}
