package dev.preflight.report.render;

import dev.preflight.report.Report;
import dev.preflight.report.Reported;
import dev.preflight.rules.Finding;
import java.io.StringWriter;
import java.util.List;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** The report for programs. */
final class JsonReport {
  private JsonReport() {}

  static String render(Report report) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(ObjectWriteContext.empty(), text)) {
      json.writeStartObject()
          .writeNumberProperty("schemaVersion", 1)
          .writeStringProperty("verdict", report.verdict().label());
      json.writeArrayPropertyStart("findings");
      for (Reported reported : report.findings()) {
        Finding finding = reported.finding();
        json.writeStartObject()
            .writeStringProperty("rule", finding.rule())
            .writeStringProperty("severity", finding.severity().label());
        json.writeStringProperty("address", finding.address().text());
        strings(json, "related", finding.related());
        strings(json, "workloads", finding.workloads());
        json.writeStringProperty("message", finding.message());
        strings(json, "evidence", finding.evidence());
        json.writeStringProperty("fix", finding.fix());
        reported
            .location()
            .ifPresent(
                place ->
                    json.writeObjectPropertyStart("location")
                        .writeStringProperty("file", place.file())
                        .writeNumberProperty("line", place.line())
                        .writeEndObject());
        json.writeEndObject();
      }
      json.writeEndArray().writeArrayPropertyStart("notChecked");
      report
          .notChecked()
          .forEach(
              gap ->
                  json.writeStartObject()
                      .writeStringProperty("rule", gap.rule())
                      .writeStringProperty("reason", gap.reason())
                      .writeEndObject());
      json.writeEndArray().writeEndObject();
    }
    return text + "\n";
  }

  private static void strings(JsonGenerator json, String name, List<?> values) {
    json.writeArrayPropertyStart(name);
    values.forEach(value -> json.writeString(value.toString()));
    json.writeEndArray();
  }
}
