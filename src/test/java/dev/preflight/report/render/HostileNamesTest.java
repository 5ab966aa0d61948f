package dev.preflight.report.render;

import static org.assertj.core.api.Assertions.assertThat;

import dev.preflight.report.Report;
import java.io.StringReader;
import java.net.URI;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Element;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.w3c.dom.Document;
import org.xml.sax.InputSource;
import tools.jackson.databind.json.JsonMapper;

/** MarkdownParserIT does the same for Markdown, with GitHub's own parser. */
class HostileNamesTest {
  static List<String> names() {
    return Samples.HOSTILE_NAMES;
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("names")
  void noFormatSpeaksToATerminalOrARunner(String name) {
    Report report = Samples.allNamed(name);
    List<String> outputs = new ArrayList<>();
    for (Format format : EnumSet.complementOf(EnumSet.of(Format.GITHUB))) {
      for (Terminal terminal : List.of(Terminal.PLAIN, new Terminal(false, 40))) {
        outputs.add(format.render(report, terminal));
        outputs.add(format.hasRunbook() ? format.renderRunbook(report, terminal) : "");
      }
    }
    for (String output : outputs) {
      assertThat(output)
          .doesNotContain("##[", "##vso[")
          .doesNotContainPattern("(?m)^\\s*::")
          .doesNotContainPattern("[\\p{Cc}\\p{Cf}\\p{Cs}&&[^\n]]");
    }
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("names")
  void annotationsStayOneCommandEach(String name) {
    assertThat(render(Format.GITHUB, name).lines())
        .hasSameSizeAs(render(Format.GITHUB, "tame").lines().toList())
        .allMatch(
            line ->
                line.matches(
                    "::(error|warning|notice) (file=[^,:]+,line=1[29],)?title=[^,:]+::\\P{Cc}+"))
        .noneMatch(line -> line.contains("##["));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("names")
  void jsonKeepsTheNameExactly(String name) {
    assertThat(
            new JsonMapper()
                .readTree(render(Format.JSON, name))
                .at("/findings/0/message")
                .asString())
        .isEqualTo(name);
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("names")
  void sarifHasARelativeAddressAndNoLink(String name) {
    var result = new JsonMapper().readTree(render(Format.SARIF, name)).at("/runs/0/results/0");

    assertThat(
            URI.create(result.at("/locations/0/physicalLocation/artifactLocation/uri").asString()))
        .hasNoQuery()
        .hasFragment(null)
        .hasScheme(null);
    assertThat(result.at("/message/text").asString()).doesNotContain("](");
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("names")
  void junitStaysWellFormed(String name) throws Exception {
    Document xml =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(render(Format.JUNIT, name))));

    assertThat(xml.getElementsByTagName("failure").getLength()).isEqualTo(4);
    assertThat(xml.getElementsByTagName("failure").item(0).getTextContent())
        .startsWith(Escape.line(name));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("names")
  void htmlGainsNoElementOrAttribute(String name) {
    Element page = Jsoup.parse(render(Format.HTML, name));
    Element tame = Jsoup.parse(render(Format.HTML, "tame"));

    assertThat(vocabulary(page)).isEqualTo(vocabulary(tame));
    assertThat(page.select("script, style")).hasSize(2);
    assertThat(page.expectFirst(".group h3").wholeText()).isEqualTo(Escape.visible(name));
  }

  private static Set<String> vocabulary(Element page) {
    return page.stream()
        .flatMap(
            element ->
                Stream.concat(
                    Stream.of(element.tagName()),
                    element.attributes().asList().stream()
                        .map(attribute -> element.tagName() + "@" + attribute.getKey())))
        .collect(Collectors.toSet());
  }

  private static String render(Format format, String name) {
    return format.render(Samples.allNamed(name), Terminal.PLAIN);
  }
}
