package dev.preflight.kube.parse;

import dev.preflight.kube.ListedObject;
import dev.preflight.kube.Weakness;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Reads who owns an object, and the names of what its pods need. No content is kept. */
public final class OwnedObjects {
  private OwnedObjects() {}

  /** Empty for an object of which there is nothing to keep. */
  static Optional<ListedObject> of(Field object, String apiVersion, String kind) {
    Field metadata = object.get("metadata");
    boolean builtIn = !apiVersion.contains(".") || apiVersion.contains(".k8s.io/");
    if (builtIn && (kind.equals("Pod") || metadata.get("ownerReferences").isPresent())) {
      return Optional.empty();
    }
    Field annotations = metadata.get("annotations");
    Optional<String> release =
        annotations
            .get("meta.helm.sh/release-name")
            .optionalText()
            .map(name -> annotations.get("meta.helm.sh/release-namespace").text() + "/" + name);
    List<String> needs = builtIn ? needs(object, kind) : List.of();
    List<Weakness> weaknesses = builtIn ? weaknesses(object, kind) : List.of();
    return builtIn && release.isEmpty() && needs.isEmpty() && weaknesses.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new ListedObject(
                ListedObject.typeOf(apiVersion, kind),
                metadata.get("namespace").text(),
                metadata.get("name").text(),
                release,
                annotations.get("helm.sh/resource-policy").text().equals("keep"),
                needs,
                weaknesses));
  }

  private static Field podSpec(Field object, String kind) {
    Field owner = kind.equals("CronJob") ? object.get("spec").get("jobTemplate") : object;
    return owner.get("spec").get("template").get("spec");
  }

  private static List<Weakness> weaknesses(Field object, String kind) {
    Field spec = object.get("spec");
    Field pod = podSpec(object, kind);
    boolean serves = kind.equals("Deployment") || kind.equals("StatefulSet");
    return Stream.of(Weakness.values())
        .filter(
            weakness ->
                switch (weakness) {
                  case NO_READINESS_PROBE ->
                      serves
                          && pod.get("containers").items().stream()
                              .noneMatch(it -> it.get("readinessProbe").isPresent());
                  case NO_MIN_READY_SECONDS ->
                      serves && spec.get("minReadySeconds").integerOr(0) == 0;
                  case NO_SPREAD ->
                      serves
                          && spec.get("replicas").integerOr(1) > 1
                          && !pod.get("topologySpreadConstraints").isPresent()
                          && !pod.get("affinity").get("podAntiAffinity").isPresent();
                  case NO_GRACE_PERIOD ->
                      serves && pod.get("terminationGracePeriodSeconds").wholeNumberOr(1) == 0;
                  case DOCKER_SOCKET ->
                      pod.get("volumes").items().stream()
                          .anyMatch(
                              it ->
                                  it.get("hostPath")
                                      .get("path")
                                      .text()
                                      .matches(".*/docker(shim)?\\.sock"));
                })
        .toList();
  }

  /** For the kind's own entry in {@code Kind}, which no list of the API holds. */
  public static ListedObject object(Field object) {
    return of(object, object.get("apiVersion").text(), object.get("kind").text()).orElseThrow();
  }

  /** A CustomResourceDefinition is listed only to see which release owns it. */
  public static String definition(Field definition) {
    return FieldTypes.name(definition);
  }

  /** The ConfigMaps and Secrets that a controller's pods do not start without. */
  public static List<String> needs(Field object, String kind) {
    Field pod = podSpec(object, kind);
    Set<String> needs = new TreeSet<>();
    for (Field volume : pod.get("volumes").items()) {
      for (Field source :
          Stream.concat(Stream.of(volume), volume.get("projected").get("sources").items().stream())
              .toList()) {
        add(needs, "ConfigMap", source.get("configMap"));
        add(needs, "Secret", source.get("secret"));
      }
    }
    for (String list : List.of("containers", "initContainers")) {
      for (Field container : pod.get(list).items()) {
        for (Field from : container.get("envFrom").items()) {
          add(needs, "ConfigMap", from.get("configMapRef"));
          add(needs, "Secret", from.get("secretRef"));
        }
        for (Field variable : container.get("env").items()) {
          add(needs, "ConfigMap", variable.get("valueFrom").get("configMapKeyRef"));
          add(needs, "Secret", variable.get("valueFrom").get("secretKeyRef"));
        }
      }
    }
    pod.get("imagePullSecrets").items().forEach(secret -> add(needs, "Secret", secret));
    return List.copyOf(needs);
  }

  private static void add(Set<String> needs, String kind, Field reference) {
    if (!reference.get("optional").isTrue()) {
      reference
          .get("name")
          .optionalText()
          .or(() -> reference.get("secretName").optionalText())
          .ifPresent(name -> needs.add(kind + "/" + name));
    }
  }
}
