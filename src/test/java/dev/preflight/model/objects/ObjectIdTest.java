package dev.preflight.model.objects;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.io.json.Yaml;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ObjectIdTest {
  @ParameterizedTest
  @CsvSource({
    "postgresql.cnpg.io/v1, Cluster, shop/orders",
    "rbac.authorization.k8s.io/v1, ClusterRole, orders"
  })
  void onlyAKindThatHasANamespaceGoesByIt(String apiVersion, String kind, String key) {
    String manifest =
        "{apiVersion: %s, kind: %s, metadata: {namespace: shop, name: orders}}"
            .formatted(apiVersion, kind);

    assertThat(ObjectId.of(Yaml.parse(manifest).orElseThrow()).key()).isEqualTo(key);
  }
}
