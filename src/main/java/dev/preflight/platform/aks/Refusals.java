package dev.preflight.platform.aks;

import dev.preflight.model.Cause;
import dev.preflight.model.Operation;
import dev.preflight.model.Phrases;
import dev.preflight.model.Refusal;
import dev.preflight.model.Setting;
import dev.preflight.plan.Action;
import dev.preflight.plan.Value;
import dev.preflight.platform.aks.view.AksPool;
import dev.preflight.platform.aks.view.Field;
import dev.preflight.platform.aks.view.Release;
import dev.preflight.platform.aks.view.Settings;
import dev.preflight.platform.aks.view.Values;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Changes to a pool that plan cleanly and then fail, each before any of its nodes is touched. */
final class Refusals {
  private static final int MAX_NODES = 1000;

  private final Site site;
  private final AksPool pool;
  private final Settings settings;

  private Refusals(Site site, AksPool pool) {
    this.site = site;
    this.pool = pool;
    this.settings = pool.settings();
  }

  static List<Refusal> of(Site site, AksPool pool, Operation intended) {
    if (!pool.settings().existsAfter()
        || (!pool.settings().action().changes() && intended instanceof Operation.Untouched)) {
      return List.of();
    }
    Refusals checks = new Refusals(site, pool);
    return Stream.of(
            checks.noTemporaryName(),
            checks.nameInUse(),
            checks.scaling().or(checks::startsOutOfBounds),
            checks.downgrade(intended),
            checks.immutable(),
            checks.unavailableSystemNodes(),
            checks.tooManyNodes(intended))
        .flatMap(Optional::stream)
        .toList();
  }

  private Optional<Refusal> noTemporaryName() {
    List<Cause> causes =
        Rotations.of(pool, site.subnets()).stream()
            .filter(Rotations.Trigger::certain)
            .map(Rotations.Trigger::cause)
            .toList();
    if (causes.isEmpty() || !settings.after(Field.TEMPORARY_NAME).isUnset()) {
      return Optional.empty();
    }
    return Optional.of(
        new Refusal(
            Cause.summary(causes) + " rebuilds the pool, which needs temporary_name_for_rotation",
            List.of(
                pool.inline()
                    ? "The provider checks this after the cluster's other changes, so those are made first."
                    : "The provider stops before any write, and the nodes stay as they are."),
            "set temporary_name_for_rotation to an unused pool name, or add a new pool and move to it; see: preflight runbook",
            causes.get(0).setting(),
            List.of()));
  }

  private Optional<Refusal> nameInUse() {
    Optional<String> name = pool.nameAfter();
    if (!settings.action().creates()
        || name.isEmpty()
        || !site.cluster().survives()
        || !pool.isAzurerm()) {
      return Optional.empty();
    }
    Setting setting = settings.setting(Field.NAME);
    String taken = "a pool named " + Phrases.quoted(name.get()) + " exists already";
    if (name.equals(pool.nameBefore())) {
      return settings.action() == Action.CREATE_THEN_DELETE
          ? refusal(
              taken + ", and create_before_destroy makes the new one first",
              "give the new pool another name",
              setting)
          : Optional.empty();
    }
    List<AksPool> holders =
        site.cluster().pools().stream().filter(other -> other.nameBefore().equals(name)).toList();
    if (holders.isEmpty()) {
      return site.livePools().stream().anyMatch(it -> it.name().equals(name.get()))
          ? refusal(taken + " in Azure", "import it, or choose another name", setting)
          : Optional.empty();
    }
    AksPool holder = holders.get(0);
    if (holder.settings().action().replaces()) {
      return Optional.empty();
    }
    boolean leaves = !holder.settings().existsAfter();
    return Optional.of(
        new Refusal(
            taken,
            leaves
                ? List.of(
                    "Nothing makes the create wait for the delete of "
                        + holder.resource().address()
                        + ", which goes ahead.")
                : List.of(),
            leaves
                ? "add a moved block, if only its Terraform address changes"
                : "choose another name",
            setting,
            holder.resource().data() ? List.of() : List.of(holder.resource().address())));
  }

  private Optional<Refusal> scaling() {
    boolean sent =
        settings.action().creates()
            || Stream.of(Field.AUTOSCALING, Field.MIN_COUNT, Field.MAX_COUNT, Field.COUNT)
                .anyMatch(settings::changes);
    Value scales = settings.after(Field.AUTOSCALING);
    if (!pool.isAzurerm()
        || !sent
        || scales.isUnknown()
        || settings.after(Field.MAX_COUNT).isUnknown()) {
      return Optional.empty();
    }
    int min = settings.after(Field.MIN_COUNT).integer().orElse(0);
    int max = settings.after(Field.MAX_COUNT).integer().orElse(0);
    if (!scales.isTrue()) {
      return min > 0 || max > 0
          ? refusal(
              "min_count and max_count must be null while autoscaling is off",
              "remove both",
              settings.setting(Field.MAX_COUNT))
          : Optional.empty();
    }
    if (max == 0 || min > max) {
      return refusal(
          max == 0
              ? "autoscaling needs a max_count"
              : "min_count " + min + " is above max_count " + max,
          "set max_count to " + Math.max(1, min) + " or more",
          settings.setting(Field.MAX_COUNT));
    }
    return pool.inline() && settings.changes(Field.COUNT)
        ? refusal(
            "the provider does not change the default pool's node_count while autoscaling is on ("
                + settings.cause(Cause.Kind.OTHER, Field.COUNT).text()
                + ")",
            "remove node_count, or add it to ignore_changes",
            settings.setting(Field.COUNT))
        : Optional.empty();
  }

  /** The provider checks this for a new default pool only, and takes a count of 0 for unset. */
  private Optional<Refusal> startsOutOfBounds() {
    int count = settings.after(Field.COUNT).integer().orElse(0);
    int min = settings.after(Field.MIN_COUNT).integer().orElse(0);
    int max = settings.after(Field.MAX_COUNT).integer().orElse(Integer.MAX_VALUE);
    boolean checked =
        pool.inline()
            && pool.isAzurerm()
            && settings.action().creates()
            && settings.after(Field.AUTOSCALING).isTrue();
    return checked && count > 0 && (count < min || count > max)
        ? refusal(
            "node_count "
                + count
                + " is "
                + (count < min ? "below min_count " + min : "above max_count " + max),
            "remove node_count, or keep it within the bounds",
            settings.setting(Field.COUNT))
        : Optional.empty();
  }

  /**
   * AKS rolls a pool back only through a newer API than azurerm's. A lowered control plane is
   * refused first.
   */
  private Optional<Refusal> downgrade(Operation intended) {
    Value running = settings.before(Field.POOL_VERSION);
    boolean lowered =
        pool.isAzurerm()
            && intended instanceof Operation.Roll
            && Release.goesBack(running, settings.after(Field.POOL_VERSION));
    return lowered && !site.cluster().isDowngraded()
        ? refusal(
            "AKS does not downgrade a pool ("
                + settings.cause(Cause.Kind.VERSION, Field.POOL_VERSION).text()
                + ")",
            "if the pool was upgraded outside Terraform, set its version to "
                + Phrases.quoted(running.shown())
                + "; to undo an upgrade, use AKS's pool rollback or add a pool",
            settings.setting(Field.POOL_VERSION))
        : Optional.empty();
  }

  /** azapi sends the change as it is, where azurerm would rotate the pool. */
  private Optional<Refusal> immutable() {
    boolean changed =
        !pool.isAzurerm()
            && settings.changes(Field.MAX_PODS)
            && Values.positive(settings.before(Field.MAX_PODS)).isPresent()
            && Values.positive(settings.after(Field.MAX_PODS)).isPresent();
    return changed
        ? refusal(
            "AKS cannot make "
                + settings.cause(Cause.Kind.OTHER, Field.MAX_PODS).text()
                + " in a pool that exists",
            "add a new pool and move to it",
            settings.setting(Field.MAX_PODS))
        : Optional.empty();
  }

  private Optional<Refusal> unavailableSystemNodes() {
    boolean set =
        settings.after(Field.MAX_UNAVAILABLE).text().filter(it -> !it.matches("0+%?")).isPresent();
    return set
            && pool.isSystem()
            && (settings.isWritten(Field.MAX_UNAVAILABLE) || settings.isWritten(Field.MODE))
        ? refusal(
            "a system pool cannot have " + settings.spelling(Field.MAX_UNAVAILABLE),
            "use " + settings.spelling(Field.MAX_SURGE) + " instead",
            settings.setting(Field.MAX_UNAVAILABLE))
        : Optional.empty();
  }

  private Optional<Refusal> tooManyNodes(Operation intended) {
    int nodes = site.countOf(pool);
    return intended instanceof Operation.Roll roll && nodes + roll.pace().surge() > MAX_NODES
        ? refusal(
            nodes
                + " nodes and a surge of "
                + roll.pace().surge()
                + " are more than the "
                + MAX_NODES
                + " that a pool can hold",
            "lower " + settings.spelling(Field.MAX_SURGE),
            settings.setting(Field.MAX_SURGE))
        : Optional.empty();
  }

  private static Optional<Refusal> refusal(String reason, String fix, Setting setting) {
    return Optional.of(new Refusal(reason, List.of(), fix, setting, List.of()));
  }
}
