package dev.preflight.other;

import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.fact.Needs;
import dev.preflight.io.Bundled;
import dev.preflight.model.Cluster;
import dev.preflight.model.ControlPlane;
import dev.preflight.model.Model;
import dev.preflight.platform.Analysis;
import dev.preflight.platform.Platform;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Clusters of every platform in {@code cluster-types.tsv}: enough to tell when one is lost. */
public final class OtherClusters implements Platform<OtherClusters.Found> {
  private record Type(String platform, String nameAttribute) {}

  /** The clusters that the plan deletes, replaces or creates. */
  public record Found(Model model) implements Analysis {
    @Override
    public Needs needs() {
      return Needs.NONE;
    }
  }

  private final Map<String, Type> types = new TreeMap<>();

  public OtherClusters() {
    Bundled.table("cluster-types.tsv")
        .forEach(row -> types.put(row.get(0), new Type(row.get(1), row.get(2))));
  }

  @Override
  public Set<String> clusterTypes() {
    return types.keySet();
  }

  @Override
  public Found analyze(Plan plan, Facts facts) {
    List<Cluster> clusters = new ArrayList<>();
    boolean keepsOne = false;
    for (Map.Entry<String, Type> type : types.entrySet()) {
      Set<String> changing = new HashSet<>();
      for (Resource resource : plan.ofType(type.getKey())) {
        if (resource.action().destroys() || resource.action().creates()) {
          clusters.add(cluster(resource, type.getValue()));
          changing.add(nameOf(resource, type.getValue()));
        } else {
          keepsOne = true;
        }
      }
      keepsOne |=
          plan.ofType("data." + type.getKey()).stream()
              .anyMatch(lookup -> !changing.contains(nameOf(lookup, type.getValue())));
    }
    return new Found(Model.of(clusters, keepsOne));
  }

  private static String nameOf(Resource resource, Type type) {
    String path = type.nameAttribute();
    return resource
        .before()
        .get(path)
        .text()
        .or(resource.after().get(path)::text)
        .orElse(resource.address().text());
  }

  private static Cluster cluster(Resource resource, Type type) {
    return Cluster.of(
        resource,
        nameOf(resource, type),
        type.platform(),
        ControlPlane.steadyAt(Optional.empty()),
        List.of(),
        Fact.absent());
  }
}
