package dev.preflight.runbook;

import dev.preflight.io.Shell;
import dev.preflight.model.Phrases;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.source.Sources;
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
    String more = quoted(Stream.concat(input.options().access().stream(), options.stream()));

    // Terragrunt keeps the plan in its cache, where only it can show it.
    String preflight =
        input.sources().isTerragruntUnit()
            ? "terragrunt show -json tfplan | preflight -"
            : "preflight tfplan";
    return List.of(
        plan(input.plan(), input.sources()), preflight + " --live --fail-on=warning" + more);
  }

  static String plan(Plan first, Sources sources) {
    return tool(first, sources)
        + " plan -out=tfplan"
        + quoted(sources.planVariables().files().stream().map(it -> "-var-file=" + it));
  }

  private static String quoted(Stream<String> options) {
    return options.map(it -> " " + Shell.quote(it)).collect(Collectors.joining());
  }

  /** A sentence on the variables that the commands cannot pass, after a space; else empty. */
  public static String untracedVariables(RunbookInput input) {
    List<String> names = input.sources().planVariables().untraced();
    return names.isEmpty()
        ? ""
        : " Give each plan "
            + Phrases.list(names.stream().map(it -> "var." + it).toList())
            + " as you did this one: no variable file here has the planned value.";
  }

  private static String tool(Plan plan, Sources sources) {
    if (sources.isTerragruntUnit()) {
      return "terragrunt";
    }
    return plan.isByOpenTofu() ? "tofu" : "terraform";
  }

  public static List<String> apply(RunbookInput input, Collection<String> options) {
    return Stream.concat(
            planAndCheck(input, options).stream(),
            Stream.of(tool(input.plan(), input.sources()) + " apply tfplan"))
        .toList();
  }
}
