package dev.preflight.terraform.source;

import java.util.List;
import java.util.Optional;

/** As much of an HCL expression as tracing needs. */
sealed interface Expr {

  enum Constant implements Expr {
    NULL,
    /** Something that tracing does not follow, such as a heredoc. */
    OPAQUE
  }

  /** A string, number or boolean. */
  record Literal(String text) implements Expr {}

  /** An expression written on a line of the user's own code. */
  record At(SourceLine spot, Expr inner) implements Expr {}

  record Name(String name) implements Expr {}

  /** Both {@code a.b} and {@code a["b"]}. */
  record Index(Expr target, Expr key) implements Expr {}

  record Tuple(List<Expr> items) implements Expr {}

  record Pair(Expr key, Expr value) {}

  record Pairs(List<Pair> pairs) implements Expr {}

  /** A function or an operator; {@link #TEMPLATE} joins the parts of a string. */
  record Call(String name, List<Expr> arguments) implements Expr {
    static final String TEMPLATE = "${}";
    static final String CONDITIONAL = "?:";
  }

  /** A for expression, which makes an object if it has a key and otherwise a tuple. */
  record For(List<String> names, Expr source, Optional<Expr> key, Expr value, Expr condition)
      implements Expr {}

  /** The blocks that a {@code dynamic} block makes. */
  record Dynamic(String iterator, Expr source, Expr content) implements Expr {}

  /** The references of an expression whose shape the plan does not record. */
  record AnyOf(List<Expr> references) implements Expr {}

  /** Notes where it is written, if that is in the user's own code. */
  default Expr writtenAt(Optional<SourceLine> spot) {
    return spot.isPresent() ? new At(spot.get(), bare()) : this;
  }

  default Optional<SourceLine> line() {
    return this instanceof At at ? Optional.of(at.spot()) : Optional.empty();
  }

  /** The expression without the note of where it is written. */
  default Expr bare() {
    return this instanceof At at ? at.inner().bare() : this;
  }
}
