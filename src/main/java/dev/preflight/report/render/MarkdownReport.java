package dev.preflight.report.render;

import dev.preflight.config.Suppressions;
import dev.preflight.model.Phrases;
import dev.preflight.platform.Occasion;
import dev.preflight.report.ClusterSummary;
import dev.preflight.report.PlanReport;
import dev.preflight.report.Report;
import dev.preflight.report.Reported;
import dev.preflight.rules.Finding;
import dev.preflight.rules.Severity;
import dev.preflight.runbook.Fixes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/**
 * The pull request comment. When it would pass GitHub's limit, findings lose their detail before
 * any is left out, and blockers are the last to go.
 */
final class MarkdownReport {
  /** GitHub takes 65,536 characters. The rest is for headings and for the Action's footer. */
  private static final int MOST_BYTES = 62_000;

  private static final int LONGEST_TEXT = 700;
  private static final int MOST_LINES = 12;
  private static final int MOST_OPEN_CLUSTERS = 2;
  private static final int MOST_CLUSTERS = 20;
  private static final int MOST_PLANS = 30;
  private static final int MOST_RULES_NAMED = 3;
  private static final int MOST_UNFOLDED = 8;

  private final Report report;
  private final Allowance room = new Allowance(MOST_BYTES);
  private final List<String> blocks = new ArrayList<>();

  MarkdownReport(Report report) {
    this.report = report;
  }

  String render() {
    List<Reported> blockers = report.findings(Severity.BLOCKER);
    List<Reported> warnings = report.findings(Severity.WARNING);
    List<Reported> notes = report.findings(Severity.NOTE);
    List<Gap> gaps = Gap.in(report);
    List<String> remarks = Wording.remarks(report);
    List<Suppressions.Suppressed> suppressed = report.suppressed();
    List<ClusterSummary> clusters =
        report.across(PlanReport::clusters).stream()
            .filter(cluster -> !cluster.groups().isEmpty())
            .toList();

    // In the order of their claim to room, which is not the order on the page.
    List<String> subject = room.take(List.of(Wording.subject(report)), MarkdownReport::text);
    List<PlanReport> plans = report.plans().size() > 1 ? Wording.worstFirst(report) : List.of();
    List<String> planText =
        room.take(plans.stream().limit(MOST_PLANS).toList(), MarkdownReport::verdict);
    List<String> blockerText = room.take(blockers, this::brief);
    List<String> gapText = room.take(gaps, this::gap);
    List<String> warningText = room.take(warnings, this::brief);
    List<String> unknown =
        ChangeWording.notUnderstood(
            report, (address, why) -> "❔ " + code(address) + ": " + text(why));
    List<String> unknownText = room.take(unknown, line -> line);
    room.expand(blockerText, blockers, this::full);
    room.expand(warningText, warnings, this::full);
    List<String> remarkText = room.take(remarks, remark -> "> " + text(remark));
    List<String> clusterText =
        room.take(clusters.stream().limit(MOST_CLUSTERS).toList(), MarkdownReport::table);
    List<String> fixText =
        room.take(
            report.plans().stream()
                .filter(
                    it ->
                        !it.fixes().now().diff().isEmpty()
                            || !it.fixes().earlier().diff().isEmpty())
                .toList(),
            this::fixes);
    List<String> noteText = room.take(notes, this::full);
    List<Gap.Part> wanted =
        gaps.stream()
            .filter(gap -> !gap.source().isEmpty())
            .flatMap(gap -> gap.parts().stream())
            .toList();
    List<String> wantedText = room.take(wanted, MarkdownReport::part);
    List<String> suppressedText = room.take(suppressed, MarkdownReport::suppressed);

    blocks.add("## " + Tone.of(report).emoji + " preflight: " + Wording.answer(report));
    blocks.add("**" + Wording.tally(report) + "** · " + String.join("", subject));
    list(planText, plans.size(), "plan");
    list(blockerText, blockers.size(), "blocker");
    list(warningText, warnings.size(), "warning");
    if (!fixText.isEmpty()) {
      details("The edits that clear findings", fixText);
    }
    if (clusters.size() > MOST_OPEN_CLUSTERS) {
      fold(clusterText, clusters.size(), "cluster");
    } else {
      list(clusterText, clusters.size(), "cluster");
    }
    if (report.question() == Occasion.Question.APPLY) {
      blocks.add(ChangeWording.totals(report));
    }
    list(unknownText, unknown.size(), "change");
    if (!gaps.isEmpty()) {
      blocks.add("#### Not checked");
      list(gapText, gaps.size(), "missing input");
      if (!wantedText.isEmpty()) {
        details("What each check lacked", wantedText);
      }
    }
    list(remarkText, remarks.size(), "remark");
    fold(noteText, notes.size(), "note");
    fold(suppressedText, suppressed.size(), "suppressed finding");
    Wording.runbookPointer(report).ifPresent(line -> blocks.add(text(line)));
    return String.join("\n\n", blocks) + "\n";
  }

  private void list(List<String> shown, int total, String noun) {
    int open = shown.size() > MOST_UNFOLDED + 1 ? MOST_UNFOLDED : shown.size();
    blocks.addAll(shown.subList(0, open));
    if (open < shown.size()) {
      details(
          Phrases.count(shown.size() - open, "more " + noun), shown.subList(open, shown.size()));
    }
    leftOut(total - shown.size(), noun);
  }

  private void leftOut(int count, String noun) {
    String rest = " left out to fit a comment; the HTML and JSON reports have everything.*";
    if (count > 0) {
      blocks.add("*" + Phrases.count(count, noun) + rest);
    }
  }

  private void fold(List<String> shown, int total, String noun) {
    if (!shown.isEmpty()) {
      details(Phrases.count(shown.size(), noun), shown);
    }
    leftOut(total - shown.size(), noun);
  }

  private void details(String summary, List<String> content) {
    blocks.add("<details><summary>" + summary + "</summary>");
    blocks.addAll(content);
    blocks.add("</details>");
  }

  private String fixes(PlanReport plan) {
    List<String> parts = new ArrayList<>();
    for (Fixes.Batch batch : List.of(plan.fixes().now(), plan.fixes().earlier())) {
      if (!batch.diff().isEmpty()) {
        // A comment holds no tab or carriage return.
        boolean exact =
            batch.diff().lines().stream().noneMatch(it -> it.contains("\t") || it.endsWith("\r"));
        parts.add(
            (batch.equals(plan.fixes().now())
                    ? "In this pull request"
                    : "In an earlier pull request")
                + (report.plans().size() > 1 ? ", for " + code(plan.name()) : "")
                + ", with "
                + code(batch.diff().command() + (exact ? "" : " --ignore-whitespace"))
                + " in the Terraform root:");
        parts.add(
            batch.clears().stream().map(it -> "- " + text(it)).collect(Collectors.joining("\n")));
        parts.add(Markdown.block("diff", batch.diff().lines()));
      }
    }
    return String.join("\n\n", parts);
  }

  private String brief(Reported reported) {
    Finding finding = reported.finding();
    return Tone.of(finding.severity()).emoji
        + " "
        + text(finding.message())
        + " "
        + where(reported);
  }

  private String full(Reported reported) {
    Finding finding = reported.finding();
    List<String> items = new ArrayList<>();
    items.add(
        Tone.of(finding.severity()).emoji
            + " **"
            + text(finding.message())
            + "**<br>"
            + where(reported)
            + " · id "
            + code(reported.id()));
    reported.location().ifPresent(at -> items.add(code(reported.place()) + ": " + code(at.text())));
    capped(finding.evidence()).forEach(fact -> items.add(text(fact)));
    Wording.workloads(finding).ifPresent(names -> items.add(text("Workloads: " + names)));
    if (!finding.fix().isEmpty()) {
      items.add("**Fix:** " + text(finding.fix()));
    }
    return String.join("\n- ", items);
  }

  private String where(Reported reported) {
    String plan = report.plans().size() > 1 ? " in " + code(reported.plan()) : "";
    return name(reported.finding())
        + plan
        + Wording.cluster(report, reported)
            .map(name -> " · cluster **" + text(name) + "**")
            .orElse("")
        + Wording.was(reported).map(was -> " · " + was).orElse("");
  }

  private static String name(Finding finding) {
    return code(finding.rule()) + " · " + code(finding.address().text());
  }

  private static String table(ClusterSummary cluster) {
    String title = "#### " + text(Wording.title(cluster));
    return title + "\n\n" + Markdown.table(Wording.groupTable(cluster));
  }

  private static String verdict(PlanReport plan) {
    List<String> clusters = plan.owners().clusters();
    return Tone.of(plan.alone()).emoji
        + " "
        + code(plan.name())
        + (clusters.isEmpty() ? "" : " (" + text(Phrases.list(clusters)) + ")")
        + ": **"
        + Wording.answer(plan.alone())
        + ".** "
        + Wording.tally(plan.alone())
        + ".";
  }

  private String gap(Gap gap) {
    List<String> rules = gap.rules();
    String some =
        rules.stream()
            .limit(MOST_RULES_NAMED)
            .map(MarkdownReport::code)
            .collect(Collectors.joining(", "));
    String more =
        rules.size() > MOST_RULES_NAMED
            ? " and " + (rules.size() - MOST_RULES_NAMED) + " more"
            : "";
    String what =
        gap.source().isEmpty()
            ? text(gap.what())
            : "**" + text(gap.source()) + "** would add " + some + more;
    List<String> commands = new ArrayList<>();
    String line =
        "- "
            + what
            + (" " + text(gap.where(report))).stripTrailing()
            + ": "
            + text(Prose.withoutCommands(gap.reason(), commands));
    // A block has a copy button, and stays one line high however long it is.
    List<String> shown =
        commands.stream().limit(MOST_LINES).map(it -> Escape.shorten(it, LONGEST_TEXT)).toList();
    return shown.isEmpty()
        ? line
        : line + "\n" + Markdown.block("sh", shown).indent(2).stripTrailing();
  }

  private static String part(Gap.Part part) {
    String rules =
        part.rules().stream().map(MarkdownReport::code).collect(Collectors.joining(", "));
    return "- " + rules + (part.subject().isEmpty() ? "" : ": " + text(part.subject()));
  }

  private static List<String> capped(List<String> lines) {
    List<String> shown = new ArrayList<>(lines.subList(0, Math.min(MOST_LINES, lines.size())));
    if (shown.size() < lines.size()) {
      shown.add("and " + Phrases.count(lines.size() - shown.size(), "more line"));
    }
    return shown;
  }

  private static String suppressed(Suppressions.Suppressed one) {
    return "- " + name(one.finding()) + ": " + text(Wording.why(one));
  }

  private static String text(String text) {
    return Markdown.text(Escape.shorten(text, LONGEST_TEXT));
  }

  private static String code(String text) {
    return Markdown.code(Escape.shorten(text, LONGEST_TEXT));
  }
}
