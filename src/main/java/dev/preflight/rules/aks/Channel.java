package dev.preflight.rules.aks;

import dev.preflight.plan.Value;
import dev.preflight.platform.aks.view.Field;
import java.util.Locale;

/** One of the two kinds of automatic upgrade, each governed by a maintenance window of its own. */
enum Channel {
  KUBERNETES(
      Field.UPGRADE_CHANNEL, "maintenance_window_auto_upgrade", "aksManagedAutoUpgradeSchedule"),
  NODE_OS(Field.OS_CHANNEL, "maintenance_window_node_os", "aksManagedNodeOSUpgradeSchedule");

  final Field field;
  final String block;
  final String schedule;

  Channel(Field field, String block, String schedule) {
    this.field = field;
    this.block = block;
    this.schedule = schedule;
  }

  /** What a setting lets AKS change unasked. Later ones reach further. */
  enum Reach {
    NOTHING(""),
    IMAGES("reimage its nodes"),
    PATCHES("upgrade it and drain every pool"),
    MINORS("upgrade it to a new minor version and drain every pool");

    final String words;

    Reach(String words) {
      this.words = words;
    }
  }

  Reach reachOf(Value setting) {
    return switch (setting.text().orElse("").toLowerCase(Locale.ROOT)) {
      case "stable", "rapid" -> Reach.MINORS;
      case "patch" -> Reach.PATCHES;
      case "node-image", "nodeimage", "securitypatch" -> Reach.IMAGES;
      // Azure's own default for the node OS is NodeImage.
      case "" -> this == NODE_OS ? Reach.IMAGES : Reach.NOTHING;
      default -> Reach.NOTHING;
    };
  }
}
