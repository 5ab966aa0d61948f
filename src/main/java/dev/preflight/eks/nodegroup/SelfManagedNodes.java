package dev.preflight.eks.nodegroup;

import dev.preflight.aws.ec2.UserData;
import dev.preflight.io.json.Value;
import dev.preflight.kube.Taint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What an Auto Scaling group's tags and user data tell about the nodes that it starts. */
public final class SelfManagedNodes {
  private static final String CLUSTER_TAG = "kubernetes.io/cluster/";
  private static final Pattern BOOTSTRAP_CLUSTER =
      Pattern.compile("(?:/etc/eks/bootstrap\\.sh|-EKSClusterName)\\s+['\"]?(\\w[\\w-]*)");
  private static final String SUBSTITUTION = "\\$\\([^)]*\\)|\\$\\{[^}]*}|`[^`]*`";
  private static final String FLAG_VALUE =
      "[= ]['\"]?((?:" + SUBSTITUTION + "|[\\w./=,:-]++|\\$)++)";
  private static final Pattern LABELS_FLAG = Pattern.compile("--node-labels" + FLAG_VALUE);
  private static final Pattern TAINTS_FLAG = Pattern.compile("--register-with-taints" + FLAG_VALUE);

  /** In a flag's item, marks what the shell computes when the node boots. */
  private static final String COMPUTED = "$";

  private static final Pattern MAX_PODS =
      Pattern.compile("(?:(?<!use-)max-pods\"?|maxPods:)[ =]+(\\d{1,4})\\b");

  private SelfManagedNodes() {}

  /** As a flag, in a NodeConfig, or in Bottlerocket's settings. */
  public static Optional<Integer> maxPods(Value launch) {
    return MAX_PODS
        .matcher(userData(launch))
        .results()
        .map(match -> Integer.valueOf(match.group(1)))
        .findFirst();
  }

  public static Optional<String> clusterName(EksGroup group) {
    Stream<String> groupTags =
        Stream.of(group.resource().before(), group.resource().after())
            .flatMap(side -> side.get("tag").items().stream())
            .flatMap(tag -> tag.get("key").text().stream());
    Stream<String> instanceTags =
        Stream.of(group.launchBefore(), group.launchAfter())
            .flatMap(side -> side.get("tag_specifications").items().stream())
            .flatMap(specification -> specification.get("tags").fields().keySet().stream());
    return Stream.concat(groupTags, instanceTags)
        .filter(key -> key.startsWith(CLUSTER_TAG))
        .map(key -> key.substring(CLUSTER_TAG.length()))
        .findFirst()
        .or(() -> clusterName(UserData.of(group.launchBefore())))
        .or(() -> clusterName(UserData.of(group.launchAfter())));
  }

  private static Optional<String> clusterName(UserData userData) {
    return userData.nodeConfigs().stream()
        .flatMap(config -> config.path("spec.cluster.name").text().stream())
        .findFirst()
        .or(() -> bottlerocket(userData, "cluster-name").text())
        .or(
            () ->
                BOOTSTRAP_CLUSTER
                    .matcher(userData.code())
                    .results()
                    .map(it -> it.group(1))
                    .findFirst());
  }

  /** Whether the user data runs EKS's own way to join a cluster. */
  public static boolean bootstrapsEks(EksGroup group) {
    return Stream.of("/etc/eks/bootstrap.sh", "node.eks.aws", "Start-EKSBootstrap")
        .anyMatch(anyUserData(group)::contains);
  }

  public static boolean namesEksEndpoint(EksGroup group) {
    return anyUserData(group).contains(".eks.amazonaws.com");
  }

  /** The labels that user data gives the kubelet, but for those that are computed at boot. */
  static Map<String, String> labels(Value launch) {
    UserData userData = UserData.of(launch);
    Map<String, String> labels = userData.sensitive() ? new TreeMap<>() : labels(userData);
    labels.entrySet().removeIf(it -> (it.getKey() + it.getValue()).contains(COMPUTED));
    return labels;
  }

  /** Also of sensitive user data, so not for quoting. */
  public static Map<String, String> labels(UserData userData) {
    Map<String, String> labels = new TreeMap<>();
    for (String label : flagItems(LABELS_FLAG, userData)) {
      String[] parts = label.split("=", 2);
      labels.put(parts[0], parts.length > 1 ? parts[1] : "");
    }
    labels.putAll(bottlerocket(userData, "node-labels").textMap());
    return labels;
  }

  private static Value bottlerocket(UserData userData, String setting) {
    return userData.code().contains("settings") && userData.code().contains(setting)
        ? userData.toml().orElse(Value.ABSENT).path("settings.kubernetes." + setting)
        : Value.ABSENT;
  }

  /** Sensitive user data is left unread: a piece of it would get past the masking of the whole. */
  static List<Taint> taints(Value launch) {
    UserData userData = UserData.of(launch);
    if (userData.sensitive()) {
      return List.of();
    }
    List<Taint> taints = new ArrayList<>();
    if (userData.code().contains("registerWithTaints")) {
      userData
          .nodeConfigs()
          .forEach(
              it ->
                  taints.addAll(
                      NodeShapes.taints(it.path("spec.kubelet.config.registerWithTaints"))));
    }
    List<String> written = new ArrayList<>(flagItems(TAINTS_FLAG, userData));
    bottlerocket(userData, "node-taints")
        .fields()
        .forEach((key, values) -> values.texts().forEach(value -> written.add(key + "=" + value)));
    for (String taint : written) {
      String[] parts = taint.split("[=:]", 3);
      if (parts.length > 1 && !taint.contains(COMPUTED)) {
        taints.add(new Taint(parts[0], parts.length > 2 ? parts[1] : "", parts[parts.length - 1]));
      }
    }
    return taints;
  }

  private static List<String> flagItems(Pattern flag, UserData userData) {
    return flag.matcher(userData.code())
        .results()
        .map(match -> match.group(1).replaceAll(SUBSTITUTION, Matcher.quoteReplacement(COMPUTED)))
        .flatMap(value -> Stream.of(value.split(",")))
        .filter(item -> !item.isEmpty())
        .toList();
  }

  private static String anyUserData(EksGroup group) {
    return userData(group.launchBefore()) + "\n" + userData(group.launchAfter());
  }

  static String userData(Value launch) {
    return UserData.of(launch).code();
  }
}
