package dev.preflight.report.render;

import dev.preflight.report.Report;
import dev.preflight.report.Reported;
import dev.preflight.rules.Finding;
import dev.preflight.rules.RulePage;
import dev.preflight.terraform.source.Location;
import java.io.PrintWriter;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * SARIF 2.1.0 within what GitHub's code scanning asks for: no empty string, and always a location.
 */
final class SarifReport {
  private static final int MOST_RESULTS = 25_000;
  private static final int LONGEST_DESCRIPTION = 1024;

  private final Report report;
  private final List<Reported> findings;

  SarifReport(Report report) {
    this.report = report;
    this.findings = report.findings().stream().limit(MOST_RESULTS).toList();
  }

  void write(PrintWriter text) {
    Json.document(
        text,
        json ->
            json.put("$schema", "https://json.schemastore.org/sarif-2.1.0.json")
                .put("version", "2.1.0")
                .objects("runs", List.of(report), this::run));
  }

  private void run(Json json, Report report) {
    List<String> rules =
        findings.stream().map(reported -> reported.finding().rule()).distinct().sorted().toList();
    Consumer<Json> driver =
        out -> out.put("name", "preflight").objects("rules", rules, SarifReport::rule);
    json.object("tool", tool -> tool.object("driver", driver))
        .objects("invocations", List.of(report), SarifReport::invocation)
        .object("properties", out -> JsonReport.verdict(out, report))
        .objects("results", findings, this::result);
  }

  private static void rule(Json json, String id) {
    Optional<RulePage> page = Optional.of(id).filter(SarifReport::hasPage).map(RulePage::of);
    String summary =
        Escape.shorten(
            page.map(RulePage::summary).orElse("This repository's own rule " + id + "."),
            LONGEST_DESCRIPTION);
    String help = page.map(RulePage::markdown).orElse(summary);
    json.put("id", id)
        .object("shortDescription", out -> out.put("text", summary))
        .object("fullDescription", out -> out.put("text", summary))
        .object("help", out -> out.put("text", help).put("markdown", page.map(RulePage::markdown)));
  }

  private static boolean hasPage(String id) {
    return RulePage.class.getResource("/rules/" + id + ".md") != null;
  }

  private static void invocation(Json json, Report report) {
    json.put("executionSuccessful", report.faults().isEmpty())
        .objects(
            "toolExecutionNotifications",
            Wording.omissions(report),
            (out, line) -> message(out.put("level", "warning"), line));
  }

  private void result(Json json, Reported reported) {
    Finding finding = reported.finding();
    json.put("ruleId", finding.rule()).put("level", Tone.of(finding.severity()).sarifLevel);
    message(json, String.join("\n", Wording.lines(report, reported)));
    // upload-sarif works out primaryLocationLineHash itself, and warns where it finds another.
    json.objects("locations", List.of(reported), SarifReport::location)
        .object("partialFingerprints", out -> out.put("preflightFinding/v1", reported.id()))
        .object("properties", out -> JsonReport.identity(out, reported));
  }

  /** In a SARIF message, braces make a placeholder and {@code [a](b)} a link. */
  private static void message(Json json, String text) {
    json.object(
        "message",
        out -> out.put("text", text.replace("{", "{{").replace("}", "}}").replace("](", "] (")));
  }

  /** A finding with no line of its own is put on the plan's first. */
  private static void location(Json json, Reported reported) {
    String path = reported.path().orElse(reported.plan()).replace('\\', '/');
    String uri =
        URLEncoder.encode(path, StandardCharsets.UTF_8).replace("+", "%20").replace("%2F", "/");
    int line = reported.location().map(Location::line).orElse(1);
    json.object(
            "physicalLocation",
            out ->
                out.object("artifactLocation", file -> file.put("uri", uri))
                    .object("region", region -> region.put("startLine", line).put("endLine", line)))
        .objects(
            "logicalLocations",
            List.of(reported.finding().address()),
            (out, address) ->
                out.put("fullyQualifiedName", address.text()).put("kind", "resource"));
  }
}
