package dev.preflight.eks.usage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Edits;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EksLossesTest {
  @ParameterizedTest
  @CsvSource({"no-such-label,BLOCKER", "eks.amazonaws.com/fargate-profile,WARNING"})
  void anotherFargateProfileTakesOnlyPodsThatHaveItsLabels(String label, Severity severity) {
    Case plan =
        Edits.standing(
            Case.of("in-use/fargate-profile-replaced"),
            "aws_eks_fargate_profile.other",
            Edits.json(
                "{'cluster_name':'shop','selector':[{'namespace':'store','labels':{'%s':'*'}}]}",
                label));
    assertThat(plan.check().only("resource-in-use", severity).message()).contains("Fargate");
  }
}
