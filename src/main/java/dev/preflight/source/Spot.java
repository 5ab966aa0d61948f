package dev.preflight.source;

/** A line, counted from 1, of a file that the user owns. */
record Spot(SourceFile file, int line) {}
