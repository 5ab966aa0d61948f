package dev.preflight.aks.cluster;

import dev.preflight.azure.ResourceIds;
import dev.preflight.io.json.Value;
import dev.preflight.terraform.plan.Resource;
import java.util.Optional;

/**
 * A node pool, as plan resources.
 *
 * @param inline whether it is written inside its cluster's resource, as the default pool is
 * @param imageUpgrade an azapi action that upgrades its node image in this apply
 */
public record AksPool(Settings settings, boolean inline, Optional<Resource> imageUpgrade) {

  public Resource resource() {
    return settings.main().resource();
  }

  public Optional<String> nameBefore() {
    return settings.existsBefore()
        ? name(settings.main().before(), resource().before())
        : Optional.empty();
  }

  public Optional<String> nameAfter() {
    return settings.existsAfter()
        ? name(settings.main().after(), resource().after())
        : Optional.empty();
  }

  /** For messages. */
  public String name() {
    return nameBefore().or(this::nameAfter).orElseGet(() -> resource().address().text());
  }

  /** Whether the azurerm provider applies it, and not azapi. */
  public boolean isAzurerm() {
    return settings.isDeclared() && !settings.main().arm();
  }

  public boolean isSystem() {
    return (inline && isAzurerm()) || Values.is(latest(AksField.MODE), "System");
  }

  /** The planned value where there is one, else the present one. */
  public Value latest(AksField field) {
    Value planned = settings.after(field);
    return planned.isUnknown() || !settings.existsAfter() ? settings.before(field) : planned;
  }

  private Optional<String> name(Value values, Value whole) {
    if (inline) {
      return values.get("name").text();
    }
    return whole
        .get("resource_id")
        .text()
        .flatMap(id -> ResourceIds.nameOf(id, "agentPools"))
        .or(() -> whole.get("name").text());
  }
}
