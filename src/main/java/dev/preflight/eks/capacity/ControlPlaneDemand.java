package dev.preflight.eks.capacity;

import dev.preflight.model.AttributeRef;
import dev.preflight.model.Requester;
import dev.preflight.model.SubnetLoad.Demand;
import dev.preflight.model.SubnetLoad.Need;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.List;

/** The IP addresses that EKS itself wants in the cluster's subnets. */
final class ControlPlaneDemand {
  private static final String SUBNETS = "vpc_config.subnet_ids";
  private static final Need FOR_UPDATE = new Need(5, 0);
  private static final Need DOCUMENTED_MINIMUM = new Need(6, 0);

  /** Node groups wait for their cluster, so this stage coincides with none of theirs. */
  private static final int STAGE = 0;

  private ControlPlaneDemand() {}

  /** Every subnet that {@link #add} would look at. */
  static List<String> subnets(Resource cluster) {
    List<String> ids = new ArrayList<>();
    if (upgrades(cluster)) {
      ids.addAll(cluster.before().path(SUBNETS).texts());
    }
    if (attachesAnew(cluster)) {
      ids.addAll(cluster.after().path(SUBNETS).texts());
    }
    return ids;
  }

  static void add(Resource cluster, String quoted, SubnetLedger ledger) {
    if (attachesAnew(cluster)) {
      String subject = (cluster.existsBefore() ? "Changing the network of " : "Creating ") + quoted;
      Demand demand =
          new Demand(
              AttributeRef.of(cluster, SUBNETS),
              Requester.controlPlane(subject),
              FOR_UPDATE,
              DOCUMENTED_MINIMUM,
              STAGE - 1,
              List.of(
                  "EKS refuses a cluster subnet with fewer than 5 free IP addresses, and documents 6"),
              "leave that subnet out of vpc_config.subnet_ids, keeping one in each zone");
      for (String id : cluster.after().path(SUBNETS).texts()) {
        ledger.add(List.of(id), demand, List.of());
      }
    }
    if (upgrades(cluster)) {
      addUpgrade(cluster, "Upgrading the control plane of " + quoted, ledger);
    }
  }

  /** The version changes before the subnets do, so the old ones must have the room. */
  private static void addUpgrade(Resource cluster, String subject, SubnetLedger ledger) {
    List<String> ids = cluster.before().path(SUBNETS).texts().stream().sorted().toList();
    AttributeRef setting = AttributeRef.of(cluster, SUBNETS);
    List<String> sums =
        List.of(
            "an upgrade makes new ENIs with up to 5 IP addresses, in any of the cluster's subnets");
    String fix =
        "move vpc_config.subnet_ids to roomier subnets of the same zones in an earlier apply (this one upgrades first)";
    Requester requester = Requester.controlPlane(subject);
    Demand pooled = new Demand(setting, requester, FOR_UPDATE, FOR_UPDATE, STAGE, sums, fix);
    if (ids.isEmpty()) {
      ledger.addUnplaced(pooled, "the plan does not show the cluster's subnets");
      return;
    }
    ledger.add(ids, pooled, List.of());
    if (ids.size() > 1) {
      Demand ifPicked = new Demand(setting, requester, Need.NONE, FOR_UPDATE, STAGE, sums, fix);
      ids.forEach(id -> ledger.add(List.of(id), ifPicked, List.of()));
    }
  }

  private static boolean upgrades(Resource cluster) {
    return cluster.action() == Action.UPDATE && cluster.changes("version");
  }

  private static boolean attachesAnew(Resource cluster) {
    return cluster.action() == Action.CREATE
        || (cluster.action() == Action.UPDATE
            && (cluster.changes(SUBNETS) || cluster.changes("vpc_config.security_group_ids")));
  }
}
