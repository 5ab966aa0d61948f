package dev.preflight.eks.addon;

import dev.preflight.aws.StoredAddonSettings;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.Fact;
import dev.preflight.io.json.Value;
import dev.preflight.kube.Controller;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cause;
import dev.preflight.terraform.plan.Configuration;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** An {@code aws_eks_addon}. */
public record PlannedAddon(Resource resource) {
  public static final String KUBE_PROXY = "kube-proxy";
  public static final String CNI = "vpc-cni";
  public static final String DNS = "coredns";

  private static final String VERSION = "addon_version";
  private static final String CONFIGURATION = "configuration_values";
  private static final String VERSION_LOOKUP = "aws_eks_addon_version";

  private static final List<String> NO_DEPENDENCIES =
      List.of("var.", "each.", "count.", "data." + VERSION_LOOKUP + ".");

  private static final Map<String, String> DAEMON_SETS =
      Map.of(CNI, "aws-node", KUBE_PROXY, KUBE_PROXY);
  private static final Map<String, String> DEPLOYMENTS =
      Map.of(
          DNS,
          DNS,
          "aws-ebs-csi-driver",
          "ebs-csi-controller",
          "aws-efs-csi-driver",
          "efs-csi-controller",
          "metrics-server",
          "metrics-server");

  /** The cluster's VPC CNI add-on, if the plan has one after the apply. */
  public static Optional<PlannedAddon> cniOf(EksCluster cluster) {
    return cluster.addons().stream().filter(it -> it.stays() && it.name().equals(CNI)).findFirst();
  }

  boolean hasKnownWorkload() {
    return DAEMON_SETS.containsKey(name()) || DEPLOYMENTS.containsKey(name());
  }

  /** Its DaemonSet or Deployment, as it runs. */
  public Fact<Controller> workloadIn(EksCluster cluster) {
    String daemonSet = DAEMON_SETS.get(name());
    return daemonSet == null
        ? cluster.systemWorkload(
            Controller.Kind.DEPLOYMENT, DEPLOYMENTS.getOrDefault(name(), name()))
        : cluster.systemWorkload(Controller.Kind.DAEMON_SET, daemonSet);
  }

  public ResourceAddress address() {
    return resource.address();
  }

  public String name() {
    return resource.latest("addon_name").text().orElse("");
  }

  public boolean stays() {
    return resource.existsAfter();
  }

  public boolean isCreated() {
    return resource.action().creates();
  }

  /** Whether this apply asks EKS for a version of it. */
  public boolean getsVersion() {
    return isCreated() || resource.changes(VERSION);
  }

  /** Whether EKS applies its manifests again; a change of tags does not. */
  public boolean isReapplied() {
    return getsVersion()
        || resource.changes(CONFIGURATION)
        || resource.changes("service_account_role_arn")
        || resource.changes("pod_identity_association");
  }

  public Optional<String> versionBefore() {
    return resource.before().get(VERSION).text();
  }

  /** Empty when it is not known until apply. */
  public Optional<String> versionAfter() {
    return resource.after().get(VERSION).text();
  }

  public AttributeRef versionSetting() {
    return AttributeRef.of(resource, VERSION);
  }

  /** Whether the version is left to EKS: not set, or looked up during the apply. */
  public boolean takesVersionFromEks(Plan plan) {
    Configuration code = plan.configuration();
    return code.expression(address(), VERSION).isUnset()
        || code.referencedBy(address(), VERSION).stream()
            .anyMatch(other -> other.type().equals(VERSION_LOOKUP));
  }

  /** Whether EKS gave this version to one of the plan's own lookups. */
  public static boolean wasLookedUp(Plan plan, String addon, String kubernetes, String version) {
    return plan.ofType("data." + VERSION_LOOKUP).stream()
        .map(Resource::after)
        .anyMatch(
            it ->
                version.equals(it.get("version").text().orElse(""))
                    && addon.equals(it.get("addon_name").text().orElse(""))
                    && kubernetes.equals(it.get("kubernetes_version").text().orElse("")));
  }

  /** The attribute that says what to do about fields that someone else has set. */
  public AttributeRef conflictSetting() {
    if (!resource.after().get("resolve_conflicts").isUnset()) {
      return AttributeRef.of(resource, "resolve_conflicts");
    }
    return AttributeRef.of(resource, "resolve_conflicts_on_" + (isCreated() ? "create" : "update"));
  }

  /** NONE, OVERWRITE or PRESERVE. */
  public String onConflict() {
    return resource.after().get(conflictSetting().path()).text().orElse("NONE");
  }

  /** Whether deleting it also takes its pods off the cluster. */
  public boolean isUninstalled() {
    return resource.action().destroys() && !resource.before().get("preserve").isTrue();
  }

  public String whyDeleted() {
    return Cause.summary(Cause.ofDestruction(resource));
  }

  public AttributeRef configurationSetting() {
    return AttributeRef.of(resource, CONFIGURATION);
  }

  public Value configurationBefore() {
    return document(resource.before().get(CONFIGURATION));
  }

  /** The provider computes the attribute, so "unknown" may only mean "not set". */
  public Value configurationAfter(Plan plan) {
    Value planned = resource.after().get(CONFIGURATION);
    boolean computed =
        isCreated() && plan.configuration().expression(address(), CONFIGURATION).isUnset();
    return planned.isUnknown() && computed ? Value.ABSENT : document(planned);
  }

  /** EKS takes JSON or YAML. Any other text is unknown. */
  private static Value document(Value text) {
    return text.isUnset()
        ? Value.ABSENT
        : text.text()
            .map(StoredAddonSettings::parse)
            .filter(Value.Fields.class::isInstance)
            .orElse(Value.UNKNOWN);
  }

  /** Whether the code is seen to give Terraform no reason to wait for the cluster's update. */
  public boolean isUnorderedWith(ResourceAddress cluster, Plan plan) {
    Value block = plan.configuration().block(address());
    if (block.isUnset()
        || !block.get("depends_on").isUnset()
        || !address().modules().equals(cluster.modules())) {
      return false;
    }
    return Stream.concat(
            block.get("expressions").fields().values().stream(),
            Stream.of(block.get("for_each_expression"), block.get("count_expression")))
        .flatMap(PlannedAddon::references)
        .allMatch(name -> NO_DEPENDENCIES.stream().anyMatch(name::startsWith));
  }

  private static Stream<String> references(Value expression) {
    return expression instanceof Value.Items blocks
        ? blocks.values().stream()
            .flatMap(nested -> nested.fields().values().stream())
            .flatMap(PlannedAddon::references)
        : expression.get("references").texts().stream();
  }
}
