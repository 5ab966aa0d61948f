package dev.preflight.aws.client;

import static dev.preflight.aws.client.Calls.all;
import static dev.preflight.aws.client.Calls.required;

import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.aws.QuotaClass;
import dev.preflight.io.ReadFailure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import software.amazon.awssdk.services.ec2.model.Filter;
import software.amazon.awssdk.services.ec2.model.Instance;
import software.amazon.awssdk.services.servicequotas.ServiceQuotasClient;
import software.amazon.awssdk.services.servicequotas.model.NoSuchResourceException;
import software.amazon.awssdk.services.servicequotas.model.ServiceQuota;

/** vCPU and storage quotas, and how much of each the region's instances and volumes take. */
record QuotaReads(Reading reading) implements Reads {
  private static final int TYPES_A_CALL = 100;

  private record Counted(String quotaCode, String instanceType) {}

  void plan() {
    reading.answerEach(AwsTopic.STORAGE_QUOTA, this::storage);
    reading.answerTogether(
        AwsTopic.VCPU_QUOTA,
        () -> vcpusInUse(reading.asked(AwsTopic.VCPU_QUOTA)),
        (used, code) -> new Ec2.VcpuQuota(limit("ec2", code), used.getOrDefault(code, 0L)));
  }

  private Ec2.StorageQuota storage(String volumeType) {
    Filter ofType = Filter.builder().name("volume-type").values(volumeType).build();
    long usedGib =
        all(ec2().describeVolumesPaginator(r -> r.filters(ofType).maxResults(500)).volumes())
            .mapToLong(volume -> required(volume.size()))
            .sum();
    long limitTib = limit("ebs", required(Ec2.StorageQuota.CODES.get(volumeType)));
    return new Ec2.StorageQuota(limitTib * 1024, usedGib);
  }

  /** An account that has never had a quota applied is held to AWS's default. */
  private long limit(String service, String code) {
    ServiceQuotasClient quotas =
        reading.client(ServiceQuotasClient.class, ServiceQuotasClient::builder);
    ServiceQuota quota;
    try {
      quota = quotas.getServiceQuota(r -> r.serviceCode(service).quotaCode(code)).quota();
    } catch (NoSuchResourceException noneApplied) {
      quota = quotas.getAWSDefaultServiceQuota(r -> r.serviceCode(service).quotaCode(code)).quota();
    }
    return quota.value().longValue();
  }

  private Map<String, Long> vcpusInUse(Set<String> codes) {
    Filter alive =
        Filter.builder().name("instance-state-name").values("pending", "running").build();
    List<Counted> instances =
        all(ec2().describeInstancesPaginator(r -> r.filters(alive).maxResults(1000)).reservations())
            .flatMap(launch -> launch.instances().stream())
            .flatMap(one -> counted(one).stream())
            .filter(instance -> codes.contains(instance.quotaCode()))
            .toList();
    Map<String, Integer> vcpus =
        vcpusOf(instances.stream().map(Counted::instanceType).distinct().toList());
    Map<String, Long> used = new HashMap<>();
    for (Counted instance : instances) {
      Integer size = vcpus.get(instance.instanceType());
      if (size == null) {
        throw new ReadFailure("ec2:DescribeInstanceTypes does not know " + instance.instanceType());
      }
      used.merge(instance.quotaCode(), size.longValue(), Long::sum);
    }
    return used;
  }

  // Dedicated Hosts and Capacity Blocks have quotas of their own.
  private static Optional<Counted> counted(Instance instance) {
    String lifecycle = instance.instanceLifecycleAsString();
    boolean onHost =
        instance.placement() != null && "host".equals(instance.placement().tenancyAsString());
    if (onHost || "capacity-block".equals(lifecycle)) {
      return Optional.empty();
    }
    String type = required(instance.instanceTypeAsString());
    return QuotaClass.of(type, "spot".equals(lifecycle))
        .map(quota -> new Counted(quota.code(), type));
  }

  private Map<String, Integer> vcpusOf(List<String> types) {
    Map<String, Integer> vcpus = new HashMap<>();
    for (int from = 0; from < types.size(); from += TYPES_A_CALL) {
      List<String> some = types.subList(from, Math.min(types.size(), from + TYPES_A_CALL));
      all(ec2()
              .describeInstanceTypesPaginator(r -> r.instanceTypesWithStrings(some))
              .instanceTypes())
          .forEach(type -> vcpus.put(type.instanceTypeAsString(), type.vCpuInfo().defaultVCpus()));
    }
    return vcpus;
  }
}
