package dev.preflight.model;

import java.time.Duration;
import java.util.Optional;

/**
 * How a roll proceeds.
 *
 * @param surge the most extra nodes that are started ahead of the drain
 * @param batch how many old nodes go at a time
 * @param pause the least time that a batch takes, however fast its pods leave
 * @param applyTimeout how long Terraform waits; empty where it does not wait for the roll
 */
public record Pace(
    int surge, int batch, Style style, Duration pause, Optional<Duration> applyTimeout) {

  public enum Style {
    /** Every old node is cordoned before the first drain, as in an EKS managed group. */
    CORDON_ALL,
    /** Only the batch is cordoned, and new machines take its place. */
    REPLACE_BATCH,
    /** Only the batch is cordoned, and it comes back reimaged under the same names, as in AKS. */
    REIMAGE_BATCH
  }

  public int batches(int nodes) {
    return (nodes + batch - 1) / Math.max(1, batch);
  }

  public Duration leastDuration(int nodes) {
    return Duration.ofSeconds(pause.toSeconds() * batches(nodes));
  }
}
