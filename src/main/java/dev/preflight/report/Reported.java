package dev.preflight.report;

import dev.preflight.rules.Finding;
import dev.preflight.source.Location;
import java.util.Optional;

/**
 * A finding with its place in the code.
 *
 * @param plan the name of the plan that it is in
 * @param sourceDir the Terraform root from the working folder, with a trailing slash unless empty
 * @param location relative to {@code sourceDir}
 */
public record Reported(
    Finding finding, String plan, String sourceDir, Optional<Location> location) {}
