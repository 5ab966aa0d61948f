package dev.preflight.terraform.source;

import dev.preflight.terraform.source.Traced.Member;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One instance of a resource or of a module call.
 *
 * @param elements the collection that its block repeats over
 */
record Instance(ModuleScope scope, Block block, Optional<String> key, Member elements) {

  Traced argument(String name) {
    return block.argument(name).map(evaluator()::evaluate).orElse(Traced.MISSING);
  }

  boolean hasForEach() {
    return block.argument("for_each").isPresent();
  }

  /** As other code sees them: what the block does not write, the provider computes. */
  Traced attributes(boolean dataSource) {
    List<Member> query =
        dataSource
            ? block.arguments().values().stream().map(evaluator()::later).toList()
            : List.of();
    return Traced.lookup(
        name -> block.argument(name).isPresent() ? argument(name) : Traced.UNKNOWN.from(query));
  }

  /** The value that this module call gives to a variable of the module. */
  Traced input(String name, Optional<Expr> declaredDefault, Evaluator inModule) {
    Traced given = argument(name);
    if (block.argument(name).isEmpty()) {
      block.spot().ifPresent(call -> scope.trail().ifPresent(it -> it.missed(call, name)));
    }
    // Most modules turn a null into the default; the planned value shows whether this one does.
    Traced fallback = declaredDefault.map(inModule::evaluate).orElse(Traced.NULL);
    if (given.shape() == Traced.Blank.NULL && !fallback.isAbsent()) {
      return Traced.anyOf(List.of(given, fallback));
    }
    return given.isAbsent() ? fallback : given;
  }

  /** The element of the user's map or list that this instance is made from. */
  Optional<Member> entry() {
    return key.flatMap(
        name ->
            elements.value().options().stream()
                .flatMap(option -> Stream.ofNullable(option.members().get(name)))
                .findFirst()
                .or(() -> block.spot().isEmpty() ? entryByName(name) : Optional.empty()));
  }

  /** This instance and the module calls around it, innermost first. */
  Stream<Instance> outwards() {
    return Stream.concat(Stream.of(this), scope.caller().stream().flatMap(Instance::outwards));
  }

  /** For a module that reshapes its input out of sight: an element with this key or name. */
  private Optional<Member> entryByName(String name) {
    if (!hasForEach()) {
      return Optional.empty();
    }
    return outwards()
        .filter(call -> call.block.spot().isPresent())
        .limit(1)
        .flatMap(call -> call.block.arguments().keySet().stream().map(call::argument))
        .flatMap(argument -> argument.members().entrySet().stream())
        .filter(element -> isCalled(element, name))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  private static boolean isCalled(Map.Entry<String, Member> element, String name) {
    Traced value = element.getValue().value();
    return value.isGroup() && (element.getKey().equals(name) || value.get("name").is(name));
  }

  private Evaluator evaluator() {
    if (key.isEmpty()) {
      return scope.evaluator();
    }
    if (hasForEach()) {
      return scope.evaluator().withIterator("each", key.get(), Member.later(this::element));
    }
    Traced count = Traced.map(Map.of("index", Member.of(Traced.scalar(key.get()))));
    return scope.evaluator().with("count", Member.of(count));
  }

  private Traced element() {
    // Where it repeats over a data source's instances, it changes with what one of those asks.
    Member query = Member.later(() -> elements.value().get(key.orElse("")).get("id"));
    return entry().map(Member::value).orElse(Traced.UNKNOWN.from(List.of(query)));
  }
}
