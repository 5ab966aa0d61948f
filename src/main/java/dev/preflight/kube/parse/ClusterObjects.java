package dev.preflight.kube.parse;

import dev.preflight.kube.LabelSelector;
import dev.preflight.kube.Namespace;
import dev.preflight.kube.Node;
import dev.preflight.kube.PriorityClass;
import dev.preflight.kube.Service;
import dev.preflight.kube.ServiceAccount;
import dev.preflight.kube.Volume;
import dev.preflight.kube.VolumeClaim;
import dev.preflight.kube.Webhook;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads nodes and the built-in objects that pods depend on. */
public final class ClusterObjects {
  private static final Set<String> ZONE_LABELS =
      Set.of(
          "topology.kubernetes.io/zone",
          "topology.kubernetes.io/region",
          "failure-domain.beta.kubernetes.io/zone",
          "failure-domain.beta.kubernetes.io/region");

  /** The webhooks of one configuration. */
  public record Webhooks(List<Webhook> all) {}

  private ClusterObjects() {}

  public static Node node(Field node) {
    Field spec = node.get("spec");
    Field status = node.get("status");
    List<String> podCidrs = spec.get("podCIDRs").texts();
    return new Node(
        FieldTypes.name(node),
        FieldTypes.labels(node),
        AllowList.annotations(node.get("metadata").get("annotations")),
        spec.get("taints").list(FieldTypes::taint),
        spec.get("unschedulable").isTrue(),
        FieldTypes.isReady(status),
        FieldTypes.resources(
            status.get(status.get("allocatable").isPresent() ? "allocatable" : "capacity")),
        FieldTypes.resources(status.get("capacity")),
        status.get("nodeInfo").get("kubeletVersion").text(),
        spec.get("providerID").text(),
        status
            .get("addresses")
            .list(entry -> new Node.Address(entry.get("type").text(), entry.get("address").text())),
        podCidrs.isEmpty() ? spec.get("podCIDR").optionalText().stream().toList() : podCidrs);
  }

  public static VolumeClaim volumeClaim(Field claim) {
    return new VolumeClaim(
        FieldTypes.namespace(claim),
        FieldTypes.name(claim),
        claim.get("spec").get("volumeName").optionalText());
  }

  public static Volume volume(Field volume) {
    Field spec = volume.get("spec");
    return new Volume(
        FieldTypes.name(volume),
        FieldTypes.nodeSelector(spec.get("nodeAffinity").get("required")),
        volume.get("metadata").get("labels").textsByName(ZONE_LABELS::contains),
        spec.get("local").isPresent() || spec.get("hostPath").isPresent(),
        spec.get("csi").get("driver").optionalText(),
        Optional.of(
            new Volume.Storage(
                spec.get("persistentVolumeReclaimPolicy").textOr("Retain").equals("Retain"),
                spec.get("capacity").get("storage").numberOrText(),
                spec.get("csi")
                    .get("volumeHandle")
                    .textOr(spec.get("awsElasticBlockStore").get("volumeID").text()))));
  }

  public static ServiceAccount serviceAccount(Field account) {
    return new ServiceAccount(
        FieldTypes.namespace(account),
        FieldTypes.name(account),
        AllowList.annotations(account.get("metadata").get("annotations")));
  }

  public static Namespace namespace(Field namespace) {
    return new Namespace(FieldTypes.name(namespace), FieldTypes.labels(namespace));
  }

  public static PriorityClass priorityClass(Field priority) {
    return new PriorityClass(
        FieldTypes.name(priority),
        priority.get("value").integerOr(0),
        priority.get("globalDefault").isTrue(),
        priority.get("preemptionPolicy").textOr("PreemptLowerPriority"));
  }

  public static Service service(Field service) {
    Field spec = service.get("spec");
    return new Service(
        FieldTypes.namespace(service),
        FieldTypes.name(service),
        spec.get("selector").textsByName(),
        spec.get("ports").list(ClusterObjects::port),
        spec.get("clusterIP").optionalText().filter(address -> !address.equals("None")),
        Optional.of(spec.get("type").textOr("ClusterIP")));
  }

  private static Service.Port port(Field port) {
    int number = port.get("port").integerOr(0);
    return new Service.Port(
        number,
        port.get("targetPort").ifPresent(Field::numberOrText).orElse(Integer.toString(number)),
        port.get("protocol").textOr("TCP"));
  }

  public static Webhooks webhooks(Field configuration) {
    return new Webhooks(
        configuration.get("webhooks").list(hook -> webhook(FieldTypes.name(configuration), hook)));
  }

  private static Webhook webhook(String configuration, Field hook) {
    return new Webhook(
        configuration,
        hook.get("name").text(),
        hook.get("clientConfig").get("service").ifPresent(ClusterObjects::target),
        !hook.get("failurePolicy").text().equals("Ignore"),
        coversCreation(hook, List.of("pods", "pods/*", "*", "*/*")),
        FieldTypes.labelSelector(hook.get("namespaceSelector")).orElse(LabelSelector.EVERYTHING),
        FieldTypes.labelSelector(hook.get("objectSelector")).orElse(LabelSelector.EVERYTHING),
        Optional.of(coversCreation(hook, List.of("pods/eviction", "pods/*", "*/eviction", "*/*"))),
        Optional.of(!hook.get("matchConditions").items().isEmpty()));
  }

  private static Webhook.Target target(Field service) {
    return new Webhook.Target(
        service.get("namespace").requiredText(),
        service.get("name").requiredText(),
        service.get("port").integerOr(443));
  }

  private static boolean coversCreation(Field hook, List<String> resources) {
    return hook.get("rules").items().stream()
        .anyMatch(
            rule ->
                !rule.get("scope").text().equals("Cluster")
                    && !Collections.disjoint(rule.get("apiGroups").texts(), List.of("", "*"))
                    && !Collections.disjoint(rule.get("operations").texts(), List.of("CREATE", "*"))
                    && !Collections.disjoint(rule.get("resources").texts(), resources));
  }
}
