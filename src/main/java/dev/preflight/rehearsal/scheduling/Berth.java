package dev.preflight.rehearsal.scheduling;

import dev.preflight.rehearsal.world.Host;
import dev.preflight.rehearsal.world.Replica;
import java.util.List;

/** Where a pod goes, and the pods of lower priority that are deleted to make room for it. */
public record Berth(Host host, List<Replica> victims) {}
