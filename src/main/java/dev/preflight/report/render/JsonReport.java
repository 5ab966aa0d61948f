package dev.preflight.report.render;

import dev.preflight.config.Suppressions;
import dev.preflight.model.AccessChain;
import dev.preflight.model.NodeShape;
import dev.preflight.model.SubnetLoad;
import dev.preflight.model.change.Change;
import dev.preflight.rehearsal.Timeline;
import dev.preflight.report.ClusterSummary;
import dev.preflight.report.GroupSummary;
import dev.preflight.report.Halt;
import dev.preflight.report.PlanReport;
import dev.preflight.report.Report;
import dev.preflight.report.Reported;
import dev.preflight.rules.Finding;
import dev.preflight.rules.NotChecked;
import dev.preflight.rules.Severity;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The JSON report. {@code docs/report.schema.json} describes it, and tests hold the two together.
 */
final class JsonReport {
  private static final int SCHEMA_VERSION = 1;

  private JsonReport() {}

  static void write(Report report, PrintWriter text) {
    Json.document(
        text,
        json ->
            verdict(json.put("schemaVersion", SCHEMA_VERSION), report)
                .objects("findings", report.findings(), JsonReport::reported)
                .objects("notChecked", report.notChecked(), notChecked(report))
                .objects(
                    "changes",
                    report.across(
                        plan ->
                            plan.changes().stream().map(it -> Map.entry(plan.name(), it)).toList()),
                    (out, it) -> change(out, it.getValue()).put("plan", it.getKey()))
                .objects(
                    "faults",
                    report.faults(),
                    (out, fault) -> out.put("rule", fault.rule()).put("error", fault.error()))
                .objects("plans", report.plans(), JsonReport::plan));
  }

  static Json verdict(Json json, Report report) {
    return json.put("verdict", Wording.label(report.verdict()))
        .put("headline", Wording.headline(report))
        .put("suppressedBlockers", report.suppressedBlockers())
        .put("loweredBlockers", report.loweredBlockers());
  }

  /** {@code clusters} is only for what several share. */
  static Json identity(Json json, Reported reported) {
    json.put("id", reported.id()).put("cluster", reported.clusters().stream().findFirst());
    return reported.clusters().size() > 1 ? json.strings("clusters", reported.clusters()) : json;
  }

  private static void reported(Json json, Reported reported) {
    finding(identity(json, reported), reported.finding(), reported.original());
    json.object(
            "location",
            reported.location(),
            (out, location) ->
                out.put("file", location.file())
                    .put("line", location.line())
                    .put("path", reported.path()))
        .put("plan", reported.plan())
        .put("fingerprint", reported.fingerprint());
  }

  private static void finding(Json json, Finding finding, Severity original) {
    json.put("rule", finding.rule())
        .put("severity", finding.severity().label())
        .put(
            "originalSeverity",
            Optional.of(original).filter(it -> it != finding.severity()).map(Severity::label))
        .put("address", finding.address().text())
        .strings("related", finding.related())
        .strings("workloads", finding.workloads())
        .put("message", finding.message())
        .strings("evidence", finding.evidence())
        .put("fix", finding.fix());
  }

  private static BiConsumer<Json, NotChecked> notChecked(Report report) {
    return (json, gap) ->
        json.put("rule", gap.rule())
            .put("reason", gap.reason())
            .put("input", Optional.of(gap.missing().name()).filter(name -> !name.isEmpty()))
            .object(
                "accepted",
                report.acceptance(gap),
                (out, it) -> out.put("reason", it.reason()).put("origin", it.origin()));
  }

  private static Json change(Json json, Change change) {
    return json.put("address", change.address().text())
        .put("action", change.verb())
        .put("status", change.status().label())
        .strings("attributes", change.attributes())
        .put("why", change.why());
  }

  private static void plan(Json json, PlanReport plan) {
    json.put("name", plan.name())
        .strings("inputs", plan.inputs())
        .strings("checked", plan.checked())
        .objects("notChecked", plan.notChecked(), notChecked(plan.alone()))
        .strings("assumptions", plan.assumptions())
        .objects("suppressed", plan.suppressions().suppressed(), JsonReport::suppressed)
        .strings("suppressionNotices", plan.suppressions().notices())
        .objects("clusters", plan.clusters(), (out, it) -> cluster(out, it, plan.alarmsOf(it)))
        .objects("subnets", plan.subnets(), JsonReport::subnet)
        .objects("accessChains", plan.accessChains(), JsonReport::chain);
  }

  private static void suppressed(Json json, Suppressions.Suppressed one) {
    json.object("finding", out -> finding(out, one.finding(), one.original()))
        .put("reason", one.reason())
        .put("origin", one.origin());
  }

  private static void cluster(Json json, ClusterSummary cluster, List<Reported> findings) {
    json.put("name", cluster.name())
        .put("platform", cluster.platform())
        .put("action", Wording.label(cluster.action()))
        .put("versionBefore", cluster.versionBefore())
        .put("versionAfter", cluster.versionAfter())
        .objects(
            "groups",
            cluster.groups(),
            (out, it) -> group(out, it, Halt.of(cluster, it, findings)));
  }

  private static void group(Json json, GroupSummary group, List<Halt> halts) {
    json.put("address", group.address().text())
        .put("name", group.name())
        .put("nodes", group.nodes())
        .put("operation", Wording.label(group.kind()))
        .put("change", group.change())
        .put("because", group.because())
        .object("before", group.before(), JsonReport::shape)
        .object("after", group.after(), JsonReport::shape)
        .object(
            "timeline",
            group.timeline(),
            (out, timeline) ->
                out.put("leastSeconds", timeline.leastDuration().toSeconds())
                    .objects(
                        "steps",
                        IntStream.range(0, timeline.steps().size()).boxed().toList(),
                        (step, i) -> step(step, timeline.steps().get(i), stuck(halts, i + 1))));
  }

  /** A blocker that names no step is put on the first. */
  private static List<String> stuck(List<Halt> halts, int step) {
    return halts.stream()
        .filter(halt -> Math.max(1, halt.step()) == step)
        .flatMap(
            halt ->
                halt.details().isEmpty()
                    ? Stream.of(halt.cause().finding().message())
                    : halt.details().stream())
        .toList();
  }

  private static void shape(Json json, NodeShape shape) {
    json.put("version", shape.version())
        .put("image", shape.image().map(NodeShape.Image::id))
        .strings("instanceTypes", shape.instanceTypes())
        .put("desiredSize", shape.size().desired())
        .strings("zones", shape.zones());
  }

  private static void step(Json json, Timeline.Step step, List<String> stuck) {
    json.put("kind", Wording.label(step.kind()))
        .put("nodes", step.nodes())
        .strings("nodeNames", step.nodeNames())
        .put("podsMoved", step.podsMoved())
        .strings("stuck", stuck);
  }

  private static void subnet(Json json, SubnetLoad load) {
    json.put("id", load.id())
        .put("zone", load.zone())
        .put("cidr", load.cidr())
        .put("fit", Wording.label(load.fit()))
        .put("leastAddresses", load.least().addresses())
        .put("peakAddresses", load.peak().addresses())
        .put("peakBlocks", load.peak().blocks())
        .object("room", load.room().known(), JsonReport::room);
  }

  private static void room(Json json, SubnetLoad.Room room) {
    json.put("usable", room.usable()).put("free", room.free()).put("measured", room.measured());
    room.freeBlocks().known().ifPresent(blocks -> json.put("freeBlocks", blocks));
  }

  private static void chain(Json json, AccessChain chain) {
    json.put("provider", chain.provider())
        .put("outcome", Wording.label(chain.outcome()))
        .objects("roles", chain.roles(), JsonReport::role);
  }

  private static void role(Json json, AccessChain.Role role) {
    json.put("name", role.name())
        .put("address", role.address())
        .put("outcome", Wording.label(role.outcome()))
        .objects(
            "serviceAccounts",
            role.accounts(),
            (out, account) ->
                out.put("name", account.name())
                    .put("outcome", Wording.label(account.outcome()))
                    .strings("workloads", account.workloads()));
  }
}
