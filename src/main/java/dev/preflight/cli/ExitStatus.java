package dev.preflight.cli;

/** Part of the contract with users' pipelines. */
final class ExitStatus {
  static final int CLEAN = 0;
  static final int FINDINGS = 1;
  static final int BAD_INPUT = 2;
  static final int UNREAD = 3;
  static final int FAULT = 4;

  private ExitStatus() {}
}
