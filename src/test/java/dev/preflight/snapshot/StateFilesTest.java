package dev.preflight.snapshot;

import static dev.preflight.testing.Listings.controller;
import static dev.preflight.testing.Listings.known;
import static dev.preflight.testing.Listings.node;
import static dev.preflight.testing.Listings.ownedBy;
import static dev.preflight.testing.Listings.pod;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.fact.Facts;
import dev.preflight.io.InputException;
import dev.preflight.kube.ClusterFacts;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Kind;
import dev.preflight.kube.ListedObject;
import dev.preflight.kube.Node;
import dev.preflight.kube.Pod;
import dev.preflight.kube.Weakness;
import dev.preflight.testing.Listings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StateFilesTest {
  private static final String BUDGET =
      "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {namespace: shop, name: web}, spec: {}}";
  private static final String DEPLOYMENT = controller("apps/v1", "Deployment", "web", "");

  @TempDir Path folder;

  private Path yaml(String name, String... objects) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    return Files.writeString(
        folder.resolve(name), "---\n" + String.join("\n---\n", objects) + "\n---\n");
  }

  private ClusterState json(String text) throws IOException {
    return Listings.stateOf(Files.writeString(folder.resolve("state"), text.replace('\'', '"')));
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void jsonAndYamlAsWindowsSavesThemGiveTheSameState(String encoding) throws IOException {
    Path file = folder.resolve("a listing");
    ClusterState expected = Listings.stateOf(Files.copy(Listings.EVERY_KIND, file));
    for (String text :
        List.of(Files.readString(Listings.EVERY_KIND), Listings.everyKind().toPrettyString())) {
      Files.writeString(file, "\uFEFF" + text.replace("\n", "\r\n"), Charset.forName(encoding));
      assertThat(Listings.stateOf(file)).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'kind':'NodeList','apiVersion':'v1','items':[{'metadata':{'name':'a'}}]}",
        "{'apiVersion':'v1','items':[{'metadata':{'name':'a'}}],'kind':'NodeList'}",
        "{'apiVersion':'v1','items':[{'apiVersion':'v1','kind':'Node','metadata':{'name':'a'}}],'kind':'List'}",
        "{'apiVersion':'v1','kind':'Node','metadata':{'name':'a'}}",
        "[{'apiVersion':'v1','kind':'Node','metadata':{'name':'a'}}]",
        "[{'apiVersion':'v1','kind':'List','items':[]}, {'kind':'NodeList','apiVersion':'v1','items':[{'metadata':{'name':'a'}}]}]",
        "{'apiVersion':'v1','kind':'List','items':[{'kind':'NodeList','apiVersion':'v1','items':[{'metadata':{'name':'a'}}]}]}",
        "{'apiVersion':'v1','kind':'List','items':[]} {'apiVersion':'v1','kind':'Node','metadata':{'name':'a'}}"
      })
  void readsEveryShapeOfListing(String text) throws IOException {
    assertThat(known(json(text).nodes())).extracting(Node::name).containsExactly("a");
  }

  @Test
  void aLabelThatLooksLikeANumberKeepsItsSpelling() throws IOException {
    ClusterState state =
        Listings.stateOf(pod("p", "labels: {commit: 75e4567, long: 5e99999999999}", ""));
    assertThat(known(state.pods()).get(0).labels()).containsValues("75e4567", "5e99999999999");
  }

  @Test
  void aLongListIsReadWholeAndABadItemAnywhereIsRefused() throws IOException {
    String list =
        IntStream.range(0, 1000)
            .mapToObj(i -> "{'metadata':{'name':'n" + i + "'}}")
            .collect(
                Collectors.joining(",", "{'apiVersion':'v1','kind':'NodeList','items':[", "]}"));
    assertThat(known(json(list).nodes())).hasSize(1000);
    for (String name : List.of("'n0'", "'n700'", "'n999'")) {
      assertThatThrownBy(() -> json(list.replace(name, "[]")))
          .isInstanceOf(InputException.class)
          .hasMessageContaining("metadata.name is not text");
    }
  }

  @Test
  void anEmptyTypedListIsKnownToBeEmpty() throws IOException {
    assertThat(
            known(
                json("{'kind':'PodDisruptionBudgetList','apiVersion':'policy/v1','items':[]}")
                    .budgets()))
        .isEmpty();
  }

  @Test
  void aFullListingWithoutBudgetsIsTakenToHaveNoneAndSaysSo() throws IOException {
    ClusterState state = Listings.stateOf(node("a", "1"), pod("p", "", ""), DEPLOYMENT);
    assertThat(known(state.budgets())).isEmpty();
    assertThat(state.assumptions().get(0))
        .contains("no PodDisruptionBudget", "or CronJob", ClusterState.LISTING_COMMAND);
    assertThat(state.assumptions().get(1)).contains("is in shop", "-A");
    assertThat(state.configMaps().awsAuth().whyUnavailable().orElseThrow())
        .contains("kubectl get configmap -n kube-system aws-auth");
  }

  @Test
  void aListingWithoutControllersSaysNothingOfBudgets() throws IOException {
    assertThat(
            Listings.stateOf(node("a", "1"), pod("p", "", ""))
                .budgets()
                .whyUnavailable()
                .orElseThrow())
        .contains(ClusterState.LISTING_COMMAND);
  }

  @Test
  void aKindThatPodsReferToIsNotTakenAsEmpty() throws IOException {
    String claim = "volumes: [{persistentVolumeClaim: {claimName: data}}]";
    ClusterState state =
        Listings.stateOf(
            node("a", "1"), pod("p", ownedBy("apps/v1", "StatefulSet", "db"), claim), DEPLOYMENT);
    assertThat(List.of(state.controllers().statefulSets(), state.volumeClaims(), state.volumes()))
        .allMatch(fact -> fact.whyUnavailable().isPresent());
    assertThat(known(state.get(Kind.JOBS))).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"batch/v1, Job, CronJob, CRON_JOB", "apps/v1, ReplicaSet, Deployment, DEPLOYMENT"})
  void aKindThatOwnsAListedControllerIsNotTakenAsEmpty(
      String version, String owned, String owner, Controller.Kind leftOut) throws IOException {
    ClusterState state =
        Listings.stateOf(
            node("a", "1"),
            pod("p", "", ""),
            controller(version, owned, "report-1", ownedBy(version, owner, "report")));
    assertThat(state.controllers().of(leftOut).whyUnavailable().orElseThrow())
        .contains("holds no " + owner, ClusterState.LISTING_COMMAND);
  }

  @Test
  void theDocumentedCommandListsCronJobs() throws IOException {
    assertThat(ClusterState.LISTING_COMMAND).contains(",cronjobs,");
    assertThat(Files.readString(Path.of("docs/cluster-access.md")))
        .contains(ClusterState.LISTING_COMMAND);
  }

  @Test
  void aHelmReleaseWhoseChartRepeatsAKeyIsRead() throws IOException {
    String manifest =
        "---\\napiVersion: policy/v1beta1\\nkind: PodDisruptionBudget\\n"
            + "metadata: {name: web, labels: {app: web, app: web}}\\n";
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (GZIPOutputStream out = new GZIPOutputStream(zipped)) {
      out.write(
          ("{\"name\": \"web\", \"manifest\": \"" + manifest + "\"}")
              .getBytes(StandardCharsets.UTF_8));
    }
    Base64.Encoder base64 = Base64.getEncoder();
    ClusterState state =
        Listings.stateOf(
            """
            {apiVersion: v1, kind: Secret, type: helm.sh/release.v1, data: {release: %s},
             metadata: {namespace: shop, name: web.v1, labels: {status: deployed}}}
            """
                .formatted(base64.encodeToString(base64.encode(zipped.toByteArray()))));
    assertThat(known(state.apiUses().inHelmReleases()))
        .extracting(use -> use.apiVersion() + " " + use.object() + " " + use.by())
        .containsExactly("policy/v1beta1 web shop/web");
  }

  @Test
  void aCronJobsDockerSocketIsSeen() throws IOException {
    ClusterState state =
        Listings.stateOf(
            DEPLOYMENT,
            """
            {apiVersion: batch/v1, kind: CronJob, metadata: {namespace: shop, name: prune},
             spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: app}],
               volumes: [{name: docker, hostPath: {path: /var/run/docker.sock}}]}}}}}}
            """);
    assertThat(known(state.get(Kind.OWNERSHIP)))
        .filteredOn(it -> it.weaknesses().contains(Weakness.DOCKER_SOCKET))
        .extracting(ListedObject::name)
        .containsExactly("prune");
  }

  @Test
  void partsOfOneClusterAreMergedInAnyOrder() throws IOException {
    Path first = yaml("a.yaml", node("a", "1"));
    Path second = yaml("b.yaml", node("b", "2"));
    Path pods = yaml("pods.yaml", pod("p", "", "nodeName: a"), pod("q", "", "nodeName: b"));
    Path budgets = yaml("elsewhere/pdb.yaml", BUDGET);
    ClusterState state = Listings.stateOf(first, second, pods, budgets);
    assertThat(known(state.nodes())).hasSize(2);
    assertThat(known(state.budgets())).hasSize(1);
    assertThat(Listings.stateOf(budgets, pods, second, first, pods)).isEqualTo(state);
  }

  @Test
  void clustersAreKeptApartEvenWhenTheirNodesShareNames() throws IOException {
    List<Path> files =
        List.of(
            yaml("one/pods.yaml", pod("p", "", "nodeName: a")),
            yaml("two/pods.yaml", pod("q", "", "nodeName: a")),
            yaml("one/nodes.yaml", node("a", "1")),
            yaml("two/nodes.yaml", node("a", "2")),
            yaml("two/pdb.yaml", BUDGET));
    List<ClusterState> clusters = ClusterFacts.states(StateFiles.read(files));
    assertThat(clusters)
        .extracting(state -> known(state.pods()).stream().map(Pod::name).toList())
        .containsExactly(List.of("p"), List.of("q"));
    assertThat(clusters)
        .extracting(state -> state.budgets().known().isPresent())
        .containsExactly(false, true);
  }

  @Test
  void aPartThatFitsSeveralClustersIsRefused() throws IOException {
    List<Path> files =
        List.of(
            yaml("a.yaml", node("a", "1")),
            yaml("b.yaml", node("b", "2")),
            yaml("pdb.yaml", BUDGET));
    assertThatThrownBy(() -> StateFiles.read(files))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("several clusters", "pdb.yaml");
  }

  @Test
  void cloudOutputGoesToItsOwnReader() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("entries.json"),
            "{\"accessEntries\": [\"arn:aws:iam::123456789012:role/admin\"]}");
    Facts facts = StateFiles.read(List.of(file));
    assertThat(facts.anyKnown(AwsTopic.AWS)).isTrue();
    assertThat(ClusterFacts.missing(facts, "any").reason()).contains(ClusterState.LISTING_COMMAND);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      ``                                                                      | is empty
      {'apiVersion':'v1','items':[{'kind':'Node'                              | is cut off
      {'apiVersion': CANARY}                                                  | is not valid JSON or YAML (line 1)
      a: [CANARY: b: c                                                        | is not valid JSON or YAML
      NAME STATUS CANARY                                                      | is of no form that preflight knows
      {'terraform_version':'1.9.0','format_version':'1.2'}                    | is Terraform's
      {'format':'other'}                                                      | is not a snapshot
      {'apiVersion':'v1','kind':'Config'}                                     | --kubeconfig
      {'apiVersion':'v1','kind':'Status'}                                     | an error from the API server
      {'apiVersion':'v1','kind':'List','items':[{'metadata':{}}]}             | has no kind
      {'apiVersion':'v1','kind':'List','items':'CANARY'}                      | items is not a list
      {'apiVersion':'v1','kind':'PodList','metadata':{'continue':'CANARY'}}   | one page of a longer list
      {'apiVersion':'v1','kind':'Node','metadata':{'name':'a'},'spec':{'taints':['CANARY']}} | Node a: spec.taints[] is not an object
      {'apiVersion':'v1','kind':'Node','metadata':{'name':'a'},'status':{'capacity':{'cpu':'CANARY'}}} | status.capacity.cpu is not a quantity
      {'apiVersion':'v1','kind':'Pod','metadata':{'name':'p','namespace':'n'}} | Pod p in n: status.phase is missing
      {'apiVersion':'v1','items':[]}                                          | cut off before its kind
      {'apiVersion':'v1','kind':'List','items':[],'CANARY':[]}                | has a part that is of no form
      [{'apiVersion':'v1','kind':'List','items':[]}, {'Vpcs':['CANARY']}]     | is of no form
      {'Subnets':[],'Vpcs':['CANARY']}                                        | has a part that is of no form
      {'accessEntries':[],'nextToken':'CANARY'}                               | only one page
      {'a':1e99999999999}                                                     | is not valid JSON
      """)
  void badInputIsRefusedByNameWithoutBeingQuoted(String text, String cause) {
    assertThatThrownBy(() -> json(text))
        .isInstanceOf(InputException.class)
        .hasMessageContainingAll("state", cause)
        .hasMessageNotContaining("CANARY");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      LIST~Error from server (Forbidden): CANARY is forbidden                  | "Error from server (Forbidden)"
      LIST~Error from server (Forbidden): pdb is forbidden: User CANARY        | "Error from server (Forbidden)"
      Warning: CANARY is deprecated~LIST                                       | "Warning"
      Warning: CANARY is deprecated~{"apiVersion": "v1"}                       | "Warning"
      {"Subnets": []}~An error occurred (AccessDenied) when calling CANARY     | "An error occurred (AccessDenied)"
      LIST~LIST                                                                | (line 4), as YAML joined without ---
      NetworkInterfaces: []~NetworkInterfaces: []                              | (line 2), as YAML joined without ---
      """)
  void whatAShellMixedInIsRefusedByItsCause(String lines, String cause) {
    String text = lines.replace("LIST", "apiVersion: v1~items: []~kind: List").replace('~', '\n');

    assertThatThrownBy(() -> json(text))
        .isInstanceOf(InputException.class)
        .hasMessageContaining(cause)
        .hasMessageNotContainingAny("CANARY", "Exception");
  }

  @Test
  void twoClustersInOneFileAreRefused() {
    assertThatThrownBy(() -> Listings.stateOf(node("a", "1"), node("a", "2")))
        .hasMessageContaining("two UIDs");
  }

  @Test
  void awsOutputsAreJoinedWithinAFileAndAcrossFiles() throws IOException {
    String eni = "NetworkInterfaces: [{NetworkInterfaceId: %s, SubnetId: subnet-1}]";
    String entry = "accessEntries: ['arn:aws:iam::123456789012:role/%s']";
    String subnet =
        "Subnets: [{SubnetId: subnet-1, VpcId: v, AvailabilityZone: a, AvailableIpAddressCount: %d}]";
    String appended =
        "apiVersion: v1\nitems: [" + node("a", "1") + "]\nkind: List\n" + eni.formatted("eni-3");

    Facts facts =
        StateFiles.read(
            List.of(
                yaml(
                    "a.yaml",
                    eni.formatted("eni-1"),
                    eni.formatted("eni-2"),
                    entry.formatted("a"),
                    subnet.formatted(3)),
                yaml(
                    "b.yaml",
                    appended,
                    eni.formatted("eni-1"),
                    entry.formatted("b"),
                    subnet.formatted(90))));

    assertThat(known(facts.get(AwsTopic.INTERFACES, "subnet-1")))
        .extracting(Ec2.NetworkInterface::id)
        .containsExactly("eni-1", "eni-2", "eni-3");
    assertThat(known(facts.get(AwsTopic.SUBNET, "subnet-1")).freeAddresses()).isEqualTo(3);
    assertThat(known(AwsTopic.accessEntries(facts, new AwsScope("", ""), "shop", true))).hasSize(2);
    assertThat(known(ClusterFacts.states(facts).get(0).nodes())).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a: "})
  void deepNestingIsRefused(String start) {
    assertThatThrownBy(() -> json(start + "[".repeat(100_000)))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("200 levels");
  }

  @Test
  void aMissingFileOrAFolderIsRefused() {
    assertThatThrownBy(() -> Listings.stateOf(folder.resolve("none")))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("no such file");
    assertThatThrownBy(() -> Listings.stateOf(folder))
        .isInstanceOf(InputException.class)
        .hasMessageContaining("cannot read");
  }
}
