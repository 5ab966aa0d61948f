package dev.preflight.terraform.source;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.preflight.terraform.plan.PlanReader;
import dev.preflight.terraform.plan.ResourceAddress;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A Terraform root for a test, with a plan that updates one resource. JSON may use ' for ". */
final class Project {
  private final Path root;
  private String toolVersion = "1.5.7";
  private String after = "{'version': '1.30'}";
  private String variables = "{}";
  private String configuration = "{}";

  Project(Path root) {
    this.root = root;
  }

  Project file(String name, String content) {
    try {
      Files.createDirectories(root.resolve(name).getParent());
      Files.write(root.resolve(name), content.getBytes(UTF_8));
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Project main(String content) {
    return file("main.tf", content);
  }

  Project after(String json) {
    after = json;
    return this;
  }

  Project variables(String json) {
    variables = json;
    return this;
  }

  Project rootModule(String json) {
    configuration = json;
    return this;
  }

  /** The plan has no {@code complete}, so one of 1.8 or later is OpenTofu's. */
  Project plannedWith(String version) {
    toolVersion = version;
    return this;
  }

  Sources sources(String address) {
    String plan =
        """
        {'format_version': '1.2', 'terraform_version': '%s', 'planned_values': {}, 'variables': %s,
         'configuration': {'root_module': %s},
         'resource_changes': [{'address': '%s', 'mode': 'managed', 'type': 'pool',
           'change': {'actions': ['update'], 'before': {}, 'after': %s}}]}
        """
            .formatted(toolVersion, variables, configuration, address.replace("\"", "\\\""), after)
            .replace('\'', '"');
    return Sources.open(
        root, PlanReader.read(new ByteArrayInputStream(plan.getBytes(UTF_8)), "plan.json"));
  }

  String locate(String address, String path) {
    return sources(address)
        .locate(new ResourceAddress(address), path)
        .map(Location::toString)
        .orElse("nowhere");
  }

  String version(String address) {
    return locate(address, "version");
  }
}
