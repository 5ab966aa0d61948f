package dev.preflight.terraform.plan;

import dev.preflight.io.json.Value;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A Terraform or OpenTofu plan: its changes, and the unchanged resources around them. */
public final class Plan {

  /**
   * What the plan says of itself.
   *
   * @param complete false when Terraform says that the plan is targeted or has deferred changes
   * @param deferred the resources whose changes are put off to a later plan
   */
  public record Header(
      Optional<Instant> timestamp, boolean complete, List<ResourceAddress> deferred) {}

  private final Header header;
  private final List<Resource> resources;
  private final Value sections;
  private final Configuration configuration;
  private final Secrets secrets;
  private boolean isApplied;
  private final Map<String, List<Resource>> byType = new HashMap<>();
  private final Map<String, Resource> byAddress = new HashMap<>();

  Plan(Header header, List<Resource> resources, Value sections, Secrets secrets) {
    this.header = header;
    this.resources = List.copyOf(resources);
    this.configuration =
        new Configuration(sections.get("configuration"), sections.get("variables"), byType);
    this.sections = sections;
    this.secrets = secrets;
    for (Resource resource : resources) {
      String type = resource.data() ? "data." + resource.type() : resource.type();
      byType.computeIfAbsent(type, key -> new ArrayList<>()).add(resource);
      if (!resource.deposed()) {
        byAddress.put(resource.address().text(), resource);
      }
    }
  }

  /**
   * Terraform writes {@code complete} since 1.8, and OpenTofu never does. Before 1.8, only the
   * registry that providers come from tells the two apart.
   */
  public boolean isByOpenTofu() {
    boolean early =
        sections.get("terraform_version").text().orElse("0.").matches("(0|1\\.[0-7])\\..*");
    return sections.get("complete").isUnset() && (!early || configuration.usesOpenTofuRegistry());
  }

  /** A plan of the same code and secrets that does something else. */
  public Plan with(List<Resource> others) {
    return new Plan(header, others, sections, secrets);
  }

  /**
   * The plan that would be made straight after this one's apply, as far as that can be known: an
   * empty one.
   */
  public Plan applied() {
    Plan applied =
        with(
            resources.stream()
                .filter(it -> it.existsAfter() && !it.deposed())
                .map(Resource::applied)
                .toList());
    applied.isApplied = true;
    return applied;
  }

  /** Whether it is such a plan, which a cluster may not have caught up with. */
  public boolean isApplied() {
    return isApplied;
  }

  public Header header() {
    return header;
  }

  /** The entries of {@code resource_changes}, then those that only the prior state has. */
  public List<Resource> resources() {
    return resources;
  }

  /** Resources of these types, changed or not. A data source's type is {@code data.TYPE}. */
  public List<Resource> ofType(String... types) {
    List<Resource> found = new ArrayList<>();
    for (String type : types) {
      found.addAll(byType.getOrDefault(type, List.of()));
    }
    return found;
  }

  /** Whether apply makes, updates or destroys a resource of these types. */
  public boolean changesAny(String... types) {
    return ofType(types).stream().anyMatch(resource -> resource.action().changes());
  }

  public boolean destroysAny(String... types) {
    return ofType(types).stream().anyMatch(resource -> resource.action().destroys());
  }

  /** Whether a resource that is updated or replaced changes one of these attributes. */
  public boolean updates(String type, String... paths) {
    return ofType(type).stream()
        .anyMatch(
            resource ->
                resource.action().changes() && Stream.of(paths).anyMatch(resource::changes));
  }

  public Optional<Resource> at(ResourceAddress address) {
    return Optional.ofNullable(byAddress.get(address.text()));
  }

  public Configuration configuration() {
    return configuration;
  }

  /**
   * What is deferred or not targeted. OpenTofu does not flag a targeted plan, but it too leaves
   * resources out.
   */
  public List<ResourceAddress> leftOut() {
    Stream<ResourceAddress> unplanned =
        resources().stream()
            .filter(resource -> !resource.data() && resource.action() == Action.UNPLANNED)
            .map(Resource::address);
    return Stream.concat(header().deferred().stream(), unplanned).distinct().toList();
  }

  public boolean changes(ResourceAddress address) {
    return at(address).filter(resource -> resource.action().changes()).isPresent();
  }

  /** The day of the plan, so that a calendar gives the same answer on every run. */
  public Optional<LocalDate> day() {
    return header().timestamp().map(instant -> LocalDate.ofInstant(instant, ZoneOffset.UTC));
  }

  public Secrets secrets() {
    return secrets;
  }
}
