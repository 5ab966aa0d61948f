package dev.preflight.rules;

/** A rule that threw: a bug in preflight. The other rules still ran. */
public record Fault(String rule, String error) {}
