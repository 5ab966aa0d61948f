package dev.preflight.eks.capacity;

import dev.preflight.aws.AwsScope;
import dev.preflight.aws.AwsTopic;
import dev.preflight.aws.Ec2;
import dev.preflight.aws.QuotaClass;
import dev.preflight.aws.ec2.InstanceTypes;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.eks.nodegroup.EksGroup;
import dev.preflight.fact.Fact;
import dev.preflight.fact.Facts;
import dev.preflight.io.json.Value;
import dev.preflight.model.NodeShape;
import dev.preflight.model.Phrases;
import dev.preflight.model.QuotaLoad;
import dev.preflight.terraform.Side;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Gathers what new nodes ask of the vCPU and EBS storage quotas. */
final class QuotaLedger {
  private static final int DEFAULT_ROOT_GIB = 20;

  private record Quota(
      AwsScope scope, String name, QuotaLoad.Unit unit, Fact<QuotaLoad.Usage> usage) {
    QuotaLoad load(List<QuotaLoad.Demand> demands) {
      return new QuotaLoad(name, scope.region(), unit, usage, demands);
    }
  }

  private final Facts aws;
  private final Map<Quota, List<QuotaLoad.Demand>> demands = new LinkedHashMap<>();

  QuotaLedger(Facts aws) {
    this.aws = aws;
  }

  /** The quota of a group's first type, which an Auto Scaling group tries first. */
  static Optional<QuotaClass> quotaOf(NodeShape shape, Market market) {
    return shape.instanceTypes().stream().findFirst().flatMap(type -> quotaOf(type, market));
  }

  private static Optional<QuotaClass> quotaOf(String type, Market market) {
    return market == Market.RESERVED
        ? Optional.empty()
        : QuotaClass.of(type, market == Market.SPOT);
  }

  /** Disks are partly estimated, so their least need is zero and they only ever warn. */
  void addStorage(EksCluster cluster, Growth growth) {
    AwsScope scope = cluster.scope();
    boolean reached = aws.get(AwsTopic.CALLER, scope, AwsTopic.ALL).known().isPresent();
    for (Map.Entry<String, Integer> disk : gibPerNode(cluster, growth).entrySet()) {
      Fact<QuotaLoad.Usage> usage =
          aws.get(AwsTopic.STORAGE_QUOTA, scope, disk.getKey())
              .map(known -> usage(known.limitGib(), known.usedGib()));
      // Where AWS was not reached, the vCPU quota already says that quotas are not checked.
      if (usage.known().isPresent() || (reached && usage.missing().isPresent())) {
        String name =
            disk.getKey() + " storage (" + Ec2.StorageQuota.CODES.get(disk.getKey()) + ")";
        String sum = Phrases.count(growth.extra(), "extra node") + " × " + disk.getValue() + " GiB";
        add(
            new Quota(scope, name, QuotaLoad.Unit.GIB, usage),
            growth.quotaDemand(0, growth.extra() * disk.getValue(), List.of(sum)));
      }
    }
  }

  void addVcpus(EksCluster cluster, Growth growth) {
    Market market = Market.of(cluster, growth.group(), Side.AFTER);
    if (market == Market.RESERVED) {
      return;
    }
    AwsScope scope = cluster.scope();
    NodeShape shape = growth.shape();
    Optional<QuotaClass> kind = quotaOf(shape, market);
    List<Integer> sizes = vcpus(shape);
    if (kind.isEmpty() || sizes.isEmpty()) {

      Fact<QuotaLoad.Usage> why =
          Fact.unavailable("the size or the quota of a group's instance type is not known");
      add(new Quota(scope, "", QuotaLoad.Unit.VCPU, why), growth.quotaDemand(0, 0, List.of()));
      return;
    }
    int largest = Collections.max(sizes);
    boolean oneQuota =
        market != Market.MIXED
            && shape.instanceTypes().stream().allMatch(type -> quotaOf(type, market).equals(kind));
    int smallest = oneQuota ? Collections.min(sizes) : 0;
    Market oldMarket = Market.of(cluster, growth.group(), Side.BEFORE);
    Optional<NodeShape> old =
        growth.group().before().filter(it -> quotaOf(it, oldMarket).equals(kind));
    int returned =
        growth.predecessors()
            * old.flatMap(it -> vcpus(it).stream().max(Comparator.naturalOrder())).orElse(0);
    int swap = Math.max(0, growth.successors() * largest - returned);
    int least = Math.max(growth.required() * smallest, growth.successors() * smallest - returned);

    List<String> sums = new ArrayList<>();
    if (growth.extra() > 0) {
      sums.add(
          "%s: %s × %s vCPUs = %s"
              .formatted(growth.why(), growth.extra(), largest, growth.extra() * largest));
    }
    if (swap > 0) {
      sums.add(
          "successors take %s × %s vCPUs, and the old nodes give back %s"
              .formatted(growth.successors(), largest, returned));
    }
    int full = growth.extra() * largest + swap;
    if (full > 0) {
      Fact<Ec2.VcpuQuota> read = aws.get(AwsTopic.VCPU_QUOTA, scope, kind.get().code());
      Fact<QuotaLoad.Usage> usage =
          read.missing().isPresent()
              ? Fact.unavailable(read.missing().get().wantedFor("the vCPU quota is not known"))
              : read.map(known -> usage(known.limit(), known.used()));
      String name = kind.get().name() + " (" + kind.get().code() + ")";
      add(
          new Quota(scope, name, QuotaLoad.Unit.VCPU, usage),
          growth.quotaDemand(least, full, sums));
    }
  }

  private void add(Quota quota, QuotaLoad.Demand demand) {
    demands.computeIfAbsent(quota, any -> new ArrayList<>()).add(demand);
  }

  List<QuotaLoad> loads() {
    return demands.entrySet().stream().map(it -> it.getKey().load(it.getValue())).toList();
  }

  /** None unless every type is known. */
  private List<Integer> vcpus(NodeShape shape) {
    List<Integer> sizes =
        shape.instanceTypes().stream()
            .flatMap(type -> InstanceTypes.find(aws, type).stream())
            .map(Ec2.InstanceType::vcpus)
            .toList();
    return sizes.size() == shape.instanceTypes().size() ? sizes : List.of();
  }

  private static QuotaLoad.Usage usage(long limit, long used) {
    return new QuotaLoad.Usage(
        (int) Math.min(Integer.MAX_VALUE, limit), (int) Math.min(Integer.MAX_VALUE, used));
  }

  /** By volume type, for the nodes that run beside the old ones. */
  static Map<String, Integer> gibPerNode(EksCluster cluster, Growth growth) {
    return cluster
        .resourcesOf(growth.group())
        .filter(group -> growth.extra() > 0 && group.resource().existsAfter())
        .map(QuotaLedger::gibByType)
        .orElse(Map.of());
  }

  /** A disk with no type of its own has the AMI's: gp2 on Amazon Linux 2, and gp3 is assumed. */
  private static Map<String, Integer> gibByType(EksGroup group) {
    Value planned = group.resource().after();
    String amiDefault =
        planned.get("ami_type").text().orElse("").startsWith("AL2_") ? "gp2" : "gp3";
    Map<String, Integer> sizes = new TreeMap<>();
    for (Value mapping : group.launchAfter().get("block_device_mappings").items()) {
      String type = mapping.path("ebs.volume_type").text().orElse(amiDefault);
      mapping
          .path("ebs.volume_size")
          .integer()
          .ifPresent(gib -> sizes.merge(type, gib, Integer::sum));
    }
    if (sizes.isEmpty()) {
      sizes.put(
          amiDefault,
          planned.get("disk_size").integer().filter(gib -> gib > 0).orElse(DEFAULT_ROOT_GIB));
    }
    sizes.keySet().retainAll(Ec2.StorageQuota.CODES.keySet());
    return sizes;
  }
}
