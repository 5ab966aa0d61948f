package dev.preflight.terraform.source;

import dev.preflight.terraform.Edit;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import dev.preflight.terraform.source.HclText.Entry;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Carries edits out in memory. A rewrite is kept only if tracing the new code shows that it gives
 * the attribute its value, and that it reaches no resource which it should not.
 */
final class CodeEditor {
  private static final String NOT_OWN = "it finds no line for that in the code of this root";

  private static final int MAX_NESTING = 6;

  private final Plan plan;
  private final List<Edit> edits;
  private final Revision planned;
  private final Set<ResourceAddress> resources = new LinkedHashSet<>();
  private final Map<String, String> references = new HashMap<>();
  private Revision code;

  CodeEditor(Plan plan, Revision planned, List<Edit> edits) {
    this.plan = plan;
    this.edits = edits;
    this.planned = planned;
    code = planned;
    for (Resource resource : plan.resources()) {
      if (!resource.data() && resource.existsAfter()) {
        resources.add(resource.address());
        if (resource.address().modules().isEmpty() && resource.type().endsWith("_subnet")) {
          resource
              .after()
              .get("id")
              .text()
              .ifPresent(id -> references.put(id, resource.address() + ".id"));
        }
      }
    }
  }

  EditedCode result() {
    Map<Edit, String> refused = new LinkedHashMap<>();
    Set<Edit> needless = new HashSet<>();
    for (Edit edit : edits) {
      if (edit.onlyIfPinned() && !isPinned(edit)) {
        needless.add(edit);
      } else {
        attempt(edit).ifPresent(why -> refused.put(edit, why));
      }
    }
    return new EditedCode(code.files, refused, needless, plan.secrets());
  }

  /** Empty if it was made, and otherwise the reason. */
  private Optional<String> attempt(Edit edit) {
    Optional<String> refusal =
        switch (edit.kind()) {
          case SET, HOLD -> set(edit);
          case KEEP -> Optional.empty();
          case COPY -> copy(edit.address(), edit.to());
          case LIFT -> lift(edit);
          case MOVE -> move(edit.address(), edit.to());
          case REMOVE -> remove(edit.address());
        };
    return refusal.filter(
        why -> edit.otherwise().map(other -> attempt(other).isPresent()).orElse(true));
  }

  private Optional<String> set(Edit edit) {
    if (isMet(code, edit) || !edit.isWritten()) {
      return Optional.empty();
    } else if (edit.value().hasUnknown() || edit.value().hasSensitive()) {
      return Optional.of("it does not have the value to write");
    }
    Set<ResourceAddress> reached = new TreeSet<>();
    Optional<Revision> found =
        search(code, edit, reached)
            .or(
                () ->
                    code.find(edit.address())
                        .flatMap(it -> new Rewrites(code, it, edit).withNewInput())
                        .flatMap(it -> search(it, edit, reached)));
    return found.isEmpty() && !reached.isEmpty() ? alsoChanges(reached) : adopt(found);
  }

  private Optional<Revision> search(Revision from, Edit edit, Set<ResourceAddress> reached) {
    for (Rewrites.Rewrite way :
        from.find(edit.address()).stream()
            .flatMap(it -> new Rewrites(from, it, edit).all())
            .toList()) {
      Revision next = way.written().apply(Map.of());
      Traced value = next.trace(edit.address(), edit.path());
      // Where the module's logic is out of sight, only an input of a like name is trusted, and no
      // switch.
      if (Agreement.mayBe(value, edit.value())
          && (value.isCertain()
              || (isNamesake(way.key(), edit.path())
                  && switches(value) >= switches(from.trace(edit.address(), edit.path()))))) {
        List<ResourceAddress> others =
            reachedBy(next, (address, argument) -> mayFollow(next, edit, address, argument));
        if (others.isEmpty()) {
          return Optional.of(way.written().apply(references));
        }
        reached.addAll(others);
      }
    }
    return Optional.empty();
  }

  private List<ResourceAddress> reachedBy(
      Revision next, BiPredicate<ResourceAddress, String> allowed) {
    return resources.stream()
        .filter(
            address ->
                !code.differences(next, address).stream().allMatch(it -> allowed.test(address, it)))
        .toList();
  }

  private boolean mayFollow(Revision next, Edit edit, ResourceAddress address, String argument) {
    if (address.equals(edit.address()) && concerns(edit, argument)) {
      return true;
    }
    List<Edit> own =
        edits.stream()
            .filter(it -> it.address().equals(address) && concerns(it, argument))
            .toList();
    if (!own.isEmpty()) {
      return own.stream()
          .allMatch(
              it ->
                  it.kind() != Edit.Kind.KEEP
                      && (it.value().isUnknown()
                          || (it.onlyIfPinned() && !isPinned(it))
                          || isMet(next, it)
                          || (it.kind() == edit.kind()
                              && it.kind() == Edit.Kind.HOLD
                              && edits.indexOf(it) > edits.indexOf(edit))));
    }
    Optional<Resource> resource = plan.at(address);
    boolean derived = address.equals(edit.address()) && !next.trace(address, argument).isCertain();
    // An add-on's version, for one, may follow the cluster's and still come out the same.
    boolean takenBack =
        edit.kind() == Edit.Kind.HOLD
            && (resource.filter(it -> it.changes(argument) || it.action().creates()).isPresent()
                || (!isWhollyKnown(next.trace(address, argument), 0)
                    && edits.stream().noneMatch(it -> it.address().equals(address))));
    return derived || takenBack;
  }

  private static boolean isWhollyKnown(Traced value, int depth) {
    return value.isCertain()
        && depth < MAX_NESTING
        && value.members().values().stream().allMatch(it -> isWhollyKnown(it.value(), depth + 1));
  }

  private boolean isPinned(Edit edit) {
    return code.trace(edit.address(), edit.path()).options().stream()
        .anyMatch(
            it ->
                it.origin().isPresent()
                    && it.text().filter(text -> !text.matches("|true|false")).isPresent());
  }

  private static boolean concerns(Edit edit, String argument) {
    return edit.path().equals(argument) || edit.path().startsWith(argument + ".");
  }

  /** A value that is looked up, as an AMI by version, is held once what it hangs on is. */
  private boolean isMet(Revision revision, Edit edit) {
    Traced value = revision.trace(edit.address(), edit.path());
    if (value.isCertain()) {
      return Agreement.mayBe(value, edit.value());
    } else if (revision.differs(planned, edit.address(), edit.path())) {
      return Agreement.mayBe(value, edit.value())
          || (edit.kind() == Edit.Kind.HOLD
              && value.options().stream().anyMatch(it -> !it.isCertain()));
    }
    return plan.at(edit.address())
        .filter(it -> !it.after().path(edit.path()).differsFrom(edit.value()))
        .isPresent();
  }

  private Optional<String> copy(ResourceAddress from, ResourceAddress to) {
    ResourceAddress.Step last = to.steps().get(to.steps().size() - 1);
    boolean sameBlock = from.block().equals(to.block());
    Optional<Revision> next =
        rewriteDeclaration(
                from,
                (text, entry) ->
                    text.withCopy(entry, sameBlock ? last.key().orElse("") : last.name()))
            .filter(
                it ->
                    from.modulePrefix().equals(to.modulePrefix())
                        && it.find(to)
                            .filter(copy -> !sameBlock || copy.entry().isPresent())
                            .isPresent());
    if (next.isEmpty()) {
      return Optional.of(NOT_OWN);
    }
    List<ResourceAddress> others = reachedBy(next.get(), (address, argument) -> false);
    if (!others.isEmpty()) {
      return alsoChanges(others);
    }
    code = next.get();
    List<ResourceAddress> copied = resources.stream().filter(it -> it.isWithin(from)).toList();
    copied.forEach(it -> resources.add(it.rebased(from, to)));
    return copied.stream()
        .filter(it -> !it.equals(from))
        .flatMap(it -> rename(it, it.rebased(from, to)).stream())
        .findFirst();
  }

  /** A role or a launch template with a fixed name cannot be made twice. */
  private Optional<String> rename(ResourceAddress original, ResourceAddress copy) {
    if (edits.stream().anyMatch(it -> it.address().equals(copy) && it.path().equals("name"))) {
      return Optional.empty();
    }
    return code.trace(original, "name")
        .text()
        .filter(name -> code.trace(copy, "name").is(name))
        .flatMap(name -> set(Edit.set(copy, "name", name + "-2")));
  }

  private Optional<String> lift(Edit edit) {
    String header = "resource \"" + edit.to().block().replace(".", "\" \"") + "\"";
    String parent = edit.address().text().substring(edit.address().modulePrefix().length()) + ".id";
    Optional<Revision> next =
        rewriteDeclaration(
                edit.address(),
                (text, entry) ->
                    entry
                        .block()
                        .flatMap(it -> it.get(edit.path()))
                        .map(
                            nested ->
                                text.withLifted(
                                    entry,
                                    nested,
                                    header,
                                    edit.value().texts(),
                                    edit.note(),
                                    parent))
                        .orElse(""))
            .filter(it -> it.find(edit.to()).isPresent() && edit.address().key().isEmpty());
    next.ifPresent(any -> resources.add(edit.to()));
    return adopt(next);
  }

  private Optional<String> adopt(Optional<Revision> next) {
    next.ifPresent(it -> code = it);
    return next.isPresent() ? Optional.empty() : Optional.of(NOT_OWN);
  }

  private Optional<String> remove(ResourceAddress address) {
    Optional<Revision> next = rewriteDeclaration(address, HclText::without);
    if (next.isEmpty()) {
      return Optional.of(NOT_OWN);
    }
    boolean entry = code.find(address).filter(Instance::hasForEach).isPresent();
    String key =
        entry
            ? "(\\["
                + Pattern.quote(HclLiteral.quoted(address.key().orElse("")))
                + "]|\\."
                + Pattern.quote(address.key().orElse(""))
                + "(?![\\w-]))"
            : "(?![\\w-])";
    Pattern mention =
        Pattern.compile("(?m)^[^#\\n]*(?<![\\w.])" + Pattern.quote(address.block()) + key);
    Optional<String> user =
        code.find(address).stream()
            .flatMap(it -> it.scope().code().files().stream())
            .filter(
                file ->
                    file.isEditable()
                        && mention
                            .matcher(next.get().files.getOrDefault(file.name(), file).content())
                            .find())
            .map(file -> file.name() + " refers to it")
            .findFirst();
    // What the same map entry makes, such as a launch template, goes with it.
    List<ResourceAddress> others =
        reachedBy(
            next.get(),
            (other, argument) ->
                other.isWithin(address)
                    || (entry
                        && other.steps().stream()
                            .anyMatch(step -> step.key().equals(address.key()))));
    if (user.isEmpty() && others.isEmpty()) {
      code = next.get();
      resources.removeIf(it -> it.isWithin(address));
    }
    return others.isEmpty() ? user : alsoChanges(others);
  }

  /** Rewrites the map entry or the block that makes this instance and no other. */
  private Optional<Revision> rewriteDeclaration(
      ResourceAddress address, BiFunction<HclText, Entry, String> rewrite) {
    Instance instance = code.find(address).orElse(null);
    if (instance == null) {
      return Optional.empty();
    }
    boolean keyed = instance.hasForEach();
    boolean alone =
        resources.stream()
            .allMatch(
                other ->
                    other.isWithin(address)
                        || code.find(other).stream()
                            .flatMap(Instance::outwards)
                            .noneMatch(it -> it.block().spot().equals(instance.block().spot())));
    return (keyed
            ? instance.entry().flatMap(Traced.Member::entry)
            : instance.block().spot().filter(any -> alone))
        .filter(code::mayEdit)
        .flatMap(
            line ->
                line.file().layout().entriesOn(line.line()).stream()
                    .filter(
                        it ->
                            keyed
                                ? address.key().equals(Optional.of(it.key()))
                                : it.block().isPresent()
                                    || (line.file().isJson()
                                        && address.block().endsWith("." + it.key())))
                    .reduce((inner, outer) -> outer)
                    .map(it -> code.with(line.file(), rewrite.apply(line.file().layout(), it))))
        .filter(next -> !next.equals(code));
  }

  private Optional<String> move(ResourceAddress from, ResourceAddress to) {
    List<String> block =
        HclLiteral.block("moved", new TreeMap<>(Map.of("from", from.text(), "to", to.text())));
    Optional<Revision> next =
        code.find(to).stream()
            .flatMap(Instance::outwards)
            .reduce((inner, outer) -> outer)
            .flatMap(it -> it.block().spot())
            .filter(code::mayEdit)
            .map(
                line ->
                    code.with(
                        line.file(), line.file().layout().withBlockBefore(line.line(), block)))
            .filter(it -> !it.equals(code));
    return adopt(next);
  }

  private static long switches(Traced value) {
    return value.options().stream().filter(it -> it.is(true) || it.is(false)).count();
  }

  /** As kubernetes_version is to version, or ami_id to image_id. */
  private static boolean isNamesake(String input, String path) {
    String[] wanted = path.substring(path.lastIndexOf('.') + 1).split("_", -1);
    String[] words = input.split("_", -1);
    return words.length <= wanted.length + 1
        && words[words.length - 1].matches(Pattern.quote(wanted[wanted.length - 1]) + "s?");
  }

  private static Optional<String> alsoChanges(Collection<ResourceAddress> others) {
    String first =
        others.stream().limit(3).map(ResourceAddress::text).collect(Collectors.joining(", "));
    String more = others.size() > 3 ? " and " + (others.size() - 3) + " more" : "";
    return Optional.of("that would also change " + first + more);
  }
}
