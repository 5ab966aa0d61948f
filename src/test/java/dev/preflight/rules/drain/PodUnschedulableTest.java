package dev.preflight.rules.drain;

import static dev.preflight.rehearsal.lab.App.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.model.Draining;
import dev.preflight.model.Pace;
import dev.preflight.rehearsal.lab.App;
import dev.preflight.rehearsal.lab.Change;
import dev.preflight.rehearsal.lab.Lab;
import dev.preflight.rehearsal.lab.Pool;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.testing.Checked;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodUnschedulableTest {
  private static final String RULE = "pod-unschedulable";
  private static final Pool OLD = Pool.of("old", 2);
  private static final Pool OTHER = Pool.of("other", 1);

  private static Lab removing(Change other) {
    return new Lab(Change.remove(OLD), other);
  }

  private static Lab removing() {
    return removing(Change.keep(OTHER));
  }

  @Test
  void shortageIsGivenInNumbersAndInTheSchedulersWords() {
    Finding finding =
        removing()
            .with(deployment("web", "old-1").cpu(1501), deployment("db", "other-1").cpu(500))
            .finding(RULE);

    assertThat(finding.severity()).isEqualTo(Severity.BLOCKER);
    assertThat(finding.evidence())
        .containsExactly(
            "shop/Deployment/web: 1 pod Pending; it requests 1501m of cpu, and the most that a suitable node has free is 1500m"
                + " (0/1 nodes are available: 1 Insufficient cpu)");
    assertThat(
            removing()
                .with(deployment("web", "old-1").cpu(1500), deployment("db", "other-1").cpu(500))
                .findings(RULE))
        .isEmpty();
  }

  @Test
  void certainShortageBlocksEvenIfTheOrderPicksItsVictim() {
    Finding finding =
        removing()
            .with(deployment("web", "old-1").cpu(1200), deployment("db", "old-2").cpu(1200))
            .finding(RULE);

    assertThat(finding.severity()).isEqualTo(Severity.BLOCKER);
    assertThat(finding.workloads()).hasSize(2);
    assertThat(Checked.text(finding)).contains("the order decides which");
  }

  @ParameterizedTest
  @CsvSource({
    "'''memory'': ''8300Mi''', WARNING",
    "'''memory'': ''9Gi''', BLOCKER",
    "'''nvidia.com/gpu'': 1', BLOCKER",
    "'''example.com/dongle'': 1', WARNING"
  })
  void shortageWithinAnEstimatesErrorOnlyWarns(String requests, Severity severity) {
    Change smaller =
        Change.replace(OLD, Pool.of("new", 2).holding(1000, 30), true).withEstimatedSize();
    Finding finding =
        new Lab(smaller).with(deployment("web", "old-1").requests(requests)).finding(RULE);

    assertThat(finding.severity()).isEqualTo(severity);
    assertThat(Checked.text(finding)).contains("estimated from their machine type");
  }

  @Test
  void groupAddedOrGrownInTheSameApplyTakesThePods() {
    App web = deployment("web", "old-1");

    assertThat(removing(Change.add(OTHER)).with(web).findings(RULE)).isEmpty();
    assertThat(removing(Change.edit(Pool.of("other", 0), OTHER)).with(web).findings(RULE))
        .isEmpty();
    assertThat(removing(Change.keep(Pool.of("other", 0))).with(web).finding(RULE).message())
        .contains("no node is left");
  }

  @Test
  void groupsThatGoTogetherAreNoRefugeForEachOther() {
    Lab lab =
        removing(Change.remove(OTHER))
            .with(deployment("web", "old-1"), deployment("db", "other-1"));

    assertThat(lab.named(RULE)).containsExactly("db", "web");
  }

  @Test
  void labelsAndTaintsEditedInPlaceCount() {
    App web = deployment("web", "old-1").selecting("role", "general");

    assertThat(
            removing(Change.edit(OTHER, OTHER.labelled("role", "general")))
                .with(web)
                .findings(RULE))
        .isEmpty();
    assertThat(
            removing(Change.edit(OTHER, OTHER.labelled("role", "general").tainted("gpu", "true")))
                .with(web)
                .finding(RULE)
                .fix())
        .startsWith("add a toleration for gpu=true:NoSchedule");
  }

  @Test
  void labelOnEveryNodeSurvivesARollOnlyIfUserDataCanHaveSetIt() {
    Function<Change, Lab> labelled =
        roll ->
            new Lab(roll)
                .labelling("old-1", "ssd", "true")
                .labelling("old-2", "ssd", "true")
                .with(deployment("web", "old-1").selecting("ssd", "true"));

    assertThat(labelled.apply(Change.roll(OLD)).finding(RULE).fix())
        .startsWith("add ssd to the group's labels");
    assertThat(labelled.apply(Change.roll(OLD).withUserData()).findings(RULE)).isEmpty();
  }

  @Test
  void droppedLabelOnlyWarnsWhereThePlanDoesNotShowAllLabels() {
    Change drops = Change.replace(OLD.labelled("role", "general"), Pool.of("new", 2), true);
    App web = deployment("web", "old-1").selecting("role", "general");

    assertThat(new Lab(drops).with(web).finding(RULE).severity()).isEqualTo(Severity.BLOCKER);
    assertThat(new Lab(drops.withUserData()).with(web).findings())
        .extracting(Finding::severity)
        .containsOnly(Severity.WARNING);
  }

  @Test
  void reimagedNodeKeepsItsNameAndAReplacedOneDoesNot() {
    App pinned = deployment("web", "old-1").selecting(Pool.HOSTNAME, "old-1");

    assertThat(
            new Lab(Change.roll(OLD, 1, 1, Pace.Style.REIMAGE_BATCH, Draining.PdbHandling.HONOURED))
                .with(pinned)
                .findings(RULE))
        .isEmpty();
    assertThat(new Lab(Change.roll(OLD)).with(pinned).named(RULE)).containsExactly("web");
  }

  @Test
  void podThatWasPendingBeforeIsNotThisAppliesDoing() {
    App web =
        deployment("web", "old-1", "old-2", App.NOWHERE)
            .affinity("podAntiAffinity", "web", Pool.HOSTNAME);

    assertThat(new Lab(Change.roll(OLD)).with(web).findings(RULE)).isEmpty();
  }

  @Test
  void antiAffinityReachesTheNamespacesThatItSelects() {
    String term =
        "{'labelSelector': {'matchLabels': {'app': 'web'}}, 'topologyKey': 'kubernetes.io/hostname'%s}";
    Function<String, Lab> guardedBy =
        scope ->
            removing()
                .with(
                    deployment("web", "old-1"),
                    deployment("loner", "other-1")
                        .in("ops")
                        .spec(
                            "'affinity': {'podAntiAffinity': {'requiredDuringSchedulingIgnoredDuringExecution': ["
                                + term.replace("%s", scope)
                                + "]}}"));

    assertThat(guardedBy.apply("").findings(RULE)).isEmpty();
    assertThat(guardedBy.apply(", 'namespaces': ['shop']").named(RULE)).containsExactly("web");
    assertThat(guardedBy.apply(", 'namespaceSelector': {}").named(RULE)).containsExactly("web");
    assertThat(
            guardedBy.apply(", 'namespaceSelector': {'matchLabels': {'tier': 'x'}}").findings(RULE))
        .isEmpty();
  }

  @Test
  void aDoubtAboutOneWorkloadLowersNoOther() {
    Change drops = Change.replace(OLD.labelled("team", "a"), OLD, true).withUserData();
    App doubtful = App.deployment("api", "old-1").selecting("team", "a");
    App pinned = App.deployment("web", "old-1").selecting(Pool.HOSTNAME, "old-1");

    assertThat(new Lab(drops).with(doubtful, pinned).findings(RULE))
        .extracting(it -> it.severity() + " " + it.workloads())
        .containsExactly("WARNING [shop/Deployment/api]", "BLOCKER [shop/Deployment/web]");
  }
}
