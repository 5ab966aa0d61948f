package dev.preflight.terraform.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.terraform.Edit;
import dev.preflight.terraform.plan.ResourceAddress;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Locations and edits in JSON, in .tofu files and in Terragrunt's. JSON may use ' for ". */
class OtherSyntaxesTest {
  private static final String POOL = "pool.a";
  private static final String KEYED = "pool.a[\"x\"]";
  private static final String MODULE =
      "variable \"v\" { default = \"1.30\" }\nresource \"pool\" \"a\" { version = var.v }\n";

  @TempDir Path root;

  private Project json(String text) {
    return new Project(root).file("main.tf.json", text.replace('\'', '"'));
  }

  private static List<String> changed(Project project, String address, Edit edit) {
    Sources sources = project.sources(address);
    EditedCode code = sources.edit(List.of(edit));
    return code.since(sources.edit(List.of())).orElseThrow().lines().stream()
        .filter(line -> line.matches("(?s)[-+][^-].*") && !line.startsWith("+++"))
        .map(line -> line.replace('"', '\''))
        .toList();
  }

  private static List<String> raised(Project project, String address) {
    return changed(project, address, Edit.set(new ResourceAddress(address), "version", "1.31"));
  }

  @ParameterizedTest
  @CsvSource({"'', '\n'", "\uFEFF, '\r\n'"})
  void aValueIsFollowedThroughJsonTemplates(String mark, String newline) {
    Project project =
        json(
            mark
                + """
                {
                  'locals': [{
                    'versions': {
                      'a': '1.30'
                    }
                  }],
                  'resource': {'pool': {'a': {
                    '//': 'a comment',
                    'version': '${lookup(local.versions, \\'a\\', null)}'
                  }}}
                }
                """
                    .replace("\n", newline));
    assertThat(project.version(POOL)).isEqualTo("main.tf.json:4");
    assertThat(raised(project, POOL))
        .map(String::strip)
        .containsExactly("-      'a': '1.30'", "+      'a': '1.31'");
  }

  @Test
  void aVariableFileInJsonWinsAndItsSecretsStayHidden() {
    Project project =
        new Project(root)
            .main(MODULE)
            .variables("{'v': {'value': '1.30'}}")
            .file("terraform.tfvars", "v = \"1.30\"")
            .file(
                "terraform.tfvars.json", "{\n  \"password\": \"CANARY\",\n  \"v\": \"1.30\"\n}\n");
    Sources sources = project.sources(POOL);
    assertThat(sources.locate(new ResourceAddress(POOL), "version"))
        .contains(new Location("terraform.tfvars.json", 3, "\"v\": \"1.30\""));
    Edit edit = Edit.set(new ResourceAddress(POOL), "version", "1.31");
    assertThat(sources.edit(List.of(edit)).since(sources.edit(List.of())).orElseThrow().text())
        .contains("+  \"v\": \"1.31\"")
        .doesNotContain("CANARY");
  }

  @Test
  void whatJsonLacksIsAddedAsJson() {
    Project project =
        json(
            """
            {'resource': {'pool': {
              'a': {
                'for_each': {
                  'x': {'size': 1},
                  'y': {'size': 2}
                },
                'disk': [{'size': '${each.value.size}'}],
                'name': 'pool'
              }
            }}}
            """);
    ResourceAddress x = new ResourceAddress(KEYED);
    assertThat(raised(project, KEYED)).containsExactly("+    'version': '1.31',");
    assertThat(changed(project, KEYED, Edit.set(x, "update.mode", "slow")))
        .containsExactly("+    'update': {'mode': 'slow'},");
    assertThat(changed(project, KEYED, Edit.set(x, "disk.type", "${gp3}"))).isEmpty();
    assertThat(changed(project, KEYED, Edit.set(x, "disk.type", "gp3")))
        .contains("+    'disk': [{'type': 'gp3', 'size': '${each.value.size}'}],");
    assertThat(
            changed(
                project, KEYED, Edit.of(Edit.Kind.COPY, x, new ResourceAddress("pool.a[\"z\"]"))))
        .containsExactly("+      'z': {'size': 1},");
    assertThat(changed(project, "pool.a[\"y\"]", Edit.remove(new ResourceAddress("pool.a[\"y\"]"))))
        .containsExactly(
            "-      'x': {'size': 1},", "-      'y': {'size': 2}", "+      'x': {'size': 1}");
  }

  @Test
  void anEditThatJsonCannotTakeIsRefused() {
    Project project = json("{'resource': {'pool': {\n'a': {\n'version': '1.30'}}}}");
    Edit move = Edit.of(Edit.Kind.MOVE, new ResourceAddress("pool.old"), new ResourceAddress(POOL));
    assertThat(project.sources(POOL).edit(List.of(move)).refused()).containsOnlyKeys(move);
    assertThat(raised(json("{'resource': {'pool': {'a': {'version': '1.30'}}}}"), POOL)).isEmpty();
    assertThat(json("{'resource': {'pool': {'a': ").version(POOL)).isEqualTo("nowhere");
  }

  @Test
  void aTofuFileHidesItsNamesake() {
    Project project =
        new Project(root)
            .main("\n" + MODULE + "\n")
            .file("main.tofu", MODULE.replace("var.v", "\"1.30\""));
    assertThat(project.version(POOL)).as("Terraform does not read it").isEqualTo("main.tf:2");
    assertThat(project.plannedWith("1.10.0").version(POOL)).isEqualTo("main.tofu:2");
    assertThat(project.file("a_override.tofu", MODULE).version(POOL))
        .isEqualTo("a_override.tofu:1");
  }

  private Project unit(String text) {
    new Project(root)
        .file(".git/HEAD", "")
        .file("modules/pool/main.tf", MODULE)
        .file("env.hcl", "locals {\n  version = \"1.30\"\n}\n")
        .file(
            "root.hcl",
            "terraform { source = \"${get_parent_terragrunt_dir()}/modules//pool\" }\ninputs = {\n  v = \"1.30\"\n}\n");
    return new Project(root.resolve("shop"))
        .variables("{'v': {'value': '1.30'}}")
        .file("terragrunt.hcl", text);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          shallow  | v = "1.30"                   | terragrunt.hcl:7
          shallow  | v = local.env.locals.version | ../env.hcl:2
          shallow  | v = include.root.inputs.v    | ../root.hcl:3
          shallow  | w = dependency.vpc.outputs.v | ../root.hcl:3
          no_merge | w = 1                        | ../modules/pool/main.tf:1
          shallow  | v = get_env("VERSION")       | terragrunt.hcl:7
          """)
  void anInputIsFoundWhereverItIsSetAndEditedInTheUnitAlone(
      String merge, String input, String place) {
    Project project =
        unit(
            """
            include "root" {
              path           = find_in_parent_folders("root.hcl")
              merge_strategy = "%s"
            }
            locals { env = read_terragrunt_config("${get_repo_root()}/env.hcl") }
            inputs = {
              %s
            }
            """
                .formatted(merge, input));
    assertThat(project.version(POOL)).isEqualTo(place);
    assertThat(raised(project, POOL))
        .filteredOn(it -> it.startsWith("+"))
        .containsExactly("+  v = '1.31'");
  }

  @Test
  void aRemoteSourceIsReadFromTheCacheAndNeverPointedAt() {
    Project project =
        unit("terraform { source = \"git::https://example.test/m.git//pool?ref=v1\" }\ninputs = {\n  w = 1\n}\n")
            .file(".terragrunt-cache/a/b/pool/main.tf", MODULE);
    assertThat(project.version(POOL)).isEqualTo("terragrunt.hcl:2");
    assertThat(raised(project, POOL)).containsExactly("+  v = '1.31'");
  }

  @Test
  void aUnitThatIncludesAndReadsItselfEnds() {
    Project project =
        unit("include { path = get_parent_terragrunt_dir() }\nlocals { a = read_terragrunt_config(\"terragrunt.hcl\").locals.a }\ninputs = { v = local.a }")
            .main(MODULE);
    assertThat(project.version(POOL)).startsWith("terragrunt.hcl:");
  }
}
