package dev.preflight.kubeadm.runbook;

import dev.preflight.kubeadm.machine.Machine;
import dev.preflight.kubeadm.machine.Member;
import dev.preflight.kubeadm.machine.Nic;
import dev.preflight.model.IpRange;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.source.HclLiteral;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The Terraform code that gives a machine an address in a new subnet and lets it keep its own. */
final class SecondInterface {
  private SecondInterface() {}

  /** Written for the module that holds the machine. */
  static List<String> hcl(Member member) {
    Machine machine = member.machine();
    Nic destination = member.destination().orElseThrow();
    String module = machine.address().modulePrefix();
    String self = machine.address().text().substring(module.length());
    String label =
        self.substring(self.indexOf('.') + 1)
            .replaceAll("\\W+", "_")
            .replaceFirst("_?$", "_second");
    Optional<String> ip = destination.address().flatMap(IpRange::parse).map(IpRange::toString);
    Optional<Resource> subnet = destination.subnet().map(Nic.Subnet::resource);
    Map<String, String> outer = new LinkedHashMap<>();
    Map<String, String> inner = new LinkedHashMap<>();
    (machine.isAws() ? outer : inner)
        .put(
            "subnet_id",
            subnet
                .filter(one -> one.address().modulePrefix().equals(module))
                .map(one -> one.address().text().substring(module.length()) + ".id")
                .orElse(
                    HclLiteral.quoted(
                        subnet
                            .flatMap(one -> one.after().get("id").text())
                            .orElse("NEW_SUBNET_ID"))));
    if (machine.isAws()) {
      ip.ifPresent(it -> outer.put("private_ips", "[" + HclLiteral.quoted(it) + "]"));
      outer.put("security_groups", self + ".vpc_security_group_ids");
      inner.put("instance", self + ".id");
      inner.put("device_index", "1");
    } else {
      outer.put("name", HclLiteral.quoted(machine.name() + "-second"));
      for (String name : List.of("location", "resource_group_name")) {
        Optional<String> value = machine.resource().before().get(name).text();
        value.ifPresent(it -> outer.put(name, HclLiteral.quoted(it)));
      }
      inner.put("name", "\"primary\"");
      inner.put("private_ip_address_allocation", ip.isPresent() ? "\"Static\"" : "\"Dynamic\"");
      ip.ifPresent(it -> inner.put("private_ip_address", HclLiteral.quoted(it)));
    }
    List<String> lines =
        HclLiteral.block(
            "resource \"%s_network_interface\" \"%s\""
                .formatted(machine.isAws() ? "aws" : "azurerm", label),
            outer);
    lines.add(lines.size() - 1, "");
    lines.addAll(
        lines.size() - 1,
        HclLiteral.block(machine.isAws() ? "attachment" : "ip_configuration", inner).stream()
            .map("  "::concat)
            .toList());
    return lines;
  }
}
