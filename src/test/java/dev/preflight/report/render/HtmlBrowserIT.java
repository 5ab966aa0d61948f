package dev.preflight.report.render;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.preflight.io.Bundled;
import dev.preflight.testing.Program;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jsoup.Jsoup;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The report in headless Chromium, driven by {@code report/browser.html}. */
class HtmlBrowserIT {
  private static final Properties SEEN = new Properties();
  private static final Set<String> REQUESTED = ConcurrentHashMap.newKeySet();

  @BeforeAll
  static void browse(@TempDir Path profile) throws IOException {
    Map<String, String> pages =
        Map.of(
            "/", Bundled.text("report/browser.html"),
            "/sample", Format.HTML.render(Samples.upgrade(), Terminal.PLAIN),
            "/hostile",
                Format.HTML.render(
                    Samples.allNamed(String.join("", Samples.HOSTILE_NAMES)), Terminal.PLAIN),
            "/large", Format.HTML.render(Samples.large(400, 455), Terminal.PLAIN));
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          REQUESTED.add(exchange.getRequestURI().getPath());
          exchange.getResponseHeaders().set("Content-Type", "text/html; charset=utf-8");
          exchange.sendResponseHeaders(200, 0);
          try (OutputStream out = exchange.getResponseBody()) {
            out.write(
                pages
                    .getOrDefault(exchange.getRequestURI().getPath(), "")
                    .getBytes(StandardCharsets.UTF_8));
          }
        });
    server.start();
    try {
      Program.Result browser =
          Program.run(chromium(profile, "http://localhost:" + server.getAddress().getPort()));
      assertThat(browser.status()).as(browser.err()).isZero();
      SEEN.load(new StringReader(Jsoup.parse(browser.out()).expectFirst("#seen").wholeText()));
    } finally {
      server.stop(0);
    }
  }

  @Test
  void followsTheReadersColourScheme() {
    assertThat(SEEN)
        .containsEntry("desktop.background", "light")
        .containsEntry("dark.background", "dark");
  }

  @Test
  void worksOnAPhoneWithoutScripts() {
    assertThat(SEEN)
        .containsEntry("phone.firstBlockerOnFirstScreen", "true")
        .containsEntry("phone.scrollsSideways", "false")
        .containsEntry("phone.searchShown", "false")
        .containsEntry("phone.warnings", "node-version-pinned");
  }

  @Test
  void searchesTheFindings() {
    assertThat(SEEN)
        .containsEntry("desktop.found", "pdb-blocks-drain")
        .containsEntry("desktop.saysNoMatch", "true");
  }

  @Test
  void hostileNamesRunAndLoadNothing() {
    assertThat(SEEN)
        .containsEntry("hostile.ran", "false")
        .containsEntry("hostile.scrollsSideways", "false");
    assertThat(REQUESTED).isSubsetOf("/", "/sample", "/hostile", "/large", "/favicon.ico");
  }

  @Test
  void fourHundredClustersTakeAFewScreens() {
    assertThat(Integer.parseInt(SEEN.getProperty("large.screens"))).isLessThan(7);
    assertThat(SEEN).containsEntry("large.found", "3");
  }

  private static String[] chromium(Path profile, String url) {
    List<String> command =
        new ArrayList<>(
            List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + profile,
                "--dump-dom",
                url));
    if (System.getProperty("user.name").equals("root")) {
      command.add(1, "--no-sandbox");
    }
    return command.toArray(String[]::new);
  }
}
