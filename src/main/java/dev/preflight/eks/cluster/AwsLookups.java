package dev.preflight.eks.cluster;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.aws.vpc.Egress;
import dev.preflight.aws.vpc.Routing;
import dev.preflight.aws.vpc.Subnets;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.io.json.Value;
import dev.preflight.model.KubeVersion;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Subnets, AMIs and lifecycle hooks, from AWS and the plan. */
public final class AwsLookups {

  private final Plan plan;
  private final Facts aws;
  private final Subnets subnets;
  private final Map<String, String> parameterByAmi = new HashMap<>();
  private final Map<String, Ec2.Image> amis = new HashMap<>();
  private final Map<Side, Routing> routing = new EnumMap<>(Side.class);
  private final Set<String> groupsWithHook = new HashSet<>();

  /** Each as its group's name and its own. Terraform deletes a hook before its group. */
  private final Set<List<String>> deletedHooks = new HashSet<>();

  public AwsLookups(Plan plan, Facts aws) {
    this.plan = plan;
    this.aws = aws;
    subnets = new Subnets(plan, aws);
    for (Resource parameter : plan.ofType("data.aws_ssm_parameter")) {
      String name = parameter.after().get("name").text().orElse("");
      Stream.of("value", "insecure_value")
          .flatMap(key -> parameter.after().get(key).text().stream())
          .forEach(id -> parameterByAmi.put(id, name));
    }
    for (Resource ami : plan.ofType("data.aws_ami", "aws_ami_copy")) {
      Value found = ami.after();
      String name = found.get("name").text().orElse("");
      String description = found.get("description").text().orElse("");
      for (String id : found.get("id").texts()) {
        amis.put(id, new Ec2.Image(id, name, description, found.get("architecture").text()));
      }
    }
    for (Resource hook : plan.ofType("aws_autoscaling_lifecycle_hook")) {
      if (holdsTermination(hook.after())) {
        groupsWithHook.addAll(hook.after().get("autoscaling_group_name").texts());
      }
      if (hook.action().destroys()) {
        deletedHooks.add(
            Stream.of("autoscaling_group_name", "name")
                .map(key -> hook.before().get(key).text().orElse(""))
                .toList());
      }
    }
  }

  Plan plan() {
    return plan;
  }

  public Facts aws() {
    return aws;
  }

  public Subnets subnets() {
    return subnets;
  }

  /** {@link EksGroup#launch}, with what AWS tells of a template that the plan does not show. */
  public Value launch(EksGroup group, Side side) {
    Value planned = group.launch(side);
    return planned.isUnknown()
        ? templateVersion(group.templateBlock(side))
            .known()
            .map(AwsLookups::asPlanned)
            .orElse(planned)
        : planned;
  }

  /** The version of a launch template that a group's block names, as AWS has it. */
  public Fact<Ec2.LaunchTemplateVersion> templateVersion(Value block) {
    String id = block.get("id").text().or(block.get("launch_template_id")::text).orElse("");
    Value version = block.get("version");
    String name = version.isUnset() ? "$Default" : version.text().orElse("");
    return aws.get(AwsTopic.LAUNCH_TEMPLATE, id)
        .flatMap(
            all ->
                Ec2.LaunchTemplateVersion.named(name, all).map(Fact::of).orElseGet(Fact::absent));
  }

  private static Value asPlanned(Ec2.LaunchTemplateVersion version) {
    return new Value.Fields(
        Map.of(
            "image_id", new Value.Text(version.imageId().orElse(""), false),
            "instance_type", new Value.Text(version.instanceType().orElse(""), false),
            "user_data", version.userDataDigest().isPresent() ? Value.UNKNOWN : Value.ABSENT));
  }

  /** A subnet's way out of its VPC. */
  public Egress egress(String subnet, Side side) {
    return routing
        .computeIfAbsent(side, any -> new Routing(plan, side, aws))
        .egress(subnet, subnets.vpc(subnet).orElse(""));
  }

  public Optional<Ec2.Image> ami(String id) {
    return aws.get(AwsTopic.IMAGE, id).known().or(() -> Optional.ofNullable(amis.get(id)));
  }

  /** An AMI's name, else the SSM parameter that it came from, else its id or alias. */
  public String nameOfAmi(String id) {
    return ami(id)
        .map(Ec2.Image::name)
        .filter(name -> !name.isEmpty())
        .orElse(parameterByAmi.getOrDefault(id, id));
  }

  /** The Kubernetes minor of an AMI id, or of a {@code resolve:ssm:} alias. */
  public Optional<KubeVersion> versionOfAmi(String id) {
    return ami(id)
        .flatMap(Ec2.Image::kubernetesVersion)
        .or(() -> Ec2.Image.minorIn(parameterByAmi.getOrDefault(id, id)))
        .flatMap(KubeVersion::parse);
  }

  /** Whether a lifecycle hook gives a drainer the time to empty this Auto Scaling group's nodes. */
  public boolean hasTerminationHook(Resource group, AwsScope scope) {
    String name = group.latest("name").text().orElse("");
    return groupsWithHook.contains(name)
        || group.before().get("initial_lifecycle_hook").items().stream()
            .anyMatch(AwsLookups::holdsTermination)
        || aws.get(AwsTopic.LIFECYCLE_HOOKS, scope, name).known().stream()
            .flatMap(List::stream)
            .anyMatch(
                hook -> hook.onTermination() && !deletedHooks.contains(List.of(name, hook.name())));
  }

  private static boolean holdsTermination(Value hook) {
    return hook.get("lifecycle_transition")
        .texts()
        .contains("autoscaling:EC2_INSTANCE_TERMINATING");
  }
}
