package dev.preflight.aks.usage;

import dev.preflight.aks.cluster.AksSubnet;
import dev.preflight.aks.cluster.Values;
import dev.preflight.io.json.Value;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the plan associates with a subnet: its route table, NAT gateway and security group. */
record SubnetLinks(Plan plan, AksSubnet subnet) {
  /** The associations that the subnet has on any of these sides. */
  List<Resource> to(String to, Side... sides) {
    return plan.ofType("azurerm_subnet_" + to + "_association").stream()
        .filter(link -> Stream.of(sides).anyMatch(side -> isOfSubnet(link, side)))
        .toList();
  }

  boolean isOfSubnet(Resource link, Side side) {
    Value id = side.of(link).get("subnet_id");
    return Values.is(id.isUnknown() ? link.before().get("subnet_id") : id, subnet.id());
  }

  /**
   * What the subnet is associated with on one side, and the separate resources that are its
   * entries.
   */
  Optional<Resource> target(String to, Side side) {
    return to(to, side).stream()
        .flatMap(link -> side.link(plan, link, to + "_id", "azurerm_" + to).stream())
        .flatMap(
            key ->
                side.all(plan, "azurerm_" + to).stream()
                    .filter(it -> side.key(it).equalsIgnoreCase(key)))
        .findFirst();
  }

  /**
   * By name. A parent's state lists the entries of separate resources too, and keeps them in the
   * plan.
   */
  Map<String, Value> entries(
      Resource parent, String block, String type, Side side, List<Resource> parts) {
    Map<String, Value> entries = new TreeMap<>();
    side.of(parent).get(block).items().forEach(it -> entries.put(it.get("name").shown(), it));
    String link = parent.type().substring("azurerm_".length()) + "_name";
    parts.add(parent);
    for (Resource one : plan.ofType(type)) {
      if (!one.latest(link).differsFrom(parent.latest("name"))
          && !one.latest("resource_group_name").differsFrom(parent.latest("resource_group_name"))) {
        parts.add(one);
        entries.remove(one.before().get("name").shown());
        Value entry = side.of(one);
        if (entry != Value.ABSENT) {
          entries.put(entry.get("name").shown(), entry);
        }
      }
    }
    return entries;
  }
}
