package dev.preflight.live.kube.read;

/** Something could not be read from a cluster. The message is for the user and holds no secret. */
final class ReadFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The HTTP status, or zero when there was no answer. */
  final int status;

  ReadFailure(String message) {
    this(0, message);
  }

  ReadFailure(int status, String message) {
    super(message);
    this.status = status;
  }

  String reason() {
    return String.valueOf(getMessage());
  }
}
