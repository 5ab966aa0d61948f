package dev.preflight.runbook;

import dev.preflight.io.json.Value;
import dev.preflight.terraform.Edit;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the edits that take a resource's planned changes back. */
public final class Holds {
  private Holds() {}

  /**
   * One hold for each attribute that changes.
   *
   * @param within the nested block to look at, or "" for the whole resource
   * @param free the attributes of that block which may change early
   */
  public static List<Edit> of(Resource resource, String within, Set<String> free) {
    if (!resource.existsBefore() || !resource.existsAfter()) {
      return new ArrayList<>();
    } else if (!within.isEmpty()) {
      Value before = resource.before().path(within);
      return between(resource.address(), within + ".", before, resource.after().path(within), free);
    }
    List<Edit> holds = between(resource.address(), "", resource.before(), resource.after(), free);
    resource.replacePaths().stream()
        .filter(path -> resource.after().path(path).isUnknown())
        .forEach(path -> holds.add(back(resource, path)));
    return holds;
  }

  public static Edit back(Resource resource, String path) {
    return Edit.of(Edit.Kind.HOLD, resource.address(), path, resource.before().path(path));
  }

  /** What is unknown is taken to follow from what is known. */
  static List<Edit> between(
      ResourceAddress address, String prefix, Value before, Value after, Set<String> free) {
    Value was = isBlock(before) ? before.items().get(0) : before;
    Value planned = isBlock(after) ? after.items().get(0) : after;
    List<Edit> holds = new ArrayList<>();
    for (String name : was.changedFields(planned)) {
      Value old = was.get(name);
      Value next = planned.get(name);
      // State spells an attribute that was never set as zero or false.
      boolean respelled = next.isUnset() && (old.isFalse() || old.integer().equals(Optional.of(0)));
      if (free.contains(name)
          || name.startsWith("tags")
          || name.equals("timeouts")
          || next.isUnknown()
          || respelled) {
        continue;
      }
      if (isBlock(old) && isBlock(next)) {
        holds.addAll(between(address, prefix + name + ".", old, next, Set.of()));
      } else {
        holds.add(Edit.of(Edit.Kind.HOLD, address, prefix + name, old));
      }
    }
    return holds;
  }

  private static boolean isBlock(Value value) {
    return value.items().size() == 1 && value.items().get(0) instanceof Value.Fields;
  }
}
