package dev.preflight.report.runbook;

import dev.preflight.plan.Address;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;

/** The commands that make one checked apply. */
final class Terraform {
  private Terraform() {}

  /** Plans and checks, limited to {@code targets} and what they depend on if there are any. */
  static List<String> planAndCheck(Collection<Address> targets) {
    String limits =
        targets.stream()
            .distinct()
            .map(target -> " " + Shell.quote("-target=" + target))
            .collect(Collectors.joining());
    return List.of("terraform plan -out=tfplan" + limits, "preflight tfplan");
  }

  static List<String> apply(Collection<Address> targets) {
    List<String> checked = planAndCheck(targets);
    return List.of(checked.get(0), checked.get(1) + " && terraform apply tfplan");
  }
}
