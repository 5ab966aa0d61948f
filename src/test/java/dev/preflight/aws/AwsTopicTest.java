package dev.preflight.aws;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.snapshot.Snapshot;
import dev.preflight.snapshot.StateFiles;
import dev.preflight.terraform.plan.Secrets;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class AwsTopicTest {
  private static final AwsScope HERE = new AwsScope("123456789012", "eu-west-1");
  private static final Ec2.Subnet SUBNET =
      new Ec2.Subnet(
          "subnet-1", "vpc-1", "eu-west-1a", Optional.empty(), 7, new TreeMap<>(Map.of("a", "b")));

  @TempDir Path folder;

  @Test
  void whatWasNotReadSaysHowToSupplyIt() {
    assertThat(Facts.none("AWS was not read").get(AwsTopic.SUBNET, "subnet-1").whyUnavailable())
        .hasValueSatisfying(
            why -> assertThat(why).startsWith("AWS was not read").contains("describe-subnets"));
  }

  @Test
  void aNameIsOnlyFoundInItsOwnAccount() {
    Facts facts = Facts.builder().put(AwsTopic.ADDONS, HERE, "shop", Fact.of(List.of())).build();

    assertThat(facts.get(AwsTopic.ADDONS, HERE, "shop").known()).isPresent();
    assertThat(facts.get(AwsTopic.ADDONS, new AwsScope("210987654321", "eu-west-1"), "shop"))
        .isInstanceOf(Fact.Unavailable.class);
  }

  @Test
  void aFailureDoesNotReplaceAnAnswer() {
    Facts read = Facts.builder().put(AwsTopic.SUBNET, "subnet-1", SUBNET).build();
    Facts denied =
        Facts.builder().put(AwsTopic.SUBNET, HERE, "subnet-1", Fact.unavailable("no")).build();

    assertThat(AwsTopic.subnetsOf(read.merge(denied), "vpc-1")).containsExactly(SUBNET);
    assertThat(denied.merge(read).failures()).isEmpty();
  }

  @Test
  void allThreeAnswersSurviveASnapshot() {
    var releases =
        List.of(new Eks.Release("1.33", LocalDate.of(2026, 7, 29), LocalDate.of(2027, 7, 29)));
    Facts facts =
        Facts.builder()
            .put(AwsTopic.SUBNET, "subnet-1", SUBNET)
            .put(AwsTopic.RELEASES, HERE, AwsTopic.ALL, Fact.of(releases))
            .put(AwsTopic.CLUSTER, HERE, "gone", Fact.absent())
            .put(AwsTopic.ADDONS, HERE, "shop", Fact.unavailable("eks:ListAddons was denied"))
            .build();
    Path file = folder.resolve("snapshot.json");

    Snapshot.write(facts, Secrets.NONE, file);
    Facts replayed = StateFiles.read(List.of(file));

    AwsTopic.AWS
        .topics()
        .forEach(topic -> assertThat((Object) replayed.table(topic)).isEqualTo(facts.table(topic)));
    assertThat(replayed.failures())
        .map(Object::toString)
        .containsExactly("eks:ListAddons was denied");
  }

  /** The file has every topic as the first release stores it. Snapshots are kept, so it stays. */
  @Test
  void theStoredFormatDoesNotDrift() {
    JsonMapper json = JsonMapper.shared();
    Path stored = Path.of("src/test/resources/aws/stored-facts-v1.json");

    Path file = folder.resolve("snapshot.json");
    Snapshot.write(Facts.none(""), Secrets.NONE, file);
    JsonNode snapshot = json.readTree(file);
    snapshot.withObject("/state").set("aws", json.readTree(stored));
    json.writeValue(file, snapshot);

    Snapshot.write(StateFiles.read(List.of(file)), Secrets.NONE, file);

    assertKeeps(json.readTree(stored), json.readTree(file).at("/state/aws"), "aws");
  }

  /** A later release may add a field, and may lose or alter none. */
  private static void assertKeeps(JsonNode stored, JsonNode written, String path) {
    if (stored.isObject()) {
      stored
          .properties()
          .forEach(
              it ->
                  assertKeeps(it.getValue(), written.path(it.getKey()), path + "." + it.getKey()));
    } else if (stored.isArray() && stored.size() == written.size()) {
      for (int i = 0; i < stored.size(); i++) {
        assertKeeps(stored.get(i), written.get(i), path);
      }
    } else {
      assertThat((Object) written).as(path).isEqualTo(stored);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "amazon-eks-node-al2023-x86_64-standard-1.31-v20251103,'',1.31",
    "amazon-eks-arm64-node-1.29-v20240202,'',1.29",
    "bottlerocket-aws-k8s-1.30-x86_64-v1.20.4-b6163b2a,'',1.30",
    "golden-2.14,'EKS image (k8s: 1.32.9, containerd: 1.7.27)',1.32",
    "golden-1.14,built on Friday,"
  })
  void anAmiTellsItsKubernetesVersion(String name, String description, String expected) {
    assertThat(new Ec2.Image("ami-1", name, description, Optional.empty()).kubernetesVersion())
        .isEqualTo(Optional.ofNullable(expected));
  }

  @ParameterizedTest
  @CsvSource({
    "m5.large,false,L-1216C47A",
    "im4gn.large,true,L-34B43A08",
    "inf2.xlarge,false,L-1945791B",
    "trn1.2xlarge,false,L-2C3B7624",
    "gr6.4xlarge,true,L-3819A6DF",
    "u-6tb1.metal,true,",
    "mac2.metal,false,"
  })
  void aFamilyCountsAgainstItsQuota(String type, boolean spot, String code) {
    assertThat(QuotaClass.of(type, spot).map(QuotaClass::code))
        .isEqualTo(Optional.ofNullable(code));
  }
}
