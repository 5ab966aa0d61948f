package dev.preflight.aks.nodepool;

import dev.preflight.aks.cluster.AksCluster;
import dev.preflight.aks.cluster.AksField;
import dev.preflight.aks.cluster.AksPool;
import dev.preflight.aks.cluster.Settings;
import dev.preflight.aks.cluster.Values;
import dev.preflight.aks.cluster.Versions;
import dev.preflight.azure.AgentPool;
import dev.preflight.io.json.Value;
import dev.preflight.model.AttributeRef;
import dev.preflight.model.Cause;
import dev.preflight.model.Draining;
import dev.preflight.model.GoDuration;
import dev.preflight.model.Pace;
import dev.preflight.model.Phrases;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What makes AKS reimage a pool's nodes, and how it goes about that. */
public final class Rolls {
  private static final Duration DEFAULT_DRAIN = Duration.ofMinutes(30);
  private static final Pattern AMOUNT = Pattern.compile("(\\d{1,6})(%?)");

  private Rolls() {}

  static List<Cause> ofPool(AksPool pool, Versions versions) {
    Settings settings = pool.settings();
    List<Cause> causes = new ArrayList<>(versions.change(pool).stream().toList());
    List<AksField> images =
        pool.isAzurerm()
            ? List.of(AksField.OS_SKU)
            : List.of(AksField.OS_SKU, AksField.NODE_IMAGE, AksField.FIPS);
    images.stream()
        .filter(field -> switches(settings, field))
        .forEach(field -> causes.add(settings.cause(Cause.Kind.IMAGE, field)));
    pool.imageUpgrade()
        .map(action -> AttributeRef.of(action, "action"))
        .map(line -> new Cause(Cause.Kind.IMAGE, "the action upgradeNodeImageVersion", line))
        .ifPresent(causes::add);
    // azurerm rotates the pool for a new size. Resource Manager itself rolls it.
    if (!pool.isAzurerm() && switches(settings, AksField.VM_SIZE)) {
      causes.add(settings.cause(Cause.Kind.OTHER, AksField.VM_SIZE));
    }
    Stream.of(AksField.LOCAL_DNS, AksField.SECURE_BOOT, AksField.VTPM, AksField.ARTIFACT_STREAMING)
        .filter(settings::changes)
        .forEach(field -> causes.add(unquoted(settings, field)));
    return causes;
  }

  /** Cluster settings that AKS applies by reimaging every pool, all at the same time. */
  static List<Cause> ofCluster(AksCluster cluster) {
    if (cluster.settings().isEmpty()) {
      return List.of();
    }
    Settings settings = cluster.settings().get();
    List<Cause> causes = new ArrayList<>();
    Stream.of(
            crossing(settings, AksField.PLUGIN_MODE, "overlay"),
            crossing(settings, AksField.DATA_PLANE, "cilium"),
            togglesPolicy(settings),
            crossing(settings, AksField.VNET_INTEGRATION, "true")
                .filter(field -> settings.after(field).isTrue()),
            Optional.of(AksField.IP_FAMILIES)
                .filter(
                    field -> settings.changes(field) && settings.after(field).items().size() > 1),
            Optional.of(AksField.PRIVATE_DNS_ZONE).filter(field -> switches(settings, field)),
            Optional.of(AksField.KUBELET_IDENTITY)
                .filter(
                    field -> settings.changes(field) && settings.after(field).text().isPresent()))
        .flatMap(Optional::stream)
        .forEach(field -> causes.add(settings.cause(Cause.Kind.OTHER, field)));
    Stream.of(
            AksField.HTTP_PROXY,
            AksField.HTTPS_PROXY,
            AksField.NO_PROXY,
            AksField.PROXY_CA,
            AksField.CUSTOM_CAS,
            AksField.GMSA)
        .filter(field -> settings.changes(field) && !onlyAzuresAdditions(settings, field))
        .forEach(field -> causes.add(unquoted(settings, field)));
    // Nodes hold the service principal's credentials, so a reset and a move to a managed identity
    // both count.
    for (AksField field : List.of(AksField.SERVICE_PRINCIPAL, AksField.SERVICE_PRINCIPAL_SECRET)) {
      Value before = settings.before(field);
      if (settings.changes(field) && !before.isUnset() && !Values.is(before, "msi")) {
        String what =
            settings.after(field).isUnset() ? "gives way to a managed identity" : "changes";
        causes.add(
            new Cause(Cause.Kind.OTHER, "service_principal " + what, settings.setting(field)));
        break;
      }
    }
    crossing(settings, AksField.OS_CHANNEL, "Unmanaged")
        .ifPresent(field -> causes.add(settings.cause(Cause.Kind.IMAGE, field)));
    return causes;
  }

  /** {@code applied} is the resource whose apply waits for the roll. */
  public static Pace pace(AksCluster cluster, AksPool pool, ResourceAddress applied) {
    int nodes = Math.max(1, cluster.countOf(pool));
    int unavailable = amount(pool.latest(AksField.MAX_UNAVAILABLE).text(), nodes).orElse(0);
    int surge =
        cluster.isSpot(pool)
            ? 0
            : amount(maxSurge(cluster, pool), nodes).orElse(unavailable > 0 ? 0 : (nodes + 9) / 10);
    return new Pace(
        surge,
        Math.max(1, surge > 0 ? surge : unavailable),
        Pace.Style.REIMAGE_BATCH,
        Values.positive(pool.latest(AksField.SOAK)).map(Duration::ofMinutes).orElse(Duration.ZERO),
        cluster.plan().at(applied).map(Rolls::applyTimeout));
  }

  static Optional<String> maxSurge(AksCluster cluster, AksPool pool) {
    return pool.latest(AksField.MAX_SURGE)
        .text()
        .or(() -> cluster.undeclaredPool(pool).flatMap(AgentPool::maxSurge));
  }

  public static Draining draining(AksCluster cluster, AksPool pool) {
    if (cluster.isSpot(pool)) {
      return new Draining(
          Draining.PdbHandling.NOT_DRAINED,
          "AKS cordons a Spot node and reimages it without a drain.",
          Optional.empty(),
          Optional.of(pool.settings().setting(AksField.PRIORITY)));
    }
    Duration timeout =
        Values.positive(pool.latest(AksField.DRAIN_TIMEOUT))
            .map(Duration::ofMinutes)
            .orElse(DEFAULT_DRAIN);
    if (isForced(cluster)) {
      return new Draining(
          Draining.PdbHandling.FORCED,
          "The cluster's forced upgrade override makes AKS bypass PDBs.",
          Optional.of(timeout),
          cluster.settings().map(it -> it.setting(AksField.FORCE_UPGRADE)));
    }
    String then =
        Values.is(pool.latest(AksField.UNDRAINABLE), "Cordon")
            ? "leaves it quarantined on the old version, with a surge node in its place"
            : "fails the upgrade";
    return new Draining(
        Draining.PdbHandling.HONOURED,
        "AKS tries to drain a node for " + Phrases.duration(timeout) + ", and then " + then + ".",
        Optional.of(timeout),
        Optional.empty());
  }

  private static boolean isForced(AksCluster cluster) {
    if (!cluster.after(AksField.FORCE_UPGRADE).isTrue()) {
      return false;
    }
    try {
      Optional<Instant> until = cluster.after(AksField.FORCE_UNTIL).text().map(Instant::parse);
      return until.flatMap(end -> cluster.now().map(end::isAfter)).orElse(true);
    } catch (DateTimeParseException unreadable) {
      return true;
    }
  }

  private static Duration applyTimeout(Resource resource) {
    int minutes =
        switch (resource.type()) {
          case "azurerm_kubernetes_cluster" -> 90;
          case "azurerm_kubernetes_cluster_node_pool" -> 60;
          default -> 30;
        };
    return resource
        .after()
        .path(resource.action().creates() ? "timeouts.create" : "timeouts.update")
        .text()
        .flatMap(GoDuration::parse)
        .orElse(Duration.ofMinutes(minutes));
  }

  /** A count, or a percentage that rounds up; never more than the pool has. */
  private static Optional<Integer> amount(Optional<String> text, int nodes) {
    return text.map(AMOUNT::matcher)
        .filter(Matcher::matches)
        .map(
            match -> {
              long number = Long.parseLong(match.group(1));
              return (int)
                  Math.min(nodes, match.group(2).isEmpty() ? number : (number * nodes + 99) / 100);
            });
  }

  /** A value that appears or disappears may only be spelling out a default. */
  private static boolean switches(Settings settings, AksField field) {
    Optional<String> before = settings.before(field).text();
    Value after = settings.after(field);
    return settings.changes(field)
        && before.isPresent()
        && !after.isUnset()
        && !Values.is(after, before.get());
  }

  public static Optional<AksField> crossing(Settings settings, AksField field, String word) {
    boolean crosses =
        Values.is(settings.before(field), word) != Values.is(settings.after(field), word);
    return Optional.of(field)
        .filter(it -> crosses && settings.changes(it) && !settings.after(it).isUnknown());
  }

  private static Optional<AksField> togglesPolicy(Settings settings) {
    Predicate<Value> off = policy -> policy.isUnset() || Values.is(policy, "none");
    Value after = settings.after(AksField.NETWORK_POLICY);
    boolean toggles =
        !after.isUnknown() && off.test(settings.before(AksField.NETWORK_POLICY)) != off.test(after);
    return Optional.of(AksField.NETWORK_POLICY).filter(it -> toggles && settings.changes(it));
  }

  /**
   * AKS adds its own hosts to the exclusions, so a list that only seems to shrink may not change.
   */
  private static boolean onlyAzuresAdditions(Settings settings, AksField field) {
    Value after = settings.after(field);
    return field == AksField.NO_PROXY
        && !after.hasUnknown()
        && settings.before(field).texts().containsAll(after.texts());
  }

  /** These values are long, and a proxy's URL may hold a password. */
  private static Cause unquoted(Settings settings, AksField field) {
    return new Cause(
        Cause.Kind.OTHER, settings.spelling(field) + " changes", settings.setting(field));
  }
}
