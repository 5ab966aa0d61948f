package dev.preflight.terraform.plan;

import dev.preflight.io.json.Value;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;

/**
 * The plan's copy of the code: constants and references, but no locals, functions or dynamic
 * blocks. It is the way to join two resources when the value that links them is still unknown.
 */
public final class Configuration {
  private static final int MAX_HOPS = 16;

  private final Value root;
  private final Value variables;
  private final Map<String, List<Resource>> byType;
  private final Map<String, Map<String, List<Resource>>> indexes = new HashMap<>();

  Configuration(Value root, Value variables, Map<String, List<Resource>> byType) {
    this.root = root;
    this.variables = variables;
    this.byType = byType;
  }

  /** The root module's variables, each with the {@code value} that it was planned with. */
  public Value variables() {
    return variables;
  }

  /** What an expression refers to. Terraform also lists each one's prefixes, which this drops. */
  public static List<ResourceAddress> references(Value expression) {
    List<ResourceAddress> whole = new ArrayList<>();
    String last = "";
    for (String reference : expression.get("references").texts()) {
      if (!last.startsWith(reference + ".") && !last.startsWith(reference + "[")) {
        whole.add(new ResourceAddress(reference));
        last = reference;
      }
    }
    return whole;
  }

  /**
   * The entry of a resource's block: {@code expressions}, {@code for_each_expression} and so on.
   */
  public Value block(ResourceAddress address) {
    return block(module(address.modules()), address.block());
  }

  public static Value block(Value module, String block) {
    for (Value entry : module.get("resources").items()) {
      if (entry.get("address") instanceof Value.Text address && address.value().equals(block)) {
        return entry;
      }
    }
    return Value.ABSENT;
  }

  /** The expression that sets a dotted attribute; absent where the block does not write it. */
  public Value expression(ResourceAddress address, String path) {
    return block(address).get("expressions").path(path);
  }

  /** The {@code expressions} of the provider block that a resource uses. */
  public Value provider(ResourceAddress address) {
    return provider(block(address).get("provider_config_key").text().orElse(""));
  }

  public Value provider(String key) {
    return root.get("provider_config").get(key).get("expressions");
  }

  boolean usesOpenTofuRegistry() {
    return root.get("provider_config").fields().values().stream()
        .flatMap(it -> it.get("full_name").text().stream())
        .anyMatch(it -> it.startsWith("registry.opentofu.org/"));
  }

  /** The {@code module} entry reached by a chain of module calls. */
  public Value module(List<ResourceAddress.Step> calls) {
    Value module = root.get("root_module");
    for (ResourceAddress.Step call : calls) {
      module = module.get("module_calls").get(call.name()).get("module");
    }
    return module;
  }

  /**
   * The resources that an attribute refers to, also through module inputs and outputs. A reference
   * without an instance key yields every instance; one through a local yields none.
   */
  public List<Resource> referencedBy(ResourceAddress address, String path) {
    Set<Resource> found = new LinkedHashSet<>();
    follow(address.modules(), expression(address, path), found, MAX_HOPS);
    return List.copyOf(found);
  }

  private void follow(
      List<ResourceAddress.Step> scope, Value expression, Set<Resource> found, int hops) {
    if (hops == 0) {
      return;
    }
    for (ResourceAddress reference : references(expression)) {
      resolve(scope, reference.steps(), found, hops - 1);
    }
  }

  private void resolve(
      List<ResourceAddress.Step> scope,
      List<ResourceAddress.Step> steps,
      Set<Resource> found,
      int hops) {
    if (steps.size() < 2) {
      return;
    }
    String head = steps.get(0).name();
    if (head.equals("var") && !scope.isEmpty()) {
      List<ResourceAddress.Step> outer = scope.subList(0, scope.size() - 1);
      Value call = module(outer).get("module_calls").get(scope.get(outer.size()).name());
      follow(outer, call.get("expressions").get(steps.get(1).name()), found, hops);
    } else if (head.equals("module") && steps.size() > 2) {
      List<ResourceAddress.Step> inner = new ArrayList<>(scope);
      inner.add(steps.get(1));
      Value output = module(inner).get("outputs").get(steps.get(2).name());
      follow(inner, output.get("expression"), found, hops);
    } else {
      List<ResourceAddress.Step> block =
          steps.subList(0, Math.min(head.equals("data") ? 3 : 2, steps.size()));
      found.addAll(instances(scope, block));
    }
  }

  private List<Resource> instances(
      List<ResourceAddress.Step> scope, List<ResourceAddress.Step> block) {
    Map<String, List<Resource>> index =
        indexes.computeIfAbsent(names(block.subList(0, block.size() - 1)), this::index);
    List<Resource> fewest =
        headings(scope, names(block)).stream()
            .map(heading -> index.getOrDefault(heading, List.of()))
            .min(Comparator.comparing(List::size))
            .orElseThrow();
    Optional<String> key = block.get(block.size() - 1).key();
    return fewest.stream()
        .filter(resource -> key.isEmpty() || key.equals(resource.address().key()))
        .filter(resource -> isWithin(scope, resource.address().modules()))
        .toList();
  }

  private Map<String, List<Resource>> index(String type) {
    Map<String, List<Resource>> index = new HashMap<>();
    for (Resource resource : byType.getOrDefault(type, List.of())) {
      for (String heading : headings(resource.address().modules(), resource.address().block())) {
        index.computeIfAbsent(heading, first -> new ArrayList<>()).add(resource);
      }
    }
    return index;
  }

  /** A block is filed on its own and under each module key, so one of 400 is found at once. */
  private static List<String> headings(List<ResourceAddress.Step> modules, String block) {
    List<String> headings = new ArrayList<>(List.of(names(modules) + "/" + block));
    for (int i = 0; i < modules.size(); i++) {
      if (modules.get(i).key().isPresent()) {
        headings.add(headings.get(0) + "/" + i + "=" + modules.get(i).key().get());
      }
    }
    return headings;
  }

  private static boolean isWithin(
      List<ResourceAddress.Step> scope, List<ResourceAddress.Step> modules) {
    for (int i = 0; i < Math.min(scope.size(), modules.size()); i++) {
      Optional<String> key = scope.get(i).key();
      if (key.isPresent() && !key.equals(modules.get(i).key())) {
        return false;
      }
    }
    return true;
  }

  private static String names(List<ResourceAddress.Step> steps) {
    StringJoiner names = new StringJoiner(".");
    for (ResourceAddress.Step step : steps) {
      names.add(step.name());
    }
    return names.toString();
  }
}
