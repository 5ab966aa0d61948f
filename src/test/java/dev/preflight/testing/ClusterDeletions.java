package dev.preflight.testing;

import java.nio.file.Path;
import java.util.List;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Plans that delete one EKS cluster for each name: as many blockers as a test wants. */
public final class ClusterDeletions {
  private static final JsonMapper JSON = new JsonMapper();

  private ClusterDeletions() {}

  public static Path write(Path file, List<String> names) {
    ObjectNode plan =
        JSON.createObjectNode().put("format_version", "1.2").put("terraform_version", "1.15.5");
    plan.putObject("planned_values");
    ArrayNode changes = plan.putArray("resource_changes");
    for (String name : names) {
      ObjectNode change =
          changes
              .addObject()
              .put("address", "aws_eks_cluster.this[" + JSON.writeValueAsString(name) + "]")
              .put("mode", "managed")
              .put("type", "aws_eks_cluster")
              .put("name", "this")
              .put("index", name)
              .putObject("change");
      change.putArray("actions").add("delete");
      change.putObject("before").put("name", name).put("version", "1.33");
      change.putNull("after");
    }
    JSON.writeValue(file, plan);
    return file;
  }
}
