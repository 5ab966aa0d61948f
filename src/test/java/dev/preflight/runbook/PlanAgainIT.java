package dev.preflight.runbook;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.PlanReader;
import dev.preflight.terraform.source.Sources;
import dev.preflight.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The real tools run a runbook's plan command, in a root that needs no cloud. */
class PlanAgainIT {
  private static final String CODE =
      """
      variable "name" {}
      variable "region" { default = "none" }
      variable "release" { default = "1.31" }
      variable "sizes" { default = { web = 2 } }
      resource "terraform_data" "it" { input = [var.name, var.region, var.release, var.sizes] }
      """;

  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(strings = {"terraform", "tofu"})
  void itGivesTheSameVariables(String tool) throws IOException {
    Files.writeString(root.resolve("main.tf"), CODE);
    Files.writeString(root.resolve("common.tfvars"), "region = \"eu\"\nname = \"any\"\n");
    Files.createDirectory(root.resolve("env"));
    Files.writeString(root.resolve("env/lab.tfvars"), "name = \"lab\"\nrelease = \"1.31\"\n");
    Files.writeString(
        root.resolve("env/my shop.tfvars"), "name = \"shop\"\nsizes = { web = 2, batch = 1 }\n");
    Plan first =
        plan(
            tool,
            tool + " plan -out=tfplan -var-file=common.tfvars '-var-file=env/my shop.tfvars'");

    String command = Terraform.plan(first, Sources.open(root, first));

    assertThat(command).startsWith(tool + " plan ");
    assertThat(plan(tool, command).configuration().variables())
        .isEqualTo(first.configuration().variables());
  }

  private Plan plan(String tool, String command) throws IOException {
    String script =
        "%s init && %s && %s show -json tfplan > plan.json".formatted(tool, command, tool);
    Program.Result result = Program.run(root, Map.of(), "sh", "-c", script);
    assertThat(result.status()).as(result.err()).isZero();
    return PlanReader.read(root.resolve("plan.json"), root);
  }
}
