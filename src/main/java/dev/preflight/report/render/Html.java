package dev.preflight.report.render;

import static j2html.TagCreator.a;
import static j2html.TagCreator.code;
import static j2html.TagCreator.details;
import static j2html.TagCreator.div;
import static j2html.TagCreator.each;
import static j2html.TagCreator.h2;
import static j2html.TagCreator.i;
import static j2html.TagCreator.p;
import static j2html.TagCreator.pre;
import static j2html.TagCreator.rawHtml;
import static j2html.TagCreator.section;
import static j2html.TagCreator.span;
import static j2html.TagCreator.summary;
import static j2html.TagCreator.text;

import dev.preflight.model.Phrases;
import dev.preflight.report.Reported;
import j2html.tags.DomContent;
import j2html.tags.specialized.ATag;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Pieces that the sections of the HTML report share. */
final class Html {
  private Html() {}

  /** A label whose word, and not only its colour, carries the meaning. */
  static DomContent badge(String tone, String label) {
    return each(span(label).withClass("badge " + tone), text(" "));
  }

  /** A badge in the colour of the worst of these findings, which it leads to. */
  static DomContent badge(List<Reported> worstFirst, String toneWithout, String label) {
    return worstFirst.stream()
        .findFirst()
        .map(it -> each(link(it, label).withClass("badge " + tone(it)), text(" ")))
        .orElse(badge(toneWithout, label));
  }

  static String tone(Reported reported) {
    return Wording.label(Tone.of(reported.finding().severity()));
  }

  static String anchor(Reported reported) {
    return "finding-" + reported.id();
  }

  static ATag link(Reported reported, String label) {
    return a(label).withHref("#" + anchor(reported));
  }

  /** A section of the first few of these items; nothing when there are none. */
  static DomContent titled(
      String id, String title, int shown, List<DomContent> items, String noun) {
    return when(!items.isEmpty(), titled(id, title, List.of(firstFew(shown, items, noun))));
  }

  static DomContent titled(String id, String title, List<DomContent> content) {
    return section(h2(title), all(content)).withId(id);
  }

  static DomContent card(DomContent... rows) {
    return div(rows).withClass("card");
  }

  static DomContent soft(String text) {
    return span(text).withClass("soft");
  }

  /** An entry of a picture's legend. */
  static DomContent key(String kind, String label) {
    return span(i().withClass(kind), text(label + " "));
  }

  /** The first few, with the rest folded away. */
  static DomContent firstFew(int shown, List<DomContent> items, String noun) {
    if (items.size() <= shown + 1) {
      return all(items);
    }
    return each(
        all(items.subList(0, shown)),
        details(
                summary(Phrases.count(items.size() - shown, "more " + noun)),
                all(items.subList(shown, items.size())))
            .withClass("more"));
  }

  static DomContent names(List<?> names, String noun) {
    return div(firstFew(8, map(names, name -> each(code(name.toString()), text(" "))), noun))
        .withClass("names");
  }

  /** For a headline, which has no room for a block. */
  static DomContent inline(String sentence) {
    return all(Prose.parts(sentence, words -> text(words), command -> code(command)));
  }

  /** A paragraph, with each command taken out of it and set below. */
  static DomContent prose(DomContent lead, String sentence) {
    List<String> commands = new ArrayList<>();
    DomContent words = inline(Prose.withoutCommands(sentence, commands));
    return each(p(lead, words), each(commands, command -> block(List.of(command))));
  }

  static DomContent prose(String sentence) {
    return prose(each(), sentence);
  }

  /** Code to copy; {@code page.js} adds the button. */
  static DomContent block(List<String> lines) {
    return div(pre(each(Escape.shown(lines), line -> each(code(line), rawHtml("\n")))))
        .withClass("command");
  }

  static DomContent all(List<DomContent> items) {
    return each(items.toArray(DomContent[]::new));
  }

  static <T> List<DomContent> map(List<T> items, Function<? super T, DomContent> writer) {
    return items.stream().map(writer).toList();
  }

  static DomContent when(boolean condition, DomContent content) {
    return condition ? content : each();
  }

  /** A style that sets a share of the parent's length. */
  static String percent(String property, long part, long whole) {
    return property + ":" + Math.round(1000.0 * part / Math.max(1, whole)) / 10.0 + "%";
  }
}
