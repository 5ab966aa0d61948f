package dev.preflight.rules;

import java.util.Locale;

/** Most severe first. */
public enum Severity {
  /** The apply fails or something goes down, shown from the inputs. */
  BLOCKER,
  /** A person should decide. */
  WARNING,
  /** Worth knowing, or proved harmless. */
  NOTE;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
