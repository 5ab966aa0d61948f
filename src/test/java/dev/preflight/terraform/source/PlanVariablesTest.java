package dev.preflight.terraform.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The plan has v = 1.30 and env = shop. */
class PlanVariablesTest {
  private static final String POOL = "pool.a";

  @TempDir Path root;

  private Project project() {
    return new Project(root)
        .main(
            """
            variable "v" { default = "1.30" }
            variable "env" { default = "lab" }
            resource "pool" "a" { version = var.v }
            """)
        .variables("{'v': {'value': '1.30'}, 'env': {'value': 'shop'}}");
  }

  @Test
  void aFileThatLoadsByItselfNeedsNoFlag() {
    assertThat(
            project()
                .file("terraform.tfvars", "env = \"shop\"\n")
                .file("shop.tfvars", "env = \"shop\"\n")
                .sources(POOL)
                .planVariables())
        .isEqualTo(new PlanVariables(List.of(), List.of()));
  }

  @Test
  void aFileThatWasPassedOverridesADefaultOfTheSameValue() {
    Project project =
        project()
            .file("lab.tfvars", "env = \"lab\"\nv = \"1.30\"\n")
            .file("shop.tfvars", "env = \"shop\"\nv = \"1.30\"\n");
    assertThat(project.sources(POOL).planVariables().files()).containsExactly("shop.tfvars");
    assertThat(project.version(POOL)).isEqualTo("shop.tfvars:2");
  }

  @Test
  void aFileThatContradictsThePlanWasNotPassed() {
    assertThat(
            project()
                .file("shop.tfvars", "env = \"shop\"\nv = \"1.29\"\n")
                .sources(POOL)
                .planVariables())
        .isEqualTo(new PlanVariables(List.of(), List.of("env")));
  }
}
