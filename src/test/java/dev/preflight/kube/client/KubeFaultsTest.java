package dev.preflight.kube.client;

import static dev.preflight.testing.Listings.known;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.fact.Facts;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.testing.MockApiServer.Reply;
import dev.preflight.testing.MockApiServer.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each fault ends, and either is overcome or says what was not read. */
class KubeFaultsTest extends MockedReading {
  private static final String PODS = "/api/v1/pods";

  private void failSecondPageOfPods(int times, Reply reply) {
    AtomicInteger left = new AtomicInteger(times);
    server.misbehave(
        request ->
            request.path().equals(PODS)
                    && request.query().contains("continue")
                    && left.getAndDecrement() > 0
                ? reply
                : null);
  }

  private void assertAllWasRead(Facts facts) {
    assertThat(facts.failures()).isEmpty();
    assertThat(known(ClusterFacts.states(facts).get(0).pods())).hasSize(2);
  }

  /** Half a list must never pass for the whole. */
  private void assertPodsUnread(Facts facts, String cause) {
    String reason = ClusterFacts.states(facts).get(0).pods().whyUnavailable().orElseThrow();
    assertThat(reason).contains("list pods", cause);
    assertThat(facts.failures()).map(Object::toString).contains(reason);
  }

  private void signInWithPlugin(String script) throws IOException {
    Path plugin =
        Files.writeString(
            folder.resolve("plugin"), "#!/bin/sh\ncd \"$(dirname \"$0\")\"\n" + script + "\n");
    Files.setPosixFilePermissions(plugin, PosixFilePermissions.fromString("rwx------"));
    signInWith(
        "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./plugin, args: [\"a $b\"], env: [{name: PREFIX, value: t}]}");
  }

  @ParameterizedTest
  @ValueSource(ints = {429, 500, 503})
  void aPassingErrorIsRetried(int status) {
    failSecondPageOfPods(2, Reply.status(status));
    assertAllWasRead(read());
  }

  @ParameterizedTest
  @ValueSource(ints = {429, 503, 410})
  void aLastingErrorIsReported(int status) {
    failSecondPageOfPods(Integer.MAX_VALUE, Reply.status(status));
    assertPodsUnread(read(), "answered " + status);
  }

  @Test
  void aThrottledRequestWaitsAsLongAndAsOftenAsItIsAskedTo() {
    List<Long> times = new CopyOnWriteArrayList<>();
    server.misbehave(
        request ->
            request.path().equals("/version") && times.add(System.nanoTime()) && times.size() < 5
                ? Reply.throttled(1)
                : null);
    assertAllWasRead(read());
    assertThat(Duration.ofNanos(times.get(4) - times.get(0)))
        .isGreaterThan(Duration.ofMillis(3900));
  }

  @Test
  void anExpiredListTokenStartsTheListAgain() {
    failSecondPageOfPods(1, Reply.status(410));
    assertAllWasRead(read());
    assertThat(requestsFor(PODS))
        .extracting(request -> request.query().contains("continue"))
        .containsExactly(false, true, false, true);
  }

  @Test
  void aConnectionCutMidwayIsRetried() {
    failSecondPageOfPods(1, Reply.CUT_OFF);
    assertAllWasRead(read());
  }

  @Test
  void aStalledAnswerIsGivenUp() {
    patience = Duration.ofSeconds(3);
    failSecondPageOfPods(Integer.MAX_VALUE, Reply.STALL);
    assertPodsUnread(read(), "no answer in 3 s");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<html>CANARY</html>",
        "{}",
        "{\"kind\": \"PodList\", \"apiVersion\": \"v1\", \"items\": [CANARY"
      })
  void anAnswerThatIsNoListIsNotAnEmptyOne(String body) {
    failSecondPageOfPods(1, new Reply(200, body));
    assertPodsUnread(read(), "not Kubernetes' JSON");
  }

  @Test
  void anUnreachableServerIsOneFailure() {
    server.close();
    assertThat(read().failures())
        .map(Object::toString)
        .singleElement()
        .asString()
        .contains(server.url() + " cannot be reached");
  }

  @Test
  void refusedCredentialsAreOneFailureAndOneRequest() {
    server.misbehave(request -> Reply.status(401));
    assertThat(read().failures())
        .map(Object::toString)
        .singleElement()
        .asString()
        .contains("refused the credentials");
    assertThat(server.requests).hasSize(1);
  }

  @Test
  void aFixedTokenThatExpiresMidwayIsReported() {
    failSecondPageOfPods(Integer.MAX_VALUE, Reply.status(401));
    assertPodsUnread(read(), "refused the credentials");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "token: \"CANARY\\nX: y\"",
        "client-certificate-data: CANARY, client-key-data: CANARY",
        "token: [CANARY]",
        "tokenFile: none",
        "exec: {command: ./none}"
      })
  void unusableCredentialsAreReportedUnquoted(String user) throws IOException {
    signInWith(user);
    assertThat(ClusterFacts.missing(read(), "shop").reason())
        .contains("context mock could not be read");
    assertThat(server.requests).isEmpty();
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aPluginsTokenThatExpiresMidwayIsRenewedOnce() throws IOException {
    signInWithPlugin(
        """
        case "$KUBERNETES_EXEC_INFO" in *ExecCredential*) echo "$1" >> runs;; esac
        echo "{\\"status\\": {\\"token\\": \\"$PREFIX$(grep -c . runs)\\"}}"
        """);
    server.misbehave(
        request ->
            request.token().equals("t1") && server.requests.size() > 8 ? Reply.status(401) : null);
    assertAllWasRead(read());
    assertThat(server.requests).extracting(Request::token).containsOnly("t1", "t2");
    assertThat(Files.readAllLines(folder.resolve("runs"))).containsExactly("a $b", "a $b");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aHangingPluginIsEndedWithItsChildren() throws Exception {
    patience = Duration.ofSeconds(2);
    signInWithPlugin("echo $$ > pid; sleep 600 & echo $! > child; wait");
    assertThat(ClusterFacts.missing(read(), "shop").reason())
        .contains("`./plugin` gave no answer in 2 s");
    for (String file : List.of("pid", "child")) {
      Optional<ProcessHandle> process =
          ProcessHandle.of(Long.parseLong(Files.readString(folder.resolve(file)).strip()));
      // An orphan may linger as a zombie, which has no command any more.
      for (int i = 0; i < 200 && process.flatMap(left -> left.info().command()).isPresent(); i++) {
        Thread.sleep(50);
      }
      assertThat(process.flatMap(left -> left.info().command())).isEmpty();
    }
  }

  @ParameterizedTest
  @DisabledOnOs(OS.WINDOWS)
  @CsvSource({"echo CANARY; exit 7, exit status 7", "echo CANARY, gave no credentials"})
  void aFailingPluginIsNamed(String script, String cause) throws IOException {
    signInWithPlugin(script);
    assertThat(ClusterFacts.missing(read(), "shop").reason()).contains("./plugin", cause);
  }
}
