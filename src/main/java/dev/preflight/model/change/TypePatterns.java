package dev.preflight.model.change;

import dev.preflight.io.Bundled;
import dev.preflight.terraform.plan.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOCase;

/** A table's rows by the types in their first column, where {@code *} stands for any text. */
final class TypePatterns {
  private final Map<String, List<List<String>>> exact = new HashMap<>();
  private final Map<String, List<List<String>>> wild = new LinkedHashMap<>();
  private final Map<String, List<List<String>>> asked = new ConcurrentHashMap<>();

  TypePatterns(String... tables) {
    for (String table : tables) {
      for (List<String> row : Bundled.table(table)) {
        for (String type : row.get(0).split(" ", -1)) {
          (type.contains("*") ? wild : exact)
              .computeIfAbsent(type.toLowerCase(Locale.ROOT), first -> new ArrayList<>())
              .add(row);
        }
      }
    }
  }

  /** Those that name the type, then those that match it. */
  List<List<String>> rowsOf(String type) {
    return asked.computeIfAbsent(type, this::find);
  }

  private List<List<String>> find(String type) {
    List<List<String>> rows =
        new ArrayList<>(exact.getOrDefault(type.toLowerCase(Locale.ROOT), List.of()));
    wild.forEach(
        (pattern, matching) -> {
          if (FilenameUtils.wildcardMatch(type, pattern, IOCase.INSENSITIVE)) {
            rows.addAll(matching);
          }
        });
    return List.copyOf(rows);
  }

  /** An azapi resource goes by its Azure type. */
  static String typeOf(Resource resource) {
    return resource.type().startsWith("azapi_")
        ? resource.latest("type").text().orElse(resource.type()).split("@", -1)[0]
        : resource.type();
  }
}
