package dev.preflight.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.testing.Program;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InterruptIT {
  private static final int MOST_SECONDS = 120;
  private static final int KILLED_BY_SIGINT = 130;

  @TempDir Path folder;

  @Test
  void ctrlCDuringAReadEndsTheRunAndKeepsTheOldSnapshot() throws Exception {
    Path snapshot = Files.writeString(folder.resolve("snapshot.json"), "old");
    try (ServerSocket silentAws = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      silentAws.setSoTimeout(MOST_SECONDS * 1000);
      // A process started in the background inherits an ignored SIGINT.
      ProcessBuilder command =
          new ProcessBuilder(
              "env",
              "--default-signal=INT",
              System.getProperty("preflight.launcher"),
              "snapshot",
              "fixtures/demo/plan.json",
              "--live",
              "-o",
              snapshot.toString());
      command
          .environment()
          .putAll(
              Map.of(
                  "AWS_ENDPOINT_URL", "http://127.0.0.1:" + silentAws.getLocalPort(),
                  "AWS_EC2_METADATA_DISABLED", "true",
                  "AWS_ACCESS_KEY_ID", "testing",
                  "AWS_SECRET_ACCESS_KEY", "testing",
                  "KUBECONFIG", "/dev/null"));
      Process run = command.redirectErrorStream(true).start();
      try (Socket waiting = silentAws.accept()) {
        assertThat(waiting.isConnected()).isTrue();
        Program.run("sh", "-c", "kill -INT " + run.pid());
        assertThat(run.waitFor(MOST_SECONDS, TimeUnit.SECONDS)).isTrue();
      } finally {
        run.destroyForcibly();
      }
      assertThat(run.exitValue()).isEqualTo(KILLED_BY_SIGINT);
    }
    assertThat(folder.toFile().list()).containsExactly("snapshot.json");
    assertThat(snapshot).hasContent("old");
  }
}
