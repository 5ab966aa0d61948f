package dev.preflight.report.render;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.report.Report;
import dev.preflight.testing.Program;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Hostile names, read back through cmark-gfm, which is the parser that GitHub uses. */
class MarkdownParserIT {
  private static final String WORD_JOINER = Character.toString(0x2060);

  @TempDir Path folder;

  @ParameterizedTest(name = "{index}")
  @MethodSource("dev.preflight.report.render.HostileNamesTest#names")
  void aNameChangesNothingButText(String name) throws IOException {
    Element page = parse(name);

    assertThat(outline(page)).isEqualTo(outline(parse("tame")));
    assertThat(page.expectFirst("td").wholeText().replace(WORD_JOINER, ""))
        .isEqualTo(Escape.line(name));
    assertThat(page.expectFirst("pre").wholeText()).isEqualTo(Escape.line(name) + "\n");
    page.select("code").remove();
    assertThat(page.text()).doesNotContainPattern("@\\w|#\\d");
  }

  /** Without code spans, which a name may bring and which do nothing. */
  private static List<String> outline(Element page) {
    return page.stream().map(Element::tagName).filter(tag -> !tag.equals("code")).toList();
  }

  private Element parse(String name) throws IOException {
    Report report = Samples.allNamed(name);
    Path file =
        Files.writeString(
            folder.resolve("report.md"),
            Format.MARKDOWN.render(report, Terminal.PLAIN)
                + "\n"
                + Format.MARKDOWN.renderRunbook(report, Terminal.PLAIN));
    return Jsoup.parse(
        Program.run(
                "cmark-gfm",
                "--unsafe",
                "-e",
                "table",
                "-e",
                "autolink",
                "-e",
                "strikethrough",
                "-e",
                "tasklist",
                file.toString())
            .out());
  }
}
