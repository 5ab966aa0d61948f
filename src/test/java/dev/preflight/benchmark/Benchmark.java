package dev.preflight.benchmark;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Times whole processes, taking turns with the peers so that all meet the same machine. */
public final class Benchmark {
  private static final Path WORK = Path.of("target/benchmark");
  private static final String LAUNCHER = System.getProperty("preflight.launcher", "bin/preflight");

  private record Sample(double seconds, double mebibytes) {}

  private record Contender(String name, List<String> command) {}

  private Benchmark() {}

  /** Takes the folder of the small case: {@code plan.json}, with its sources in {@code tf/}. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Files.createDirectories(WORK);
    Path small = Path.of(args[0], "plan.json");
    Path large = WORK.resolve("plan-400.json");
    LargePlan.write(400, large);
    System.out.println("| Work | Program | Median | Peak memory |\n|---|---|---|---|");
    compare(
        "small plan", 21, List.of(preflight(small, "--source", args[0] + "/tf"), conftest(small)));
    compare(
        "small plan",
        3,
        List.of(
            new Contender(
                "checkov",
                List.of("checkov", "-f", small.toString(), "--quiet", "--skip-download"))));
    compare("400 clusters", 5, List.of(preflight(large), conftest(large)));
    for (int nodes : List.of(500, 5000)) {
      Path listing = WORK.resolve("cluster-" + nodes + ".json");
      LargeCluster.write(nodes, listing);
      compare(
          nodes + " nodes",
          5,
          List.of(preflight(LargeCluster.PLAN, "--state", listing.toString())));
    }
  }

  private static Contender preflight(Path plan, String... options) {
    return new Contender(
        "preflight",
        Stream.concat(Stream.of(LAUNCHER, plan.toString(), "--offline"), Stream.of(options))
            .toList());
  }

  private static Contender conftest(Path plan) {
    return new Contender(
        "conftest",
        List.of("conftest", "test", "--policy", "scripts/benchmark.rego", plan.toString()));
  }

  private static void compare(String work, int rounds, List<Contender> contenders)
      throws IOException, InterruptedException {
    Map<Contender, List<Sample>> samples = new LinkedHashMap<>();
    for (int round = 0; round < rounds; round++) {
      for (Contender contender : contenders) {
        samples.computeIfAbsent(contender, first -> new ArrayList<>()).add(measure(contender));
      }
    }
    samples.forEach(
        (contender, runs) ->
            System.out.printf(
                Locale.ROOT,
                "| %s | %s | %.2f s | %.0f MiB |%n",
                work,
                contender.name(),
                runs.stream().mapToDouble(Sample::seconds).sorted().toArray()[rounds / 2],
                runs.stream().mapToDouble(Sample::mebibytes).max().orElseThrow()));
  }

  private static Sample measure(Contender contender) throws IOException, InterruptedException {
    Path memory = WORK.resolve("memory");
    List<String> command =
        new ArrayList<>(List.of("/usr/bin/time", "--quiet", "-f", "%M", "-o", memory.toString()));
    command.addAll(contender.command());
    long start = System.nanoTime();
    int status =
        new ProcessBuilder(command)
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.INHERIT)
            .start()
            .waitFor();
    double seconds = (System.nanoTime() - start) / 1e9;
    if (status > 1) {
      throw new IllegalStateException(contender.command() + " ended with status " + status);
    }
    return new Sample(seconds, Long.parseLong(Files.readString(memory).strip()) / 1024.0);
  }
}
