package dev.preflight.terraform;

import dev.preflight.io.Lazy;
import dev.preflight.io.json.Value;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Which resource another one means. Names repeat across accounts and a new object has no id yet,
 * but modules keep together what belongs together.
 */
public final class References {
  private References() {}

  /** The candidate that shares the deepest module with {@code from}, then its instance key. */
  public static <T> Optional<T> nearest(
      Resource from, List<T> candidates, Function<T, ResourceAddress> address) {
    if (candidates.size() < 2) {
      return candidates.isEmpty() ? Optional.empty() : Optional.of(candidates.get(0));
    }
    return candidates.stream()
        .max(
            Comparator.<T>comparingInt(one -> sharedModules(from.address(), address.apply(one)))
                .thenComparing(one -> address.apply(one).key().equals(from.address().key())));
  }

  /** Finds resources by the {@code name} that they have on one side of the apply. */
  public static final class ByName {
    private final Plan plan;
    private final Lazy<Map<String, List<Resource>>> index;

    public ByName(Plan plan, List<Resource> resources, Function<Resource, Value> side) {
      this.plan = plan;
      this.index = new Lazy<>(() -> index(resources, side));
    }

    /** Within a module, one of the same provider wins, then one that is managed. */
    public Optional<Resource> nearest(String name, Resource from) {
      return index.get().getOrDefault(name, List.of()).stream()
          .max(
              Comparator.<Resource>comparingInt(one -> sharedModules(from.address(), one.address()))
                  .thenComparing(one -> provider(one).equals(provider(from)))
                  .thenComparing(one -> !one.data() && !one.deposed())
                  .thenComparing(one -> one.address().key().equals(from.address().key())));
    }

    private Value provider(Resource resource) {
      return plan.configuration().block(resource.address()).get("provider_config_key");
    }

    private static Map<String, List<Resource>> index(
        List<Resource> resources, Function<Resource, Value> side) {
      Map<String, List<Resource>> byName = new HashMap<>();
      for (Resource resource : resources) {
        for (String name : side.apply(resource).get("name").texts()) {
          byName.computeIfAbsent(name, first -> new ArrayList<>()).add(resource);
        }
      }
      return byName;
    }
  }

  /**
   * The key of the new object whose id an attribute will hold: the one referred to, or the only
   * candidate. Otherwise {@link Side#UNRESOLVED}.
   */
  public static String newObject(Plan plan, Resource from, String path, String type) {
    List<Resource> made = made(plan.configuration().referencedBy(from.address(), path), type);
    if (made.isEmpty()) {
      String module = from.address().modulePrefix();
      made = narrow(made(plan.ofType(type), type), one -> one.address().text().startsWith(module));
    }
    made = narrow(made, one -> one.address().key().equals(from.address().key()));
    return made.size() == 1 ? made.get(0).address().text() : Side.UNRESOLVED;
  }

  /** The only new object of a type in the same child module, for a reference that is hidden. */
  public static Optional<Resource> madeBeside(Plan plan, Resource from, String type) {
    String module = from.address().modulePrefix();
    List<Resource> made =
        made(plan.ofType(type), type).stream()
            .filter(one -> one.address().modulePrefix().equals(module))
            .toList();
    return made.size() == 1 && !module.isEmpty() ? Optional.of(made.get(0)) : Optional.empty();
  }

  private static List<Resource> made(List<Resource> resources, String type) {
    return resources.stream()
        .filter(one -> one.action().creates() && one.type().equals(type))
        .toList();
  }

  private static List<Resource> narrow(List<Resource> candidates, Predicate<Resource> likelier) {
    List<Resource> fewer = candidates.stream().filter(likelier).toList();
    return fewer.isEmpty() ? candidates : fewer;
  }

  private static int sharedModules(ResourceAddress one, ResourceAddress other) {
    int most = Math.min(one.modules().size(), other.modules().size());
    int shared = 0;
    while (shared < most && one.modules().get(shared).equals(other.modules().get(shared))) {
      shared++;
    }
    return shared;
  }
}
