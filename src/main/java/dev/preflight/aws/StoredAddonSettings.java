package dev.preflight.aws;

import dev.preflight.io.json.Value;
import dev.preflight.io.json.Yaml;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** The values of an add-on's configuration that rules read. The rest may be secret. */
public final class StoredAddonSettings {

  /** Those that decide how pods get their IP addresses. */
  public static final List<String> CNI_VARIABLES =
      List.of(
          "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG",
          "AWS_VPC_K8S_CNI_EXTERNALSNAT",
          "ENABLE_POD_ENI",
          "ENABLE_PREFIX_DELEGATION",
          "ENABLE_SUBNET_DISCOVERY",
          "ENI_CONFIG_ANNOTATION_DEF",
          "ENI_CONFIG_LABEL_DEF",
          "MAX_ENI",
          "MINIMUM_IP_TARGET",
          "WARM_ENI_TARGET",
          "WARM_IP_TARGET",
          "WARM_PREFIX_TARGET");

  private StoredAddonSettings() {}

  /** From configuration values in JSON or YAML. Text that is neither, EKS refuses; it sets none. */
  public static SortedMap<String, String> of(String addon, String configuration) {
    SortedMap<String, String> settings = new TreeMap<>();
    if (configuration.isBlank()) {
      return settings;
    }
    if (addon.equals("kube-proxy")) {
      parse(configuration).get("mode").text().ifPresent(mode -> settings.put("mode", mode));
    } else if (addon.equals("vpc-cni")) {
      Value env = parse(configuration).get("env");
      for (String name : CNI_VARIABLES) {
        env.get(name).text().ifPresent(value -> settings.put("env." + name, value));
      }
    }
    return settings;
  }

  /** JSON or YAML as a value; absent if it is neither. */
  public static Value parse(String text) {
    return Value.parse(text).or(() -> Yaml.parse(text)).orElse(Value.ABSENT);
  }
}
