package dev.preflight.cli;

import static dev.preflight.testing.Edits.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.testing.Case;
import dev.preflight.testing.MockApiServer;
import dev.preflight.testing.Program;
import dev.preflight.testing.aws.AwsReply;
import dev.preflight.testing.aws.MockAws;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code verify} against a mock cluster, and a mock AWS that allows only the documented policy. */
class VerifyCommandTest {
  private static final String ROLE = "arn:aws:iam::123456789012:role/orders";
  private static final String LISTING =
      """
      {"items": [
        {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}},
        {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"namespace": "shop", "name": "orders"}},
        {"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "shop", "name": "orders"}, "status": {"phase": "Running"},
         "spec": {"serviceAccountName": "orders",
           "containers": [{"name": "app", "env": [{"name": "AWS_CONTAINER_CREDENTIALS_FULL_URI", "value": "agent"}]}]}}]}
      """;
  private static final String PLAN =
      """
      {"resource_changes": [{"address": "aws_eks_cluster.main", "mode": "managed", "type": "aws_eks_cluster",
        "change": {"actions": ["update"], "before": %s, "after": %s}}]}
      """;
  private static final String CLUSTER =
      "{'name':'shop','arn':'arn:aws:eks:eu-west-1:123456789012:cluster/shop','endpoint':'%s','version':'%s'}";

  @TempDir Path folder;

  @Test
  void readsTheRoleThatOnlyAnAssociationInAwsNames() throws IOException {
    try (MockAws aws = new MockAws();
        MockApiServer cluster = new MockApiServer(Case.json(LISTING), 10)) {
      aws.on(
              "eks:ListPodIdentityAssociations",
              request -> AwsReply.page(request, "associations", json("{'associationId':'a-1'}")))
          .on(
              "eks:DescribePodIdentityAssociation",
              request ->
                  AwsReply.ok(
                      json(
                          "{'association':{'namespace':'shop','serviceAccount':'orders','roleArn':'%s'}}",
                          ROLE)))
          .on("iam:GetRole", request -> roleTrusting("ec2.amazonaws.com"));

      Program.Result result = verify(aws, cluster);

      assertThat(result.out())
          .as(result.err())
          .containsIgnoringWhitespaces(
              "shop/orders cannot assume role orders, which does not trust it");
      assertThat(result.status()).isEqualTo(1);
      assertThat(aws.actions()).containsOnlyOnce("eks:ListPodIdentityAssociations", "iam:GetRole");
      assertThat(aws.actions())
          .filteredOn(action -> !action.startsWith("sts:"))
          .isSubsetOf(MockAws.documentedActions());
    }
  }

  private static AwsReply roleTrusting(String service) {
    String trust =
        json(
            "{'Statement':{'Effect':'Allow','Principal':{'Service':'%s'},'Action':'sts:*'}}",
            service);
    return AwsReply.ok(
        """
        <GetRoleResponse><GetRoleResult><Role>
          <Arn>%s</Arn><AssumeRolePolicyDocument>%s</AssumeRolePolicyDocument>
        </Role></GetRoleResult></GetRoleResponse>
        """
            .formatted(ROLE, trust));
  }

  /** In a process of its own, since the SDK takes its endpoint from the environment. */
  private Program.Result verify(MockAws aws, MockApiServer cluster) throws IOException {
    Path plan = folder.resolve("plan.json");
    Files.writeString(
        plan,
        PLAN.formatted(json(CLUSTER, cluster.url(), "1.29"), json(CLUSTER, cluster.url(), "1.30")));
    return Program.run(
        Path.of("."),
        aws.environment(MockAws.READER),
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-cp",
        System.getProperty("java.class.path"),
        Main.class.getName(),
        "verify",
        plan.toString(),
        "--kubeconfig=" + cluster.kubeconfig(folder, "token: reader"));
  }
}
