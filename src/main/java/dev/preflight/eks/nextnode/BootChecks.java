package dev.preflight.eks.nextnode;

import dev.preflight.aws.ec2.UserData;
import dev.preflight.eks.nextnode.NodeFault.Stage;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Phrases;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Whether the AMI can read the user data, and whether that makes the node join. Never quotes it.
 */
record BootChecks(Launch launch, String clusterName) {
  private static final Pattern RESERVED = Pattern.compile("([^/]*\\.)?(kubernetes|k8s)\\.io/.*");
  private static final Pattern KUBELET_MAY_SET =
      Pattern.compile(
          "([^/]*\\.)?(kubelet|node)\\.kubernetes\\.io/.*|kubernetes\\.io/(arch|hostname|os)|beta\\.kubernetes\\.io/(arch|instance-type|os)|(topology|failure-domain\\.beta)\\.kubernetes\\.io/(region|zone)");
  private static final String SCRIPT = "/etc/eks/bootstrap.sh";
  private static final String WRITE_NODE_CONFIG =
      "write a NodeConfig whose spec.cluster has the name, apiServerEndpoint, certificateAuthority and cidr, as a MIME part of the type application/node.eks.aws";

  /** The first fault only: the others would follow from it. */
  Optional<NodeFault> userData() {
    UserData data = launch.userData();
    boolean own = launch.bootstrap() == Launch.Bootstrap.OWN;
    if (own && data.isEmpty()) {
      return fault(
          "the launch has no user_data, and nothing else tells %s which cluster to join"
              .formatted(launch.ami().name()),
          "give it the user_data that bootstraps this AMI; a managed node group gets that from EKS only without image_id",
          launch.ami().stock());
    }
    if (data.parts().isEmpty()) {
      return Optional.empty();
    }
    return switch (launch.ami().os()) {
      case AL2023 -> unmergeable().or(this::nodeadm);
      case AL2 -> unmergeable().or(() -> script(SCRIPT));
      case UBUNTU -> script(SCRIPT);
      case WINDOWS -> script("Start-EKSBootstrap");
      case BOTTLEROCKET -> bottlerocket();
      case UNKNOWN -> Optional.empty();
    };
  }

  private Optional<NodeFault> unmergeable() {
    UserData data = launch.userData();
    if (launch.bootstrap() != Launch.Bootstrap.EKS || (data.mime() && !data.gzipped())) {
      return Optional.empty();
    }
    return fault(
        "EKS merges its own user data only into a MIME multi-part document, and the user_data is "
            + (data.gzipped() ? "gzipped" : "not one"),
        "build it with a cloudinit_config data source that has gzip = false and base64_encode = true",
        true);
  }

  private Optional<NodeFault> nodeadm() {
    UserData data = launch.userData();
    List<Value> configs = data.nodeConfigs();
    if (configs.contains(Value.UNKNOWN)) {
      return fault(
          "a NodeConfig in the user_data is not valid YAML",
          "correct it; nodeadm config check shows where",
          true);
    }
    boolean callsScript = data.code().contains(SCRIPT);
    boolean configuredElsewhere = !data.known() || data.code().contains("nodeadm");
    if (launch.bootstrap() != Launch.Bootstrap.OWN || configuredElsewhere) {
      String reason =
          "the user_data calls bootstrap.sh, which only fails on Amazon Linux 2023, so its arguments are lost";
      String fix = "move them into a NodeConfig's spec.kubelet";
      return callsScript && !configuredElsewhere
          ? Optional.of(Stage.IN_SERVICE.fault(launch.userDataSetting(), reason, fix))
          : Optional.empty();
    }
    if (configs.isEmpty()) {
      return fault(
          callsScript
              ? "the user_data calls bootstrap.sh, which only fails on Amazon Linux 2023, and has no NodeConfig"
              : "Amazon Linux 2023 needs a NodeConfig, and the user_data has none that nodeadm reads",
          WRITE_NODE_CONFIG,
          launch.ami().stock());
    }
    return lacking(
        "NodeConfig",
        configs.stream().map(config -> config.path("spec.cluster")).toList(),
        WRITE_NODE_CONFIG,
        "name",
        "apiServerEndpoint",
        "certificateAuthority",
        "cidr");
  }

  private Optional<NodeFault> bottlerocket() {
    Optional<Value> toml = launch.userData().toml();
    if (toml.isEmpty()
        || (launch.userData().gzipped() && launch.bootstrap() == Launch.Bootstrap.EKS)) {
      return fault(
          "Bottlerocket reads only TOML, and the user_data is "
              + (toml.isEmpty() ? "not TOML" : "gzipped"),
          "write its settings as TOML; a script needs a bootstrap container",
          true);
    }
    return launch.bootstrap() == Launch.Bootstrap.OWN
        ? lacking(
            "settings.kubernetes",
            List.of(toml.get().path("settings.kubernetes")),
            "set cluster-name, api-server and cluster-certificate under [settings.kubernetes]",
            "cluster-name",
            "api-server",
            "cluster-certificate")
        : Optional.empty();
  }

  /** The first field is the cluster's name. Of several documents, a later one wins. */
  private Optional<NodeFault> lacking(
      String what, List<Value> documents, String fix, String... fields) {
    List<String> missing =
        Stream.of(fields)
            .filter(field -> documents.stream().allMatch(one -> one.get(field).isUnset()))
            .toList();
    if (!missing.isEmpty()) {
      return fault(
          "the user_data's " + what + " lacks " + Phrases.list(missing), fix, launch.ami().stock());
    }
    return documents.stream()
        .flatMap(one -> one.get(fields[0]).text().stream())
        .reduce((earlier, later) -> later)
        .filter(name -> !clusterName.isEmpty() && !name.equals(clusterName))
        .map(
            name ->
                Stage.JOIN.fault(
                    launch.userDataSetting(),
                    "the user_data's %s names another cluster than %s"
                        .formatted(what, Phrases.quoted(clusterName)),
                    "name this cluster, with its endpoint and certificate"));
  }

  /**
   * A script may fetch another that does the work, so only user data that runs nothing is certain.
   */
  private Optional<NodeFault> script(String script) {
    UserData data = launch.userData();
    String code = data.code();
    if (launch.bootstrap() != Launch.Bootstrap.OWN
        || !data.known()
        || code.contains(script.replaceFirst(".*/", ""))
        || code.contains("kubelet.service")) {
      return Optional.empty();
    }
    boolean forAnotherOs =
        data.nodeConfigs().size() == data.parts().size() || code.contains("[settings.kubernetes");
    return fault(
        "the user_data does not call %s, which makes %s join"
            .formatted(script, launch.ami().name()),
        "call " + script + " with the cluster's name",
        forAnotherOs && launch.ami().stock());
  }

  /** The kubelet exits when {@code --node-labels} has a key that it may not set. */
  static Optional<NodeFault> labels(
      Collection<String> keys, boolean sensitive, AttributeRef setting) {
    List<String> refused =
        keys.stream()
            .filter(
                key -> RESERVED.matcher(key).matches() && !KUBELET_MAY_SET.matcher(key).matches())
            .toList();
    if (refused.isEmpty()) {
      return Optional.empty();
    }
    String reason =
        "the kubelet exits when it is given %s, which a node may not set on itself"
            .formatted(sensitive ? "a label under kubernetes.io or k8s.io" : Phrases.list(refused));
    String fix = "use a key under node.kubernetes.io/ or a domain of your own";
    return Optional.of(Stage.JOIN.fault(setting, reason, fix));
  }

  private Optional<NodeFault> fault(String reason, String fix, boolean certain) {
    return Optional.of(Stage.BOOT.fault(launch.userDataSetting(), reason, fix).certainIf(certain));
  }
}
