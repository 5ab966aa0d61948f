package dev.preflight.benchmark;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A command that is timed as a whole process. */
record Contender(String name, List<String> command) {
  record Sample(double seconds, double mebibytes) {}

  Sample measure() throws IOException, InterruptedException {
    Path memory = Files.createTempFile("preflight", ".memory");
    List<String> timed =
        new ArrayList<>(List.of("/usr/bin/time", "--quiet", "-f", "%M", "-o", memory.toString()));
    timed.addAll(command);
    long start = System.nanoTime();
    int status =
        new ProcessBuilder(timed)
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.INHERIT)
            .start()
            .waitFor();
    double seconds = (System.nanoTime() - start) / 1e9;
    String kibibytes = Files.readString(memory).strip();
    Files.delete(memory);
    if (status > 1) {
      throw new IllegalStateException(command + " ended with status " + status);
    }
    return new Sample(seconds, Long.parseLong(kibibytes) / 1024.0);
  }
}
