package dev.preflight.report.render;

import static j2html.TagCreator.b;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.figure;
import static j2html.TagCreator.i;
import static j2html.TagCreator.li;
import static j2html.TagCreator.ol;
import static j2html.TagCreator.p;
import static j2html.TagCreator.span;
import static j2html.TagCreator.summary;

import dev.preflight.model.Phrases;
import dev.preflight.rehearsal.Timeline;
import dev.preflight.report.GroupSummary;
import dev.preflight.report.Halt;
import dev.preflight.report.Reported;
import j2html.tags.DomContent;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * An operation as a row of columns: one a step, each a stack of the group's nodes at that moment.
 */
final class HtmlTimeline {
  private static final int MOST_COLUMNS = 32;
  private static final int MOST_LABELLED_COLUMNS = 12;
  private static final int MOST_SEPARATE_NODES = 16;
  private static final int MOST_OBSTACLES = 2;
  private static final int MOST_STEPS_IN_WORDS = 60;

  private final Timeline timeline;
  private final List<Census> moments;
  private final int tallest;

  private final List<Halt> halts;

  /** Steps are counted from 1, so that 0 is the moment before the first. */
  private final List<Integer> stuckSteps;

  /** The steps after this one follow only once a blocker is cleared. */
  private final int lastReached;

  HtmlTimeline(GroupSummary group, Timeline timeline, List<Halt> halts) {
    this.timeline = timeline;
    this.halts = halts;
    moments = Census.along(timeline, group.before().isPresent() ? group.nodes() : 0);
    tallest = Math.max(1, moments.stream().mapToInt(Census::total).max().orElse(0));
    stuckSteps = halts.stream().map(Halt::step).filter(step -> step > 0).distinct().toList();
    lastReached =
        halts.stream().filter(Halt::isCertain).mapToInt(Halt::step).min().orElse(moments.size());
  }

  DomContent render() {
    List<Integer> shown = shownSteps();
    String duration =
        timeline.leastDuration().isZero()
            ? ""
            : ", at least " + Phrases.duration(timeline.leastDuration());
    String caption =
        Phrases.count(timeline.steps().size(), "step")
            + duration
            + (shown.size() < moments.size() ? " (a sample is drawn)" : "");
    Stream<Timeline.Step> inWords = timeline.steps().stream().limit(MOST_STEPS_IN_WORDS);
    return figure(
            div(each(shown, number -> column(number, shown.size() <= MOST_LABELLED_COLUMNS)))
                .withClass(tallest <= MOST_SEPARATE_NODES ? "chart separate" : "chart")
                .withStyle("--nodes:" + tallest)
                .attr("role", "img")
                .attr("aria-label", "The group's nodes at each of " + caption),
            legend(shown),
            obstacles(),
            details(
                    summary(caption),
                    ol(each(inWords.map(step -> li(describe(step))))),
                    Html.when(
                        timeline.steps().size() > MOST_STEPS_IN_WORDS,
                        p("The JSON report has every step.").withClass("soft")))
                .withClass("aside"))
        .withClass("timeline");
  }

  /** Evenly spaced steps; where a stretch has one that sticks, that one stands for it. */
  private List<Integer> shownSteps() {
    int stride = (moments.size() + MOST_COLUMNS - 1) / MOST_COLUMNS;
    SortedMap<Integer, Integer> byStretch = new TreeMap<>();
    stuckSteps.forEach(number -> byStretch.putIfAbsent(number / stride, number));
    IntStream.range(0, moments.size())
        .forEach(number -> byStretch.putIfAbsent(number / stride, number));
    return Stream.of(List.of(0), byStretch.values(), List.of(moments.size() - 1))
        .flatMap(Collection::stream)
        .distinct()
        .toList();
  }

  private DomContent column(int number, boolean labelled) {
    Census census = moments.get(number);
    return div(
            div(
                nodes("serving", census.serving()),
                nodes("cordoned", census.cordoned()),
                nodes("draining", census.draining()),
                nodes("fresh", census.fresh())),
            Html.when(labelled, span(number == 0 ? "now" : verb(step(number).kind()))))
        .withCondClass(!state(number).isEmpty(), state(number))
        .withTitle(
            number == 0
                ? "Now: " + Phrases.count(census.total(), "node")
                : number + ". " + describe(step(number)));
  }

  private DomContent nodes(String state, int count) {
    return Html.when(
        count > 0, i().withClass(state).withStyle(Html.percent("height", count, tallest)));
  }

  private String state(int number) {
    if (stuckSteps.contains(number)) {
      return halts.stream().anyMatch(halt -> halt.step() == number && halt.isCertain())
          ? "stuck"
          : "unsure";
    }
    return number > lastReached ? "beyond" : "";
  }

  private DomContent legend(List<Integer> shown) {
    return p(
            key(shown, "serving", "old", at -> moments.get(at).serving() > 0),
            key(shown, "cordoned", "cordoned", at -> moments.get(at).cordoned() > 0),
            key(shown, "draining", "draining", at -> moments.get(at).draining() > 0),
            key(shown, "fresh", "new", at -> moments.get(at).fresh() > 0),
            key(shown, "stuck", "sticks", at -> state(at).equals("stuck")),
            key(shown, "unsure", "may stick", at -> state(at).equals("unsure")),
            key(
                shown,
                "beyond",
                "faded: only once the blocker is cleared",
                at -> state(at).equals("beyond")))
        .withClass("legend");
  }

  private DomContent key(
      List<Integer> shown, String kind, String label, Predicate<Integer> drawnAt) {
    boolean onlyFaded =
        shown.stream().filter(drawnAt).allMatch(number -> state(number).equals("beyond"));
    return Html.when(
        shown.stream().anyMatch(drawnAt), Html.key(onlyFaded ? kind + " faded" : kind, label));
  }

  /** Each finding once, where it first strikes; where it strikes again is folded. */
  private DomContent obstacles() {
    List<DomContent> first = new ArrayList<>();
    List<DomContent> again = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (Halt halt : halts) {
      String title =
          switch (halt.kind()) {
            case STICKS -> (halt.isCertain() ? "Sticks" : "May stick") + " at step " + halt.step();
            case BLOCKED -> "Blocked";
            case BEHIND_CLUSTER -> "Waits for the cluster, which is blocked";
          };
      String what = halt.step() == 0 ? "" : describe(step(halt.step()));
      (seen.add(halt.cause().id()) ? first : again)
          .add(obstacle(title, what, halt.cause(), halt.details()));
    }
    int shown = Math.min(first.size(), MOST_OBSTACLES);
    first.addAll(again);
    return Html.firstFew(shown, first, "sticking point");
  }

  static DomContent obstacle(String title, String what, Reported cause, List<String> details) {
    List<String> lines = details.isEmpty() ? List.of(cause.finding().message()) : details;
    return div(
            b(title + " "),
            Html.soft(what + " "),
            Html.link(cause, cause.finding().rule()),
            Html.firstFew(2, Html.map(lines, line -> p(Html.inline(line))), "pod"))
        .withClass("sticking " + Html.tone(cause));
  }

  private Timeline.Step step(int number) {
    return timeline.steps().get(number - 1);
  }

  private static String describe(Timeline.Step step) {
    String nodes =
        step.kind() == Timeline.Kind.ADD
                || step.nodeNames().isEmpty()
                || step.nodeNames().size() > 2
            ? Phrases.count(step.nodes(), "node")
            : Phrases.list(step.nodeNames());
    return verb(step.kind())
        + " "
        + nodes
        + (step.podsMoved() == 0 ? "" : ", moving " + Phrases.count(step.podsMoved(), "pod"));
  }

  private static String verb(Timeline.Kind kind) {
    return kind == Timeline.Kind.TERMINATE ? "remove" : Wording.label(kind);
  }
}
