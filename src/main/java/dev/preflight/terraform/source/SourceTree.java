package dev.preflight.terraform.source;

import dev.preflight.io.json.Value;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The files that may be read: those in the repository around the Terraform root, or in the root
 * itself where there is no repository. Whatever is missing, too large or outside reads as empty.
 */
final class SourceTree {
  static final int MAX_FILE_BYTES = 4 << 20;
  private static final long MAX_TOTAL_BYTES = 64 << 20;
  private static final int MAX_ENTRIES = 5_000;
  private static final String DOWNLOADS = ".terraform";
  private static final String TERRAGRUNT_CACHE = ".terragrunt-cache";
  private static final Pattern COPIES =
      Pattern.compile("(^|/)\\.(terraform|terragrunt-cache|git)(/|$)");
  private static final Pattern OVERRIDE = Pattern.compile("(.*_)?override\\.\\w+(\\.json)?");
  private static final Pattern TOFU = Pattern.compile("\\.tofu(?=(\\.json)?$)");
  static final Pattern CODE = Pattern.compile("\\.(tf|tofu)(\\.json)?$");
  static final Pattern VARIABLES = Pattern.compile("\\.tfvars(\\.json)?$");

  private final Path root;
  private final Path boundary;
  private final Map<Path, List<SourceFile>> modules = new HashMap<>();
  private final Map<Path, SourceFile> files = new HashMap<>();
  private final Map<Path, Value> manifests = new HashMap<>();
  private final boolean readsTofu;
  private long bytesRead;

  SourceTree(Path terraformRoot, boolean readsTofu) {
    this.readsTofu = readsTofu;
    root = real(terraformRoot).orElse(terraformRoot.toAbsolutePath());
    Path repository = root;
    while (repository != null && !Files.exists(repository.resolve(".git"))) {
      repository = repository.getParent();
    }
    boundary = repository == null ? root : repository;
  }

  Path root() {
    return root;
  }

  Path boundary() {
    return boundary;
  }

  /** A module's files, overrides last and without dotfiles. For OpenTofu, x.tofu hides x.tf. */
  List<SourceFile> code(Path folder) {
    return modules.computeIfAbsent(
        folder,
        unread -> {
          List<String> names = entries(folder).stream().map(SourceTree::nameOf).toList();
          Set<String> hidden =
              names.stream()
                  .filter(TOFU.asPredicate())
                  .map(name -> readsTofu ? TOFU.matcher(name).replaceFirst(".tf") : name)
                  .collect(Collectors.toSet());
          return names.stream()
              .filter(name -> CODE.matcher(name).find() && !hidden.contains(name))
              .filter(name -> !name.startsWith("."))
              .sorted(Comparator.comparing(name -> OVERRIDE.matcher(name).matches()))
              .map(name -> file(folder.resolve(name)))
              .toList();
        });
  }

  /** The variable files in a folder and in its subfolders down to {@code depth}. */
  List<SourceFile> variableFiles(Path folder, int depth) {
    return entries(folder).stream()
        .flatMap(
            path -> {
              if (VARIABLES.matcher(nameOf(path)).find()) {
                return Stream.of(file(path));
              }
              boolean descend = depth > 0 && !COPIES.matcher(nameOf(path)).find();
              return descend ? variableFiles(path, depth - 1).stream() : Stream.empty();
            })
        .toList();
  }

  /** Terragrunt copies a unit's source two levels into its cache, and keeps older copies. */
  Optional<Path> terragruntCopy(String subfolder) {
    return entries(root.resolve(TERRAGRUNT_CACHE)).stream()
        .flatMap(unit -> entries(unit).stream())
        .flatMap(copy -> folder(copy, subfolder).stream())
        .max(Comparator.comparing(path -> path.toFile().lastModified()));
  }

  /** A folder or file that exists, and may be read. */
  Optional<Path> folder(Path from, String relative) {
    try {
      return real(from.resolve(relative)).filter(path -> path.startsWith(boundary));
    } catch (InvalidPathException notAPath) {
      return Optional.empty();
    }
  }

  /** Where {@code terraform init} put the module that a dotted chain of calls leads to. */
  Optional<Path> downloaded(Path working, String calls) {
    Value manifest =
        manifests.computeIfAbsent(
            working.resolve(DOWNLOADS).resolve("modules").resolve("modules.json"),
            json -> Value.parse(text(json)).orElse(Value.ABSENT));
    return manifest.get("Modules").items().stream()
        .filter(entry -> entry.get("Key").text().equals(Optional.of(calls)))
        .findFirst()
        .flatMap(entry -> entry.get("Dir").text())
        .flatMap(relative -> folder(working, relative));
  }

  SourceFile file(Path path) {
    String name = root.relativize(path).toString().replace(File.separatorChar, '/');
    return files.computeIfAbsent(
        path, unread -> new SourceFile(name, !COPIES.matcher(name).find(), text(path)));
  }

  private String text(Path path) {
    if (!isInside(path) || !Files.isRegularFile(path) || bytesRead > MAX_TOTAL_BYTES) {
      return "";
    }
    try (InputStream in = Files.newInputStream(path)) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      bytesRead += bytes.length;
      return bytes.length > MAX_FILE_BYTES ? "" : new String(bytes, StandardCharsets.UTF_8);
    } catch (IOException unreadable) {
      return "";
    }
  }

  private List<Path> entries(Path folder) {
    if (!Files.isDirectory(folder) || !isInside(folder)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.limit(MAX_ENTRIES).sorted().toList();
    } catch (IOException | UncheckedIOException unreadable) {
      return List.of();
    }
  }

  private boolean isInside(Path path) {
    return real(path).filter(target -> target.startsWith(boundary)).isPresent();
  }

  private static String nameOf(Path path) {
    return String.valueOf(path.getFileName());
  }

  private static Optional<Path> real(Path path) {
    try {
      return Optional.of(path.toRealPath());
    } catch (IOException missing) {
      return Optional.empty();
    }
  }
}
