package dev.preflight.terraform.source;

import dev.preflight.io.Lazy;
import dev.preflight.io.json.Value;
import dev.preflight.terraform.Edit;
import dev.preflight.terraform.plan.Plan;
import dev.preflight.terraform.plan.Resource;
import dev.preflight.terraform.plan.ResourceAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the line that sets a planned value. Files are read when first needed, and nothing in them
 * is run or fetched. Whatever cannot be read costs only the location.
 */
public final class Sources {
  private static final String IGNORE = "preflight:ignore";
  private static final int MAX_MODULE_DEPTH = 32;
  private static final int MAX_SHOWN_CHARS = 200;

  private final Plan plan;
  private final Evaluator.Budget budget = new Evaluator.Budget();
  private final Optional<Terragrunt> unit;
  private final ModuleScope root;
  private final Lazy<List<SourceFile>> ownFiles;
  private final RootVariables variables;

  private Sources(SourceTree tree, Plan plan) {
    this.plan = plan;
    this.unit = Terragrunt.unitIn(tree, budget);
    Terragrunt.Folders folders =
        unit.map(Terragrunt::folders)
            .orElseGet(() -> new Terragrunt.Folders(Optional.of(tree.root()), tree.root()));
    ModuleCode code = ModuleCode.root(tree, folders, plan.configuration().module(List.of()));
    this.variables = new RootVariables(tree, code, plan.configuration().variables(), unit);
    this.root = new ModuleScope(code, variables::value, Optional.empty(), budget);

    this.ownFiles =
        new Lazy<>(
            () ->
                Stream.of(
                        code.localFiles().filter(SourceFile::isOwned),
                        variables.automatic.get().stream(),
                        unit.map(Terragrunt::file).stream())
                    .flatMap(files -> files)
                    .distinct()
                    .toList());
  }

  /** The plan stands in for modules whose code is not on disk. */
  public static Sources open(Path root, Plan plan) {
    return new Sources(new SourceTree(root, plan.isByOpenTofu()), plan);
  }

  public PlanVariables planVariables() {
    return variables.toPlanAgain();
  }

  public boolean isTerragruntUnit() {
    return unit.isPresent();
  }

  /**
   * The line that pins a dotted attribute, else the nearest block or map entry in the user's own
   * code. An empty path asks for the latter.
   */
  public Optional<Location> locate(ResourceAddress address, String attributePath) {
    if (ownFiles.get().isEmpty()) {
      return Optional.empty();
    }
    budget.renew();
    Value planned = plan.at(address).map(it -> it.latest(attributePath)).orElse(Value.ABSENT);
    return pin(address, attributePath)
        .or(() -> nearest(address, attributePath))
        .map(spot -> location(spot, attributePath, planned));
  }

  /** The resource's block, the module calls around it, and their map entries for this instance. */
  public List<Location> declarations(ResourceAddress address) {
    budget.renew();
    return instances(address)
        .flatMap(it -> Stream.of(it.block().spot(), it.entry().flatMap(Traced.Member::entry)))
        .flatMap(Optional::stream)
        .map(this::location)
        .toList();
  }

  /** The code as these edits would leave it. No file is written. */
  public EditedCode edit(List<Edit> edits) {
    return new CodeEditor(plan, new Revision(root, unit, budget, Map.of()), edits).result();
  }

  /** The suppression comments in the root module, its variable files and its local modules. */
  public List<IgnoreComment> ignoreComments() {
    List<IgnoreComment> found = new ArrayList<>();
    for (SourceFile file : ownFiles.get()) {
      file.commentsWith(IGNORE)
          .forEach(comment -> ignoreComment(file, comment).ifPresent(found::add));
    }
    return found;
  }

  private Optional<IgnoreComment> ignoreComment(SourceFile file, Outline.Comment comment) {
    Matcher words = Pattern.compile(IGNORE + "(?:\\s+(\\S+)\\s*(.*))?").matcher(comment.text());
    if (!words.matches()) {
      return Optional.empty();
    }
    int target = comment.line();
    while (file.line(target).startsWith("#") || file.line(target).startsWith("//")) {
      target++;
    }
    return Optional.of(
        new IgnoreComment(
            Optional.ofNullable(words.group(1)).orElse(""),
            Optional.ofNullable(words.group(2)).orElse(""),
            location(new SourceLine(file, comment.line())),
            location(new SourceLine(file, target))));
  }

  private Optional<SourceLine> pin(ResourceAddress address, String path) {
    Optional<Resource> planned = plan.at(address).filter(Resource::existsAfter);
    if (path.isEmpty() || planned.isEmpty()) {
      return Optional.empty();
    }
    return resource(address)
        .map(
            it ->
                new AttributeLocator(
                    it, List.of(path.split("\\.", -1)), planned.get().after().path(path)))
        .flatMap(AttributeLocator::find);
  }

  private Optional<SourceLine> nearest(ResourceAddress address, String path) {
    return instances(address)
        .flatMap(instance -> instance.entry().stream())
        .filter(entry -> entry.value().text().isEmpty())
        .flatMap(entry -> entry.entry().stream())
        .findFirst()
        .or(() -> nestedBlock(address, path))
        .or(() -> instances(address).flatMap(it -> it.block().spot().stream()).findFirst())
        .or(() -> unit.flatMap(Terragrunt::declaration));
  }

  /** For an attribute that is not written, the nested block where it would go. */
  private Optional<SourceLine> nestedBlock(ResourceAddress address, String path) {
    int dot = path.lastIndexOf('.');
    return dot < 0 ? Optional.empty() : pin(address, path.substring(0, dot));
  }

  /** The resource and the calls that lead to it, as far as they still exist, innermost first. */
  private Stream<Instance> instances(ResourceAddress address) {
    List<ModuleScope> scopes = scopes(address);
    return resource(address).or(() -> scopes.get(scopes.size() - 1).caller()).stream()
        .flatMap(Instance::outwards);
  }

  private Optional<Instance> resource(ResourceAddress address) {
    boolean reached = scopes(address).size() > address.modules().size();
    return reached && !address.block().startsWith("module.")
        ? root.find(address)
        : Optional.empty();
  }

  private List<ModuleScope> scopes(ResourceAddress address) {
    List<ModuleScope> scopes = new ArrayList<>(List.of(root));
    for (ResourceAddress.Step call : address.modules()) {
      Optional<ModuleScope> child = scopes.get(scopes.size() - 1).child(call);
      if (child.isEmpty() || scopes.size() > MAX_MODULE_DEPTH) {
        break;
      }
      scopes.add(child.get());
    }
    return scopes;
  }

  private Location location(SourceLine spot) {
    return location(spot, "", Value.ABSENT);
  }

  private Location location(SourceLine spot, String path, Value planned) {
    // Masked before it is cut, or half of a secret would get past the mask.
    String text = plan.secrets().mask(Excerpt.of(spot.file().line(spot.line()), path, planned));
    String shown =
        text.length() > MAX_SHOWN_CHARS ? text.substring(0, MAX_SHOWN_CHARS) + "…" : text;
    return new Location(spot.file().name(), spot.line(), shown);
  }
}
