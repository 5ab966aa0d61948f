package dev.preflight.runbook;

import dev.preflight.io.json.Value;
import dev.preflight.model.GroupId;
import dev.preflight.model.NodeGroup;
import dev.preflight.rules.drain.DrainRule;
import dev.preflight.runbook.Runbook.Code;
import dev.preflight.runbook.Runbook.Passage;
import dev.preflight.terraform.Edit;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import dev.preflight.terraform.source.Diff;
import dev.preflight.terraform.source.EditedCode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The code and the Terraform state from one apply of a runbook to the next.
 *
 * <p>The code starts as it was planned. Each stage is that code again, with the lasting edits made
 * so far and with holds on whatever has to wait. So a hold that ends leaves no trace.
 */
final class Stages {
  /**
   * One apply.
   *
   * @param holds from now on, in place of those that each of these subjects had
   * @param lasting edits that stay in the code
   * @param acting the resources and module instances that it changes
   */
  record Apply(Map<GroupId, List<Edit>> holds, List<Edit> lasting, Set<ResourceAddress> acting) {
    Apply plus(List<Edit> more) {
      return new Apply(holds, Stream.concat(lasting.stream(), more.stream()).toList(), acting);
    }

    Apply with(Set<ResourceAddress> others) {
      return new Apply(
          holds,
          lasting,
          Stream.concat(acting.stream(), others.stream()).collect(Collectors.toSet()));
    }

    boolean touches(ResourceAddress address) {
      return acting.stream().anyMatch(address::isWithin);
    }
  }

  private final RunbookInput input;
  private final Set<ResourceAddress> groups;
  private final List<Edit> lasting = new ArrayList<>();
  private final Map<GroupId, List<Edit>> holds = new LinkedHashMap<>();
  private final Map<ResourceAddress, Value> state = new HashMap<>();
  private List<Edit> made = List.of();
  private EditedCode code;
  private boolean begun;

  Stages(RunbookInput input) {
    this.input = input;
    groups =
        input.sites().stream()
            .flatMap(it -> it.cluster().groups().stream())
            .map(NodeGroup::address)
            .collect(Collectors.toSet());
    code = input.sources().edit(List.of());
  }

  boolean hasBegun() {
    return begun;
  }

  void hold(GroupId subject, List<Edit> edits) {
    holds.put(subject, edits);
  }

  List<Edit> holdsOf(GroupId subject) {
    return holds.getOrDefault(subject, List.of());
  }

  /** In place of a subject's holds: what they held now goes as planned, whatever else is held. */
  List<Edit> released(GroupId subject, List<Edit> overriding) {
    return holdsOf(subject).stream()
        .filter(
            it -> it.kind() == Edit.Kind.HOLD && overriding.stream().noneMatch(it::isAtSamePlace))
        .map(it -> Edit.of(Edit.Kind.KEEP, it.address(), it.path(), Value.ABSENT))
        .toList();
  }

  /**
   * What preflight would say of this apply, if it came next and after the {@code earlier} edits.
   * Its drains are left to a {@link Forecast}.
   */
  Outlook trial(Apply change, List<Edit> earlier) {
    return input.judge().plan(project(change, earlier), rule -> !(rule instanceof DrainRule));
  }

  private Plan project(Apply change, List<Edit> earlier) {
    return new Projection(input.plan(), editsAfter(change.plus(earlier)))
        .plan(
            resource -> {
              Value now = state.getOrDefault(resource.address(), resource.before());
              for (Edit edit : earlier) {
                if (edit.address().equals(resource.address())) {
                  now = Projection.put(now, edit.path(), edit.value());
                }
              }
              if (resource.data() || resource.action() == Action.UNPLANNED) {
                return resource;
              } else if (change.touches(resource.address())) {
                return now == Value.ABSENT && !resource.existsAfter()
                    ? null
                    : Projection.with(resource, now, resource.after());
              } else if (now != Value.ABSENT) {
                return Projection.with(resource, now, now);
              }
              return groups.contains(resource.address()) || !resource.existsAfter()
                  ? null
                  : resource;
            });
  }

  /** Notes settings that an apply has put in force without touching a node. */
  void settle(List<Edit> settings) {
    for (Edit edit : settings) {
      Optional<Resource> resource = input.plan().at(edit.address());
      if (resource.isPresent()) {
        Value now = state.getOrDefault(edit.address(), resource.get().before());
        boolean gone = edit.kind() == Edit.Kind.REMOVE;
        state.put(
            edit.address(), gone ? Value.ABSENT : Projection.put(now, edit.path(), edit.value()));
      }
    }
  }

  /** Moves on by one apply, and gives its patch with what has to be done by hand. */
  Passage advance(String text, Apply change, List<String> commands) {
    for (Resource resource : project(change, List.of()).resources()) {
      if (change.touches(resource.address())) {
        state.put(resource.address(), Projection.known(resource.after(), resource.before()));
      }
    }
    List<Edit> edits = editsAfter(change);
    EditedCode next = input.sources().edit(edits);
    Optional<Diff> patch = next.since(code);
    List<String> byHand = new ArrayList<>();
    for (Edit edit : made) {
      if (!edits.contains(edit)
          && code.needed(edit)
          && !edit.isForAPerson()
          && (patch.isEmpty() || code.refused().containsKey(edit))) {
        byHand.add("By hand, undo the earlier edit to " + edit.instruction() + ".");
      }
    }
    for (Edit edit : edits) {
      String why =
          next.refused()
              .getOrDefault(
                  edit, patch.isEmpty() ? "the patch would show a secret or user data" : "");
      if (!made.contains(edit) && next.needed(edit) && !why.isEmpty()) {
        byHand.add("By hand, " + input.byHand(edit, why) + ".");
      }
    }
    String first =
        begun
            ? ""
            : " This apply also makes the plan's other changes"
                + (patch.filter(Diff::isEmpty).isPresent() && byHand.isEmpty()
                    ? "."
                    : "; the patch holds back what has to wait.");
    List<Code> blocks = new ArrayList<>();
    patch
        .filter(it -> !it.isEmpty())
        .ifPresent(it -> blocks.add(new Code(Runbook.Language.DIFF, it.lines())));
    blocks.add(Code.shell(commands));
    lasting.addAll(change.lasting());
    holds.putAll(change.holds());
    made = edits;
    code = next;
    begun = true;
    return new Passage(
        text
            + first
            + patch
                .filter(Diff::lacksContext)
                .map(it -> " This patch needs " + it.command() + ".")
                .orElse(""),
        byHand,
        blocks);
  }

  private List<Edit> editsAfter(Apply change) {
    Map<GroupId, List<Edit>> waiting = new LinkedHashMap<>(holds);
    waiting.putAll(change.holds());
    return Stream.of(
            lasting.stream(),
            change.lasting().stream(),
            waiting.values().stream().flatMap(List::stream))
        .flatMap(it -> it)
        .toList();
  }
}
