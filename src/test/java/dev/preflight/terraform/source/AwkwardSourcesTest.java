package dev.preflight.terraform.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.net.httpserver.HttpServer;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AwkwardSourcesTest {
  private static final String POOL = "resource \"pool\" \"a\" {\n  version = \"1.30\"\n}\n";

  @TempDir Path folder;
  private Project project;

  @BeforeEach
  void create() {
    project = new Project(folder.resolve("my root"));
  }

  @Test
  void missingSourcesCostOnlyTheLocation() {
    assertThat(project.version("pool.a")).isEqualTo("nowhere");
  }

  @Test
  void aHiddenFileIsNoPartOfTheModule() {
    project.main(POOL).file(".old.tf", "# preflight:ignore pdb-blocks-drain old\n" + POOL);

    assertThat(project.locate("pool.a", "")).isEqualTo("main.tf:1");
    assertThat(project.sources("pool.a").ignoreComments()).isEmpty();
  }

  @Test
  void countsLinesAsAnEditorDoes() {
    project.file("a b.tf", "\uFEFF" + POOL.replace("{\n", "{ # ü\u2028\f\r\n  a = \"\u2028\"\r\n"));

    assertThat(project.version("pool.a")).isEqualTo("a b.tf:3");
  }

  @Test
  void isNotFooledByCodeInCommentsOrText() {
    project.main(
        "/*\n%s*/\nlocals {\n  doc = <<-EOT\n}\n%s  EOT\n  s = \"}${\"{\"}%%{ if true }$${%%{ endif }\\\"\"\n}\n%s"
            .formatted(POOL, POOL, POOL));

    assertThat(project.version("pool.a")).isEqualTo("main.tf:16");
  }

  @Test
  void aRejectedBlockCostsNoOther() {
    project.main("locals {\n  a = @ 'b\n}\n" + POOL.replace("\"1.30\"", "local.a"));

    assertThat(project.version("pool.a")).isEqualTo("main.tf:5");
  }

  @Test
  void givesUpOnDeepNestingAndHugeFiles() {
    project.main(POOL.replace("\"1.30\"", "[".repeat(50_000) + "]".repeat(50_000)));
    assertThat(project.version("pool.a")).isEqualTo("nowhere");

    project.main(POOL.replace("\"1.30\"", "true ? 1 : ".repeat(20_000) + "2"));
    assertThat(project.version("pool.a")).isEqualTo("main.tf:2");

    project.main(POOL + "#".repeat(SourceTree.MAX_FILE_BYTES));
    assertThat(project.version("pool.a")).isEqualTo("nowhere");
  }

  @Test
  void endsOnCyclesAndOnValuesThatDouble() {
    String doubling =
        IntStream.range(0, 60)
            .mapToObj(i -> "l%d = concat(local.l%d, local.l%<d)\n".formatted(i, i + 1))
            .collect(Collectors.joining());
    project.main(
        """
        resource "pool" "a" {
          version = try(local.a, module.self.out, local.l0[0])
        }
        module "self" { source = "./" }
        output "out" { value = [module.self.out, module.self.out][0] }
        locals {
          a = local.b
          b = local.a
          l60 = [1]
          %s
        }
        """
            .formatted(doubling));

    assertThat(project.version("pool.a")).startsWith("main.tf:");
    assertThat(project.version("module.self.".repeat(100) + "pool.a")).isEqualTo("main.tf:4");
  }

  @Test
  void readsSiblingModulesOnlyInsideTheRepository() throws IOException {
    project.main("module \"m\" {\n  source = \"../shared\"\n}\n").file("../shared/main.tf", POOL);
    assertThat(project.version("module.m.pool.a")).isEqualTo("main.tf:1");

    Files.createDirectory(folder.resolve(".git"));
    assertThat(project.version("module.m.pool.a")).isEqualTo("../shared/main.tf:2");
  }

  @Test
  void doesNotFollowALinkOutOfTheTree() throws IOException {
    assumeTrue(File.separatorChar == '/');
    project.main("").file("../outside.txt", POOL);
    Files.createSymbolicLink(folder.resolve("my root/link.tf"), folder.resolve("outside.txt"));

    assertThat(project.version("pool.a")).isEqualTo("nowhere");
  }

  @Test
  void fetchesNothing() throws IOException {
    AtomicInteger requests = new AtomicInteger();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requests.incrementAndGet();
          exchange.close();
        });
    server.start();
    try {
      project.main(
          POOL.replace("\"1.30\"", "data.http.v.response_body")
              + "data \"http\" \"v\" {\n  url = \"http://127.0.0.1:%d/\"\n}\n"
                  .formatted(server.getAddress().getPort()));

      assertThat(project.version("pool.a")).isEqualTo("main.tf:2");
      assertThat(requests).hasValue(0);
    } finally {
      server.stop(0);
    }
  }
}
