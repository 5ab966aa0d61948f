package dev.preflight.rules;

/** The plan calls for this rule, but an input was missing. The reason says how to supply it. */
public record NotChecked(String rule, String reason) implements Outcome {}
