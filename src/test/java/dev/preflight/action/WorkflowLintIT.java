package dev.preflight.action;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkflowLintIT {
  private static final Pattern WORKFLOW = Pattern.compile("(?s)```yaml\n(name: .*?)```");

  @Test
  void ourWorkflowsPassActionlint() throws IOException {
    assertThat(Program.run("bash", "-c", "actionlint .github/workflows/*.yml"))
        .isEqualTo(new Program.Result(0, "", ""));
  }

  @Test
  void theActionsScriptsPassShellcheck() throws IOException {
    assertThat(Program.run("bash", "-c", "shellcheck -x scripts/action/*.sh"))
        .isEqualTo(new Program.Result(0, "", ""));
  }

  /** As a local action, so that actionlint checks the examples' inputs and outputs too. */
  @Test
  void theDocumentedWorkflowsPassActionlint(@TempDir Path repository) throws IOException {
    Files.createDirectory(repository.resolve(".git"));
    FileUtils.copyFileToDirectory(Path.of("action.yml").toFile(), repository.toFile());
    Path workflows = Files.createDirectories(repository.resolve(".github/workflows"));
    List<MatchResult> examples =
        WORKFLOW.matcher(Files.readString(Path.of("docs/github-action.md"))).results().toList();
    for (MatchResult example : examples) {
      Files.writeString(
          workflows.resolve(example.start() + ".yml"),
          example.group(1).replaceAll("OWNER/preflight@\\S+", "./"));
    }

    assertThat(examples).isNotEmpty();
    assertThat(Program.run(repository, Map.of(), "actionlint"))
        .isEqualTo(new Program.Result(0, "", ""));
  }
}
