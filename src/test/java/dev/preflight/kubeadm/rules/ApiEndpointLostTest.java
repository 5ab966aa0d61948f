package dev.preflight.kubeadm.rules;

import static dev.preflight.kubeadm.rules.Kubeadm.endpoint;
import static dev.preflight.kubeadm.rules.Kubeadm.node;
import static dev.preflight.testing.Edits.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.rules.Finding;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.util.List;
import org.junit.jupiter.api.Test;

class ApiEndpointLostTest {
  private static final Rule<?> RULE = new ApiEndpointLost();
  private static final Checked SILENT = new Checked(List.of(), List.of());

  private static Case behindBalancer(Case edited) {
    Edits.standing(edited, "aws_lb.api", json("{'arn':'arn:lb','dns_name':'api-1.elb.example'}"));
    Edits.standing(
        edited, "aws_lb_listener.api", json("{'load_balancer_arn':'arn:lb','port':6443}"));
    return endpoint(edited, "api-1.elb.example");
  }

  private static String blamed(Case edited) {
    Finding finding = edited.check(RULE).only(RULE.id(), Severity.BLOCKER);
    return finding.address().text();
  }

  @Test
  void onlyTheDialledMachineMatters() {
    assertThat(blamed(Kubeadm.allMoved())).isEqualTo(node(1));
    assertThat(Kubeadm.secondMoved().check(RULE)).isEqualTo(SILENT);
    assertThat(Kubeadm.secondInterfaces().check(RULE)).isEqualTo(SILENT);
  }

  @Test
  void aBlankMachineAtTheSameAddressDoesNotAnswer() {
    assertThat(
            Checked.text(
                Edits.replace(Kubeadm.quiet(), node(1))
                    .check(RULE)
                    .only(RULE.id(), Severity.BLOCKER)))
        .contains("blank");
  }

  @Test
  void aRestartIsAWarning() {
    Case edited = Kubeadm.quiet().after(node(1), "/instance_type", "\"m5.xlarge\"");

    assertThat(edited.check(RULE).only(RULE.id(), Severity.WARNING).severity())
        .isEqualTo(Severity.WARNING);
  }

  @Test
  void aBalancerOutlivesOneServerButNotAllOrItsOwnReplacement() {
    assertThat(behindBalancer(Kubeadm.secondMoved()).check(RULE)).isEqualTo(SILENT);
    assertThat(blamed(behindBalancer(Kubeadm.allMoved()))).isEqualTo(node(1));
    assertThat(blamed(Edits.replace(behindBalancer(Kubeadm.quiet()), "aws_lb.api", "dns_name")))
        .isEqualTo("aws_lb.api");
    assertThat(blamed(Edits.delete(behindBalancer(Kubeadm.quiet()), "aws_lb_listener.api")))
        .isEqualTo("aws_lb_listener.api");
  }

  @Test
  void anIngressListenerDoesNotStandInForTheApiServers() {
    Case shared =
        Edits.standing(
            behindBalancer(Kubeadm.quiet()),
            "aws_lb_listener.web",
            json("{'load_balancer_arn':'arn:lb','port':443}"));

    assertThat(blamed(Edits.delete(shared, "aws_lb_listener.api")))
        .isEqualTo("aws_lb_listener.api");
  }

  @Test
  void aRecordMustStillLeadToAServer() {
    String record = "aws_route53_record.api";
    Case edited =
        endpoint(
            Edits.standing(
                Kubeadm.secondMoved(),
                record,
                json("{'fqdn':'api.example','records':['192.168.0.11']}")),
            "api.example");

    assertThat(blamed(edited)).isEqualTo(node(2));
    assertThat(edited.after(record, "/records", "[\"192.168.0.12\"]").check(RULE))
        .isEqualTo(SILENT);
    assertThat(blamed(Edits.delete(edited, record))).isEqualTo(record);
  }

  @Test
  void aNameOutsideThePlanIsNotChecked() {
    Checked checked = endpoint(Kubeadm.secondMoved(), "api.example").check(RULE);

    assertThat(checked.findings()).isEmpty();
    assertThat(checked.unchecked()).containsExactly(RULE.id());
  }

  @Test
  void anAzureInterfaceMovesInPlace() {
    assertThat(blamed(Kubeadm.onAzure(1))).isEqualTo("azurerm_linux_virtual_machine.node[1]");
    assertThat(Kubeadm.onAzure(2).check(RULE)).isEqualTo(SILENT);
  }

  @Test
  void anElasticAddressNeedsItsAssociation() {
    String association = "aws_eip_association.api";
    Case edited = endpoint(Kubeadm.quiet(), "203.0.113.7");
    String instance = Edits.id(edited, node(1));
    Edits.standing(
        edited,
        "aws_eip.api",
        json("{'id':'eipalloc-1','public_ip':'203.0.113.7','instance':'%s'}", instance));
    Edits.standing(
        edited, association, json("{'allocation_id':'eipalloc-1','instance_id':'%s'}", instance));

    assertThat(Edits.replace(edited, association).check(RULE)).isEqualTo(SILENT);
    assertThat(blamed(Edits.delete(edited, association))).isEqualTo(association);
  }

  @Test
  void aRecordThatIsMadeAgainKeepsItsName() {
    String record = "aws_route53_record.api";
    Case edited = endpoint(Kubeadm.quiet(), "api.example");
    Edits.standing(
        edited, record, json("{'name':'api','fqdn':'api.example','records':['192.168.0.10']}"));

    assertThat(Edits.replace(edited, record, "fqdn").check(RULE)).isEqualTo(SILENT);
    assertThat(blamed(edited.after(record, "/name", "\"k8s\""))).isEqualTo(record);
  }

  @Test
  void aRecordThatMovesToABalancerNoLongerNeedsItsOldServer() {
    String record = "aws_route53_record.api";
    Case edited = endpoint(Kubeadm.secondMoved(), "api.example");
    Edits.standing(edited, record, json("{'fqdn':'api.example','records':['192.168.0.11']}"))
        .after(record, "/records", "null")
        .after(record, "/alias", json("[{'name':'api-1.elb.example'}]"));

    assertThat(edited.check(RULE).findings()).isEmpty();
  }

  @Test
  void aCanonicalNameLeadsToItsBalancer() {
    Case edited =
        Kubeadm.config(behindBalancer(Kubeadm.quiet()), "api-1.elb.example", "api.example");
    Edits.standing(
        edited,
        "aws_route53_record.api",
        json("{'fqdn':'api.example','records':['api-1.elb.example']}"));

    assertThat(blamed(Edits.delete(edited, "aws_lb_listener.api")))
        .isEqualTo("aws_lb_listener.api");
  }

  @Test
  void aBalancerMayHaveSeveralFrontEnds() {
    Case edited = endpoint(Kubeadm.onAzure(0), "192.168.0.100");
    Edits.standing(
        edited,
        "azurerm_lb.api",
        json(
            "{'frontend_ip_configuration':[{'private_ip_address':'192.168.0.99'},{'private_ip_address':'192.168.0.100'}]}"));

    assertThat(blamed(Edits.delete(edited, "azurerm_lb.api"))).isEqualTo("azurerm_lb.api");
  }
}
