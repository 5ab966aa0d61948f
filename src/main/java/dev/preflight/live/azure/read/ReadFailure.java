package dev.preflight.live.azure.read;

/** Why something could not be read, in words for the user. */
final class ReadFailure extends Exception {
  private static final long serialVersionUID = 1;

  ReadFailure(String reason) {
    super(reason);
  }

  ReadFailure(String reason, Throwable cause) {
    super(reason, cause);
  }

  /** Libraries explain over many lines, and the first one says what happened. */
  static ReadFailure because(String what, Throwable cause) {
    String message = cause.getMessage();
    String detail = message == null ? "" : message.lines().findFirst().orElse("");
    return new ReadFailure(
        what + ": " + (detail.isBlank() ? cause.getClass().getSimpleName() : detail), cause);
  }
}
