package dev.preflight.terraform.source;

import dev.preflight.io.json.Value;
import dev.preflight.terraform.Edit;
import dev.preflight.terraform.source.HclText.Body;
import dev.preflight.terraform.source.HclText.Entry;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The ways in which the code might give one attribute of one resource a value, the plainest first.
 * They are guesses: {@link CodeEditor} traces each to see what it does.
 */
record Rewrites(Revision code, Instance resource, Edit edit) {
  private static final int MOST_PLACES = 60;

  /**
   * @param key the argument that is written
   * @param written the code with it, given the expressions to write in place of ids
   */
  record Rewrite(String key, Function<Map<String, String>, Revision> written) {}

  Stream<Rewrite> all() {
    Trail trail = code.trail(edit.address(), edit.path());
    List<Trail.Miss> misses =
        trail.misses().stream().filter(it -> code.mayEdit(it.holder())).limit(MOST_PLACES).toList();
    // A local module's default is a worse place than the input that overrides it.
    Stream<SourceLine> origin =
        code
            .trace(edit.address(), edit.path())
            .origin()
            .filter(line -> misses.isEmpty() || !line.file().name().contains("/"))
            .stream();
    List<SourceLine> lines =
        trail.lines().stream().filter(code::mayEdit).limit(MOST_PLACES).toList();
    Optional<SourceLine> block = resource.block().spot().filter(code::mayEdit);
    boolean constant = edit.path().startsWith("lifecycle.");
    return Stream.of(
            origin.filter(code::mayEdit).flatMap(line -> replacing(line, false)),
            misses.stream().flatMap(miss -> adding(miss, false)),
            lines.stream().flatMap(line -> replacing(line, false)),
            block.stream().flatMap(line -> inBlock(line, false)),
            misses.stream().flatMap(miss -> adding(miss, true)),
            lines.stream().filter(any -> !constant).flatMap(line -> replacing(line, true)),
            block.stream().filter(any -> !constant).flatMap(line -> inBlock(line, true)))
        .flatMap(ways -> ways);
  }

  /** Gives a local module an input for the attribute, through which its caller can then set it. */
  Optional<Revision> withNewInput() {
    // A module call keeps "version" for itself.
    String leaf = edit.path().substring(edit.path().lastIndexOf('.') + 1);
    String name =
        edit.path().equals("version")
            ? "kubernetes_version"
            : leaf.contains("_") ? leaf : edit.path().replace('.', '_');
    boolean possible =
        resource.scope().caller().isPresent()
            && resource.scope().code().block("variable", name).isEmpty()
            && !edit.path().startsWith("lifecycle.")
            && !isBlocks();
    SourceLine line = resource.block().spot().filter(code::mayEdit).orElse(null);
    if (!possible || line == null || line.file().isJson()) {
      return Optional.empty();
    }
    String input = "var." + name;
    Function<Optional<String>, String> preferringInput =
        old -> old.map(it -> input + " != null ? " + input + " : " + it).orElse(input);
    List<String> variable =
        HclLiteral.block("variable " + HclLiteral.quoted(name), Map.of("default", "null"));
    HclText layout = line.file().layout();
    return layout
        .blockOn(line.line())
        .flatMap(body -> put(layout, body, edit.path(), preferringInput))
        .map(text -> new HclText(text).withBlockBefore(line.line(), variable))
        .map(text -> code.with(line.file(), text));
  }

  private Stream<Rewrite> replacing(SourceLine line, boolean forOneKey) {
    HclText text = line.file().layout();
    return text.entriesOn(line.line()).stream()
        .filter(entry -> entry.block().isEmpty() && !text.valueOf(entry).startsWith("<<"))
        .flatMap(
            entry ->
                rewrite(
                    entry.key(),
                    line,
                    entry.start(),
                    forOneKey,
                    value -> text.withValue(entry, value.apply(Optional.of(text.codeOf(entry))))));
  }

  private Stream<Rewrite> adding(Trail.Miss miss, boolean forOneKey) {
    HclText text = miss.holder().file().layout();
    return text.bodiesOn(miss.holder().line()).stream()
        .filter(body -> body.get(miss.key()).isEmpty())
        .flatMap(
            body ->
                rewrite(
                    miss.key(),
                    miss.holder(),
                    body.open(),
                    forOneKey,
                    value -> text.withArgument(body, miss.key(), value.apply(Optional.empty()))));
  }

  private Stream<Rewrite> inBlock(SourceLine line, boolean forOneKey) {
    HclText text = line.file().layout();
    return text.blockOn(line.line()).stream()
        .flatMap(
            body ->
                rewrite(
                    edit.path(),
                    line,
                    body.open(),
                    forOneKey,
                    value ->
                        !text.isJson()
                                && (isBlocks()
                                    || body.get(edit.path()).flatMap(Entry::block).isPresent())
                            ? withBlocks(text, line.line())
                            : put(text, body, edit.path(), value).orElse(line.file().content())));
  }

  /** {@code write} is given what makes the new expression out of the old one. */
  private Stream<Rewrite> rewrite(
      String key,
      SourceLine line,
      int offset,
      boolean forOneKey,
      Function<Function<Optional<String>, String>, String> write) {
    Optional<String> test = forOneKey ? keyTest(line.file(), offset) : Optional.empty();
    if (forOneKey && test.isEmpty()) {
      return Stream.empty();
    }
    return Stream.of(
        new Rewrite(
            key,
            references -> {
              boolean expression = line.file().isCode() && !key.equals("default");
              Map<String, String> usable =
                  expression && !line.file().name().contains("/") ? references : Map.of();
              String value =
                  line.file().isJson() && !forOneKey
                      ? HclLiteral.json(edit.value(), usable, expression)
                      : HclLiteral.of(edit.value(), usable);
              return code.with(
                  line.file(),
                  write.apply(
                      old ->
                          test.map(it -> it + " ? " + value + " : " + old.orElse("null"))
                              .orElse(value)));
            }));
  }

  /** What picks this instance out, where the offset is in a block that makes several. */
  private Optional<String> keyTest(SourceFile file, int offset) {
    for (Instance level : resource.outwards().toList()) {
      Optional<SourceLine> start = level.block().spot().filter(it -> it.file().equals(file));
      if (start.isPresent() && file.layout().isInBlockOn(start.get().line(), offset)) {
        return level.hasForEach()
            ? level.key().map(key -> "each.key == " + HclLiteral.quoted(key))
            : level.key().map(key -> "count.index == " + key);
      }
    }
    return Optional.empty();
  }

  /** Sets a dotted path below a block. Empty where it names one of several nested blocks. */
  private static Optional<String> put(
      HclText text, Body body, String path, Function<Optional<String>, String> value) {
    String[] steps = path.split("\\.", 2);
    Optional<Entry> entry =
        body.get(steps[0])
            .or(
                () ->
                    body.get("dynamic." + steps[0])
                        .flatMap(Entry::block)
                        .flatMap(it -> it.get("content")));
    if (steps.length == 1) {
      return entry.isEmpty()
          ? Optional.of(text.withArgument(body, path, value.apply(Optional.empty())))
          : entry
              .filter(it -> it.block().isEmpty())
              .map(it -> text.withValue(it, value.apply(Optional.of(text.codeOf(it)))));
    } else if (entry.isEmpty() && !steps[1].contains(".") && text.isJson()) {
      String member =
          HclLiteral.jsonString(steps[1]) + ": " + JsonSyntax.of(value.apply(Optional.empty()));
      return Optional.of(text.withArgument(body, steps[0], "{" + member + "}"));
    } else if (entry.isEmpty() && !steps[1].contains(".")) {
      return Optional.of(
          text.withLines(
              body, HclLiteral.block(steps[0], Map.of(steps[1], value.apply(Optional.empty())))));
    }
    return entry.flatMap(text::inside).flatMap(inner -> put(text, inner, steps[1], value));
  }

  /** A plan shows nested blocks as a list of objects. */
  private boolean isBlocks() {
    return edit.value().items().stream().anyMatch(Value.Fields.class::isInstance);
  }

  /** Replaces the nested blocks of the block that starts on a line. */
  private String withBlocks(HclText text, int line) {
    Body body = text.blockOn(line).orElseThrow();
    Optional<Entry> old = body.get(edit.path()).filter(it -> it.block().isPresent());
    if (old.isPresent()) {
      return withBlocks(new HclText(text.without(old.get())), line);
    }
    List<String> lines = new ArrayList<>();
    for (Value item :
        edit.value() instanceof Value.Fields ? List.of(edit.value()) : edit.value().items()) {
      Map<String, String> arguments = new LinkedHashMap<>();
      item.fields()
          .forEach(
              (name, field) -> arguments.put(HclLiteral.key(name), HclLiteral.of(field, Map.of())));
      lines.addAll(HclLiteral.block(edit.path(), arguments));
    }
    return text.withLines(body, lines);
  }
}
