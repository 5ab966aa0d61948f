package dev.preflight.eks.rules;

import static dev.preflight.eks.rules.Shop.ASSOCIATION;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Eks;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Query;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A second Pod Identity association is made for shop/frontend. */
class DuplicateAssociationsTest {
  private static final String RULE = "access-change-refused";
  private static final String SECOND = "aws_eks_pod_identity_association.second";

  private final Case shop = Shop.withPodIdentity();

  private Case withSecond() {
    return Edits.create(shop, SECOND, shop.change(ASSOCIATION).get("before").toString());
  }

  @Test
  void oneThatStaysMakesTheCreateFail() {
    Finding refused = withSecond().check().only(RULE, Severity.BLOCKER);
    assertThat(refused.address().text()).isEqualTo(SECOND);
    assertThat(refused.message()).contains("shop/frontend");
  }

  @Test
  void aRenameRacesWithItsOwnDelete() {
    assertThat(Edits.delete(withSecond(), ASSOCIATION).check().only(RULE, Severity.WARNING).fix())
        .contains("moved block");
  }

  @Test
  void oneThatIsForgottenGoesOnExisting() {
    withSecond().actions(ASSOCIATION, "forget").check().only(RULE, Severity.BLOCKER);
  }

  @Test
  void anotherNamespaceIsAnotherServiceAccount() {
    assertThat(withSecond().after(SECOND, "/namespace", "\"lab\"").check().of(RULE)).isEmpty();
  }

  @Test
  void thoseOutsideThePlanAreAskedOfAws() {
    Case alone = Variants.without(withSecond(), ASSOCIATION);
    assertThat(alone.check().unchecked()).contains(RULE);
    assertThat(alone.needs(new AccessChangeRefused()).ofType(Query.class))
        .anyMatch(query -> query.names(AwsTopic.POD_IDENTITIES).contains("shop"));

    assertThat(listing(alone, "orders").of(RULE)).isEmpty();
    assertThat(listing(alone, "orders").unchecked()).doesNotContain(RULE);
    assertThat(listing(alone, "frontend").only(RULE, Severity.BLOCKER).fix()).contains("import");
  }

  private static Checked listing(Case plan, String account) {
    AwsScope scope = AwsScope.ofArn(Shop.present("aws_eks_cluster.main", "arn"));
    var all = Fact.of(List.of(new Eks.PodIdentity("shop", account, Shop.ORDERS_ARN)));
    return Variants.withAws(plan, Facts.builder().put(AwsTopic.POD_IDENTITIES, scope, "shop", all))
        .check();
  }
}
