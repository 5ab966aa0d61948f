package dev.preflight.rules.drain;

import dev.preflight.model.Phrases;
import dev.preflight.rehearsal.scheduling.Obstacle;
import dev.preflight.rehearsal.scheduling.Unplaceable;
import java.util.List;

/** Words for a pod that fits no node. */
public final class SchedulingMessages {
  private SchedulingMessages() {}

  /** Pods with the same cause are stopped by the same thing. */
  static Object cause(Unplaceable why) {
    return List.of(why.obstacle(), why.narrow());
  }

  static String summary(Unplaceable why) {
    return why.obstacle().map(SchedulingMessages::summary).orElse("no node is left");
  }

  private static String summary(Obstacle obstacle) {
    return switch (obstacle.kind()) {
      case CORDON -> "every node is cordoned";
      case TAINT -> "the nodes have the taint " + obstacle.subject();
      case NODE_SELECTOR -> "none has the labels asked for";
      case HOST_PORT -> "the host ports are taken";
      case POD_SLOTS -> "the nodes are at their limit of pods";
      case RESOURCE -> "none has enough " + obstacle.subject() + " free";
      case VOLUME_COUNT -> "the nodes are at their limit of attached volumes";
      case VOLUME -> "none is where the volume is";
      case SPREAD -> "the spread over " + obstacle.subject() + " cannot be kept";
      case AFFINITY -> "pod affinity cannot be met";
      case ANTI_AFFINITY, OTHERS_ANTI_AFFINITY -> "pod anti-affinity rules out every one";
    };
  }

  public static String fix(Unplaceable why, List<String> handLabels) {
    if (!handLabels.isEmpty()) {
      return "add "
          + Phrases.list(handLabels)
          + " to the group's labels, so that new nodes have what the old ones do";
    }
    return why.obstacle()
        .map(SchedulingMessages::fix)
        .orElse("add the new nodes in an earlier apply");
  }

  private static String fix(Obstacle obstacle) {
    return switch (obstacle.kind()) {
      case CORDON -> "give the roll a surge, or add spare nodes in an earlier apply";
      case TAINT ->
          "add a toleration for "
              + obstacle.subject()
              + " before the apply, or take the taint off the group";
      case NODE_SELECTOR ->
          "give a remaining group those labels, or change the pods' selector before the apply";
      case HOST_PORT -> "add nodes on which the port is free, or stop using a host port";
      case VOLUME_COUNT -> "add nodes, or choose a machine type that attaches more volumes";
      case POD_SLOTS -> "add nodes, or choose a machine type or setting that allows more pods";
      case RESOURCE ->
          "choose larger or more nodes, or lower the pods' " + obstacle.subject() + " requests";
      case VOLUME ->
          "keep a node in the volume's zone; data on a local volume has to be moved first";
      case SPREAD ->
          "set nodeTaintsPolicy: Honor on the constraint, so that cordoned nodes stop counting, or keep as many domains as it needs";
      case AFFINITY ->
          "let the pods that it follows run on the new nodes, or make the affinity preferred";
      case ANTI_AFFINITY, OTHERS_ANTI_AFFINITY ->
          "keep a node or zone for each of the pods, or make the anti-affinity preferred";
    };
  }

  static List<String> caveats(Unplaceable why, List<String> handLabels) {
    if (!handLabels.isEmpty()) {
      return List.of(
          "The old nodes have "
              + Phrases.list(handLabels)
              + ", but not from the plan, so new nodes will not.");
    }
    if (why.narrow()) {
      return List.of(
          "What the new nodes offer is estimated from their machine type, and the shortage is within that estimate's error.");
    }
    return why.estimated()
        ? List.of("The new nodes' allocatable resources are estimated from their machine type.")
        : List.of();
  }
}
