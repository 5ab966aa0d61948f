package dev.preflight.platform.eks.capacity;

import dev.preflight.live.aws.Ec2;
import dev.preflight.live.kube.ClusterState;
import dev.preflight.live.kube.Controller;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The VPC CNI's settings.
 *
 * @param env the variables of the aws-node container; one that is missing has its default
 */
public record CniSettings(Map<String, String> env) {
  public static final CniSettings DEFAULTS = new CniSettings(Map.of());

  /** The spellings that Go's ParseBool accepts, in lower case. */
  private static final Set<String> TRUE = Set.of("1", "t", "true");

  private static final Set<String> FALSE = Set.of("0", "f", "false");

  /** Those of the running DaemonSet; empty when the state does not hold it. */
  public static Optional<CniSettings> running(ClusterState state) {
    return state
        .controllers()
        .find(Controller.Kind.DAEMON_SET, "kube-system", "aws-node")
        .known()
        .flatMap(daemons -> daemons.template().spec().containers().stream().findFirst())
        .map(container -> new CniSettings(container.env()));
  }

  boolean ipv6() {
    return flag("ENABLE_IPv6", false);
  }

  boolean customNetworking() {
    return flag("AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG", false);
  }

  /** The CNI falls back on single addresses where the hardware has no prefixes. */
  boolean usesPrefixesOn(Ec2.InstanceType type) {
    return flag("ENABLE_PREFIX_DELEGATION", false) && type.nitro();
  }

  /** The interfaces that can hold pods: under custom networking the first holds none. */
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
    String value = env.getOrDefault(name, "");
    return value.matches("\\d{1,6}") ? Integer.parseInt(value) : fallback;
  }
}
