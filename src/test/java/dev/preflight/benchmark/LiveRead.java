package dev.preflight.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.kube.ClusterState;
import dev.preflight.testing.Case;
import dev.preflight.testing.Program;
import dev.preflight.testing.RealCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A real API server with 15,000 pods, and the two programs that read it. */
final class LiveRead implements AutoCloseable {
  private static final LargeCluster.Shape SHAPE = new LargeCluster.Shape(500, 11, 1500, 10);

  private static final int BATCH = 100;

  private final RealCluster cluster = RealCluster.start();
  private final String kubeconfig = "--kubeconfig=" + cluster.kubeconfig(RealCluster.ADMIN);
  private final Path work;

  LiveRead(Path work) throws IOException {
    this.work = work;
    Path listing = work.resolve("cluster.json");
    LargeCluster.write(SHAPE, listing);
    Map<String, String> batch = new HashMap<>();
    for (JsonNode object : Case.json(Files.readString(listing)).get("items")) {
      ((ObjectNode) object.get("metadata")).remove("resourceVersion");
      String kind = object.get("kind").asString().toLowerCase(Locale.ROOT);
      String folder =
          kind.equals("node")
              ? "minions"
              : kind + "s/" + object.at("/metadata/namespace").asString();
      batch.put(folder + "/" + object.at("/metadata/name").asString(), object.toString());
      if (batch.size() == BATCH) {
        cluster.store(batch);
        batch.clear();
      }
    }
    cluster.store(batch);
  }

  /**
   * The whole check of a roll, with no AWS credentials. A failed read would be fast, so one is
   * counted.
   */
  Contender preflight(String launcher) throws IOException {
    List<String> command =
        List.of(
            "env",
            "-u",
            "AWS_ACCESS_KEY_ID",
            "-u",
            "AWS_SECRET_ACCESS_KEY",
            "-u",
            "AWS_PROFILE",
            "AWS_CONFIG_FILE=/dev/null",
            "AWS_SHARED_CREDENTIALS_FILE=/dev/null",
            launcher);
    List<String> inputs =
        List.of(LargeCluster.PLAN.toString(), kubeconfig, "--context=" + RealCluster.ADMIN);
    Path snapshot = work.resolve("snapshot.json");
    Program.Result result =
        Program.run(
            joined(command, List.of("snapshot", "-o", snapshot.toString()), inputs)
                .toArray(String[]::new));
    assertThat(Case.json(Files.readString(snapshot)).at("/state/clusters/0/pods/value").size())
        .as(result.err())
        .isEqualTo(SHAPE.workloads() * SHAPE.replicas());
    return new Contender("preflight", joined(command, inputs, List.of("--fail-on=never")));
  }

  private static List<String> joined(List<String> first, List<String> second, List<String> third) {
    return Stream.of(first, second, third).flatMap(List::stream).toList();
  }

  Contender kubectl() {
    String command =
        ClusterState.LISTING_COMMAND.replace(",jobs,", ",jobs,replicationcontrollers,");
    return new Contender(
        "kubectl",
        Stream.concat(
                Stream.of(command.split(" ")),
                Stream.of(kubeconfig, "--cache-dir=" + work.resolve("kubectl")))
            .toList());
  }

  @Override
  public void close() throws IOException {
    cluster.close();
  }
}
