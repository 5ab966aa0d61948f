package dev.preflight.runbook;

import dev.preflight.io.Shell;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The commands that make one checked apply. */
public final class Terraform {
  /** Stands in {@code --expect} for a cluster's own version. */
  public static final String CONTROL_PLANE = "control-plane";

  private Terraform() {}

  /** The check reads the cluster as it is by then, and stops on a warning that is not accepted. */
  static List<String> planAndCheck(RunbookInput input, Collection<String> options) {
    String more =
        Stream.concat(input.options().access().stream(), options.stream())
            .map(it -> " " + Shell.quote(it))
            .collect(Collectors.joining());

    String tool = tool(input);
    // Terragrunt keeps the plan in its cache, where only it can show it.
    String preflight =
        input.sources().isTerragruntUnit()
            ? "terragrunt show -json tfplan | preflight -"
            : "preflight tfplan";
    return List.of(tool + " plan -out=tfplan", preflight + " --live --fail-on=warning" + more);
  }

  private static String tool(RunbookInput input) {
    if (input.sources().isTerragruntUnit()) {
      return "terragrunt";
    }
    return input.plan().isByOpenTofu() ? "tofu" : "terraform";
  }

  public static List<String> apply(RunbookInput input, Collection<String> options) {
    return Stream.concat(
            planAndCheck(input, options).stream(), Stream.of(tool(input) + " apply tfplan"))
        .toList();
  }
}
