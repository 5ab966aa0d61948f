package dev.preflight.aks.usage;

import static dev.preflight.rules.Severity.BLOCKER;
import static dev.preflight.rules.Severity.WARNING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.eks.rules.Variants;
import dev.preflight.model.usage.FilterCuts;
import dev.preflight.testing.Case;
import dev.preflight.testing.Edits;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class NodeNetworkTest {
  private static final String SUBNET = "azurerm_subnet.nodes";
  private static final String RULE = "azurerm_network_security_rule.";

  private final Case kubenet = Variants.unchanged("in-use/aks-kubenet-pod-routes-wiped");

  @BeforeEach
  void addSecurityGroup() {
    String group = "/subscriptions/1/networkSecurityGroups/nodes";
    Edits.standing(
        kubenet,
        "azurerm_network_security_group.nodes",
        Edits.json("{'id':'%s','name':'nodes','resource_group_name':'net'}", group));
    Edits.standing(
        kubenet,
        "azurerm_subnet_network_security_group_association.nodes",
        Edits.json(
            "{'subnet_id':'%s','network_security_group_id':'%s'}",
            Edits.id(kubenet, SUBNET), group));
  }

  private static String rule(
      String direction, int priority, String access, String from, String to) {
    return Edits.json(
        "{'name':'rule-%s','network_security_group_name':'nodes','resource_group_name':'net','priority':%1$s,'direction':'%s','access':'%s','protocol':'*','destination_port_range':'*','source_address_prefix':'%s','destination_address_prefix':'%s'}",
        priority, direction, access, from, to);
  }

  private void assertOnlyInDoubt() {
    assertThat(kubenet.check().alarms()).isEmpty();
    assertThat(kubenet.report().notUnderstood()).isNotEmpty();
  }

  @Test
  void nodesMustGetOut() {
    Edits.create(kubenet, RULE + "deny", rule("Outbound", 200, "Deny", "*", "Internet"));
    kubenet.check().onlyAlarm(FilterCuts.RULE, BLOCKER);

    Edits.create(kubenet, RULE + "azure", rule("Outbound", 100, "Allow", "*", "AzureCloud"));
    kubenet.check().onlyAlarm(FilterCuts.RULE, WARNING);
  }

  @Test
  void aDenyThatOnlyMovesAheadOfAnAllowCutsTraffic() {
    Edits.standing(kubenet, RULE + "allow", rule("Outbound", 200, "Allow", "*", "Internet"));
    Edits.standing(kubenet, RULE + "deny", rule("Outbound", 300, "Deny", "*", "*"));

    kubenet.after(RULE + "deny", "/priority", "100").check().onlyAlarm(FilterCuts.RULE, BLOCKER);
  }

  @Test
  void anAllowOfTheClustersRangesKeepsItsTraffic() {
    Edits.standing(kubenet, RULE + "allow", rule("Inbound", 100, "Allow", "10.0.0.0/8", "*"));
    Edits.create(kubenet, RULE + "deny", rule("Inbound", 4096, "Deny", "*", "*"));

    assertOnlyInDoubt();
  }

  @Test
  void aDenyOfTheClustersRangesCutsItsTraffic() {
    Edits.create(kubenet, RULE + "deny", rule("Inbound", 100, "Deny", "10.0.0.0/8", "*"));

    kubenet.check().onlyAlarm(FilterCuts.RULE, BLOCKER);
  }

  @Test
  void aDenyForAnotherSubnetIsNotAboutNodes() {
    Edits.create(
        kubenet, RULE + "deny", rule("Outbound", 100, "Deny", "192.168.7.0/24", "Internet"));

    assertOnlyInDoubt();
  }

  @Test
  void aDenyThatIsNotKnownUntilApplyDoesNotPass() {
    Edits.create(
        kubenet, RULE + "deny", rule("Inbound", 100, "Deny", "", "*"), "source_address_prefix");

    assertOnlyInDoubt();
  }

  @Test
  void anAssociationThatMovesToAnotherSubnetLeavesThisOne() {
    String link = "azurerm_subnet_route_table_association.nodes";
    kubenet.after(link, "/subnet_id", Edits.json("'%s-next'", Edits.id(kubenet, SUBNET)));

    Edits.replace(kubenet, link).check().onlyAlarm(FilterCuts.RULE, BLOCKER);
  }

  @ParameterizedTest
  @CsvSource({"source_address_prefix, 192.168.7.0/24", "source_port_range, 443"})
  void anAllowThatNoLongerTakesInTheNodesCutsTraffic(String attribute, String value) {
    Edits.standing(kubenet, RULE + "allow", rule("Outbound", 200, "Allow", "*", "Internet"));
    Edits.standing(kubenet, RULE + "deny", rule("Outbound", 300, "Deny", "*", "Internet"));

    kubenet.after(RULE + "allow", "/" + attribute, Edits.json("'%s'", value));
    kubenet.check().onlyAlarm(FilterCuts.RULE, WARNING);
  }

  @Test
  void aDenyMustTakeInThePortsThatClientsSendFrom() {
    Edits.create(kubenet, RULE + "deny", rule("Outbound", 100, "Deny", "*", "Internet"));
    kubenet.after(RULE + "deny", "/source_port_range", "\"25\"").actions(RULE + "deny", "create");
    assertOnlyInDoubt();

    kubenet.after(RULE + "deny", "/source_port_range", "\"1024-65535\"");
    kubenet.check().onlyAlarm(FilterCuts.RULE, BLOCKER);
  }

  @Test
  void outboundRulesApplyBetweenNodesToo() {
    Edits.create(kubenet, RULE + "deny", rule("Outbound", 100, "Deny", "*", "VirtualNetwork"));

    kubenet.check().onlyAlarm(FilterCuts.RULE, BLOCKER);
  }

  @Test
  void whatAPodSubnetNeedsIsNotKnown() {
    String pods = Edits.id(kubenet, SUBNET) + "-pods";
    Edits.standing(
        kubenet,
        "azurerm_subnet.pods",
        Edits.json("{'id':'%s','address_prefixes':['10.99.0.0/16']}", pods));
    kubenet
        .standing(
            "azurerm_kubernetes_cluster.main",
            "/default_node_pool/0/pod_subnet_id",
            Variants.quoted(pods))
        .add(
            "azurerm_subnet_nat_gateway_association.pods",
            Edits.json("{'subnet_id':'%s'}", pods),
            "null",
            "delete");
    assertOnlyInDoubt();
  }

  @ParameterizedTest
  @CsvSource({"AzureCloud, None", "10.20.0.0/16, VirtualAppliance"})
  void aNewRouteOverridesOneThatNoPlanShows(String prefix, String nextHop) {
    JsonNode table = kubenet.change("azurerm_route_table.nodes").path("before");
    Edits.create(
        kubenet,
        "azurerm_route.new",
        Edits.json(
            "{'name':'new','route_table_name':'%s','resource_group_name':'%s','address_prefix':'%s','next_hop_type':'%s'}",
            table.path("name").asString(),
            table.path("resource_group_name").asString(),
            prefix,
            nextHop));

    assertOnlyInDoubt();
  }
}
