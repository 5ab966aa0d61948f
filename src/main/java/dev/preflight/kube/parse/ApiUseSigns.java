package dev.preflight.kube.parse;

import dev.preflight.io.json.Value;
import dev.preflight.kube.ApiUse;
import dev.preflight.kube.ApiUse.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds uses of alpha and beta API versions, the only ones that Kubernetes removes. */
public final class ApiUseSigns {
  private static final Pattern PRERELEASE =
      Pattern.compile("(?:[a-z0-9.-]+/)?v\\d+(?:alpha|beta)\\d+");
  private static final Pattern METRIC_LABEL = Pattern.compile("(\\w+)=\"([^\"]*)\"");
  private static final String METRIC = "apiserver_requested_deprecated_apis{";

  private ApiUseSigns() {}

  static List<ApiUse> inObject(Field object, String apiVersion, String kind, String key) {
    Field metadata = object.get("metadata");
    List<ApiUse> uses = new ArrayList<>();
    use(apiVersion, kind, key, Source.LISTING, "").ifPresent(uses::add);
    for (Field entry : metadata.get("managedFields").items()) {
      use(
              entry.get("apiVersion").text(),
              kind,
              key,
              Source.MANAGED_FIELDS,
              entry.get("manager").text())
          .ifPresent(uses::add);
    }
    metadata
        .get("annotations")
        .get("kubectl.kubernetes.io/last-applied-configuration")
        .optionalText()
        // Most objects have one, and few of those are worth parsing.
        .filter(json -> json.contains("alpha") || json.contains("beta"))
        .flatMap(Value::parse)
        .flatMap(applied -> applied.get("apiVersion").text())
        .flatMap(version -> use(version, kind, key, Source.LAST_APPLIED, ""))
        .ifPresent(uses::add);
    return uses;
  }

  /** From one line of the API server's /metrics. */
  public static Optional<ApiUse> inMetric(String line) {
    if (!line.startsWith(METRIC)) {
      return Optional.empty();
    }
    Map<String, String> labels = new HashMap<>();
    METRIC_LABEL
        .matcher(line)
        .results()
        .forEach(label -> labels.put(label.group(1), label.group(2)));
    String group = labels.getOrDefault("group", "");
    return Optional.of(
            new ApiUse(
                (group.isEmpty() ? "" : group + "/") + labels.getOrDefault("version", ""),
                labels.getOrDefault("resource", ""),
                "",
                Source.METRIC,
                "",
                Optional.ofNullable(labels.get("removed_release"))
                    .filter(release -> !release.isEmpty())))
        .filter(use -> PRERELEASE.matcher(use.apiVersion()).matches());
  }

  static boolean isDeployedHelmRelease(Field secret) {
    return secret.get("type").text().equals("helm.sh/release.v1")
        && "deployed".equals(FieldTypes.labels(secret).get("status"));
  }

  /** Only versions, kinds and names leave the release; its values and manifests are dropped. */
  static List<ApiUse> inHelmRelease(Field secret) {
    HelmRelease release = HelmRelease.in(secret);
    String by = FieldTypes.namespace(secret) + "/" + release.name();
    List<ApiUse> uses = new ArrayList<>();
    for (Value value : release.objects()) {
      Field object = Field.root(value);
      use(
              object.get("apiVersion").text(),
              object.get("kind").text(),
              Listing.keyOf(object),
              Source.HELM_RELEASE,
              by)
          .ifPresent(uses::add);
    }
    return uses;
  }

  private static Optional<ApiUse> use(
      String apiVersion, String kind, String key, Source source, String by) {
    return !apiVersion.endsWith("v1") && PRERELEASE.matcher(apiVersion).matches()
        ? Optional.of(new ApiUse(apiVersion, kind, key, source, by, Optional.empty()))
        : Optional.empty();
  }
}
