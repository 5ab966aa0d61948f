package dev.preflight.eks.nextnode;

import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.io.json.Value;
import dev.preflight.io.json.Yaml;
import dev.preflight.model.AttributeRef;
import dev.preflight.terraform.ProviderHost;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.List;

/** A custom resource that the plan writes to a cluster. */
public record Manifest(Resource resource, Value body, AttributeRef setting) {
  public String name() {
    return body.path("metadata.name").text().orElse("");
  }

  public Value spec() {
    return body.get("spec");
  }

  public static List<Manifest> ofKind(EksCluster cluster, String kind, Side side) {
    List<Manifest> found = new ArrayList<>();
    for (Resource resource : side.all(cluster.plan(), "kubernetes_manifest", "kubectl_manifest")) {

      boolean yaml = resource.type().equals("kubectl_manifest");
      String attribute = yaml ? "yaml_body" : "manifest";
      Value body = side.of(resource).get(attribute);
      if (yaml) {
        body =
            body.text().filter(it -> it.contains(kind)).flatMap(Yaml::parse).orElse(Value.ABSENT);
      }
      if (body.get("kind").texts().contains(kind) && isWrittenTo(cluster, resource)) {
        found.add(new Manifest(resource, body, AttributeRef.of(resource, attribute)));
      }
    }
    return found;
  }

  private static boolean isWrittenTo(EksCluster cluster, Resource manifest) {
    return cluster.isAlone()
        || new ProviderHost(cluster.plan(), manifest)
            .isThatOf(cluster.name(), cluster.resourceOrDataSource().map(Resource::address));
  }
}
