package dev.preflight.benchmark;

import dev.preflight.benchmark.Contender.Sample;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Times whole processes, taking turns with the peers so that all meet the same machine. */
public final class Benchmark {
  private static final Path WORK = Path.of("target/benchmark");
  private static final String INSTALLED = WORK + "/installed/bin/preflight";
  private static final int ROUNDS = 3;

  private Benchmark() {}

  /** Takes the folder of the small case, and then the parts to run. */
  public static void main(String[] args) throws IOException, InterruptedException {
    System.out.println("| Work | Program | Time | CPU time | Memory |\n|---|---|---|---|---|");
    for (String part : List.of(args).subList(1, args.length)) {
      switch (part) {
        case "small" -> smallPlan(args[0]);
        case "large" -> largePlan();
        case "roll" -> roll();
        case "growth" -> growth();
        case "live" -> liveRead();
        default -> throw new IllegalArgumentException("there is no part called " + part);
      }
    }
  }

  private static void smallPlan(String folder) throws IOException, InterruptedException {
    String plan = folder + "/plan.json";
    String source = "--source=" + folder + "/tf";
    race(
        "Small plan",
        41,
        conftest(plan),
        preflight("preflight", plan, source),
        preflight("preflight, JSON", plan, source, "--format=json"));
  }

  private static void largePlan() throws IOException, InterruptedException {
    Path plan = WORK.resolve("plan-400.json");
    LargePlan.write(400, plan);
    race(
        "400 clusters",
        9,
        conftest(plan.toString()),
        preflight("preflight, JSON", plan.toString(), "--format=json"));
  }

  private static void roll() throws IOException, InterruptedException {
    Path listing = listing(new LargeCluster.Shape(1000, 1, 2000, 12));
    race(
        "All 1,000 nodes rolled",
        ROUNDS,
        new Contender("jq length", List.of("jq", "length", listing.toString())),
        preflight("preflight", LargeCluster.PLAN.toString(), "--state=" + listing));
  }

  private static void growth() throws IOException, InterruptedException {
    race(
        "One node in 11 rolled",
        ROUNDS,
        drain(LargeCluster.PLAN, new LargeCluster.Shape(500, 11, 1500, 10)),
        drain(LargeCluster.PLAN, new LargeCluster.Shape(5000, 11, 15_000, 10)));
    race(
        "Pods that fit no node",
        ROUNDS,
        drain(LargeCluster.TAINTING_PLAN, new LargeCluster.Shape(100, 1, 300, 10)),
        drain(LargeCluster.TAINTING_PLAN, new LargeCluster.Shape(1000, 1, 3000, 10)));
  }

  private static void liveRead() throws IOException, InterruptedException {
    try (LiveRead live = new LiveRead(WORK)) {
      race("15,000 pods, live", ROUNDS, live.kubectl(), live.preflight(INSTALLED));
    }
  }

  private static Contender drain(Path plan, LargeCluster.Shape shape) throws IOException {
    String name = String.format(Locale.ROOT, "%,d pods", shape.workloads() * shape.replicas());
    return preflight(name, plan.toString(), "--state=" + listing(shape));
  }

  private static Path listing(LargeCluster.Shape shape) throws IOException {
    Path file = WORK.resolve("cluster-" + shape.workloads() + ".json");
    LargeCluster.write(shape, file);
    return file;
  }

  /** Prints medians, and each as a multiple of the first contender's. */
  private static void race(String work, int rounds, Contender... contenders)
      throws IOException, InterruptedException {
    Map<Contender, List<Sample>> samples = new LinkedHashMap<>();
    for (int round = 0; round < rounds; round++) {
      for (Contender contender : contenders) {
        samples.computeIfAbsent(contender, first -> new ArrayList<>()).add(contender.measure());
      }
    }
    Sample base = Sample.median(samples.get(contenders[0]));
    for (Contender contender : contenders) {
      Sample own = Sample.median(samples.get(contender));
      boolean first = contender.equals(contenders[0]);
      String times = first ? "" : " (%2$.2f ×)";
      System.out.printf(
          "| %s | %s | %s | %s | %s |%n",
          first ? work : "",
          contender.name(),
          cell("%.2f s" + times, own.seconds(), base.seconds()),
          cell("%.2f s" + times, own.cpuSeconds(), base.cpuSeconds()),
          cell("%.0f MiB" + times, own.mebibytes(), base.mebibytes()));
    }
  }

  private static String cell(String format, double own, double base) {
    return String.format(Locale.ROOT, format, own, own / base);
  }

  private static Contender preflight(String name, String... arguments) {
    List<String> command = new ArrayList<>(List.of(INSTALLED, "--offline"));
    command.addAll(List.of(arguments));
    return new Contender(name, command);
  }

  private static Contender conftest(String plan) {
    return new Contender(
        "conftest", List.of("conftest", "test", "--policy", "scripts/benchmark.rego", plan));
  }
}
