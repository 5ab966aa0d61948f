package dev.preflight.eks.rules;

import static dev.preflight.testing.Edits.delete;
import static dev.preflight.testing.Edits.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Needs;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import dev.preflight.terraform.plan.ResourceAddress;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import dev.preflight.testing.Edits;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Two private subnets leave through one NAT gateway, and the API endpoint is public only. */
class RoutesTest {
  private static final Rule<?> RULE = new NetworkPathCut();
  private static final String CLUSTER = "aws_eks_cluster.main";
  private static final String LINK_A = "aws_route_table_association.private[\"a\"]";
  private static final String LINK_B = "aws_route_table_association.private[\"b\"]";
  private static final String TABLE = "aws_route_table.private";
  private static final String NAT = "aws_nat_gateway.main";
  private static final String TABLE_ID = "rtb-a32c5b64638598089";
  private static final String NAT_ID = "nat-51f6838cad4b6a040";
  private static final String VPC_ID = "vpc-7f8e65a7452aa95a7";
  private static final String ALLOWED = "/vpc_config/0/public_access_cidrs";
  private static final String ROUTE =
      json(
          "{'route_table_id':'%s','destination_cidr_block':'0.0.0.0/0','nat_gateway_id':'%s'}",
          TABLE_ID, NAT_ID);

  private static Case narrowed() {
    return Case.of("incidents/public-cidrs-narrowed-private-access-off");
  }

  private static Case quiet() {
    return Edits.keep(narrowed(), CLUSTER);
  }

  private static Finding assertCut(Case variant, Severity severity, String address) {
    Finding finding = variant.check(RULE).only(RULE.id(), severity);
    assertThat(finding.address().text()).isEqualTo(address);
    return finding;
  }

  private static void assertSilent(Case variant) {
    assertThat(variant.check(RULE)).isEqualTo(new Checked(List.of(), List.of()));
  }

  @Test
  void deletedAssociationsAreOneFinding() {
    Finding finding =
        assertCut(Case.of("incidents/subnet-route-associations-deleted"), Severity.BLOCKER, LINK_A);

    assertThat(finding.related()).extracting(ResourceAddress::text).containsExactly(LINK_B);
    assertThat(finding.message()).contains("NAT gateway");
  }

  @Test
  void withNoClusterOnlyTagsShowThatKubernetesUsesASubnet() {
    Case root = Case.of("incidents/subnet-route-associations-deleted-in-network-root");
    assertCut(root, Severity.WARNING, LINK_A);

    assertSilent(
        root.standing("aws_subnet.private[\"a\"]", "/tags", "{}")
            .standing("aws_subnet.private[\"b\"]", "/tags", "{}"));
  }

  @Test
  void whatLiesBeyondATransitGatewayIsNotChecked() {
    Checked checked =
        quiet()
            .after(
                TABLE,
                "/route",
                json("[{'cidr_block':'0.0.0.0/0','transit_gateway_id':'tgw-0a1b'}]"))
            .check(RULE);
    assertThat(checked.findings()).isEmpty();
    assertThat(checked.notChecked()).singleElement().asString().contains("tgw-0a1b");
  }

  @Test
  void everyHopCounts() {
    assertCut(quiet().after(TABLE, "/route", "[]"), Severity.BLOCKER, TABLE);
    assertCut(delete(quiet(), NAT), Severity.BLOCKER, NAT);
    assertCut(
        delete(quiet(), "aws_internet_gateway.main"),
        Severity.BLOCKER,
        "aws_internet_gateway.main");
    assertCut(
        delete(quiet(), "aws_route_table_association.public"),
        Severity.BLOCKER,
        "aws_route_table_association.public");
  }

  @Test
  void aDeletedRouteIsGoneThoughItsTableStillListsIt() {
    Case variant = quiet().add("aws_route.nat", ROUTE, "null", "delete");
    assertCut(variant, Severity.BLOCKER, "aws_route.nat");

    assertSilent(Edits.create(variant, "aws_route.renamed", ROUTE, "network_interface_id"));
  }

  @Test
  void otherRoutesAreNotTheNodesConcern() {
    assertSilent(
        quiet()
            .add(
                "aws_route.office",
                ROUTE.replace("0.0.0.0/0", "192.168.0.0/16"),
                "null",
                "delete"));
  }

  @Test
  void aMoveToANewTableIsJudgedByItsRoutes() {
    Function<String, Case> moved =
        routes ->
            Edits.unknown(
                Edits.create(
                    quiet(),
                    "aws_route_table.zonal",
                    json("{'vpc_id':'%s','route':[%s]}", VPC_ID, routes)),
                LINK_A,
                "route_table_id");

    assertSilent(moved.apply(json("{'cidr_block':'0.0.0.0/0','nat_gateway_id':'%s'}", NAT_ID)));
    assertSilent(Edits.create(moved.apply(""), "aws_route.zonal", ROUTE, "route_table_id"));
    assertCut(moved.apply(""), Severity.BLOCKER, LINK_A);
  }

  @Test
  void anInternetGatewayIsNoUseWithoutPublicAddresses() {
    Case variant = quiet().after(LINK_A, "/route_table_id", "\"rtb-5c283d31039249911\"");
    assertThat(Checked.text(assertCut(variant, Severity.BLOCKER, LINK_A)))
        .contains("public IP address");

    assertSilent(variant.standing("aws_subnet.private[\"a\"]", "/map_public_ip_on_launch", "true"));
  }

  @Test
  void aMainTableWithADefaultRouteTakesOver() {
    assertSilent(
        Edits.standing(
            delete(quiet(), LINK_A),
            "aws_route.main",
            ROUTE.replace(TABLE_ID, "rtb-48c7aa6b1df0921f1")));

    Ec2.RouteTable main =
        new Ec2.RouteTable(
            "rtb-48c7aa6b1df0921f1",
            true,
            List.of(),
            List.of(new Ec2.Route("0.0.0.0/0", "nat-1", true)));
    assertSilent(
        delete(quiet(), LINK_A)
            .withFacts(
                facts ->
                    facts.merge(
                        Facts.builder()
                            .put(AwsTopic.ROUTE_TABLES, VPC_ID, List.of(main))
                            .build())));
  }

  @Test
  void routeTablesAreAskedFor() {
    Needs needs = delete(quiet(), LINK_A).needs(RULE);

    assertThat(needs.from(AwsTopic.AWS))
        .singleElement()
        .satisfies(query -> assertThat(query.names(AwsTopic.ROUTE_TABLES)).containsExactly(VPC_ID));
    assertThat(quiet().needs(RULE).isEmpty()).isTrue();
  }

  @Test
  void aReplacedNatGatewayLeavesAGap() {
    Case variant = Edits.replace(quiet(), NAT).actions(TABLE, "update");
    variant.change(TABLE).withObject("/after/route/0").remove("nat_gateway_id");
    variant
        .change(TABLE)
        .set("after_unknown", Case.json(json("{'route':[{'nat_gateway_id':true}]}")));

    assertCut(variant, Severity.WARNING, NAT);
    assertSilent(variant.actions(NAT, "create", "delete"));
  }

  @Test
  void aClusterThatGoesNeedsNoRoute() {
    assertSilent(delete(quiet(), CLUSTER, "aws_eks_node_group.general", NAT, LINK_A, LINK_B));
  }

  @Test
  void aForgottenAssociationStays() {
    assertSilent(delete(quiet(), LINK_A).actions(LINK_A, "forget"));
  }

  @Test
  void nodesMustBeOnTheAllowListUnlessTheEndpointIsPrivate() {
    assertThat(Checked.text(assertCut(narrowed(), Severity.BLOCKER, CLUSTER)))
        .contains("127.148.116.194", "public_access_cidrs");
    assertSilent(narrowed().after(CLUSTER, ALLOWED, "[\"127.148.116.194/32\"]"));
    assertSilent(narrowed().standing(CLUSTER, "/vpc_config/0/endpoint_private_access", "true"));
  }

  @Test
  void anUnknownSourceAddressCannotBlockAndAWiderListCannotHarm() {
    Case variant = narrowed().standing("aws_eip.nat", "/public_ip", "null");
    assertCut(variant, Severity.WARNING, CLUSTER);

    assertSilent(variant.before(CLUSTER, ALLOWED, "[\"198.51.100.8/32\"]"));
  }

  @Test
  void turningPrivateAccessOffExposesNodesToAStandingList() {
    Case variant =
        quiet()
            .before(CLUSTER, "/vpc_config/0/endpoint_private_access", "true")
            .actions(CLUSTER, "update");
    assertSilent(variant);

    assertCut(
        variant.standing(CLUSTER, ALLOWED, "[\"198.51.100.8/32\"]"), Severity.BLOCKER, CLUSTER);
  }

  @Test
  void goingPrivateIsOnlyWorthANote() {
    Case variant =
        quiet()
            .after(CLUSTER, "/vpc_config/0/endpoint_private_access", "true")
            .after(CLUSTER, "/vpc_config/0/endpoint_public_access", "false");

    assertCut(variant, Severity.NOTE, CLUSTER);
  }

  @Test
  void aPrivateNatGatewayDoesNotLeadToTheInternet() {
    Case variant = Edits.replace(quiet(), NAT).after(NAT, "/connectivity_type", "\"private\"");
    Edits.unknown(variant, TABLE).after(TABLE, "/route", json("[{'cidr_block':'0.0.0.0/0'}]"));
    variant
        .change(TABLE)
        .withObjectProperty("after_unknown")
        .set("route", Case.json(json("[{'nat_gateway_id':true}]")));
    assertThat(Checked.text(variant.check(RULE).only(RULE.id(), Severity.BLOCKER)))
        .contains("private NAT gateway");
  }

  private static String route(String table, String range, String peering) {
    return json(
        "{'route_table_id':'%s','destination_%scidr_block':'%s','vpc_peering_connection_id':'%s'}",
        table, range.contains(":") ? "ipv6_" : "", range, peering);
  }

  private static List<String> notUnderstood(Case variant) {
    return variant.report().notUnderstood().stream()
        .map(it -> it.address() + " " + it.why())
        .toList();
  }

  @Test
  void whoUsesARouteToAnotherNetworkIsNotKnown() {
    String peer = route(TABLE_ID, "10.50.0.0/16", "pcx-1");
    assertThat(notUnderstood(quiet().add("aws_route.peer", peer, "null", "delete")))
        .singleElement()
        .asString()
        .contains("aws_route.peer", "10.50.0.0/16");
    assertThat(
            notUnderstood(
                quiet().add("aws_route.peer", peer, peer.replace("pcx-1", "pcx-2"), "update")))
        .hasSize(1);

    Case inline = quiet();
    inline
        .actions(TABLE, "update")
        .change(TABLE)
        .withArray("/before/route")
        .add(Case.json(peer.replace("destination_", "")));
    assertThat(notUnderstood(inline)).singleElement().asString().startsWith(TABLE);
  }

  @ParameterizedTest
  @CsvSource({
    "rtb-other, 10.50.0.0/16, 192.168.0.0/16",
    TABLE_ID + ", 10.50.0.0/16, 10.0.0.0/8",
    TABLE_ID + ", 2001:db8::/56, 192.168.0.0/16"
  })
  void aRouteThatNoPodTakesOrThatHasASuccessorMayGo(String table, String gone, String added) {
    Case variant = quiet().add("aws_route.old", route(table, gone, "pcx-1"), "null", "delete");
    assertThat(notUnderstood(Edits.create(variant, "aws_route.next", route(table, added, "pcx-1"))))
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "10.50.1.0/24, pcx-2, 1",
    "10.50.1.0/24, pcx-1, 0",
    "10.60.0.0/16, pcx-2, 0",
    "10.40.16.0/20, pcx-2, 1"
  })
  void aNarrowerRouteTakesTrafficFromAnotherOrFromTheLocalOne(String range, String to, int doubts) {
    Case variant =
        Edits.standing(quiet(), "aws_route.old", route(TABLE_ID, "10.50.0.0/16", "pcx-1"));
    assertThat(notUnderstood(Edits.create(variant, "aws_route.next", route(TABLE_ID, range, to))))
        .hasSize(doubts);
  }

  @ParameterizedTest
  @CsvSource({"0.0.0.0/1, 1", "10.60.0.0/16, 0"})
  void aRouteBesideTheNatGatewayMayDivertTheWayOut(String range, int doubts) {
    String route = route(Edits.id(quiet(), "aws_route_table.public"), range, "pcx-1");
    assertThat(notUnderstood(Edits.create(quiet(), "aws_route.next", route))).hasSize(doubts);
  }
}
