package dev.preflight.kube;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * What a pod or a controller's template asks for, with the API server's defaults filled in.
 *
 * @param requests as the scheduler counts them: init containers, sidecars, pod-level requests,
 *     overhead, and a limit where there is no request
 * @param hostPorts with hostNetwork, every container port
 * @param namedPorts container ports by name, as a service's target may give them
 * @param priority empty in a template: admission takes it from the priority class
 * @param priorityClassName empty when there is none
 * @param preemptionPolicy PreemptLowerPriority, Never, or empty in a template
 * @param gated it has scheduling gates
 * @param claimNames the persistent volume claims it mounts
 * @param containers regular containers first, then init containers
 * @param lifecycleIfSaved empty in a snapshot that is too old to hold it
 */
public record PodSpec(
    Resources requests,
    Placement placement,
    List<HostPort> hostPorts,
    Map<String, Integer> namedPorts,
    boolean hostNetwork,
    OptionalInt priority,
    String priorityClassName,
    String preemptionPolicy,
    String schedulerName,
    boolean gated,
    String serviceAccountName,
    List<String> claimNames,
    List<LocalVolume> localVolumes,
    long gracePeriodSeconds,
    List<Container> containers,
    Optional<PodLifecycle> lifecycleIfSaved) {

  /** A port on the node. The address is 0.0.0.0 unless the pod names one. */
  public record HostPort(String hostIp, String protocol, int port) {
    public static final String ANY_ADDRESS = "0.0.0.0";

    public boolean clashesWith(HostPort other) {
      return port == other.port
          && protocol.equals(other.protocol)
          && (hostIp.equals(other.hostIp)
              || hostIp.equals(ANY_ADDRESS)
              || other.hostIp.equals(ANY_ADDRESS));
    }
  }

  /**
   * A volume whose data stays on the node.
   *
   * @param hostPath empty for an emptyDir
   * @param readOnly no container mounts it for writing
   */
  public record LocalVolume(String name, Type type, String hostPath, boolean readOnly) {

    /** HOST_DEVICE is a hostPath declared as a socket or a device, which holds no data. */
    public enum Type {
      EMPTY_DIR,
      MEMORY,
      HOST_PATH,
      HOST_DEVICE
    }
  }

  public PodLifecycle lifecycle() {
    return lifecycleIfSaved.orElse(PodLifecycle.PLAIN);
  }

  public List<String> images() {
    return containers.stream().map(Container::image).toList();
  }

  /** The first container's value for a variable whose value is kept. */
  public Optional<String> env(String name) {
    for (Container container : containers) {
      String value = container.env().get(name);
      if (value != null) {
        return Optional.of(value);
      }
    }
    return Optional.empty();
  }

  public boolean setsEnv(String name) {
    return containers.stream().anyMatch(container -> container.setsEnv(name));
  }

  /** A kept flag's value, by its name without dashes. */
  public Optional<String> flag(String name) {
    return containers.stream()
        .flatMap(container -> Optional.ofNullable(container.flags().get(name)).stream())
        .findFirst();
  }

  public PodSpec requesting(Resources others) {
    return new PodSpec(
        others,
        placement,
        hostPorts,
        namedPorts,
        hostNetwork,
        priority,
        priorityClassName,
        preemptionPolicy,
        schedulerName,
        gated,
        serviceAccountName,
        claimNames,
        localVolumes,
        gracePeriodSeconds,
        containers,
        lifecycleIfSaved);
  }
}
