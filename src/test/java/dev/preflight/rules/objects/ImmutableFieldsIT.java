package dev.preflight.rules.objects;

import static dev.preflight.testing.Edits.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.io.Bundled;
import dev.preflight.testing.Program;
import dev.preflight.testing.RealCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Has a real API server refuse an update of each field that the table calls immutable. */
class ImmutableFieldsIT {
  private static final String PODS =
      "'template':{'metadata':{'labels':{'a':'1','b':'1'}},'spec':{'containers':[{'name':'c','image':'one'}]%s}}";
  private static final String WORKLOAD =
      "'apiVersion':'apps/v1','spec':{'selector':{'matchLabels':{'a':'1'}},"
          + PODS.formatted("")
          + "}";
  private static final String BINDING =
      "'apiVersion':'rbac.authorization.k8s.io/v1','roleRef':{'apiGroup':'rbac.authorization.k8s.io','kind':'ClusterRole','name':'one'}";
  private static final String CLAIM =
      "'spec':{'accessModes':['ReadWriteOnce'],'storageClassName':'one','resources':{'requests':{'storage':'1Gi'}}}";

  private static final Map<String, String> OBJECTS =
      Map.ofEntries(
          Map.entry("Deployment", WORKLOAD),
          Map.entry("DaemonSet", WORKLOAD),
          Map.entry("StatefulSet", WORKLOAD),
          Map.entry(
              "Job",
              "'apiVersion':'batch/v1','spec':{"
                  + PODS.formatted(",'restartPolicy':'Never'")
                  + "}"),
          Map.entry("PersistentVolumeClaim", "'apiVersion':'v1'," + CLAIM),
          Map.entry("StorageClass", "'apiVersion':'storage.k8s.io/v1','provisioner':'one'"),
          Map.entry("RoleBinding", BINDING),
          Map.entry("ClusterRoleBinding", BINDING),
          Map.entry("PriorityClass", "'apiVersion':'scheduling.k8s.io/v1','value':1"),
          Map.entry("RuntimeClass", "'apiVersion':'node.k8s.io/v1','handler':'one'"),
          Map.entry("Secret", "'apiVersion':'v1'"));

  /** A valid new value, for the fields that do not take just any word. */
  private static final Map<String, String> VALUES =
      Map.of(
          "spec.selector", "{'matchLabels':{'b':'1'}}",
          "spec.podManagementPolicy", "'Parallel'",
          "spec.volumeClaimTemplates", "[{'metadata':{'name':'data'}," + CLAIM + "}]",
          "spec.template.spec.containers", "[{'name':'c','image':'two'}]",
          "spec.accessModes", "['ReadWriteMany']",
          "spec.volumeMode", "'Block'",
          "parameters", "{'type':'two'}",
          "reclaimPolicy", "'Retain'",
          "volumeBindingMode", "'WaitForFirstConsumer'",
          "roleRef", "{'name':'two'}");

  @Test
  void eachFieldIsRefused(@TempDir Path folder) throws IOException {
    try (RealCluster cluster = RealCluster.start()) {
      Map<String, String> access = cluster.kubectlEnvironment();
      for (Map.Entry<String, String> object : OBJECTS.entrySet()) {
        String manifest =
            json(
                "{'kind':'"
                    + object.getKey()
                    + "','metadata':{'name':'it'},"
                    + object.getValue()
                    + "}");
        cluster.kubectl(
            "create", "-f", Files.writeString(folder.resolve("it.json"), manifest).toString());
      }
      for (List<String> row : Bundled.table("kubernetes-immutable.tsv")) {
        for (String kind : row.get(0).split(" ", -1)) {
          for (String field : row.get(1).split(" ", -1)) {
            Program.Result result =
                Program.run(
                    folder,
                    access,
                    "kubectl",
                    "patch",
                    kind,
                    "it",
                    "--type=merge",
                    "--patch",
                    patch(field));
            assertThat(result.err())
                .as("%s %s", kind, field)
                .containsPattern("immutable|[Ff]orbidden|cannot change|may not be changed");
          }
        }
      }
    }
  }

  @Test
  void aClaimAsksForLessOnlyAboveItsCapacity(@TempDir Path folder) throws IOException {
    try (RealCluster cluster = RealCluster.start()) {
      String claim =
          json(
              "{'apiVersion':'v1','kind':'PersistentVolumeClaim','metadata':{'name':'it'},"
                  + CLAIM
                  + "}");
      cluster.kubectl(
          "create", "-f", Files.writeString(folder.resolve("it.json"), claim).toString());
      String status = json("{'status':{'phase':'Bound','capacity':{'storage':'100Mi'}}}");
      cluster.kubectl("patch", "pvc", "it", "--subresource=status", "--type=merge", "-p", status);

      assertThat(resize(cluster, folder, "100Mi")).contains("can not be less than status.capacity");
      assertThat(resize(cluster, folder, "200Mi")).isEmpty();
    }
  }

  private static String resize(RealCluster cluster, Path folder, String size) throws IOException {
    String patch = json("{'spec':{'resources':{'requests':{'storage':'%s'}}}}", size);
    return Program.run(
            folder, cluster.kubectlEnvironment(), "kubectl", "patch", "pvc", "it", "-p", patch)
        .err();
  }

  private static String patch(String field) {
    String value = field.equals("value") ? "2" : VALUES.getOrDefault(field, "'two'");
    return json(
        "{'"
            + field.replace(".", "':{'")
            + "':"
            + value
            + "}".repeat(field.split("\\.", -1).length));
  }
}
