package dev.preflight.plan;

import dev.preflight.io.InputException;
import dev.preflight.io.Inputs;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;

/** Opens a plan from a file or a stream. */
public final class PlanReader {
  private PlanReader() {}

  /** A binary plan is shown by the installed tool, run in {@code terraformRoot}. */
  public static Plan read(Path file, Path terraformRoot) {
    try (InputStream in = Files.newInputStream(file)) {
      return read(in, file.toString());
    } catch (IOException e) {
      throw InputException.cannot("read " + file, e);
    }
  }

  public static Plan read(InputStream json, String name) {
    try (JsonParser parser = Inputs.json(json)) {
      return new PlanParser(parser, name).parse();
    } catch (JacksonException e) {
      throw new InputException(
          name + " is not JSON. Run: terraform show -json tfplan > plan.json", e);
    }
  }
}
