package dev.preflight.eks.rules;

import static dev.preflight.testing.Edits.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A VPC endpoint is added beside a cluster whose nodes are in 10.40.0.0/16. */
class ServiceEndpointsTest {
  private static final Rule<?> RULE = new NetworkPathCut();
  private static final String ENDPOINT = "aws_vpc_endpoint.it";
  private static final Checked SILENT = new Checked(List.of(), List.of());

  private static Case adding(String service, String fields) {
    Case shop = Variants.unchanged("in-use/claim-replaced");
    return Variants.create(
        shop,
        ENDPOINT,
        "{'vpc_id':'%s','service_name':'com.amazonaws.eu-west-1.%s',%s}"
            .formatted(Edits.id(shop, "aws_vpc.main"), service, fields));
  }

  private static Case admitting(String service, int port, String cidr) {
    return Variants.existing(
        adding(
            service,
            "'vpc_endpoint_type':'Interface','private_dns_enabled':true,'security_group_ids':['sg-0e']"),
        "aws_security_group.endpoints",
        "{'id':'sg-0e','ingress':[{'protocol':'tcp','from_port':%s,'to_port':%1$s,'cidr_blocks':['%s']}]}"
            .formatted(port, cidr));
  }

  @ParameterizedTest
  @CsvSource({
    "ecr.dkr, 80, 10.40.0.0/16, BLOCKER",
    "ec2, 443, 10.41.0.0/16, BLOCKER",
    "ec2, 443, 10.40.0.0/20, BLOCKER",
    "sts, 443, 10.41.0.0/16, WARNING"
  })
  void itsSecurityGroupHasToLetTheNodesIn(
      String service, int port, String cidr, Severity severity) {
    assertThat(admitting(service, port, cidr).check(RULE).only(RULE.id(), severity).message())
        .contains("\"web\"", service);
  }

  @Test
  void oneThatIsOpenOrThatNodesDoNotDialIsSilent() {
    assertThat(admitting("ecr.dkr", 443, "10.40.0.0/16").check(RULE)).isEqualTo(SILENT);
    assertThat(admitting("sagemaker.api", 80, "10.40.0.0/16").check(RULE)).isEqualTo(SILENT);
    assertThat(
            admitting("ec2", 80, "10.40.0.0/16")
                .after(ENDPOINT, "/private_dns_enabled", "false")
                .check(RULE))
        .isEqualTo(SILENT);
    assertThat(
            admitting("ec2", 80, "10.40.0.0/16")
                .after(ENDPOINT, "/vpc_id", "\"vpc-0other\"")
                .check(RULE))
        .isEqualTo(SILENT);
  }

  @Test
  void aSecurityGroupFromElsewhereIsNotChecked() {
    Checked checked =
        Variants.without(admitting("ec2", 80, "10.40.0.0/16"), "aws_security_group.*").check(RULE);
    assertThat(checked.findings()).isEmpty();
    assertThat(checked.unchecked()).containsExactly(RULE.id());
  }

  @ParameterizedTest
  @CsvSource({"*, 0", "arn:aws:s3:::shop/*, 1"})
  void aPolicyThatNamesBucketsIsNotChecked(String resource, int gaps) {
    String policy =
        json(
            "{'Statement':[{'Effect':'Allow','Principal':'*','Action':'s3:*','Resource':'%s'}]}",
            resource);
    assertThat(
            adding("s3", "'vpc_endpoint_type':'Gateway'")
                .after(ENDPOINT, "/policy", Variants.quoted(policy))
                .check(RULE)
                .notChecked())
        .hasSize(gaps);
  }
}
