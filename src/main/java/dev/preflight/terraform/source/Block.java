package dev.preflight.terraform.source;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * A block's arguments. Nested blocks are arguments too, as lists of objects.
 *
 * @param spot empty outside the user's own code
 */
record Block(Optional<SourceLine> spot, Map<String, Expr> arguments) {

  Optional<Expr> argument(String name) {
    return Optional.ofNullable(arguments.get(name));
  }

  Optional<String> literal(String name) {
    return argument(name)
        .map(Expr::bare)
        .map(expr -> expr instanceof Expr.Literal literal ? literal.text() : null);
  }

  Block overriddenBy(Block later) {
    Map<String, Expr> merged = new LinkedHashMap<>(arguments);
    merged.putAll(later.arguments);
    return new Block(spot, merged);
  }

  Expr asObject() {
    return new Expr.Pairs(
            arguments.entrySet().stream()
                .map(entry -> new Expr.Pair(new Expr.Literal(entry.getKey()), entry.getValue()))
                .toList())
        .writtenAt(spot);
  }
}
