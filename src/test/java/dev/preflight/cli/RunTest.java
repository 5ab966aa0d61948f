package dev.preflight.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.eks.EksPlatform;
import dev.preflight.fact.Facts;
import dev.preflight.kubeadm.KubeadmAnalysis;
import dev.preflight.kubeadm.KubeadmPlatform;
import dev.preflight.platform.Platform;
import dev.preflight.report.Report;
import dev.preflight.report.render.Format;
import dev.preflight.report.render.Terminal;
import dev.preflight.rules.Findings;
import dev.preflight.rules.NotChecked;
import dev.preflight.rules.Rule;
import dev.preflight.terraform.plan.Plan;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class RunTest {
  private record Throwing(String id) implements Rule<KubeadmAnalysis> {
    @Override
    public void check(KubeadmAnalysis subject, Findings out) {
      throw new IllegalStateException("hunter2");
    }
  }

  private static final class Broken implements Platform<KubeadmAnalysis> {
    @Override
    public KubeadmAnalysis analyze(Plan plan, Facts facts) {
      return new KubeadmPlatform().analyze(plan, facts);
    }

    @Override
    public List<Rule<KubeadmAnalysis>> rules() {
      return List.of(new Throwing("broken"));
    }
  }

  @Test
  void aRuleThatThrowsIsExitFourAndTheOthersStillRun() {
    StringWriter errors = new StringWriter();
    PrintWriter err = new PrintWriter(errors);
    Streams streams = new Streams(InputStream.nullInputStream(), err, err, false, Map.of());
    InputOptions options = new InputOptions(new Syntax("", () -> 0));
    options.offline = true;
    List<Platform<?>> platforms = List.of(new Broken(), new EksPlatform());

    Run run = new Run(List.of(Path.of("fixtures/demo/plan.json")), platforms, options, streams);
    Report report = run.report(Set.of());

    assertThat(run.conclude(report.faults(), true, true)).isEqualTo(4);
    assertThat(errors.toString())
        .contains("fault in broken", "IllegalStateException")
        .doesNotContain("hunter2");
    assertThat(report.notChecked()).map(NotChecked::rule).contains("broken");
    assertThat(Format.TEXT.renderRunbook(report, Terminal.PLAIN)).contains("A fault in preflight");
    assertThat(report.plans().get(0).checked()).contains("nodes-rolled").doesNotContain("broken");
    assertThat(Format.TEXT.render(report, Terminal.PLAIN))
        .contains("node-version-pinned")
        .containsOnlyOnce("broken")
        .doesNotContain("hunter2");
  }
}
