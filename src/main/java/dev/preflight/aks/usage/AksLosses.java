package dev.preflight.aks.usage;

import dev.preflight.aks.cluster.AksCluster;
import dev.preflight.aks.cluster.AksField;
import dev.preflight.aks.cluster.AksSubnet;
import dev.preflight.aks.cluster.AksSubnets;
import dev.preflight.aks.cluster.FederatedCredentials;
import dev.preflight.aks.cluster.Values;
import dev.preflight.azure.ResourceIds;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.change.Identifiers;
import dev.preflight.model.usage.FilterCuts;
import dev.preflight.model.usage.Loss;
import dev.preflight.model.usage.Surroundings;
import dev.preflight.model.usage.Thing;
import dev.preflight.model.usage.UsageGraph;
import dev.preflight.model.usage.Use;
import dev.preflight.model.usage.Use.Stake;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What an apply takes away from AKS clusters that {@code uses.tsv} cannot express. */
public record AksLosses(
    Plan plan, List<AksCluster> clusters, Surroundings around, UsageGraph graph) {
  private static final String OUTBOUND = "network_profile.outbound_type";

  public void add() {
    List<Resource> lostRoles =
        plan.ofType("azurerm_role_assignment").stream()
            .filter(it -> it.action().destroys())
            .toList();
    Map<String, NodeNetwork> networks = new LinkedHashMap<>();
    BiConsumer<AksSubnet, Value> addNetwork =
        (subnet, profile) ->
            networks.putIfAbsent(
                subnet.key(), new NodeNetwork(new SubnetLinks(plan, subnet), profile, graph));
    for (AksCluster cluster : clusters.stream().filter(AksCluster::survives).toList()) {
      Optional<Resource> resource = cluster.settings().map(it -> it.main().resource());
      Value values = resource.map(Side.BEFORE::of).orElse(Value.ABSENT);
      cluster.pools().stream()
          .filter(it -> it.nameAfter().isPresent())
          .flatMap(pool -> cluster.subnets().before(pool, AksField.SUBNET).stream())
          .forEach(subnet -> addNetwork.accept(subnet, values.get("network_profile")));
      cluster.pools().stream()
          .flatMap(pool -> cluster.subnets().before(pool, AksField.POD_SUBNET).stream())
          .distinct()
          .forEach(
              subnet ->
                  new NodeNetwork(new SubnetLinks(plan, subnet), Value.ABSENT, graph).doubt());
      resource.ifPresent(it -> addOwnChanges(cluster, it));
      lostRoles.forEach(role -> loseRole(cluster, values, role));
    }
    for (Resource subnet : around.subnets().all()) {
      Optional<String> id = subnet.before().get("id").text();
      if (id.isPresent() && subnet.type().equals("azurerm_subnet")) {
        List<String> ranges = AksSubnets.ipv4(subnet.before().get("address_prefixes"));
        addNetwork.accept(
            new AksSubnet(id.get(), subnet.address().text(), ranges, false, false), Value.ABSENT);
      }
    }
    networks.values().forEach(NodeNetwork::add);
    new FederatedCredentials(plan)
        .leavingOthers(clusters)
        .forEach(
            it ->
                graph.doubt(
                    it.resource(),
                    "The plan does not show the cluster whose pods sign in through it."));
    for (Resource role : lostRoles) {
      if (!comesBack(role)
          && graph.losses().stream().noneMatch(it -> it.cause().address().equals(role.address()))
          && !isGrantedElsewhere(role)) {
        graph.doubt(role, "preflight does not work out what this identity does with the role.");
      }
    }
  }

  private void addOwnChanges(AksCluster cluster, Resource resource) {
    if (resource.changes(OUTBOUND) && !resource.after().path(OUTBOUND).isUnknown()) {
      Thing address = new Thing("the way out of cluster", cluster.name(), cluster.key());
      String fix = "add the new egress IP address to allow-lists first, and apply at a quiet time";
      graph.lose(
          Loss.of(
                  address,
                  "changes",
                  AttributeRef.of(resource, OUTBOUND),
                  resource.describeChange(OUTBOUND),
                  fix)
              .under(FilterCuts.RULE));
      graph.use(
          address,
          Use.by(
              Thing.NOBODY,
              Stake.AT_RISK,
              "open connections are dropped, and the cluster's egress IP address changes"));
    }
    if (resource.changes("identity") && !resource.before().get("identity").isUnset()) {
      graph.doubt(
          resource,
          "preflight does not work out whether the new identity has the old one's roles.");
    }
  }

  private void loseRole(AksCluster cluster, Value values, Resource role) {
    String principal = role.before().get("principal_id").text().orElse("");
    Set<String> own = Identifiers.in("", values).collect(Collectors.toSet());
    boolean isOwn =
        own.contains(principal.toLowerCase(Locale.ROOT))
            || plan
                .ofType("azurerm_user_assigned_identity", "data.azurerm_user_assigned_identity")
                .stream()
                .anyMatch(
                    it ->
                        it.latest("principal_id").texts().contains(principal)
                            && Identifiers.of(it).anyMatch(own::contains));
    if (!isOwn || isGrantedElsewhere(role)) {
      return;
    }
    boolean comesBack = comesBack(role);
    Thing thing =
        new Thing(
            "the role assignment",
            role.before().get("role_definition_name").shown(),
            role.address().text());
    graph.lose(
        Loss.ofDestroyed(
            thing, role, "grant the new role first, and remove this one in a later apply"));
    graph.use(
        thing,
        Use.by(
            new Thing("an identity of cluster", cluster.name(), ""),
            comesBack ? Stake.UNHARMED : Stake.BREAKS,
            comesBack
                ? "it is without the role until the new assignment takes effect"
                : "what AKS does with that role, such as pulling images or joining nodes to their subnet, is refused"));
  }

  /** A role is given by its name or its id, and the other of the two is known only after apply. */
  private static boolean comesBack(Resource role) {
    return role.existsAfter()
        && Stream.of("principal_id", "scope", "role_definition_name", "role_definition_id")
            .allMatch(it -> !role.changes(it) || role.after().get(it).isUnknown());
  }

  /** The same role for the same principal, at that scope or above it. */
  private boolean isGrantedElsewhere(Resource role) {
    String scope = ResourceIds.key(role.before().get("scope").text().orElse(""));
    BiPredicate<Resource, String> shares =
        (other, path) ->
            role.before()
                .get(path)
                .text()
                .filter(it -> Values.is(other.after().get(path), it))
                .isPresent();
    return plan.ofType(role.type()).stream()
        .filter(
            it ->
                it.existsAfter() && (!it.equals(role) || it.action() == Action.CREATE_THEN_DELETE))
        .filter(it -> shares.test(it, "principal_id"))
        .filter(
            it -> shares.test(it, "role_definition_name") || shares.test(it, "role_definition_id"))
        .flatMap(it -> it.after().get("scope").texts().stream())
        .anyMatch(
            above -> (scope + "/").startsWith(ResourceIds.key(above).replaceFirst("/?$", "/")));
  }
}
