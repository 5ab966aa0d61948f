package dev.preflight.model.change;

import dev.preflight.io.json.Value;
import dev.preflight.model.objects.Manifests;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The resources that can touch a cluster: its own, whatever those use, and whatever acts on any of
 * them. They are joined on ids and names, which pass through locals, modules and remote state.
 */
public final class Ties {
  private static final TypePatterns ROWS = new TypePatterns("cluster-ties.tsv");
  private static final Pattern KUBERNETES =
      Pattern.compile(
          "oidc[.-]eks\\.|eks\\.amazonaws\\.com|system:serviceaccount:|AmazonEKS|Azure Kubernetes Service");
  private static final Pattern TAG =
      Pattern.compile("kubernetes\\.io/.*|k8s\\.io/.*|karpenter\\.sh/.*|eks:.*");
  private static final Pattern TOOL =
      Pattern.compile("\\b(kubectl|helm|eksctl|kubeadm|aws eks|az aks)\\b");

  /** How providers name a resource that changes another one. */
  private static final Pattern ACTS_ON_ANOTHER =
      Pattern.compile(
          "(aws_vpc|aws_subnet|azurerm_subnet)_.*|.*_(association|attachment|exclusive|policy|rule|link)");

  private static final Pattern NAMES_CLUSTER = Pattern.compile("cluster|.*cluster_(name|id|arn)");
  private static final Set<String> DESCRIPTIVE =
      Set.of("tags", "tags_all", "tag_specifications", "description");

  private final Map<String, List<Resource>> named = new HashMap<>();
  private final Map<String, List<Resource>> actingOn = new HashMap<>();
  private final Set<Resource> tied = new HashSet<>();
  private final Set<String> reached = new HashSet<>();
  private final Deque<Resource> unfollowed = new ArrayDeque<>();
  private final Predicate<Resource> isKnown;

  /**
   * @param members resources that a platform has found to be part of a cluster
   * @param liveIds the roles, instances and volumes that the clusters' own objects name
   */
  Ties(
      Plan plan,
      Collection<Resource> members,
      Stream<String> liveIds,
      Predicate<Resource> isKnown) {
    this.isKnown = isKnown;

    List<Resource> accountWide = new ArrayList<>();
    members.forEach(this::tie);
    for (Resource resource : plan.resources()) {
      Identifiers.of(resource).forEach(key -> file(named, key, resource));
      List<List<String>> rows = ROWS.rowsOf(TypePatterns.typeOf(resource));
      for (List<String> row : rows) {
        switch (row.get(1)) {
          case "cluster", "object", "mentions" -> {
            if (ties(row, resource)) {
              tie(resource);
            }
          }
          case "account" -> accountWide.add(resource);
          case "acts on" -> attributes(row).forEach(it -> actsOn(resource, it));
          default -> throw new IllegalStateException("cluster-ties.tsv has the tie " + row.get(1));
        }
      }
      // A root's default tags are on its queues and buckets too.
      if ((isTagged(resource) && isKnown.test(resource)) || runsTool(plan, resource)) {
        tie(resource);
      } else if (rows.isEmpty() && resource.action().changes() && !isKnown.test(resource)) {
        boolean actor = ACTS_ON_ANOTHER.matcher(resource.type()).matches();
        (resource.existsAfter() ? resource.after() : resource.before())
            .fields().keySet().stream()
                .filter(
                    it -> actor ? !DESCRIPTIVE.contains(it) : NAMES_CLUSTER.matcher(it).matches())
                .forEach(it -> actsOn(resource, it));
      }
    }
    liveIds.forEach(id -> Identifiers.each("", id, key -> reach(key, true)));
    follow();
    if (!tied.isEmpty()) {
      tied.addAll(accountWide);
    }
  }

  public boolean holds(Resource resource) {
    return tied.contains(resource);
  }

  static boolean isTiedByItself(Resource resource) {
    return ROWS.rowsOf(TypePatterns.typeOf(resource)).stream().anyMatch(row -> ties(row, resource));
  }

  private static boolean ties(List<String> row, Resource resource) {
    return row.get(1).equals("mentions")
        ? attributes(row).anyMatch(it -> mentions(resource, it))
        : row.get(1).equals("cluster") || row.get(1).equals("object");
  }

  private static Stream<String> attributes(List<String> row) {
    return Stream.of(row.get(2).split(" "));
  }

  /** Whether Kubernetes or one of its controllers looks for one of its tags. */
  public static boolean isTagged(Resource resource) {
    return sides(resource).stream()
        .flatMap(
            side ->
                Stream.concat(
                    side.get("tags").fields().keySet().stream(),
                    Stream.concat(Stream.of(side), side.get("tag").items().stream())
                        .flatMap(tag -> tag.get("key").texts().stream())))
        .anyMatch(TAG.asMatchPredicate());
  }

  /**
   * Whether a provisioner's command is seen to be a Kubernetes tool, or to be built from a cluster.
   */
  static boolean runsTool(Plan plan, Resource resource) {
    boolean mayHaveOne =
        resource.type().equals("null_resource") || resource.type().equals("terraform_data");
    return mayHaveOne
        && plan.configuration().block(resource.address()).get("provisioners").items().stream()
            .map(provisioner -> provisioner.path("expressions.command"))
            .anyMatch(
                command ->
                    command.get("constant_value").texts().stream().anyMatch(TOOL.asPredicate())
                        || command.get("references").texts().stream()
                            .anyMatch(name -> name.matches(".*(eks|aks|kube|cluster).*")));
  }

  private static boolean mentions(Resource resource, String attribute) {
    return sides(resource).stream()
        .flatMap(side -> side.get(attribute).texts().stream())
        .anyMatch(KUBERNETES.asPredicate());
  }

  private void actsOn(Resource resource, String attribute) {
    sides(resource).stream()
        .flatMap(side -> Identifiers.in(attribute, side.get(attribute)))
        .forEach(key -> file(actingOn, key, resource));
  }

  private static void file(Map<String, List<Resource>> index, String key, Resource resource) {
    index.computeIfAbsent(key, first -> new ArrayList<>()).add(resource);
  }

  private void tie(Resource resource) {
    if (tied.add(resource)) {
      unfollowed.add(resource);
    }
  }

  private void follow() {
    while (!unfollowed.isEmpty()) {
      Resource resource = unfollowed.remove();
      // The databases and buckets that an application is told of are not part of the cluster.
      boolean onlyKnown = Manifests.isInCluster(resource) || !isKnown.test(resource);
      Consumer<String> keys = key -> reach(key, onlyKnown);
      Identifiers.of(resource).forEach(keys);
      for (Value side : sides(resource)) {
        side.fields()
            .forEach(
                (name, value) -> {
                  if (!DESCRIPTIVE.contains(name)) {
                    Identifiers.each(name, value, keys);
                  }
                });
      }
    }
  }

  /** Most resources do not change, and one side then tells all. */
  private static List<Value> sides(Resource resource) {
    return resource.before().equals(resource.after())
        ? List.of(resource.after())
        : List.of(resource.before(), resource.after());
  }

  private void reach(String key, boolean onlyKnown) {
    if (reached.add(key + onlyKnown)) {
      named.getOrDefault(key, List.of()).stream()
          .filter(one -> !onlyKnown || isKnown.test(one))
          .forEach(this::tie);
      actingOn.getOrDefault(key, List.of()).forEach(this::tie);
    }
  }
}
