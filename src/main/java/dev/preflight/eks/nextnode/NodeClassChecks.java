package dev.preflight.eks.nextnode;

import dev.preflight.aws.ec2.UserData;
import dev.preflight.aws.vpc.Subnets;
import dev.preflight.eks.cluster.EksCluster;
import dev.preflight.fact.MissingInput;
import dev.preflight.io.json.Value;
import dev.preflight.kube.CustomResources.Selector;
import dev.preflight.kube.CustomResources.Selectors;
import dev.preflight.kube.Quantity;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.KubeVersion;
import dev.preflight.terraform.Side;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Whether the next node that Karpenter starts from an EC2NodeClass launches, boots and joins. */
record NodeClassChecks(
    EksCluster cluster,
    CniChecks cni,
    NodeClass nodeClass,
    Side side,
    Consumer<MissingInput> unchecked) {
  Stream<NodeFault> all() {
    nodeClass.manifest().ifPresent(this::sayWhatIsOutOfView);
    return Stream.concat(nodeClass.manifest().stream().flatMap(this::boots), network());
  }

  private Stream<NodeFault> network() {
    List<String> subnets = selected(Selectors::subnets, Subnets.TYPE);
    Value publicIp =
        nodeClass
            .manifest()
            .map(it -> it.spec().get("associatePublicIPAddress"))
            .orElse(Value.ABSENT);
    List<String> inUse =
        side == Side.BEFORE || subnets.isEmpty()
            ? subnets
            : new NodeClassChecks(cluster, cni, nodeClass.before(cluster), Side.BEFORE, any -> {})
                .selected(Selectors::subnets, Subnets.TYPE);
    List<NodeFault> faults = new ArrayList<>();
    for (String id : subnets) {
      Resource subnet = cluster.subnets().inPlan(id).orElseThrow().resource();
      AttributeRef setting =
          nodeClass.edit().map(Manifest::setting).orElse(AttributeRef.of(subnet, "tags"));
      new SubnetChecks(cluster, side, false, publicIp, setting, "associatePublicIPAddress", setting)
          .of(id, inUse.contains(id))
          .ifPresent(faults::add);
      cluster.subnets().zone(id).stream()
          .flatMap(zone -> cni.inZone(zone, side, setting, unchecked))
          .forEach(fault -> faults.add(fault.certainIf(false)));
    }
    return faults.stream().distinct();
  }

  /** The keys of the plan's subnets or security groups that the class selects. */
  private List<String> selected(Function<Selectors, List<Selector>> terms, String type) {
    List<Selector> selectors = nodeClass.selectors().map(terms).orElse(List.of());
    return side.index(cluster.plan(), type, "data." + type).entrySet().stream()
        .filter(
            it -> {
              Value values = side.of(it.getValue());
              Map<String, String> tags = new HashMap<>(values.get("tags_all").textMap());
              tags.putAll(values.get("tags").textMap());
              return selectors.stream().anyMatch(term -> term.selects(it.getKey(), tags));
            })
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Only what is new counts, so each gap names the value that it is about. */
  private void sayWhatIsOutOfView(Manifest written) {
    Value spec = written.spec();
    if (spec.get("userData").isUnknown()) {
      unchecked.accept(MissingInput.because("its user data is not known until apply"));
    }
    for (Value disk : spec.get("blockDeviceMappings").items()) {
      Value key = disk.path("ebs.kmsKeyID");
      if (!key.isUnset()) {
        unchecked.accept(
            MissingInput.because(
                "whether Karpenter's role may use the KMS key "
                    + key.shown()
                    + " is not worked out"));
      }
    }
    Value role = spec.get("role");
    boolean inPlan =
        role.isUnset()
            || side.all(cluster.plan(), "aws_iam_role").stream()
                .anyMatch(it -> !side.of(it).get("name").differsFrom(role));
    if (!inPlan) {
      unchecked.accept(MissingInput.because("the role " + role.shown() + " is not in this plan"));
    }
    if (side == Side.AFTER && written.resource().existsBefore()) {
      sayIfNoneIsSelected(Selectors::subnets, Subnets.TYPE, "subnetSelectorTerms");
      sayIfNoneIsSelected(
          Selectors::securityGroups, "aws_security_group", "securityGroupSelectorTerms");
    }
  }

  private void sayIfNoneIsSelected(
      Function<Selectors, List<Selector>> terms, String type, String field) {
    Function<NodeClass, Value> written =
        it -> it.manifest().map(one -> one.spec().get(field)).orElse(Value.ABSENT);
    if (written.apply(nodeClass.before(cluster)).differsFrom(written.apply(nodeClass))
        && selected(terms, type).isEmpty()) {
      unchecked.accept(
          MissingInput.because("its new " + field + " select nothing that is in this plan"));
    }
  }

  private static Stream<NodeFault> rootVolume(Manifest written, NodeAmi ami) {
    return written.spec().get("blockDeviceMappings").items().stream()
        .filter(disk -> disk.get("deviceName").texts().contains(LaunchChecks.ROOT_DEVICE))
        .flatMap(disk -> disk.path("ebs.volumeSize").text().stream())
        .flatMap(size -> Quantity.units(size).stream().boxed())
        .map(bytes -> (int) Math.ceil(bytes / (double) (1 << 30)))
        .flatMap(
            gib -> LaunchChecks.rootVolume(ami, gib, written.setting(), "volumeSize").stream());
  }

  private Stream<NodeFault> boots(Manifest written) {
    List<Value> terms = written.spec().get("amiSelectorTerms").items();
    String family =
        written
            .spec()
            .get("amiFamily")
            .text()
            .or(() -> terms.stream().flatMap(term -> term.get("alias").text().stream()).findFirst())
            .orElse("");
    NodeAmi declared = NodeAmi.ofType(family, written.setting());
    NodeAmi ami =
        terms.stream()
            .flatMap(
                term ->
                    Stream.of("id", "name", "ssmParameter")
                        .flatMap(key -> term.get(key).text().stream()))
            .findFirst()
            .map(id -> NodeAmi.of(id, cluster.lookups(), written.setting()))
            .filter(found -> found.os() != NodeAmi.Os.UNKNOWN)
            .orElse(declared);
    if (declared.os() != NodeAmi.Os.UNKNOWN
        && ami.os() != declared.os()
        && ami.os() != NodeAmi.Os.UBUNTU) {
      return Stream.of(
          NodeFault.Stage.BOOT
              .fault(
                  written.setting(),
                  "Karpenter writes user data for the amiFamily %s, and the AMI is %s"
                      .formatted(declared.os().title, ami.name()),
                  "set amiFamily to that of the AMI")
              .certainIf(ami.stock()));
    }
    Value text = written.spec().get("userData");
    UserData data =
        text.isUnknown()
            ? UserData.UNKNOWN
            : UserData.ofText(text.text().orElse(""), written.resource().after().hasSensitive());
    boolean custom = family.equals("Custom");
    Launch launch =
        new Launch(
            custom && ami.os() == NodeAmi.Os.UNKNOWN
                ? NodeAmi.of("", cluster.lookups(), written.setting())
                : ami,
            custom ? Launch.Bootstrap.OWN : Launch.Bootstrap.KARPENTER,
            data,
            written.setting(),
            Value.ABSENT,
            Map.of());
    Optional<KubeVersion> kubelet = side == Side.BEFORE ? cluster.from() : cluster.target();
    return Stream.concat(rootVolume(written, ami), launch.bootFaults(cluster, kubelet));
  }
}
