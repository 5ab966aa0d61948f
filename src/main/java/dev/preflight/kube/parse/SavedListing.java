package dev.preflight.kube.parse;

import dev.preflight.fact.Fact;
import dev.preflight.fact.MissingInput;
import dev.preflight.fact.Remedy;
import dev.preflight.kube.ApiUses;
import dev.preflight.kube.ClusterQuery;
import dev.preflight.kube.ClusterState;
import dev.preflight.kube.Controller;
import dev.preflight.kube.Inventory;
import dev.preflight.kube.Kind;
import dev.preflight.kube.Owner;
import dev.preflight.kube.Pod;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The state that a kubectl listing shows. A listing does not say which kinds were asked for, so one
 * with nodes, pods and controllers is taken to be complete in the kinds that go with them.
 */
public final class SavedListing {

  private static final List<Kind<Controller>> CONTROLLERS =
      Stream.of(Controller.Kind.values()).map(Kind::of).toList();
  private static final List<Kind<?>> COMPANIONS =
      List.of(Kind.PDBS, Kind.VOLUME_CLAIMS, Kind.VOLUMES, Kind.SERVICE_ACCOUNTS);

  private final Listing listing;
  private final String origin;
  private final boolean complete;
  private final Optional<String> namespacesLeftOut;
  private final Optional<String> nodesLeftOut;

  private final Set<Kind<?>> referredTo = new HashSet<>();

  private SavedListing(Listing listing, String origin) {
    this.listing = listing;
    this.origin = origin;
    this.namespacesLeftOut = new Omissions(listing).ofNamespaces();
    this.nodesLeftOut = new Omissions(listing).ofNodes();
    this.complete =
        listing.holds(Kind.NODES)
            && listing.holds(Kind.PODS)
            && CONTROLLERS.stream().anyMatch(listing::holds);
    Set<Owner> owners = new HashSet<>();
    for (Pod pod : listing.inAnyOrder(Kind.PODS)) {
      pod.owner().ifPresent(owners::add);
      if (pod.phase() == Pod.Phase.RUNNING && !pod.spec().claimNames().isEmpty()) {
        referredTo.add(Kind.VOLUME_CLAIMS);
      }
    }
    for (Kind<Controller> kind : CONTROLLERS) {
      listing.inAnyOrder(kind).forEach(owned -> owned.owner().ifPresent(owners::add));
    }
    for (Owner owner : owners) {
      owner.builtInKind().ifPresent(kind -> referredTo.add(Kind.of(kind)));
    }
  }

  public static ClusterState stateOf(Listing listing, String origin) {
    SavedListing saved = new SavedListing(listing, origin);
    Inventory read = Listing.inventory(Kind.all(), saved::source);
    return ClusterState.of(
        origin, ClusterState.Identity.UNKNOWN, read, saved.apiUses(), saved.assumptions());
  }

  private Fact<Listing> source(Kind<?> kind) {
    if (kind == Kind.OWNERSHIP) {
      return source(Kind.DEPLOYMENTS);
    }
    Optional<String> partial =
        nodesLeftOut
            .or(() -> namespacesLeftOut.filter(why -> kind != Kind.NODES))
            .filter(why -> kind.isEssential() || kind.isOnlyFor(ClusterQuery.Extra.DRAIN));
    if (partial.isPresent()) {
      return missing(
          origin + " is not the whole cluster: " + partial.get(), ClusterState.LISTING_COMMAND);
    }
    return listing.holds(kind) || isTakenAsEmpty(kind)
        ? Fact.of(listing)
        : missing(origin + " holds no " + kind, command(kind));
  }

  private static Fact<Listing> missing(String cause, String command) {
    return Fact.unavailable(
        MissingInput.from(MissingInput.CLUSTER, cause, Remedy.liveOrOutputOf(command)));
  }

  private static boolean isWebhook(Kind<?> kind) {
    return kind == Kind.MUTATING_WEBHOOKS || kind == Kind.VALIDATING_WEBHOOKS;
  }

  private static boolean isForDrain(Kind<?> kind) {
    return isWebhook(kind) || kind.isOnlyFor(ClusterQuery.Extra.DRAIN);
  }

  private boolean isTakenAsEmpty(Kind<?> kind) {
    // Every node has a CSINode, so these show that the full command was used.
    if (isForDrain(kind) && complete && listing.holds(Kind.CSI_NODES)) {
      return true;
    }
    if (kind == Kind.LIMIT_RANGES) {
      return listing.holds(Kind.QUOTAS);
    }
    if (isWebhook(kind)) {
      return listing.holds(Kind.MUTATING_WEBHOOKS) || listing.holds(Kind.VALIDATING_WEBHOOKS);
    }
    return complete
        && (CONTROLLERS.contains(kind) || COMPANIONS.contains(kind))
        && !isReferredTo(kind);
  }

  /** What the listed objects refer to exists, so it was left out of the command. */
  private boolean isReferredTo(Kind<?> kind) {
    if (kind == Kind.VOLUMES) {
      return listing.inAnyOrder(Kind.VOLUME_CLAIMS).stream()
              .anyMatch(claim -> claim.volumeName().isPresent())
          || (!listing.holds(Kind.VOLUME_CLAIMS) && isReferredTo(Kind.VOLUME_CLAIMS));
    }
    return referredTo.contains(kind);
  }

  private static String command(Kind<?> kind) {
    if (kind.isConfigMap()) {
      return "kubectl get configmap -n " + kind.configMap.replace('/', ' ') + " -o json";
    }
    return isForDrain(kind) || (kind.isEssential() && kind != Kind.REPLICATION_CONTROLLERS)
        ? ClusterState.LISTING_COMMAND
        : "kubectl get " + kind.qualifiedResource() + " -A -o json";
  }

  private ApiUses apiUses() {
    return new ApiUses(
        (namespacesLeftOut.isPresent() ? source(Kind.PODS) : Fact.of(listing))
            .map(all -> all.apiUses(false)),
        Fact.unavailable("a listing does not show which APIs are requested; use --live"),
        listing.holdsHelmReleases()
            ? Fact.of(listing.apiUses(true))
            : Fact.unavailable(origin + " holds no Helm release"));
  }

  private List<String> assumptions() {
    if (namespacesLeftOut.isPresent() || nodesLeftOut.isPresent()) {
      return List.of();
    }
    List<String> sentences = new ArrayList<>();
    // A CronJob between its runs leaves no trace, though it needs its role.
    Stream<Kind<?>> untraced =
        listing.holds(Kind.CSI_NODES) ? Stream.empty() : Stream.of(Kind.CRON_JOBS);
    List<String> none =
        Stream.concat(COMPANIONS.stream(), untraced)
            .filter(kind -> !listing.holds(kind) && isTakenAsEmpty(kind))
            .map(kind -> kind.name)
            .toList();
    if (!none.isEmpty()) {
      sentences.add(
          origin
              + " holds no "
              + String.join(" or ", none)
              + ", so the cluster is taken to have none. The full command is `"
              + ClusterState.LISTING_COMMAND
              + "`.");
    }
    List<String> namespaces = List.copyOf(listing.namespacesOf(Kind.PODS));
    if (namespaces.size() == 1) {
      sentences.add(
          "Every pod in "
              + origin
              + " is in "
              + namespaces.get(0)
              + ". If other namespaces have pods, list them too, with -A.");
    }
    long unlisted = new Omissions(listing).unlistedNodes();
    if (unlisted > 0) {
      sentences.add(
          "%s lacks %d of the nodes that its pods run on, so those pods are taken to stay where they are."
              .formatted(origin, unlisted));
    }
    return List.copyOf(sentences);
  }
}
