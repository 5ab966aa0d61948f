package dev.preflight.aks.cluster;

import dev.preflight.azure.ResourceIds;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;

/** The subnets that a plan describes, and the way from a pool's attribute to one of them. */
public final class AksSubnets {
  private final Plan plan;
  private final Map<String, AksSubnet> byId = new HashMap<>();
  private final Map<Resource, AksSubnet> byResource = new HashMap<>();

  public AksSubnets(Plan plan) {
    this.plan = plan;
    plan.ofType("azurerm_virtual_network").forEach(this::addInline);
    for (Resource subnet : plan.ofType("data.azurerm_subnet", "azurerm_subnet")) {
      add(subnet, subnet.before().get("address_prefixes"), subnet.latest("address_prefixes"));
    }
    for (Resource subnet : Azapi.resources(plan, "Microsoft.Network/virtualNetworks/subnets")) {
      add(subnet, armRanges(subnet.before()), armRanges(subnet.after()));
    }
  }

  public Optional<AksSubnet> before(AksPool pool, AksField field) {
    return pool.settings().before(field).text().map(this::withId);
  }

  /** Empty when none is set, or when it is unknown and cannot be traced to a resource. */
  public Optional<AksSubnet> after(AksPool pool, AksField field) {
    Value planned = pool.settings().after(field);
    if (!planned.isUnknown()) {
      return planned.text().map(this::withId);
    }
    AttributeRef setting = pool.settings().setting(field);
    List<Resource> referenced =
        plan.configuration().referencedBy(setting.address(), setting.path()).stream()
            .filter(byResource::containsKey)
            .toList();
    List<Resource> sameKey =
        referenced.stream()
            .filter(it -> it.address().key().equals(setting.address().key()))
            .toList();
    return sole(referenced)
        .or(() -> sole(sameKey))
        .flatMap(
            it ->
                before(pool, field)
                    .filter(old -> names(it, old))
                    .or(() -> Optional.ofNullable(byResource.get(it))));
  }

  public AksSubnet withId(String id) {
    String name = ResourceIds.nameOf(id, "subnets").orElse(id);
    return byId.getOrDefault(ResourceIds.key(id), new AksSubnet(id, name, List.of(), false, false));
  }

  /** A lookup that is put off until apply has an unknown id, and yet comes out the same. */
  private static boolean names(Resource resource, AksSubnet subnet) {
    BiPredicate<String, String> matches =
        (attribute, kind) ->
            Values.is(
                resource.after().get(attribute), ResourceIds.nameOf(subnet.id(), kind).orElse(""));
    return matches.test("name", "subnets")
        && matches.test("virtual_network_name", "virtualNetworks")
        && matches.test("resource_group_name", "resourceGroups");
  }

  private static Optional<Resource> sole(List<Resource> resources) {
    return resources.size() == 1 ? Optional.of(resources.get(0)) : Optional.empty();
  }

  private void add(Resource resource, Value rangesBefore, Value rangesAfter) {
    Optional<String> id = resource.latest("id").text();
    String address = resource.address().text();
    AksSubnet subnet =
        new AksSubnet(
            resource.action().creates() ? address : id.orElse(address),
            address,
            ipv4(rangesAfter),
            resource.action().creates(),
            resource.action() == Action.UPDATE && !Values.same(rangesBefore, rangesAfter));
    byResource.put(resource, subnet);
    if (!resource.action().creates()) {
      id.ifPresent(known -> byId.put(ResourceIds.key(known), subnet));
    }
  }

  private void addInline(Resource network) {
    for (Value block : network.latest("subnet").items()) {
      Value ranges =
          block.get("address_prefixes").isUnset()
              ? block.get("address_prefix")
              : block.get("address_prefixes");
      for (String id : block.get("id").texts()) {
        byId.put(
            ResourceIds.key(id),
            new AksSubnet(id, withId(id).name(), ipv4(ranges), false, network.changes("subnet")));
      }
    }
  }

  private static Value armRanges(Value resource) {
    Value properties = Azapi.properties(resource.get("body"));
    Value many = properties.get("addressPrefixes");
    return many.isUnset() ? properties.get("addressPrefix") : many;
  }

  public static List<String> ipv4(Value ranges) {
    return ranges.hasUnknown()
        ? List.of()
        : ranges.texts().stream().filter(range -> AksSubnet.size(range) > 0).toList();
  }
}
