package dev.preflight.rehearsal;

import static dev.preflight.rehearsal.lab.App.deployment;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.model.Draining;
import dev.preflight.model.Pace;
import dev.preflight.rehearsal.lab.Change;
import dev.preflight.rehearsal.lab.Lab;
import dev.preflight.rehearsal.lab.LabObjects;
import dev.preflight.rehearsal.lab.Pool;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Harms that a sample of drain orders would hardly ever meet. */
class ConstructedOrdersTest {
  private static Stream<String> suffering(Lab lab, Class<? extends Harm> kind) {
    return Rehearsal.of(lab.cluster()).impacts().stream()
        .filter(it -> kind.isInstance(it.harm()))
        .map(it -> it.workload().name());
  }

  private static String[] everyNode(Pool pool, int pods) {
    return IntStream.range(0, pods)
        .mapToObj(pod -> pool.nodeName(pod % pool.size()))
        .toArray(String[]::new);
  }

  @Test
  void aLoweredSizeMayTakeAnyNode() {
    Pool old = Pool.of("old", 120);
    Lab lab = new Lab(Change.shrink(old, 1));
    Stream.of(everyNode(old, 120)).forEach(node -> lab.with(deployment("on-" + node, node)));

    assertThat(suffering(lab, Harm.Outage.class)).hasSize(120);
  }

  @Test
  void anyTwoNodesMayGoInOneBatch() {
    Lab lab =
        new Lab(
                Change.roll(
                    Pool.of("old", 200),
                    2,
                    2,
                    Pace.Style.CORDON_ALL,
                    Draining.PdbHandling.HONOURED))
            .with(
                deployment("lax", "old-17", "old-141").budget("'maxUnavailable': 2"),
                deployment("paced", "old-17", "old-141").budget("'maxUnavailable': 1"),
                deployment("wide", "old-17", "old-90", "old-141").budget("'maxUnavailable': 3"));

    assertThat(suffering(lab, Harm.Outage.class)).containsExactly("lax");
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 400})
  void whereRoomIsShortEachWorkloadMayBeTheOneLeftOut(int workloads) {
    Pool old = Pool.of("old", 2).holding(100_000, 1000);
    Lab lab = new Lab(Change.replace(old, Pool.of("new", 2).holding(100_000, workloads - 1), true));
    IntStream.range(0, workloads)
        .forEach(number -> lab.with(deployment("app" + number, everyNode(old, 2))));

    assertThat(suffering(lab, Harm.StaysDown.class)).hasSize(workloads);
  }

  /** Only one of 41 pods is admitted, so hardly any run shows what becomes of the large one. */
  @ParameterizedTest
  @CsvSource({"490, false", "501, true"})
  void aPodThatLosesTheRaceForAQuotaMayWinItAndFitNoNode(int cpu, boolean unschedulable) {
    Lab lab =
        new Lab(
                Change.remove(Pool.of("old", 1).holding(4000, 100)),
                Change.keep(Pool.of("other", 1)))
            .with(deployment("stays", "other-1").cpu(1500))
            .withObject(
                LabObjects.object("ResourceQuota", "shop", "team", "'hard': {'pods': '2'}"));
    IntStream.range(0, 40).forEach(number -> lab.with(deployment("app" + number, "old-1")));
    lab.with(deployment("large", "old-1").cpu(cpu));
    assertThat(
            lab.findings("pod-unschedulable").stream()
                .map(it -> it.severity() + " " + it.workloads()))
        .containsExactlyElementsOf(
            unschedulable ? List.of("WARNING [shop/Deployment/large]") : List.of());
  }
}
