package dev.preflight.eks.nextnode;

import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.kube.CustomResources.Ec2NodeClass;
import dev.preflight.kube.CustomResources.Selectors;
import dev.preflight.kube.Kind;
import dev.preflight.model.objects.ObjectSet;
import dev.preflight.terraform.Side;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * An EC2NodeClass on one side of the apply.
 *
 * @param manifest empty for one that only the cluster shows
 */
record NodeClass(String name, Optional<Selectors> selectors, Optional<Manifest> manifest) {
  static List<NodeClass> of(EksCluster cluster, Side side) {
    Map<String, NodeClass> byName = new TreeMap<>();
    cluster.state().flatMap(state -> state.get(Kind.EC2_NODE_CLASSES)).known().stream()
        .flatMap(List::stream)
        .map(live -> new NodeClass(live.name(), live.selectors(), Optional.empty()))
        .forEach(live -> byName.put(live.name, live));
    Manifest.ofKind(cluster, "EC2NodeClass", side == Side.AFTER ? Side.BEFORE : Side.AFTER)
        .forEach(other -> byName.remove(other.name()));
    for (Manifest written : Manifest.ofKind(cluster, "EC2NodeClass", side)) {
      Optional<Selectors> selectors =
          ObjectSet.read(Kind.EC2_NODE_CLASSES, written.body()).flatMap(Ec2NodeClass::selectors);
      byName.put(written.name(), new NodeClass(written.name(), selectors, Optional.of(written)));
    }
    return List.copyOf(byName.values());
  }

  /** Its manifest, if this apply writes it. */
  Optional<Manifest> edit() {
    return manifest.filter(it -> it.resource().action().changes());
  }

  /** One that is new selects nothing. */
  NodeClass before(EksCluster cluster) {
    return of(cluster, Side.BEFORE).stream()
        .filter(old -> old.name.equals(name))
        .findFirst()
        .orElse(new NodeClass(name, Optional.empty(), Optional.empty()));
  }
}
