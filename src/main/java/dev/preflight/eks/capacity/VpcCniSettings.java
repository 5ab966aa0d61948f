package dev.preflight.eks.capacity;

import dev.preflight.aws.Ec2;
import dev.preflight.aws.Eks;
import dev.preflight.io.json.Value;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Container;
import dev.preflight.kube.Controller;
import dev.preflight.kube.WorkloadId;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The VPC CNI's settings.
 *
 * @param env the variables of the aws-node container; one that is missing has its default
 */
public record VpcCniSettings(Map<String, String> env) {
  /** As EKS installs it. */
  public static final VpcCniSettings DEFAULTS =
      new VpcCniSettings(Map.of("WARM_PREFIX_TARGET", "1"));

  static final WorkloadId DAEMON_SET = new WorkloadId("kube-system", "DaemonSet", "aws-node");

  private static final String SUBNET_DISCOVERY = "ENABLE_SUBNET_DISCOVERY";
  private static final String ENI_CONFIG_KEY = "k8s.amazonaws.com/eniConfig";

  private static final Pattern WHOLE_NUMBER = Pattern.compile("\\d{1,6}");

  /** The spellings that Go's ParseBool accepts, in lower case. */
  private static final Set<String> TRUE = Set.of("1", "t", "true");

  private static final Set<String> FALSE = Set.of("0", "f", "false");

  /** The variables that the add-on's configuration values set, whether JSON or YAML. */
  public static Map<String, String> envIn(Value configuration) {
    return configuration.get("env").textMap();
  }

  /** The variables that EKS reports for the installed add-on. */
  static Map<String, String> envIn(Eks.Addon addon) {
    Map<String, String> env = new TreeMap<>();
    addon.settings().forEach((path, value) -> env.put(path.replaceFirst("^env\\.", ""), value));
    return env;
  }

  /** Those of the running DaemonSet; the defaults where none was read. */
  public static VpcCniSettings running(ClusterState state) {
    return container(state).map(VpcCniSettings::of).orElse(DEFAULTS);
  }

  static Optional<Container> container(ClusterState state) {
    return state
        .controllers()
        .find(Controller.Kind.DAEMON_SET, DAEMON_SET.namespace(), DAEMON_SET.name())
        .known()
        .flatMap(
            daemons ->
                daemons.template().spec().containers().stream()
                    .min(Comparator.comparing(one -> !one.name().equals("aws-node"))));
  }

  static VpcCniSettings of(Container container) {
    VpcCniSettings settings = new VpcCniSettings(container.env());
    // Subnet discovery came with 1.18.
    return container.image().matches(".*:v1\\.(\\d|1[0-7])\\..*")
        ? settings.with(Map.of(SUBNET_DISCOVERY, "false"))
        : settings;
  }

  VpcCniSettings with(Map<String, String> overrides) {
    Map<String, String> all = new TreeMap<>(env);
    all.putAll(overrides);
    return new VpcCniSettings(all);
  }

  /** These variables go back to their defaults. */
  VpcCniSettings without(Set<String> names) {
    Map<String, String> rest = new TreeMap<>(env);
    rest.keySet().removeAll(names);
    return DEFAULTS.with(rest);
  }

  /** Why aws-node refuses to start with these, as its validateEnvVars and isConfigValid decide. */
  public Optional<String> whyInvalid() {
    WarmPool.Targets warm = targets();
    boolean prefixes = flag("ENABLE_PREFIX_DELEGATION", ipv6());
    Map<String, Boolean> checks = new LinkedHashMap<>();
    checks.put(
        "ENABLE_PREFIX_DELEGATION needs one of WARM_PREFIX_TARGET, WARM_IP_TARGET and MINIMUM_IP_TARGET above 0",
        flag("ENABLE_PREFIX_DELEGATION", false)
            && warm.prefixes() + warm.addresses() + warm.minimumAddresses() == 0);
    checks.put(
        "IPv6 needs ENABLE_PREFIX_DELEGATION, and no custom networking",
        ipv6() && (!prefixes || customNetworking()));
    checks.put("ENABLE_IPv4 and ENABLE_IPv6 must differ", flag("ENABLE_IPv4", !ipv6()) == ipv6());
    checks.put(
        "AWS_VPC_K8S_PLUGIN_LOG_FILE cannot be stdout",
        "stdout".equals(env.get("AWS_VPC_K8S_PLUGIN_LOG_FILE")));
    checks.put(
        "AWS_VPC_K8S_CNI_VETHPREFIX has at most 4 characters and is not eth, lo or vlan",
        env.getOrDefault("AWS_VPC_K8S_CNI_VETHPREFIX", "").matches(".{5,}|eth|lo|vlan"));
    checks.put(
        "POD_SECURITY_GROUP_ENFORCING_MODE is strict or standard",
        flag("ENABLE_POD_ENI", false)
            && !env.getOrDefault("POD_SECURITY_GROUP_ENFORCING_MODE", "strict")
                .matches("strict|standard"));
    checks.put(
        "IP_COOLDOWN_PERIOD is a whole number of seconds",
        env.containsKey("IP_COOLDOWN_PERIOD") && number("IP_COOLDOWN_PERIOD", -1) < 0);
    int least = ipv6() ? 1280 : 576;
    for (String mtu : List.of("AWS_VPC_ENI_MTU", "POD_MTU")) {
      checks.put(
          mtu + " lies between " + least + " and 9001",
          env.containsKey(mtu) && (number(mtu, 0) < least || number(mtu, 0) > 9001));
    }
    return checks.entrySet().stream()
        .filter(Map.Entry::getValue)
        .map(Map.Entry::getKey)
        .findFirst();
  }

  WarmPool poolOn(Ec2.InstanceType type) {
    return new WarmPool(
        podInterfaces(type),
        type.addressesPerInterface() - 1,
        EksAllocatable.maxPods(type, this),
        usesPrefixesOn(type),
        targets());
  }

  /** The settings that decide the size of the pool, such as {@code WARM_ENI_TARGET=1}. */
  String describeFor(Ec2.InstanceType type) {
    WarmPool.Targets targets = targets();
    String mode = usesPrefixesOn(type) ? "prefix delegation, " : "";
    if (targets.countAddresses()) {
      return mode
          + "WARM_IP_TARGET="
          + targets.addresses()
          + ", MINIMUM_IP_TARGET="
          + targets.minimumAddresses();
    }
    return mode
        + (usesPrefixesOn(type)
            ? "WARM_PREFIX_TARGET=" + targets.prefixes()
            : "WARM_ENI_TARGET=" + targets.enis());
  }

  WarmPool.Targets targets() {
    return new WarmPool.Targets(
        number("WARM_ENI_TARGET", 1),
        number("WARM_PREFIX_TARGET", 0),
        number("WARM_IP_TARGET", 0),
        number("MINIMUM_IP_TARGET", 0));
  }

  /**
   * The most IP addresses that a node of any type gets for its pods, where the targets cap them.
   */
  Optional<Integer> cap() {
    int unit = flag("ENABLE_PREFIX_DELEGATION", false) ? WarmPool.PREFIX_SIZE : 1;
    return Optional.of(targets())
        .filter(it -> it.stopAtMinimum() && !ipv6())
        .map(it -> unit * WarmPool.divideUp(it.minimumAddresses(), unit));
  }

  boolean discoversSubnets() {
    return flag(SUBNET_DISCOVERY, true) && !customNetworking();
  }

  public String eniConfigLabel() {
    return env.getOrDefault("ENI_CONFIG_LABEL_DEF", ENI_CONFIG_KEY);
  }

  String eniConfigAnnotation() {
    return env.getOrDefault("ENI_CONFIG_ANNOTATION_DEF", ENI_CONFIG_KEY);
  }

  public boolean ipv6() {
    return flag("ENABLE_IPv6", false);
  }

  public boolean customNetworking() {
    return flag("AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG", false);
  }

  /** The CNI falls back on single addresses where the hardware has no prefixes. */
  public boolean usesPrefixesOn(Ec2.InstanceType type) {
    return flag("ENABLE_PREFIX_DELEGATION", false) && type.nitro();
  }

  /** The ENIs that can hold pods: under custom networking the first holds none. */
  int podInterfaces(Ec2.InstanceType type) {
    int limit = number("MAX_ENI", 0);
    int interfaces = limit > 0 ? Math.min(limit, type.interfaces()) : type.interfaces();
    return Math.max(0, customNetworking() ? interfaces - 1 : interfaces);
  }

  private boolean flag(String name, boolean fallback) {
    String value = env.getOrDefault(name, "").toLowerCase(Locale.ROOT);
    return TRUE.contains(value) || (fallback && !FALSE.contains(value));
  }

  /** Like the CNI, this ignores a value that is not a whole number from zero up. */
  private int number(String name, int fallback) {
    String value = env.get(name);
    return value != null && WHOLE_NUMBER.matcher(value).matches()
        ? Integer.parseInt(value)
        : fallback;
  }
}
