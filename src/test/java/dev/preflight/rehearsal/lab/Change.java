package dev.preflight.rehearsal.lab;

import dev.preflight.kube.Node;
import dev.preflight.model.Draining;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.Operation;
import dev.preflight.model.Pace;
import dev.preflight.terraform.plan.ResourceAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What an apply does to one group. {@code max} is how far an autoscaler may grow it. */
public record Change(
    Optional<Pool> before,
    Optional<Pool> after,
    Operation operation,
    int max,
    boolean estimated,
    boolean userData) {

  private Change(Pool before, Pool after, Operation operation) {
    this(Optional.ofNullable(before), Optional.ofNullable(after), operation, 0, false, false);
  }

  public static Change keep(Pool pool) {
    return edit(pool, pool);
  }

  public static Change edit(Pool before, Pool after) {
    return new Change(before, after, new Operation.Untouched());
  }

  public static Change add(Pool pool) {
    return new Change(null, pool, new Operation.Add());
  }

  /** One node at a time, with a full set of new nodes up first. */
  public static Change roll(Pool pool) {
    return roll(pool, pool.size(), 1, Pace.Style.CORDON_ALL, Draining.PdbHandling.HONOURED);
  }

  public static Change roll(
      Pool pool, int surge, int batch, Pace.Style style, Draining.PdbHandling budgets) {
    Pace pace = new Pace(surge, batch, style, Duration.ofMinutes(1), Optional.empty());
    return new Change(
        pool, pool, new Operation.Roll(List.of(), draining(budgets), pace, Optional.empty()));
  }

  public static Change replace(Pool before, Pool after, boolean createFirst) {
    return new Change(
        before,
        after,
        new Operation.Replace(List.of(), draining(Draining.PdbHandling.OUTWAITED), createFirst));
  }

  public static Change rotate(Pool pool) {
    return new Change(
        pool,
        pool,
        new Operation.Rotate(List.of(), draining(Draining.PdbHandling.UNPROMISED), "temporary"));
  }

  public static Change remove(Pool pool) {
    return new Change(
        pool, null, new Operation.Remove(List.of(), draining(Draining.PdbHandling.OUTWAITED)));
  }

  public static Change shrink(Pool pool, int by) {
    return new Change(
        pool,
        pool.sized(pool.size() - by),
        new Operation.Shrink(List.of(), draining(Draining.PdbHandling.OUTWAITED), by));
  }

  /** With a limit on each drain, and for a roll on the apply. */
  public Change limitedTo(Duration drain, Duration apply) {
    Draining old = ((Operation.Disruptive) operation).draining();
    Draining limited =
        new Draining(old.pdbs(), old.explanation(), Optional.of(drain), Optional.empty());
    Operation timed =
        operation instanceof Operation.Roll roll
            ? new Operation.Roll(
                List.of(),
                limited,
                new Pace(
                    roll.pace().surge(),
                    roll.pace().batch(),
                    roll.pace().style(),
                    roll.pace().pause(),
                    Optional.of(apply)),
                roll.then())
            : new Operation.Replace(List.of(), limited, true);
    return new Change(before, after, timed, max, estimated, userData);
  }

  public Change growingTo(int nodes) {
    return new Change(before, after, operation, nodes, estimated, userData);
  }

  public Change withEstimatedSize() {
    return new Change(before, after, operation, max, true, userData);
  }

  public Change withUserData() {
    return new Change(before, after, operation, max, estimated, true);
  }

  private static Draining draining(Draining.PdbHandling budgets) {
    return new Draining(
        budgets, "Budgets are " + budgets + ".", Optional.empty(), Optional.empty());
  }

  NodeGroup group(List<Node> nodes) {
    String name = before.or(() -> after).orElseThrow().name();
    return NodeGroup.of(
            new ResourceAddress("group." + name),
            name,
            before.map(pool -> pool.shape(max, false, userData)),
            after.map(pool -> pool.shape(max, estimated, userData)),
            operation,
            nodes.stream()
                .filter(node -> node.label(Pool.GROUP).equals(before.map(Pool::name)))
                .toList())
        .selectedBy(Pool.GROUP);
  }
}
