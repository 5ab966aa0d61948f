package dev.preflight.model;

import java.util.List;
import java.util.Optional;

/** What the platform does to a group's nodes in this apply. */
public sealed interface Operation {

  default List<Cause> causes() {
    return List.of();
  }

  /** An operation in which existing nodes go, and their pods with them. */
  sealed interface Disruptive extends Operation {
    Draining draining();
  }

  record Untouched() implements Operation {}

  /** A new group. */
  record Add() implements Operation {}

  /**
   * Nodes are replaced a few at a time.
   *
   * @param then a size lowered in the same apply, which takes effect after the roll
   */
  record Roll(List<Cause> causes, Draining draining, Pace pace, Optional<Shrink> then)
      implements Disruptive {}

  /** A temporary group comes, the old one goes, the final one comes, the temporary one goes. */
  record Rotate(List<Cause> causes, Draining draining, String temporaryName)
      implements Disruptive {}

  /** The whole group goes at once, after its successor is up or before it is begun. */
  record Replace(List<Cause> causes, Draining draining, boolean createFirst)
      implements Disruptive {}

  record Remove(List<Cause> causes, Draining draining) implements Disruptive {}

  /** The size is lowered by {@code nodes}, and the platform picks which ones go. */
  record Shrink(List<Cause> causes, Draining draining, int nodes) implements Disruptive {}
}
