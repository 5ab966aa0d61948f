package dev.preflight.report.render;

import static j2html.TagCreator.a;
import static j2html.TagCreator.b;
import static j2html.TagCreator.code;
import static j2html.TagCreator.dd;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.dl;
import static j2html.TagCreator.dt;
import static j2html.TagCreator.each;
import static j2html.TagCreator.figcaption;
import static j2html.TagCreator.figure;
import static j2html.TagCreator.p;
import static j2html.TagCreator.pre;
import static j2html.TagCreator.span;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.text;

import dev.preflight.report.Report;
import dev.preflight.report.Reported;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.runbook.Runbook;
import dev.preflight.terraform.source.Location;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.List;

/** The findings. A long list is folded by rule. */
final class HtmlFindings {
  private static final int MOST_UNGROUPED = 12;
  private static final int MOST_OPEN = 2;
  private static final int MOST_EVIDENCE = 3;

  private final Report report;
  private final HtmlFilter filter;
  private final List<Reported> findings;

  HtmlFindings(Report report, HtmlFilter filter) {
    this.filter = filter;
    this.report = report;
    this.findings = report.findings();
  }

  DomContent render() {
    if (findings.isEmpty()) {
      String none =
          report.suppressed().isEmpty()
              ? "No rule found anything in this plan."
              : "All that was found is suppressed, and listed below.";
      return Html.titled("findings", "Findings", List.of(Html.card(p(none).withClass("row"))));
    }
    List<DomContent> content = new ArrayList<>();
    if (findings.size() > MOST_UNGROUPED) {
      content.addAll(byRule());
    } else {
      Severity worst = findings.get(0).finding().severity();
      for (int i = 0; i < findings.size(); i++) {
        Reported reported = findings.get(i);
        content.add(finding(reported, i < MOST_OPEN && reported.finding().severity() == worst));
      }
    }
    content.add(p("No finding matches.").withId("no-match").withClass("soft").isHidden());
    return Html.titled("findings", "Findings", content);
  }

  private List<DomContent> byRule() {
    return Wording.groups(
            findings, it -> List.of(it.finding().rule(), it.finding().severity(), it.original()))
        .stream()
        .map(group -> group.size() == 1 ? finding(group.get(0), false) : bundle(group))
        .toList();
  }

  private DomContent bundle(List<Reported> group) {
    Reported first = group.get(0);
    DomContent count = span(" × " + group.size()).withClass("count");
    DomContent others = span(" And " + (group.size() - 1) + " more.").withClass("others");
    return details(
            headline(first, count, others), each(group, reported -> finding(reported, false)))
        .withClass("card bundle " + classes(first.finding().severity()));
  }

  /** The anchor is inside the fold, so that a browser unfolds it even without a script. */
  private DomContent finding(Reported reported, boolean open) {
    Finding finding = reported.finding();
    List<DomContent> evidence = Html.map(finding.evidence(), Html::prose);
    List<String> plan = report.plans().size() > 1 ? List.of(reported.plan()) : List.of();
    DomContent step = each(reported.step().stream().map(it -> stepLink(reported.plan(), it)));
    DomContent body =
        div(
                each(reported.location().stream().map(location -> excerpt(reported, location))),
                Html.when(
                    !finding.fix().isEmpty(),
                    div(Html.prose(b("Fix: "), finding.fix()), step).withClass("fix")),
                Html.when(
                    !evidence.isEmpty(),
                    div(Html.firstFew(MOST_EVIDENCE, evidence, "line")).withClass("evidence")),
                dl(
                    names("Plan", plan, "plan"),
                    names("Resource", List.of(finding.address()), "resource"),
                    names("Related", finding.related(), "resource"),
                    names("Workloads", finding.workloads(), "workload"),
                    dt("Link"),
                    dd(Html.link(reported, reported.id()).withClass("self"))))
            .withClass("body")
            .withId(Html.anchor(reported));
    return filter
        .mark(
            details(headline(reported, each(), each()), body), reported.plan(), reported.clusters())
        .withClass("card finding " + classes(finding.severity()))
        .withCondOpen(open);
  }

  private DomContent stepLink(String plan, Runbook.Place place) {
    String id = filter.stepId(plan, place.procedure(), place.step());
    return p(a("Runbook, step " + (place.step() + 1) + ": " + place.title()).withHref("#" + id));
  }

  private DomContent headline(Reported reported, DomContent count, DomContent others) {
    Finding finding = reported.finding();
    return summary(
        Html.badge(Html.tone(reported), finding.severity().label()),
        each(Wording.was(reported).stream().map(was -> Html.badge("plain", was))),
        span(text(finding.rule()), count).withClass("rule"),
        text(" "),
        div(
                span(
                        each(
                            Wording.cluster(report, reported).stream()
                                .map(name -> span(name + " ").withClass("owner"))),
                        Html.inline(finding.message()))
                    .withClass("words"),
                others)
            .withClass("message"));
  }

  private static DomContent excerpt(Reported reported, Location location) {
    return figure(
            figcaption(reported.place()), pre(span(location.line() + " "), code(location.text())))
        .withClass("excerpt");
  }

  private static DomContent names(String title, List<?> names, String noun) {
    return Html.when(!names.isEmpty(), each(dt(title), dd(Html.names(names, noun))));
  }

  private static String classes(Severity severity) {
    return severity.label() + " " + Wording.label(Tone.of(severity));
  }
}
