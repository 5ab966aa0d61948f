package dev.preflight.model;

import dev.preflight.plan.Address;
import java.util.List;

/**
 * A change to a group that the provider or the platform will refuse.
 *
 * @param reason completes "The change to this group fails: "
 * @param related other resources in the conflict
 */
public record Refusal(
    String reason, List<String> evidence, String fix, Setting setting, List<Address> related) {}
