package dev.preflight.kube.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.abort;

import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.testing.MockApiServer;
import dev.preflight.testing.Program;
import dev.preflight.testing.RealCluster;
import io.fabric8.kubernetes.client.internal.SSLUtils;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.net.ServerSocketFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.JsonNodeFactory;

/** The real kubectl and preflight, on the same kubeconfig, get into a real API server or do not. */
class LikeKubectlIT {
  private static final String CA = "certificate-authority: cert.pem";
  private static final String DIRECT = "server: SERVER, " + CA;
  private static final String ADMIN = "token: ADMIN";

  private static final String FILES =
      """
      sign() { openssl req -new -key $1.key -subj /CN=$1/O=system:masters | openssl x509 -req -CA cert.pem -CAkey key.pem -days 1 -out $1.crt; }
      openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out ec8.key
      openssl genpkey -algorithm ED25519 -out ed.key
      openssl ecparam -name prime256v1 -genkey -out ec1.key
      openssl genrsa -traditional -out rsa1.key
      cp key.pem rsa8.key
      for name in ec8 ed ec1 rsa1 rsa8; do sign $name; done
      cat ed.key ed.crt > both.pem
      serial=0x$(openssl x509 -in cert.pem -noout -serial | cut -d= -f2)
      openssl req -x509 -key rsa1.key -subj /CN=preflight-test -set_serial $serial -out twin.pem
      cat cert.pem twin.pem > twin-last.pem
      cat twin.pem cert.pem > twin-first.pem
      cat > plugin <<'END'
      #!/bin/sh
      cd "$(dirname "$0")"
      echo "$KUBERNETES_EXEC_INFO" > asked.json
      jq -n --rawfile c ec8.crt --rawfile k ec8.key '{kind: "ExecCredential", apiVersion: "client.authentication.k8s.io/v1",
        status: {clientCertificateData: $c, clientKeyData: $k}}'
      END
      chmod +x plugin
      """;

  private static final String ROLES =
      """
      kind: ClusterRole
      apiVersion: rbac.authorization.k8s.io/v1
      metadata: {name: deputy}
      rules:
        - {verbs: [impersonate], apiGroups: [""], resources: [users, groups]}
        - verbs: [impersonate]
          apiGroups: [authentication.k8s.io]
          resources: [uids, userextras/shop.test/team]
          resourceNames: [allowed]
      """;

  @TempDir static Path folder;
  private static RealCluster cluster;
  private static int port;

  private final Map<String, String> environment = new HashMap<>();

  @BeforeAll
  static void start() throws IOException {
    cluster = RealCluster.start("deputy");
    port = URI.create(cluster.server()).getPort();
    for (String file : List.of("cert.pem", "key.pem")) {
      Files.copy(cluster.certificate().resolveSibling(file), folder.resolve(file));
    }
    Program.Result made = Program.run(folder, Map.of(), "sh", "-ec", FILES);
    assertThat(made.status()).as(made.err()).isZero();
    Files.writeString(folder.resolve("admin.token"), cluster.token(RealCluster.ADMIN) + "\n");
    Path roles = Files.writeString(folder.resolve("roles.yaml"), ROLES);
    cluster.kubectl("create", "--validate=false", "-f", roles + ",docs/cluster-role.yaml");
    cluster.kubectl(
        "create", "clusterrolebinding", "deputy", "--clusterrole=deputy", "--user=deputy");
  }

  @AfterAll
  static void stop() throws IOException {
    cluster.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | client-certificate: ec8.crt, client-key: ec8.key
          true  | client-certificate: ed.crt, client-key: ed.key
          true  | client-certificate: ec1.crt, client-key: ec1.key
          true  | client-certificate: rsa1.crt, client-key: rsa1.key
          true  | client-certificate: rsa8.crt, client-key: rsa8.key
          true  | client-certificate: both.pem, client-key: both.pem
          true  | tokenFile: admin.token
          true  | token: wrong, tokenFile: admin.token
          true  | EXEC ./plugin}
          true  | token: ADMIN, EXEC ./none}
          false | token: wrong, EXEC ./plugin}
          true  | client-certificate: ed.crt, client-key: ed.key, EXEC ./none}
          false | token: ADMIN, as: nobody
          true  | token: DEPUTY, as: a, as-groups: [b, "system:masters"], as-uid: allowed, as-user-extra: {shop.test/team: [allowed]}
          false | token: DEPUTY, as: a, as-groups: ["system:masters"], as-uid: other
          false | token: DEPUTY, as: a, as-groups: ["system:masters"], as-user-extra: {shop.test/team: [allowed, other]}
          """)
  void users(boolean getsIn, String user) throws IOException {
    assertBoth(getsIn, kubeconfig(DIRECT, user));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | certificate-authority: twin-first.pem
          true  | certificate-authority: twin-last.pem
          false | certificate-authority: twin.pem
          false | disable-compression: true
          true  | insecure-skip-tls-verify: true
          true  | certificate-authority: cert.pem, tls-server-name: api.shop.test
          false | certificate-authority: cert.pem, tls-server-name: other.shop.test
          """)
  void trust(boolean getsIn, String settings) throws IOException {
    assertBoth(getsIn, kubeconfig("server: SERVER, " + settings, ADMIN));
  }

  @ParameterizedTest
  @CsvSource({
    "true, http://, ''",
    "true, http://me:p%40ss%3A1@, me:p@ss:1",
    "false, http://me:CANARY@, me:secret",
    "true, https://, ''",
    "true, https://me:secret@, me:secret",
    "true, socks5://, ''",
    "true, socks5://me:secret@, me:secret"
  })
  void aProxyLeadsToAServerThatOnlyItKnows(boolean getsIn, String start, String login)
      throws Exception {
    Tls own = new Tls("", false, "", text("cert.pem"), text("key.pem"));
    ServerSocketFactory sockets =
        start.startsWith("https")
            ? SSLUtils.sslContext(own.keyManagers(), null).getServerSocketFactory()
            : ServerSocketFactory.getDefault();
    try (LoopbackProxy proxy = new LoopbackProxy(sockets, login, port)) {
      String settings = "server: 'https://api.shop.test', %s, proxy-url: '%s'";
      assertBoth(getsIn, kubeconfig(settings.formatted(CA, start + proxy.address()), ADMIN));
      assertThat(proxy.tunnels).allMatch(tunnel -> tunnel.startsWith("api.shop.test"));
    }
  }

  @ParameterizedTest
  @CsvSource({"http, 80", "socks5, 1080"})
  void aProxyWithNoPortIsAtThatOfItsScheme(String scheme, int usualPort) throws IOException {
    try (LoopbackProxy proxy = new LoopbackProxy(listenOrSkip(usualPort), "", port)) {
      String settings = "server: 'https://api.shop.test', %s, proxy-url: '%s://127.0.0.1'";
      assertBoth(true, kubeconfig(settings.formatted(CA, scheme), ADMIN));
      assertThat(proxy.tunnels).isNotEmpty().allMatch(it -> it.startsWith("api.shop.test"));
    }
  }

  /** The port may be another program's, or be kept for root. */
  private static ServerSocket listenOrSkip(int fixedPort) throws IOException {
    try {
      return new ServerSocket(fixedPort, 50, InetAddress.getLoopbackAddress());
    } catch (BindException e) {
      return abort("cannot listen on 127.0.0.1:" + fixedPort + ": " + e.getMessage());
    }
  }

  /** A real API server cannot be made to refuse a set number of requests, so this one is a mock. */
  @ParameterizedTest
  @CsvSource({"true, 1, 2, 2", "true, 10, 0, 11", "false, 11, 0, 11"})
  void aThrottledRequestIsSentAgainAfterItsRetryAfter(
      boolean getsIn, int refusals, int seconds, int requests) throws IOException {
    try (MockApiServer server = new MockApiServer(JsonNodeFactory.instance.objectNode(), 1)) {
      Map<String, List<Long>> timesByClient = new ConcurrentHashMap<>();
      server.misbehave(
          request -> {
            if (!request.path().equals("/api/v1/nodes")) {
              return null;
            }
            // Of the two, only preflight asks for pages.
            String client = request.query().contains("limit=") ? "preflight" : "kubectl";
            List<Long> times =
                timesByClient.computeIfAbsent(client, any -> new CopyOnWriteArrayList<>());
            times.add(System.nanoTime());
            return times.size() <= refusals ? MockApiServer.Reply.throttled(seconds) : null;
          });
      assertBoth(getsIn, server.kubeconfig(folder, "token: any"));
      assertThat(timesByClient)
          .containsOnlyKeys("kubectl", "preflight")
          .allSatisfy(
              (client, times) -> {
                assertThat(times).as(client).hasSize(requests);
                assertThat(Duration.ofNanos(times.get(1) - times.get(0)))
                    .as(client)
                    .isGreaterThanOrEqualTo(Duration.ofSeconds(seconds));
              });
    }
  }

  /** Only "localhost" in small letters is exempt, so this name can be reached either way. */
  @ParameterizedTest
  @CsvSource({
    "true, ''",
    "true, 'localhost:1, .localhost, host, 10.0.0.0/8'",
    "false, 'other, LocalHost'",
    "false, localhost:PORT",
    "false, *"
  })
  void theEnvironmentsProxyAndTheNameInTheHandshake(boolean proxied, String noProxy)
      throws IOException {
    try (LoopbackProxy proxy = new LoopbackProxy(ServerSocketFactory.getDefault(), "a:b", port)) {
      environment.put("https_proxy", "a:b@" + proxy.address());
      environment.put("NO_PROXY", noProxy.replace("PORT", String.valueOf(port)));
      String settings = "server: 'https://LOCALHOST:%d', tls-server-name: api.shop.test, %s";
      Path file = kubeconfig(settings.formatted(port, CA), ADMIN);
      assertThat(kubectl(file).status()).isZero();
      assertThat(!proxy.tunnels.isEmpty()).as("kubectl").isEqualTo(proxied);
      proxy.tunnels.clear();
      assertThat(preflight(Optional.of(file), ClusterQuery.current(Set.of())).failures()).isEmpty();
      assertThat(!proxy.tunnels.isEmpty()).isEqualTo(proxied);
      assertThat(proxy.tunnels).allMatch(tunnel -> tunnel.contains("api.shop.test"));
    }
  }

  @Test
  void aliasesAndMergeKeys() throws IOException {
    assertBoth(
        true,
        write(
            """
            current-context: &name shop
            clusters:
              - {name: base, cluster: &base {server: "https://127.0.0.1:1", certificate-authority: cert.pem}}
              - {name: *name, cluster: {<<: *base, server: SERVER}}
            users: [{name: other, user: &admin {token: ADMIN}}, {name: *name, user: *admin}]
            contexts: [{name: *name, context: {cluster: *name, user: *name}}]
            """));
  }

  @Test
  void aPluginIsToldTheSameAboutItsCluster() throws IOException {
    Path file =
        kubeconfig(
            DIRECT
                + ", tls-server-name: api.shop.test, extensions: [{name: client.authentication.k8s.io/exec,"
                + " extension: {audience: shop, retries: 3, on-call: true, zones: [a]}}]",
            "EXEC ./plugin, provideClusterInfo: true}");
    assertThat(kubectl(file).status()).isZero();
    Value toldByKubectl = Value.parse(text("asked.json")).orElseThrow();
    Files.delete(folder.resolve("asked.json"));
    assertThat(preflight(Optional.of(file), ClusterQuery.current(Set.of())).failures()).isEmpty();
    assertThat(Value.parse(text("asked.json"))).contains(toldByKubectl);
    assertThat(toldByKubectl.path("spec.cluster.config.audience").text()).contains("shop");
  }

  /** kubectl takes the token from a fixed path, which a test may not write to. */
  @Test
  void aPodsServiceAccountReadsOnlyTheClusterThatItsTokenNames() throws IOException {
    cluster.kubectl("create", "serviceaccount", "runner");
    cluster.kubectl(
        "create",
        "clusterrolebinding",
        "runner",
        "--clusterrole=preflight",
        "--serviceaccount=default:runner");
    Files.copy(folder.resolve("cert.pem"), folder.resolve("ca.crt"));
    Files.writeString(
        folder.resolve("token"),
        cluster.kubectl(
            "create",
            "token",
            "runner",
            "--audience=" + RealCluster.ISSUER,
            "--audience=https://shop.hcp.test"));
    environment.put("KUBERNETES_SERVICE_HOST", "127.0.0.1");
    environment.put("KUBERNETES_SERVICE_PORT", String.valueOf(port));
    for (ClusterQuery own :
        List.of(ClusterQuery.current(Set.of()), MockedReading.query("shop", "shop.hcp.test"))) {
      Facts facts = preflight(Optional.empty(), own);
      assertThat(facts.failures()).isEmpty();
      assertThat(ClusterFacts.states(facts)).hasSize(1);
    }
    assertThat(
            ClusterFacts.states(
                preflight(Optional.empty(), MockedReading.query("lab", "lab.hcp.test"))))
        .isEmpty();
  }

  private void assertBoth(boolean getsIn, Path file) throws IOException {
    Program.Result kubectl = kubectl(file);
    assertThat(kubectl.status() == 0).as("kubectl: %s", kubectl.err()).isEqualTo(getsIn);
    Facts facts = preflight(Optional.of(file), ClusterQuery.current(Set.of()));
    assertThat(facts.failures().isEmpty()).as("%s", facts.failures()).isEqualTo(getsIn);
    assertThat(ClusterFacts.states(facts).stream().anyMatch(it -> it.nodes().known().isPresent()))
        .isEqualTo(getsIn);
    assertThat(facts.toString()).doesNotContain("CANARY");
  }

  private Program.Result kubectl(Path file) throws IOException {
    Map<String, String> variables =
        new HashMap<>(Map.of("HTTPS_PROXY", "", "https_proxy", "", "NO_PROXY", "", "no_proxy", ""));
    variables.putAll(environment);
    return Program.run(
        folder, variables, "kubectl", "--kubeconfig=" + file, "get", "--raw=/api/v1/nodes");
  }

  private Facts preflight(Optional<Path> file, ClusterQuery query) {
    KubeReader.Options options =
        new KubeReader.Options(
            file,
            Optional.empty(),
            true,
            false,
            environment,
            folder,
            Duration.ofMinutes(2),
            eks -> Fact.absent());
    return new KubeReader(options, line -> {}).read(List.of(query));
  }

  private static Path kubeconfig(String settings, String user) throws IOException {
    return write(
        """
        current-context: shop
        clusters: [{name: shop, cluster: {%s}}]
        users: [{name: shop, user: {%s}}]
        contexts: [{name: shop, context: {cluster: shop, user: shop}}]
        """
            .formatted(settings, user));
  }

  private static Path write(String yaml) throws IOException {
    return Files.writeString(
        folder.resolve("kubeconfig"),
        yaml.replace("SERVER", "'" + cluster.server() + "'")
            .replace("ADMIN", cluster.token(RealCluster.ADMIN))
            .replace("DEPUTY", cluster.token("deputy"))
            .replace(
                "EXEC",
                "exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, command:"));
  }

  private static String text(String file) throws IOException {
    return Files.readString(folder.resolve(file));
  }
}
