package dev.preflight.terraform.source;

import dev.preflight.terraform.source.Traced.Member;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One file of a Terragrunt unit: its own, one that it includes or one that it reads. Of
 * Terragrunt's functions only those that give a path or read such a file are followed.
 */
final class Terragrunt {
  static final String UNIT_FILE = "terragrunt.hcl";

  private final SourceTree tree;
  private final Evaluator.Budget budget;
  private final UnaryOperator<SourceFile> edited;
  private final Path path;
  private final SourceFile file;

  /**
   * Where relative paths start: for an included file, in the folder of the one that includes it.
   */
  private final Path home;

  private final Evaluator evaluator;
  private final Map<String, Member> locals = new HashMap<>();

  private Terragrunt(
      SourceTree tree,
      Evaluator.Budget budget,
      UnaryOperator<SourceFile> edited,
      Path path,
      Path home) {
    this.tree = tree;
    this.budget = budget;
    this.edited = edited;
    this.path = path;
    this.file = edited.apply(tree.file(path));
    this.home = home;
    this.evaluator = new Evaluator(budget, this::resolve, this::call);
  }

  static Optional<Terragrunt> unitIn(SourceTree tree, Evaluator.Budget budget) {
    return tree.folder(tree.root(), UNIT_FILE)
        .map(path -> new Terragrunt(tree, budget, file -> file, path, tree.root()));
  }

  Terragrunt with(UnaryOperator<SourceFile> edits) {
    return new Terragrunt(tree, budget, edits, path, home);
  }

  SourceFile file() {
    return file;
  }

  /** What stands for the module call, which a unit is. */
  Optional<SourceLine> declaration() {
    return Stream.of("inputs", "terraform")
        .flatMap(item -> file.blocks(item).stream())
        .findFirst()
        .flatMap(Block::spot);
  }

  /** The unit's own input, else that of the last file that it includes. */
  Traced input(String name) {
    Traced value = Functions.index(budget, argument("inputs", "inputs"), Traced.scalar(name));
    for (Block include : includesLastFirst().toList()) {
      String strategy = include.literal("merge_strategy").orElse("shallow");
      if (!strategy.equals("no_merge")) {
        Traced inherited =
            included(include)
                .map(it -> it.argument("inputs", "inputs").get(name))
                .orElse(Traced.MISSING);
        value =
            value.isAbsent() ? inherited : strategy.equals("deep") ? deep(inherited, value) : value;
      }
    }
    return value;
  }

  /** Where the root module's code is, and where Terraform was run on a copy of it. */
  record Folders(Optional<Path> code, Path working) {}

  Folders folders() {
    Traced source =
        Stream.concat(
                Stream.of(this), includesLastFirst().flatMap(block -> included(block).stream()))
            .map(it -> it.argument("terraform", "source"))
            .filter(it -> !it.isAbsent())
            .findFirst()
            .orElse(Traced.scalar("."));
    Optional<Path> copy =
        source
            .text()
            .map(url -> url.replaceFirst("^.*?://+", "").replaceFirst("\\?.*", "").split("//", 2))
            .flatMap(parts -> tree.terragruntCopy(parts.length > 1 ? parts[1] : ""));
    return new Folders(
        source.text().flatMap(local -> tree.folder(home, local)).or(() -> copy), copy.orElse(home));
  }

  private static Traced deep(Traced below, Traced above) {
    if (below.members().isEmpty() || !above.isGroup()) {
      return above;
    } else if (above.isList()) {
      return Traced.list(
              Stream.of(below, above).flatMap(it -> it.members().values().stream()).toList())
          .orAt(above.origin());
    }
    Map<String, Member> members = new LinkedHashMap<>(below.members());
    above
        .members()
        .forEach(
            (key, member) ->
                members.put(
                    key, new Member(member.entry(), () -> deep(below.get(key), member.value()))));
    return Traced.map(members).orAt(above.origin());
  }

  private Stream<Block> includesLastFirst() {
    List<String> names = file.itemNames().filter(name -> name.matches("include(\\..*)?")).toList();
    return Stream.iterate(names.size() - 1, i -> i >= 0, i -> i - 1)
        .flatMap(i -> file.blocks(names.get(i)).stream());
  }

  private Optional<Terragrunt> included(Block include) {
    return include
        .argument("path")
        .flatMap(it -> existing(evaluator.evaluate(it)))
        .map(found -> new Terragrunt(tree, budget, edited, found, home));
  }

  private Optional<Path> existing(Traced relative) {
    return relative.text().flatMap(text -> tree.folder(home, text));
  }

  private Traced argument(String item, String name) {
    return file.blocks(item).stream()
        .flatMap(block -> block.argument(name).stream())
        .findFirst()
        .map(evaluator::evaluate)
        .orElse(Traced.MISSING);
  }

  private Traced resolve(String name) {
    return switch (name) {
      case "local" -> Traced.lookup(this::local);
      case "include" ->
          exposed("include")
              .orElseGet(
                  () -> Traced.lookup(it -> exposed("include." + it).orElse(Traced.UNKNOWN)));
      default -> Traced.UNKNOWN;
    };
  }

  private Traced local(String name) {
    return locals
        .computeIfAbsent(name, first -> Member.later(() -> argument("locals", name)))
        .value();
  }

  private Optional<Traced> exposed(String item) {
    return file.blocks(item).stream().findFirst().flatMap(this::included).map(Terragrunt::asValue);
  }

  private Traced asValue() {
    return Traced.lookup(
        part ->
            switch (part) {
              case "locals" -> Traced.lookup(this::local);
              case "inputs" -> argument("inputs", "inputs");
              default -> Traced.UNKNOWN;
            });
  }

  private Optional<Traced> call(String function, List<Member> arguments) {
    // Lazy, since most calls are to Terraform's own functions.
    Supplier<Traced> first =
        () -> arguments.isEmpty() ? Traced.scalar(UNIT_FILE) : arguments.get(0).value();
    Function<Optional<Path>, Optional<Traced>> text = found -> found.map(Traced::scalar);
    return switch (function) {
      case "get_terragrunt_dir" -> text.apply(Optional.of(home));
      case "get_original_terragrunt_dir" -> text.apply(Optional.of(tree.root()));
      case "get_repo_root", "get_path_to_repo_root" -> text.apply(Optional.of(tree.boundary()));
      case "get_parent_terragrunt_dir" -> text.apply(parentFolder());
      case "dirname" -> text.apply(existing(first.get()).map(Path::getParent));
      case "find_in_parent_folders" -> text.apply(first.get().text().flatMap(this::inParents));
      case "read_terragrunt_config" ->
          existing(first.get())
              .map(it -> new Terragrunt(tree, budget, edited, it, it.resolveSibling("")).asValue());
      default -> Optional.empty();
    };
  }

  private Optional<Path> parentFolder() {
    return Optional.ofNullable(
        includesLastFirst().findFirst().flatMap(this::included).orElse(this).path.getParent());
  }

  private Optional<Path> inParents(String name) {
    return Stream.iterate(home.getParent(), folder -> folder != null, Path::getParent)
        .takeWhile(folder -> folder.startsWith(tree.boundary()))
        .flatMap(folder -> tree.folder(folder, name).stream())
        .findFirst();
  }
}
