package dev.preflight.terraform.source;

import dev.preflight.terraform.plan.ResourceAddress;
import dev.preflight.terraform.source.Traced.Member;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/** One instance of a module: what the names in its code stand for. */
final class ModuleScope {

  /** Gives a module's variable its value. */
  interface Inputs {
    Traced value(String name, Optional<Expr> declaredDefault, Evaluator inModule);
  }

  private final ModuleCode code;
  private final Inputs inputs;
  private final Optional<Instance> caller;
  private final Evaluator.Budget budget;
  private final Evaluator evaluator;
  private final Map<String, Member> remembered = new HashMap<>();
  private final Map<ResourceAddress.Step, ModuleScope> children = new HashMap<>();

  ModuleScope(ModuleCode code, Inputs inputs, Optional<Instance> caller, Evaluator.Budget budget) {
    this.code = code;
    this.inputs = inputs;
    this.caller = caller;
    this.budget = budget;
    this.evaluator = new Evaluator(budget, this::resolve);
  }

  Evaluator evaluator() {
    return evaluator;
  }

  Optional<Trail> trail() {
    return budget.trail;
  }

  /** A module call, or a resource, at any depth below this module. */
  Optional<Instance> find(ResourceAddress address) {
    Optional<ModuleScope> scope = Optional.of(this);
    for (ResourceAddress.Step call : address.modules()) {
      scope = scope.flatMap(it -> it.child(call));
    }
    String[] block = address.block().split("\\.", 2);
    return scope.flatMap(
        it ->
            block[0].equals("module") || block[0].equals("data")
                ? it.instance(block[0], block[1], address.key())
                : it.instance("resource", address.block(), address.key()));
  }

  ModuleCode code() {
    return code;
  }

  /** The module call that made this scope; empty at the root. */
  Optional<Instance> caller() {
    return caller;
  }

  Optional<Instance> instance(String type, String labels, Optional<String> key) {
    return code.block(type, labels)
        .map(block -> new Instance(this, block, key, elements(type + "." + labels, block)));
  }

  Optional<ModuleScope> child(ResourceAddress.Step call) {
    if (!children.containsKey(call)) {
      instance("module", call.name(), call.key())
          .map(it -> new ModuleScope(code.child(call.name()), it::input, Optional.of(it), budget))
          .ifPresent(child -> children.put(call, child));
    }
    return Optional.ofNullable(children.get(call));
  }

  private Member elements(String name, Block block) {
    return remember(
        name,
        () ->
            block
                .argument("for_each")
                .or(() -> block.argument("count").flatMap(ModuleScope::counted))
                .map(evaluator::evaluate)
                .orElse(Traced.UNKNOWN));
  }

  /** The list in a count such as {@code var.create ? length(var.pools) : 0}. */
  private static Optional<Expr> counted(Expr count) {
    if (!(count.bare() instanceof Expr.Call call) || call.arguments().isEmpty()) {
      return Optional.empty();
    }
    return switch (call.name()) {
      case "length" -> Optional.of(call.arguments().get(0));
      case Expr.Call.CONDITIONAL ->
          counted(call.arguments().get(1)).or(() -> counted(call.arguments().get(2)));
      default -> Optional.empty();
    };
  }

  private Traced resolve(String root) {
    return switch (root) {
      case "var" -> Traced.lookup(name -> remember("var." + name, () -> variable(name)).value());
      case "local" -> Traced.lookup(name -> remember("local." + name, () -> local(name)).value());
      case "module" -> Traced.lookup(name -> instances("module", name, key -> outputs(name, key)));
      case "data" ->
          Traced.lookup(type -> Traced.lookup(name -> resource("data", type + "." + name)));
      default -> Traced.lookup(name -> resource("resource", root + "." + name));
    };
  }

  Traced variable(String name) {
    Optional<Block> declaration = code.block("variable", name);
    Traced value = inputs.value(name, declaration.flatMap(it -> it.argument("default")), evaluator);
    Optional<Expr> type = declaration.flatMap(it -> it.argument("type"));
    return type.isPresent() ? new TypeDefaults(evaluator).apply(type.get(), value) : value;
  }

  private Traced local(String name) {
    return code.local(name).map(evaluator::evaluate).orElse(Traced.UNKNOWN);
  }

  private Traced outputs(String call, Optional<String> key) {
    return child(new ResourceAddress.Step(call, key))
        .map(child -> Traced.lookup(child::output))
        .orElse(Traced.UNKNOWN);
  }

  private Traced output(String name) {
    return code.block("output", name)
        .flatMap(block -> block.argument("value"))
        .map(evaluator::evaluate)
        .orElse(Traced.UNKNOWN);
  }

  private Traced resource(String type, String labels) {
    return instances(
        type,
        labels,
        key ->
            instance(type, labels, key)
                .map(it -> it.attributes(type.equals("data")))
                .orElse(Traced.UNKNOWN));
  }

  private Traced instances(String type, String labels, Function<Optional<String>, Traced> one) {
    Map<String, Expr> arguments = code.block(type, labels).map(Block::arguments).orElse(Map.of());
    return arguments.containsKey("for_each") || arguments.containsKey("count")
        ? Traced.lookup(key -> one.apply(Optional.of(key)))
        : one.apply(Optional.empty());
  }

  private Member remember(String name, Supplier<Traced> value) {
    return remembered.computeIfAbsent(name, first -> Member.later(value));
  }
}
