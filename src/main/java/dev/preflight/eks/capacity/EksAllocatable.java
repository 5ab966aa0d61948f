package dev.preflight.eks.capacity;

import dev.preflight.aws.Ec2;
import dev.preflight.kube.Resources;
import java.util.Map;

/**
 * What a new node of an EKS-optimised AMI offers to pods. It is an estimate: user data can change
 * every figure, so a live node of the same type is the better source.
 */
public final class EksAllocatable {
  private static final long MIB = 1024 * 1024;
  private static final long EVICTION_THRESHOLD_MIB = 100;
  private static final double MEMORY_SEEN_BY_KERNEL = 0.935;

  /** The CNI and kube-proxy run on the host's IP address and take no slot of an ENI. */
  static final int HOST_NETWORK_PODS = 2;

  private EksAllocatable() {}

  public static int maxPods(Ec2.InstanceType type, VpcCniSettings cni) {
    int slots = cni.podInterfaces(type) * (type.addressesPerInterface() - 1);
    if (cni.ipv6() || cni.usesPrefixesOn(type)) {
      return Math.min(16 * slots + HOST_NETWORK_PODS, podCap(type));
    }
    return slots + HOST_NETWORK_PODS;
  }

  /** EKS holds a managed group without a custom AMI to this in every mode of the CNI. */
  public static int podCap(Ec2.InstanceType type) {
    return type.vcpus() > 30 ? 250 : 110;
  }

  /** GPUs are counted as NVIDIA's device plug-in would offer them. */
  public static Resources allocatable(Ec2.InstanceType type, int maxPods) {
    long reservedMib = 255 + 11L * maxPods + EVICTION_THRESHOLD_MIB;
    long memoryMib = (long) (type.memoryMib() * MEMORY_SEEN_BY_KERNEL) - reservedMib;
    return new Resources(
        type.vcpus() * 1000L - reservedCpuMillis(type.vcpus()),
        Math.max(0, memoryMib) * MIB,
        maxPods,
        type.gpus() > 0 ? Map.of("nvidia.com/gpu", (long) type.gpus()) : Map.of());
  }

  /** 6% of the first core, 1% of the second, 0.5% of the next two and 0.25% of the rest. */
  private static long reservedCpuMillis(int cores) {
    return 60
        + (cores > 1 ? 10 : 0)
        + 5L * Math.max(0, Math.min(cores, 4) - 2)
        + 25L * Math.max(0, cores - 4) / 10;
  }
}
