package dev.preflight.model.usage;

import dev.preflight.fact.Fact;
import dev.preflight.io.Bundled;
import dev.preflight.io.json.Value;
import dev.preflight.kube.WorkloadId;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cluster;
import dev.preflight.model.Model;
import dev.preflight.model.NodeGroup;
import dev.preflight.model.change.Identifiers;
import dev.preflight.model.change.Ties;
import dev.preflight.model.usage.Use.Stake;
import dev.preflight.terraform.plan.Action;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The cloud resources that the plan destroys, and their users by {@code uses.tsv}. */
public final class CloudLosses {
  private static final String FIX =
      "move its users to a successor first and delete it in a later apply; if only its resource address changed, use a moved block";
  private static final Map<String, List<Row>> ROWS = new LinkedHashMap<>();

  private enum Hold {
    NAMED,
    HELD,
    FOREVER
  }

  private record Row(
      List<String> users, List<String> attributes, Hold hold, Stake stake, String effect) {}

  /** A change that the tables pass, and that does harm with certain values. */
  private record Doubt(String type, Action action, Predicate<Resource> holds, String why) {}

  static {
    for (List<String> cells : Bundled.table("uses.tsv")) {
      Row row =
          new Row(
              List.of(cells.get(1).split(" ")),
              List.of(cells.get(2).split(" ")),
              Hold.valueOf(cells.get(3).toUpperCase(Locale.ROOT)),
              Stake.valueOf(cells.get(4)),
              cells.get(5));
      Stream.of(cells.get(0).split(" "))
          .forEach(type -> ROWS.computeIfAbsent(type, first -> new ArrayList<>()).add(row));
    }
  }

  private final Plan plan;
  private final Model model;
  private final Supplier<Ties> ties;

  public CloudLosses(Plan plan, Model model, Supplier<Ties> ties) {
    this.plan = plan;
    this.model = model;
    this.ties = ties;
  }

  /** Such as {@code kms_key "1234abcd"}: the type without its provider. */
  public static Thing thing(Resource resource) {
    Value values = resource.existsBefore() ? resource.before() : resource.after();
    String name =
        Stream.of("name", "node_group_name", "fargate_profile_name")
            .map(values::get)
            .filter(it -> it.text().isPresent())
            .findFirst()
            .map(Value::shown)
            .orElse("");
    String kind =
        resource
            .type()
            .replaceFirst("^(aws|azurerm)_(iam_|eks_|kubernetes_)?", "")
            .replace('_', ' ')
            .replace("kms", "KMS")
            .replace("vpc", "VPC");
    return name.isEmpty()
        ? new Thing(resource.address().text(), "", "")
        : new Thing(kind, name, resource.address().text());
  }

  public void addTo(UsageGraph graph, NodeSubnets subnets) {
    for (Doubt doubt : doubts()) {
      plan.ofType(doubt.type).stream()
          .filter(it -> it.action() == doubt.action && doubt.holds.test(it))
          .forEach(it -> graph.doubt(it, doubt.why));
    }
    plan.ofType("aws_default_security_group").stream()
        .filter(it -> it.action() == Action.CREATE && !it.after().get("vpc_id").isUnknown())
        .forEach(it -> adoptDefaultSecurityGroup(it, graph));
    for (String type : ROWS.keySet()) {
      for (Resource resource : plan.ofType(type)) {
        if (resource.action().destroys() && ties.get().holds(resource)) {
          List<Use> users = usersOf(resource);
          if (users.isEmpty() && type.endsWith("_subnet") && model.clusters().isEmpty()) {
            users =
                subnets.users(
                    resource, Stake.BREAKS, "the cloud refuses to delete a subnet that is in use");
          }
          if (users.isEmpty() && model.clusters().isEmpty() && Ties.isTagged(resource)) {
            graph.doubt(resource, "It is tagged for a cluster that this plan does not show.");
          }
          graph.lose(Loss.ofDestroyed(thing(resource), resource, FIX));
          graph.uses(thing(resource), Fact.of(users));
        }
      }
    }
  }

  private List<Doubt> doubts() {
    return List.of(
        new Doubt(
            "aws_iam_instance_profile",
            Action.UPDATE,
            this::swapsRole,
            "Running nodes switch to the new role, and preflight does not work out whether the cluster admits it."),
        new Doubt(
            "aws_ebs_volume",
            Action.UPDATE,
            it -> size(it.after()).orElse(Integer.MAX_VALUE) < size(it.before()).orElse(0),
            "EC2 shrinks no volume, so the apply fails there."),
        new Doubt(
            "aws_autoscaling_lifecycle_hook",
            Action.CREATE,
            it -> abandonsLaunches(it.after()),
            "Each new node is terminated unless something completes this hook, which the plan does not show."),
        new Doubt(
            "aws_eip_association",
            Action.CREATE,
            it -> it.after().get("instance_id").text().isPresent(),
            "The node loses the public IP address that it has, and preflight does not know who relies on that."));
  }

  private static Optional<Integer> size(Value volume) {
    return volume.get("size").integer();
  }

  /** ABANDON is the default result. */
  private static boolean abandonsLaunches(Value hook) {
    return !hook.get("lifecycle_transition")
            .texts()
            .contains("autoscaling:EC2_INSTANCE_TERMINATING")
        && !hook.get("default_result").texts().contains("CONTINUE");
  }

  /** A role that goes is reported by itself. */
  private boolean swapsRole(Resource profile) {
    return profile.changes("role")
        && plan.ofType("aws_iam_role").stream()
            .noneMatch(
                it ->
                    it.action().destroys()
                        && it.before().get("name").equals(profile.before().get("role")));
  }

  /** What the plan shows as a create takes over the VPC's own group, and empties it first. */
  private void adoptDefaultSecurityGroup(Resource adopted, UsageGraph graph) {
    Value vpc = adopted.after().get("vpc_id");
    Set<String> ids =
        Stream.concat(
                plan.ofType("aws_vpc").stream()
                    .filter(it -> it.before().get("id").equals(vpc))
                    .map(it -> it.before().get("default_security_group_id")),
                plan.ofType("data.aws_security_group").stream()
                    .map(Resource::after)
                    .filter(
                        it ->
                            it.get("vpc_id").equals(vpc)
                                && it.get("name").texts().contains("default"))
                    .map(it -> it.get("id")))
            .flatMap(id -> id.text().stream())
            .collect(Collectors.toSet());
    Thing thing = new Thing("the VPC's default security group", "", adopted.address().text());
    graph.lose(
        Loss.of(
                thing,
                "takes over",
                AttributeRef.block(adopted.address()),
                adopted.address() + " is new",
                "import it, so that the plan shows which rules go; in the VPC module, set manage_default_security_group = false")
            .under(FilterCuts.RULE));
    String effect = "its rules are all deleted, and only those in the code come back";
    usersOf(adopted, "aws_security_group", ids)
        .forEach(
            it ->
                graph.use(thing, Use.by(it.user(), Stake.AT_RISK, effect).running(it.workloads())));
  }

  /** Those who go on using a resource that is destroyed, disabled or narrowed. */
  public List<Use> usersOf(Resource used) {
    return usersOf(used, used.type(), Identifiers.of(used).collect(Collectors.toSet()));
  }

  private List<Use> usersOf(Resource used, String type, Set<String> keys) {
    List<Use> uses = new ArrayList<>();
    for (Row row : ROWS.getOrDefault(type, List.of())) {
      for (Resource user : plan.ofType(row.users.toArray(String[]::new))) {
        for (String attribute : row.attributes) {
          if (names(user.before(), attribute, keys)
              && ties.get().holds(user)
              && !user.action().destroys()) {
            add(row, used, user, attribute, names(user.after(), attribute, keys), uses);
          }
        }
      }
    }
    return uses;
  }

  private void add(
      Row row, Resource used, Resource user, String attribute, boolean stillNames, List<Use> uses) {
    AttributeRef line = AttributeRef.of(user, attribute);
    if (!user.type().startsWith("aws_launch_")) {
      stake(row, used, stillNames, true)
          .ifPresent(
              stake ->
                  uses.add(
                      Use.by(thing(user), stake, row.effect).at(line).running(workloads(user))));
      return;
    }
    // A template holds nothing itself. The nodes that were launched from it do, until they are
    // replaced.
    Set<String> template = Identifiers.of(user).collect(Collectors.toSet());
    for (Cluster cluster : model.survivingClusters()) {
      for (NodeGroup group : cluster.groups()) {
        Optional<Resource> launcher =
            plan.at(group.address())
                .filter(it -> Identifiers.in("", it.before()).anyMatch(template::contains));
        if (launcher.isPresent() && !group.operation().leavesNoNodes()) {
          Thing nodes = new Thing("node group", group.name(), group.address().text());
          stake(row, used, stillNames, group.operation().removesNodes())
              .map(stake -> Use.by(nodes, stake, row.effect).at(line))
              .ifPresent(use -> uses.add(use.running(workloads(launcher.get()))));
        }
      }
    }
  }

  /**
   * Terraform destroys a resource before it updates those that move off it, unless it has
   * create_before_destroy, which the plan does not show of a plain delete.
   */
  private static Optional<Stake> stake(
      Row row, Resource used, boolean stillNames, boolean movesNow) {
    if (stillNames
        || row.hold == Hold.FOREVER
        || (row.hold == Hold.HELD && (!movesNow || used.action() == Action.DELETE_THEN_CREATE))) {
      return Optional.of(row.stake);
    }
    return Optional.of(Stake.AT_RISK)
        .filter(any -> row.hold == Hold.HELD && used.action() == Action.DELETE);
  }

  private static boolean names(Value side, String attribute, Set<String> keys) {
    return Identifiers.in(attribute, side.get(attribute)).anyMatch(keys::contains);
  }

  private List<WorkloadId> workloads(Resource user) {
    List<WorkloadId> workloads = new ArrayList<>();
    for (Cluster cluster : model.clusters()) {
      for (NodeGroup group : cluster.groups()) {
        if (group.address().equals(user.address())) {
          Dependents.in(cluster.state(), live -> Fact.of(live.on(group.liveNodes())))
              .known()
              .ifPresent(workloads::addAll);
        }
      }
    }
    return workloads;
  }
}
