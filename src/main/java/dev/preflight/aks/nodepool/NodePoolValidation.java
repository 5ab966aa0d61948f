package dev.preflight.aks.nodepool;

import dev.preflight.aks.cluster.AksCluster;
import dev.preflight.aks.cluster.AksField;
import dev.preflight.aks.cluster.AksPool;
import dev.preflight.aks.cluster.AksValidation;
import dev.preflight.aks.cluster.Release;
import dev.preflight.aks.cluster.Settings;
import dev.preflight.aks.cluster.Values;
import dev.preflight.io.json.Value;
import dev.preflight.model.ApiConstraints;
import dev.preflight.model.Cause;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.model.RejectedChange;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Changes to a pool that plan cleanly and then fail, each before any of its nodes is touched. */
final class NodePoolValidation {
  private static final int MAX_NODES = 1000;

  private final AksCluster cluster;
  private final AksPool pool;
  private final Settings settings;
  private final List<RejectedChange> refusals = new ArrayList<>();

  private NodePoolValidation(AksCluster cluster, AksPool pool) {
    this.cluster = cluster;
    this.pool = pool;
    this.settings = pool.settings();
  }

  static List<RejectedChange> of(AksCluster cluster, AksPool pool, Operation intended) {
    if (!pool.settings().existsAfter()
        || (!pool.settings().action().changes() && intended.kind() == Operation.Kind.UNTOUCHED)) {
      return List.of();
    }
    NodePoolValidation checks = new NodePoolValidation(cluster, pool);
    checks.noTemporaryName();
    if (pool.settings().action().creates() && cluster.survives() && pool.isAzurerm()) {
      pool.nameAfter().ifPresent(checks::nameInUse);
    }
    checks.scaling();
    checks.downgrade(intended);
    checks.immutable();
    checks.unavailableSystemNodes();
    checks.tooManyNodes(intended);
    if (pool.isAzurerm() && !pool.inline()) {
      checks.refusals.addAll(
          AksValidation.CONSTRAINTS.refusals(
              pool.resource(),
              cluster
                  .resource()
                  .map(own -> Map.of("cluster", ApiConstraints.Part.of(own)))
                  .orElse(Map.of())));
    }
    return checks.refusals.stream()
        .map(
            refusal ->
                pool.settings().action() == Action.DELETE_THEN_CREATE
                    ? refusal.costing(RejectedChange.costOf(Action.DELETE_THEN_CREATE))
                    : refusal)
        .toList();
  }

  /** Pool resources are applied side by side; only the default pool is done before them. */
  static Optional<RejectedChange> sharedTemporaryName(AksCluster cluster, AksPool pool) {
    Function<AksPool, Optional<String>> temporary =
        one ->
            one.settings()
                .after(AksField.TEMPORARY_NAME)
                .text()
                .filter(any -> !one.inline() && !Rotations.of(one, cluster.subnets()).isEmpty());
    Optional<String> name = temporary.apply(pool);
    if (name.isEmpty()) {
      return Optional.empty();
    }
    String reason = "%s is rebuilt at the same time through the same temporary pool %s";
    return cluster.pools().stream()
        .takeWhile(other -> !other.equals(pool))
        .filter(other -> temporary.apply(other).equals(name))
        .findFirst()
        .map(
            other ->
                new RejectedChange(
                    reason.formatted(Phrases.quoted(other.name()), Phrases.quoted(name.get())),
                    List.of(
                        "Either Azure refuses the second write, or both node pools are deleted while one has no stand-in."),
                    "give each node pool its own temporary_name_for_rotation",
                    pool.settings().setting(AksField.TEMPORARY_NAME),
                    List.of(other.resource().address())));
  }

  /** What hangs on a value that is known only at apply. */
  static List<NodeGroup.Undecided> undecided(AksCluster cluster, AksPool pool) {
    Settings settings = pool.settings();
    String name = Phrases.quoted(pool.name());
    List<NodeGroup.Undecided> open = new ArrayList<>();
    List<Rotations.Trigger> triggers = Rotations.of(pool, cluster.subnets());
    if (!triggers.isEmpty()
        && triggers.stream().noneMatch(Rotations.Trigger::certain)
        && settings.after(AksField.TEMPORARY_NAME).isUnset()) {
      String why =
          "node pool %s has %s; if that is a change, the apply fails for want of temporary_name_for_rotation"
              .formatted(name, triggers.get(0).cause().text());
      open.add(new NodeGroup.Undecided(NodeGroup.Question.REFUSAL, why));
    }
    if (settings.changes(AksField.COUNT)
        && settings.after(AksField.COUNT).isUnknown()
        && !settings.after(AksField.AUTOSCALING).isTrue()) {
      String why = "the size of node pool " + name + " is known only after apply";
      open.add(new NodeGroup.Undecided(NodeGroup.Question.SIZE, why));
    }
    return open;
  }

  private void noTemporaryName() {
    List<Cause> causes =
        Rotations.of(pool, cluster.subnets()).stream()
            .filter(Rotations.Trigger::certain)
            .map(Rotations.Trigger::cause)
            .toList();
    if (causes.isEmpty() || !settings.after(AksField.TEMPORARY_NAME).isUnset()) {
      return;
    }
    String reason =
        Cause.summary(causes) + " rebuilds the node pool, which needs temporary_name_for_rotation";
    String when =
        pool.inline()
            ? "The provider checks this after the cluster's other changes, so those are made first."
            : "The provider stops before any write, and the nodes stay as they are.";
    String fix =
        "set temporary_name_for_rotation to an unused pool name, or add a new node pool and move to it; see: preflight runbook";
    refusals.add(
        new RejectedChange(reason, List.of(when), fix, causes.get(0).setting(), List.of()));
  }

  private void nameInUse(String name) {
    String taken = "a node pool named " + Phrases.quoted(name) + " exists already";
    Optional<AksPool> holder =
        cluster.pools().stream()
            .filter(it -> it.nameBefore().equals(Optional.of(name)))
            .findFirst();
    if (pool.nameAfter().equals(pool.nameBefore())) {
      if (settings.action() == Action.CREATE_THEN_DELETE) {
        refuse(
            AksField.NAME,
            taken + ", and create_before_destroy makes the new one first",
            "give the new pool another name");
      }
    } else if (holder.isPresent()) {
      nameHeldBy(holder.get(), taken);
    } else if (cluster.isKnownToHavePool(name)) {
      refuse(AksField.NAME, taken + " in Azure", "import it, or choose another name");
    }
  }

  private void nameHeldBy(AksPool holder, String taken) {
    if (holder.settings().action().replaces()) {
      return;
    }
    ResourceAddress other = holder.resource().address();
    boolean leaves = !holder.settings().existsAfter();
    String race =
        "Nothing makes the create wait for the delete of " + other + ", which goes ahead.";
    refusals.add(
        new RejectedChange(
            taken,
            leaves ? List.of(race) : List.of(),
            leaves
                ? "add a moved block, if only its resource address changes"
                : "choose another name",
            settings.setting(AksField.NAME),
            holder.resource().data() ? List.of() : List.of(other)));
  }

  private void scaling() {
    boolean sent =
        settings.action().creates()
            || Stream.of(
                    AksField.AUTOSCALING, AksField.MIN_COUNT, AksField.MAX_COUNT, AksField.COUNT)
                .anyMatch(settings::changes);
    Value scales = settings.after(AksField.AUTOSCALING);
    if (!pool.isAzurerm() || !sent || scales.isUnknown()) {
      return;
    }
    int count = settings.after(AksField.COUNT).integer().orElse(0);
    int min = settings.after(AksField.MIN_COUNT).integer().orElse(0);
    boolean maxKnown = !settings.after(AksField.MAX_COUNT).isUnknown();
    int max = maxKnown ? settings.after(AksField.MAX_COUNT).integer().orElse(0) : Integer.MAX_VALUE;
    if (!scales.isTrue()) {
      if (maxKnown && (min > 0 || max > 0)) {
        refuse(
            AksField.MAX_COUNT,
            "min_count and max_count must be null while autoscaling is off",
            "remove both");
      }
    } else if (max == 0 || min > max) {
      refuse(
          AksField.MAX_COUNT,
          max == 0
              ? "autoscaling needs a max_count"
              : "min_count " + min + " is above max_count " + max,
          "set max_count to " + Math.max(1, min) + " or more");
    } else if (maxKnown && pool.inline() && settings.changes(AksField.COUNT)) {
      refuse(
          AksField.COUNT,
          "the provider does not change the default pool's node_count while autoscaling is on (%s)"
              .formatted(change(AksField.COUNT)),
          "remove node_count, or add it to ignore_changes");
    } else if (pool.inline()
        && settings.action().creates()
        && count > 0
        && (count < min || count > max)) {
      // The provider checks this for a new default pool only, and takes a count of 0 for unset.
      String bound = count < min ? "below min_count " + min : "above max_count " + max;
      refuse(
          AksField.COUNT,
          "node_count " + count + " is " + bound,
          "remove node_count, or keep it within the bounds");
    }
  }

  /**
   * AKS rolls a pool back only through a newer API than azurerm's. A lowered control plane is
   * refused first.
   */
  private void downgrade(Operation intended) {
    Value running = settings.before(AksField.POOL_VERSION);
    if (pool.isAzurerm()
        && intended.kind() == Operation.Kind.ROLL
        && Release.goesBack(running, settings.after(AksField.POOL_VERSION))
        && !cluster.isDowngraded()) {
      refuse(
          AksField.POOL_VERSION,
          "AKS does not downgrade a node pool (" + change(AksField.POOL_VERSION) + ")",
          "if the pool was upgraded outside Terraform, set its version to %s; to undo an upgrade, use AKS's pool rollback or add a pool"
              .formatted(Phrases.quoted(running.shown())));
    }
  }

  /** azapi sends the change as it is, where azurerm would rotate the pool. */
  private void immutable() {
    if (!pool.isAzurerm()
        && settings.changes(AksField.MAX_PODS)
        && Values.positive(settings.before(AksField.MAX_PODS)).isPresent()
        && Values.positive(settings.after(AksField.MAX_PODS)).isPresent()) {
      refuse(
          AksField.MAX_PODS,
          "AKS cannot make " + change(AksField.MAX_PODS) + " in a node pool that exists",
          "add a new node pool and move to it");
    }
  }

  private void unavailableSystemNodes() {
    Optional<String> amount = settings.after(AksField.MAX_UNAVAILABLE).text();
    if (amount.filter(it -> !it.matches("0+%?")).isPresent()
        && pool.isSystem()
        && (settings.isWritten(AksField.MAX_UNAVAILABLE) || settings.isWritten(AksField.MODE))) {
      refuse(
          AksField.MAX_UNAVAILABLE,
          "a system node pool cannot have " + settings.spelling(AksField.MAX_UNAVAILABLE),
          "use " + settings.spelling(AksField.MAX_SURGE) + " instead");
    }
  }

  private void tooManyNodes(Operation intended) {
    int nodes = cluster.countOf(pool);
    if (intended instanceof Operation.Roll roll && nodes + roll.pace().surge() > MAX_NODES) {
      refuse(
          AksField.MAX_SURGE,
          "%s nodes and a surge of %s are more than the %s that a node pool can hold"
              .formatted(nodes, roll.pace().surge(), MAX_NODES),
          "lower " + settings.spelling(AksField.MAX_SURGE));
    }
  }

  private String change(AksField field) {
    return settings.cause(Cause.Kind.OTHER, field).text();
  }

  private void refuse(AksField at, String reason, String fix) {
    refusals.add(new RejectedChange(reason, List.of(), fix, settings.setting(at), List.of()));
  }
}
