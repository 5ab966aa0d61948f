package dev.preflight.terraform.source;

import java.util.List;

/**
 * What it takes to plan again with the same root variables.
 *
 * @param files for {@code -var-file}, in their order, from the Terraform root
 * @param untraced those whose value no file holds, as it came by {@code -var} or the environment
 */
public record PlanVariables(List<String> files, List<String> untraced) {}
