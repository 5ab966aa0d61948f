package dev.preflight.rehearsal;

import dev.preflight.rehearsal.scheduling.NodeConstraints;
import dev.preflight.rehearsal.world.Host;
import dev.preflight.rehearsal.world.Replica;
import java.util.List;

/** Something that adds a node when a pod fits nowhere. */
interface Supply {

  /** Who adds the node, and to what, as a line of evidence. */
  String description();

  /** The nodes that it could add for this pod now, under the given name. */
  List<Host> offers(Replica pod, NodeConstraints constraints, String name);

  void taken(Host host);
}
