package dev.preflight.report.render;

import static j2html.TagCreator.b;
import static j2html.TagCreator.del;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h3;
import static j2html.TagCreator.ins;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.text;

import dev.preflight.model.NodeShape;
import dev.preflight.model.NodeShape.Image;
import dev.preflight.model.Phrases;
import dev.preflight.report.ClusterSummary;
import dev.preflight.report.GroupSummary;
import dev.preflight.report.Halt;
import dev.preflight.report.PlanReport;
import dev.preflight.report.Report;
import dev.preflight.report.Reported;
import dev.preflight.rules.Severity;
import j2html.tags.DomContent;
import j2html.tags.specialized.DetailsTag;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Each cluster's node groups, before and after. */
final class HtmlClusters {
  private static final int MOST_OPEN = 2;
  private static final int MOST_LISTED = 8;

  private final PlanReport plan;
  private final ClusterSummary cluster;

  /** The cluster's blockers and warnings, worst first. Every mark on its card comes from these. */
  private final List<Reported> findings;

  private HtmlClusters(PlanReport plan, ClusterSummary cluster) {
    this.plan = plan;
    this.cluster = cluster;
    findings = plan.alarmsOf(cluster);
  }

  static DomContent render(Report report, HtmlFilter filter) {
    List<HtmlClusters> clusters =
        report
            .across(plan -> plan.clusters().stream().map(it -> new HtmlClusters(plan, it)).toList())
            .stream()
            .sorted(Comparator.comparing(one -> worst(one.findings)))
            .toList();
    List<DomContent> cards =
        Html.map(
            clusters,
            one ->
                filter
                    .mark(
                        one.card(report.plans().size() > 1),
                        one.plan.name(),
                        List.of(one.cluster.name()))
                    .withCondOpen(clusters.size() <= MOST_OPEN));
    return Html.titled("clusters", "What this apply does", MOST_LISTED, cards, "cluster");
  }

  private static Severity worst(List<Reported> worstFirst) {
    return worstFirst.isEmpty() ? Severity.NOTE : worstFirst.get(0).finding().severity();
  }

  private DetailsTag card(boolean namesPlan) {
    List<DomContent> groups =
        cluster.groups().stream()
            .sorted(
                Comparator.comparing((GroupSummary group) -> worst(about(group)))
                    .thenComparing(GroupSummary::kind, Comparator.reverseOrder()))
            .map(this::group)
            .toList();
    List<DomContent> ownBlockers =
        findings.stream()
            .filter(it -> it.finding().severity() == Severity.BLOCKER)
            .filter(
                it ->
                    cluster.groups().stream()
                        .noneMatch(group -> cluster.isAbout(group, it.finding())))
            .map(it -> HtmlTimeline.obstacle("Blocked", "", it, List.of()))
            .toList();
    String state = " " + Wording.state(cluster) + (namesPlan ? " · " + plan.name() : "") + " ";
    String risk = worst(findings) == Severity.BLOCKER ? "at risk" : "to review";
    DomContent badge = findings.isEmpty() ? each() : Html.badge(Html.tone(findings.get(0)), risk);
    return details(
            summary(b(cluster.name()), Html.soft(state), badge).withClass("row"),
            Html.when(
                !ownBlockers.isEmpty(),
                div(Html.firstFew(2, ownBlockers, "blocker")).withClass("row")),
            Html.firstFew(MOST_LISTED, groups, "node group"),
            Html.when(
                groups.isEmpty(),
                p("The plan changes none of its node groups.").withClass("row soft")))
        .withClass("card cluster");
  }

  private List<Reported> about(GroupSummary group) {
    return findings.stream().filter(it -> cluster.isAbout(group, it.finding())).toList();
  }

  private DomContent group(GroupSummary group) {
    List<Halt> halts = Halt.of(cluster, group, findings);
    List<Reported> marks =
        findings.stream()
            .filter(
                it ->
                    cluster.isAbout(group, it.finding())
                        || halts.stream().anyMatch(halt -> halt.cause().equals(it))
                        || (cluster.action().destroys()
                            && cluster.address().filter(it.finding()::names).isPresent()))
            .toList();
    return div(
            div(
                    h3(group.name()).withTitle(group.address().text()),
                    Html.badge(
                        marks,
                        group.kind() == GroupSummary.Kind.UNTOUCHED ? "plain" : "info",
                        (halts.stream().anyMatch(Halt::isCertain) && group.timeline().isPresent()
                                ? "blocked: "
                                : "")
                            + group.change()),
                    Html.soft(group.because()))
                .withClass("heading"),
            p(
                    fact(group, "", shape -> Phrases.count(nodes(group, shape), "node")),
                    fact(group, "version ", it -> it.version().map(String::valueOf).orElse("")),
                    fact(group, "", shape -> String.join(", ", shape.instanceTypes())),
                    fact(group, "image ", it -> it.image().map(Image::id).orElse("")),
                    fact(group, "", shape -> String.join(", ", shape.zones())))
                .withClass("facts"),
            group
                .timeline()
                .filter(timeline -> !timeline.steps().isEmpty())
                .map(timeline -> new HtmlTimeline(group, timeline, halts).render())
                .orElseGet(
                    () ->
                        each(
                            halts,
                            halt -> HtmlTimeline.obstacle("Blocked", "", halt.cause(), List.of()))))
        .withClass("row group");
  }

  /** A size that the plan leaves alone is whatever the cluster has now. */
  private static int nodes(GroupSummary group, NodeShape shape) {
    int size = shape.size().desired();
    return group.before().filter(it -> it.size().desired() == size).isPresent()
        ? group.nodes()
        : size;
  }

  private static DomContent fact(
      GroupSummary group, String prefix, Function<NodeShape, String> part) {
    Optional<String> before = group.before().map(part);
    Optional<String> after = group.after().map(part);
    if (before.isPresent() && after.isPresent() && !before.equals(after)) {
      return span(
          text(prefix),
          Html.when(!before.get().isEmpty(), del(before.get())),
          text(" → "),
          ins(after.get().isEmpty() ? "unknown" : after.get()),
          text(" "));
    }
    return before
        .or(() -> after)
        .filter(value -> !value.isEmpty())
        .<DomContent>map(value -> span(prefix + value + " "))
        .orElse(each());
  }
}
