package dev.preflight.config;

import dev.preflight.io.InputException;
import dev.preflight.io.Spelling;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Rule;
import dev.preflight.rules.Severity;
import dev.preflight.rules.SharedAnalysis;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.io.FilenameUtils;

/**
 * A team's choices for one Terraform root.
 *
 * @param severities by rule id
 * @param paths the file that it was read from, and the files and folders of its custom rules
 */
public record Config(
    Map<String, Severity> severities,
    List<Suppression> suppressions,
    List<AcceptedGap> acceptedGaps,
    List<Rule<SharedAnalysis>> customRules,
    List<Path> paths) {
  public static final Config NONE =
      new Config(Map.of(), List.of(), List.of(), List.of(), List.of());

  static final String FILE = ".preflight.yaml";
  static final String RULES_FOLDER = ".preflight/rules";

  /** Without files, this loads neither YAML's classes nor CEL's. */
  public static Config load(Optional<Path> given, Path root, List<String> builtInRules) {
    Optional<Path> file =
        given.isEmpty() && Files.exists(root.resolve(FILE))
            ? Optional.of(root.resolve(FILE))
            : given;
    Path home = file.isPresent() ? file.get().resolveSibling("") : root;
    String[] misnamed = root.toAbsolutePath().toFile().list((folder, name) -> resembles(name));
    if (file.isEmpty() && misnamed != null && misnamed.length > 0) {
      throw new InputException(
          "%s is not read; rename it to %s, or give it to --config. If it is another tool's, add an empty %2$s"
              .formatted(root.resolve(Collections.min(List.of(misnamed))), FILE));
    }
    return file.isEmpty() && !Files.isDirectory(home.resolve(RULES_FOLDER))
        ? NONE
        : ConfigReader.read(file, home, builtInRules);
  }

  /** Whether a file has the configuration's name, or a near miss of it. */
  public static boolean resembles(String fileName) {
    String stem = FilenameUtils.removeExtension(fileName);
    // Most YAML files are ruled out by their length, and then no library has to be loaded.
    return fileName.matches("(?i).{8,12}\\.ya?ml")
        && (stem.equals(".preflight") || Spelling.isNear(stem, ".preflight"));
  }

  public Finding withOwnSeverity(Finding found) {
    return found.withSeverity(severities.getOrDefault(found.rule(), found.severity()));
  }
}
