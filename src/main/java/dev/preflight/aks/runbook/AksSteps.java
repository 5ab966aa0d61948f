package dev.preflight.aks.runbook;

import dev.preflight.aks.cluster.AksCluster;
import dev.preflight.aks.cluster.AksField;
import dev.preflight.aks.cluster.AksPool;
import dev.preflight.aks.cluster.Values;
import dev.preflight.aks.nodepool.PoolChange;
import dev.preflight.aks.nodepool.PoolSide;
import dev.preflight.aks.nodepool.Rolls;
import dev.preflight.aks.nodepool.Rotations;
import dev.preflight.azure.ResourceIds;
import dev.preflight.io.Shell;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cluster;
import dev.preflight.model.GroupId;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.NodeShape;
import dev.preflight.rules.Finding;
import dev.preflight.runbook.Holds;
import dev.preflight.runbook.Move;
import dev.preflight.runbook.Repair;
import dev.preflight.runbook.RunbookSteps;
import dev.preflight.terraform.Edit;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How AKS's node pools are held, resized and copied. */
public record AksSteps(List<AksCluster> clusters) implements RunbookSteps {
  private static final int MOST_SURGES_TRIED = 8;
  private static final List<AksField> REBUILDING =
      List.of(
          AksField.VM_SIZE,
          AksField.MAX_PODS,
          AksField.SUBNET,
          AksField.POD_SUBNET,
          AksField.ZONES,
          AksField.FIPS);

  @Override
  public Optional<Repair> repair(Cluster cluster, Finding finding) {
    if (!Set.of("node-change-refused", "nodes-destroyed").contains(finding.rule())) {
      return Optional.empty();
    }
    return cluster.groups().stream()
        .filter(it -> finding.group().equals(Optional.of(GroupId.of(it))))
        .findFirst()
        .flatMap(group -> Repair.of(Repair.When.NOW, repairing(cluster, group)));
  }

  private List<Edit> repairing(Cluster cluster, NodeGroup group) {
    PoolChange change = pool(group);
    boolean rotates = !Rotations.of(change.pool(), change.cluster().subnets()).isEmpty();
    return moved(change)
        .orElseGet(
            () -> rotates ? temporaryName(new Move(cluster, group, Optional.empty())) : List.of());
  }

  /** A pool that goes while another of its name comes has only changed its address. */
  private static Optional<List<Edit>> moved(PoolChange one) {
    for (PoolChange other : one.cluster().poolChanges()) {
      AksPool from = (one.pool().settings().existsBefore() ? one : other).pool();
      AksPool to = (one.pool().settings().existsBefore() ? other : one).pool();
      if (!from.settings().existsAfter()
          && !to.settings().existsBefore()
          && from.nameBefore().equals(to.nameAfter())) {
        return Optional.of(
            List.of(Edit.of(Edit.Kind.MOVE, from.resource().address(), to.resource().address())));
      }
    }
    return Optional.empty();
  }

  private List<Edit> temporaryName(Move move) {
    PoolChange old = pool(move.from());
    return old.pool().latest(AksField.TEMPORARY_NAME).isUnset()
        ? List.of(set(old, AksField.TEMPORARY_NAME, text(move.freeName(names(old, "t")))))
        : List.of();
  }

  /** The default pool is held within its cluster's resource, and an azapi patch within its body. */
  @Override
  public List<Edit> hold(Plan plan, Cluster cluster, NodeGroup group) {
    return pool(group).pool().settings().layers().stream()
        .flatMap(
            layer ->
                Holds.of(
                    layer.resource(),
                    layer.prefix().replaceFirst("\\.$", ""),
                    Set.of("temporary_name_for_rotation", "upgrade_settings", "upgradeSettings"))
                    .stream())
        .toList();
  }

  @Override
  public List<Repair> lessSurge(Cluster cluster, NodeGroup group) {
    PoolChange pool = pool(group);
    int surge =
        Math.min(
            MOST_SURGES_TRIED + 1,
            Rolls.pace(pool.cluster(), pool.pool(), group.address()).surge());
    List<List<Edit>> ways = new ArrayList<>();
    for (int nodes = surge - 1; nodes > 0; nodes--) {
      ways.add(List.of(set(pool, AksField.MAX_SURGE, text(String.valueOf(nodes)))));
    }
    // A provider from before max_unavailable leaves the attribute out of the state altogether.
    if (!pool.pool().isSystem()
        && pool.pool().resource().before().get("upgrade_settings").items().stream()
            .anyMatch(it -> it.fields().containsKey("max_unavailable"))) {
      ways.add(
          List.of(
              set(pool, AksField.MAX_SURGE, Value.ABSENT),
              set(pool, AksField.MAX_UNAVAILABLE, text("1"))));
    }
    return ways.stream().map(edits -> new Repair(Repair.When.NOW, edits)).toList();
  }

  /** With the same settings, a new pool would have brought only a newer node image. */
  @Override
  public List<String> finishRoll(Move move, NodeGroup group) {
    boolean imageOnly =
        move.successor().isPresent()
            && inPlaceOfSuccessor(move).orElseThrow().stream().noneMatch(Edit::isWritten);
    return imageOnly ? az(move.cluster(), move.from(), "upgrade", "--node-image-only") : List.of();
  }

  @Override
  public List<Edit> asSibling(Move move, ResourceAddress copy) {
    PoolChange old = pool(move.from());
    if (old.pool().inline() || !old.pool().settings().isDeclared()) {
      return List.of();
    }
    return List.of(
        Edit.set(
            copy,
            "name",
            old.pool()
                .nameAfter()
                .filter(it -> !it.equals(old.pool().name()))
                .orElseGet(() -> move.freeName(names(old, "g")))));
  }

  @Override
  public List<Edit> standIn(Move move) {
    PoolChange old = pool(move.from());
    if (!old.pool().inline() || !old.pool().isAzurerm()) {
      return List.of();
    }
    ResourceAddress cluster = old.group().address();
    ResourceAddress pool =
        new ResourceAddress(
            cluster.modulePrefix()
                + "azurerm_kubernetes_cluster_node_pool."
                + cluster.block().split("\\.", 2)[1]
                + "_stand_in");
    List<Edit> edits =
        new ArrayList<>(
            List.of(
                new Edit(
                    Edit.Kind.LIFT,
                    cluster,
                    "default_node_pool",
                    texts("type", "only_critical_addons_enabled", "temporary_name_for_rotation"),
                    pool,
                    "kubernetes_cluster_id",
                    Optional.empty(),
                    false),
                Edit.set(pool, "name", move.freeName(names(old, "g"))),
                Edit.set(pool, "mode", "System")));
    if (old.pool().latest(AksField.ONLY_CRITICAL_ADDONS).isTrue()) {
      edits.add(
          Edit.of(Edit.Kind.SET, pool, "node_taints", texts("CriticalAddonsOnly=true:NoSchedule")));
    }
    return edits;
  }

  private static Value texts(String... texts) {
    return new Value.Items(Stream.of(texts).map(AksSteps::text).toList());
  }

  @Override
  public List<String> placement() {
    return List.of("node_labels", "node_taints", "zones");
  }

  @Override
  public Optional<List<Edit>> inPlaceOfSuccessor(Move move) {
    PoolChange old = pool(move.from());
    PoolSide target = pool(move.successor().orElseThrow()).after();
    List<Edit> edits = new ArrayList<>();
    boolean rebuilds = false;
    for (AksField field :
        Stream.concat(REBUILDING.stream(), Stream.of(AksField.POOL_VERSION, AksField.OS_SKU))
            .toList()) {
      Value wanted = target.get(field);
      boolean leftOut =
          wanted.isUnset() || (wanted.isUnknown() && old.cluster().omits(target.pool(), field));
      if (!leftOut && !Values.same(old.pool().settings().before(field), wanted)) {
        edits.add(
            wanted.isUnknown()
                ? Edit.unknown(
                    old.group().address(),
                    old.pool().settings().setting(field).path(),
                    "copy the new pool's " + old.pool().settings().spelling(field))
                : set(old, field, wanted));
        rebuilds |= REBUILDING.contains(field);
      }
    }
    if (rebuilds) {
      edits.addAll(temporaryName(move));
    }
    if (edits.isEmpty()) {
      // A new node image rolls the pool just as a new version does.
      edits.add(
          Edit.unknown(
              old.group().address(),
              old.pool().settings().setting(AksField.POOL_VERSION).path(),
              ""));
    }
    return Optional.of(edits).filter(any -> old.pool().isAzurerm());
  }

  @Override
  public List<String> autoscaling(Cluster cluster, NodeGroup group, boolean on) {
    NodeShape.Size size = group.before().orElseThrow().size();
    String how =
        on
            ? "--enable-cluster-autoscaler --min-count=%s --max-count=%s"
                .formatted(size.min(), size.max())
            : "--disable-cluster-autoscaler";
    return size.autoscaled() ? az(cluster, group, "update", how) : List.of();
  }

  private List<String> az(Cluster cluster, NodeGroup group, String verb, String options) {
    return clusters.stream()
        .filter(it -> it.key().equals(cluster.key()))
        .findFirst()
        .flatMap(AksCluster::id)
        .map(
            id ->
                Shell.command(
                        "az",
                        "aks",
                        "nodepool",
                        verb,
                        "--subscription=" + ResourceIds.nameOf(id, "subscriptions").orElse(""),
                        "--resource-group=" + ResourceIds.nameOf(id, "resourceGroups").orElse(""),
                        "--cluster-name=" + cluster.name(),
                        "--name=" + group.name())
                    + " "
                    + options)
        .stream()
        .toList();
  }

  private static Edit set(PoolChange pool, AksField field, Value value) {
    AttributeRef setting = pool.pool().settings().setting(field);
    return Edit.of(Edit.Kind.SET, setting.address(), setting.path(), value);
  }

  private static Value text(String text) {
    return new Value.Text(text, false);
  }

  /** A pool's name has at most 12 lower-case letters and digits, and 6 on Windows. */
  private static Stream<String> names(PoolChange old, String mark) {
    String stem = old.pool().name().replaceAll("[^a-z0-9]", "");
    int longest = old.before().isWindows() ? 6 : 12;
    return IntStream.range(1, 1000)
        .mapToObj(number -> number == 1 ? mark : mark + number)
        .map(
            suffix ->
                stem.substring(0, Math.min(stem.length(), longest - suffix.length())) + suffix)
        .filter(
            name ->
                old.cluster().pools().stream()
                    .noneMatch(it -> Values.is(it.latest(AksField.TEMPORARY_NAME), name)));
  }

  private PoolChange pool(NodeGroup group) {
    return clusters.stream()
        .flatMap(it -> it.poolChanges().stream())
        .filter(it -> GroupId.of(it.group()).equals(GroupId.of(group)))
        .findFirst()
        .orElseThrow();
  }
}
