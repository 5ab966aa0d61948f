package dev.preflight.eks.survey;

import static dev.preflight.testing.Edits.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.cli.Catalogue;
import dev.preflight.platform.Arrival;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Case;
import dev.preflight.testing.Checked;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EksProgressTest {
  private static final String ADDON =
      "{'cluster_name':'shop','addon_name':'coredns','addon_version':'%s'}";

  @ParameterizedTest
  @CsvSource({
    "v1.11.3-eksbuild.1,v1.11.4-eksbuild.2,v1.11.4-eksbuild.2,0,false",
    "v1.11.3-eksbuild.1,v1.11.4-eksbuild.2,v1.11.3-eksbuild.1,1,false",
    "v1.11.40-eksbuild.1,v1.11.4-eksbuild.2,v1.11.40-eksbuild.1,1,false",
    "v1.11.4-eksbuild.1,v1.11.4-eksbuild.2,v1.11.4-eksbuild.1,0,true"
  })
  void withoutAwsAnImageProvesOnlyAnotherRelease(
      String before, String after, String image, int blockers, boolean unchecked) {
    Case now =
        Case.of("in-use/fargate-profile-replaced")
            .add("aws_eks_addon.dns", json(ADDON, before), json(ADDON, after), "update")
            .editState(
                "cluster.json",
                list ->
                    list.withArrayProperty("items")
                        .removeIf(it -> it.at("/metadata/name").asString().equals("coredns")))
            .addObject(
                json(
                    "{'apiVersion':'apps/v1','kind':'Deployment','metadata':{'namespace':'kube-system','name':'coredns'},'spec':{'template':{'spec':{'containers':[{'name':'coredns','image':'eks/coredns:%s'}]}}}}",
                    image));
    Arrival arrival = new Arrival(Catalogue.PLATFORMS, now.plan(), Optional.empty());
    Checked checked = Checked.by(arrival.analysis(now.analysis().shared().facts()).checks());
    assertThat(checked.of("not-arrived", Severity.BLOCKER)).hasSize(blockers);
    assertThat(checked.unchecked().contains("not-arrived")).isEqualTo(unchecked);
  }
}
