package dev.preflight.aws;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What is kept of EC2's and Auto Scaling's answers. Component names are the snapshot's format. */
public final class Ec2 {
  private Ec2() {}

  /**
   * A subnet.
   *
   * @param cidr empty in an IPv6-only subnet
   * @param freeAddresses already net of the five that AWS keeps
   */
  public record Subnet(
      String id,
      String vpcId,
      String zone,
      Optional<String> cidr,
      int freeAddresses,
      SortedMap<String, String> tags) {}

  /** The IPv4 addresses and delegated prefixes that one ENI holds. */
  public record NetworkInterface(
      String id, Optional<String> instanceId, List<String> addresses, List<String> prefixes) {}

  /**
   * A range set aside within a subnet.
   *
   * @param type {@code prefix} (kept for delegation) or {@code explicit} (never handed out)
   */
  public record CidrReservation(String cidr, String type) {}

  /**
   * The size and network limits of an instance type.
   *
   * @param architecture {@code x86_64} or {@code arm64}
   * @param interfaces those of the default network card, the only one the CNI uses
   */
  public record InstanceType(
      String name,
      int vcpus,
      long memoryMib,
      String architecture,
      int interfaces,
      int addressesPerInterface,
      boolean nitro,
      int gpus) {}

  public record Image(
      String id,
      String name,
      String description,
      @JsonInclude(JsonInclude.Include.NON_ABSENT) Optional<String> architecture) {
    private static final Pattern MINOR =
        Pattern.compile(
            "(?:k8s: |-node-(?:al2023-[\\w-]+?-)?|-k8s-|/k8s_|EKS_Optimized-|optimized-ami/|/ubuntu/eks[\\w-]*/[\\d.]+/)(1\\.\\d{2})\\b");

    /** The minor, such as {@code 1.31}, when the description or a conventional name gives it. */
    public Optional<String> kubernetesVersion() {
      return minorIn(description + " " + name);
    }

    /** Also of the SSM parameter that holds an AMI. */
    public static Optional<String> minorIn(String text) {
      Matcher found = MINOR.matcher(text);
      return found.find() ? Optional.of(found.group(1)) : Optional.empty();
    }
  }

  /**
   * User data may hold secrets, so only a digest is kept: enough to tell that it differs.
   *
   * @param imageId an AMI's id, or {@code resolve:ssm:} and a parameter
   * @param metadataOptions empty in a snapshot from before they were read
   */
  public record LaunchTemplateVersion(
      long number,
      boolean isDefault,
      Optional<String> imageId,
      Optional<String> instanceType,
      OptionalInt metadataHopLimit,
      @JsonInclude(JsonInclude.Include.NON_ABSENT) Optional<MetadataOptions> metadataOptions,
      List<String> securityGroupIds,
      Optional<String> userDataDigest) {

    /**
     * By a number, {@code $Latest} or {@code $Default}, of a template's versions in their order.
     */
    public static Optional<LaunchTemplateVersion> named(
        String name, List<LaunchTemplateVersion> all) {
      return all.stream()
          .filter(
              one ->
                  switch (name) {
                    case "$Latest" -> true;
                    case "$Default" -> one.isDefault;
                    default -> name.equals(String.valueOf(one.number));
                  })
          .reduce((earlier, later) -> later);
    }

    public static String digest(String userData) {
      return UUID.nameUUIDFromBytes(userData.getBytes(StandardCharsets.UTF_8)).toString();
    }
  }

  /** A launch template's IMDS settings, each an empty text where it is not set. */
  public record MetadataOptions(String httpTokens, String httpEndpoint) {}

  public record RouteTable(String id, boolean main, List<String> subnetIds, List<Route> routes) {}

  /**
   * A route.
   *
   * @param destination a CIDR block or a prefix list's id
   * @param target a gateway's, ENI's or connection's id, or {@code local}
   */
  public record Route(String destination, String target, boolean active) {}

  public record ScalingGroup(
      String name,
      int min,
      int desired,
      int max,
      List<String> subnetIds,
      List<ScalingInstance> instances) {}

  public record InstanceRefresh(
      String status, int percentComplete, String reason, Optional<Instant> started) {}

  public record ScalingInstance(
      String id,
      String zone,
      String instanceType,
      Optional<String> launchTemplateId,
      Optional<String> launchTemplateVersion) {}

  /**
   * A pause that Auto Scaling makes for an instance.
   *
   * @param onTermination false for a hook on launch
   */
  public record LifecycleHook(String name, boolean onTermination, int heartbeatSeconds) {}

  /** The limit of one {@link QuotaClass}, and what pending and running instances take of it. */
  public record VcpuQuota(long limit, long used) {}

  /** The regional limit on one type of EBS volume, and the size of those that exist. */
  public record StorageQuota(long limitGib, long usedGib) {
    /** Service Quotas' code for each volume type that nodes commonly have. */
    public static final Map<String, String> CODES =
        Map.of("gp2", "L-D18FCD1D", "gp3", "L-7A658B76");
  }
}
