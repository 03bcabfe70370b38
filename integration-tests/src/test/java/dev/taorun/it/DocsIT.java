package dev.taorun.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Docs;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.WithBucket;
import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the manual's examples. The examples for the API, plugins, embedding and installing run in
 * the tests of those topics.
 */
class DocsIT extends WithBucket {
  private static final Pattern LINK = Pattern.compile("]\\(([^)#:]*)(?:#([^)]+))?\\)");

  static Stream<String> pages() throws IOException {
    try (Stream<Path> docs = Files.list(Product.PROJECT.resolve("docs"))) {
      return Stream.concat(
          Stream.of("README.md", "CONTRIBUTING.md"),
          docs.map(page -> "docs/" + page.getFileName()).filter(page -> page.endsWith(".md")))
          .toList()
          .stream();
    }
  }

  @Test
  void everyLinkLeadsSomewhereAndTheReadmeListsEveryPage() throws IOException {
    for (String page : pages().toList()) {
      Path file = Product.PROJECT.resolve(page);
      for (MatchResult link : LINK.matcher(Files.readString(file)).results().toList()) {
        Path target = link.group(1).isEmpty() ? file : file.resolveSibling(link.group(1));
        assertThat(target).as(page).exists();
        if (link.group(2) != null) {
          assertThat(
                  Files.readAllLines(target).stream()
                      .filter(line -> line.startsWith("#"))
                      .map(
                          heading ->
                              heading
                                  .toLowerCase(Locale.ROOT)
                                  .replaceAll("^#+ |[^\\w -]", "")
                                  .replace(' ', '-')))
              .as("%s, from %s", target, page)
              .contains(link.group(2));
        }
      }
    }
    assertThat(Product.PROJECT.resolve("README.md"))
        .content()
        .contains(pages().skip(1).map(page -> "(" + page + ")").toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"job-file", "data", "retries", "shared-clusters"})
  void jobFilesArePlanned(String page) {
    String job =
        user.write("job/job.yaml", String.join("", Docs.blocks("docs/" + page + ".md", "yaml")));
    assertThat(
            user.with("WANDB_API_KEY", "key")
                .taorun("submit", job, "--dry-run", "--image", base, "--", "true")
                .ok()
                .out())
        .contains("kind: Job");
  }

  @Test
  void dataGoesInAndOutAndTheJobIsResumed() {
    put(uri("coco/a"), "a");
    put(uri("one.conf"), "b");
    user.write(
        "job.yaml",
        Docs.blocks("docs/data.md", "yaml").get(0).replace("s3://bucket/", uri(""))
            + "image: "
            + base
            + "\ncommand: cat /data/coco/a /etc/one.conf >>/results/both\n");
    String steps =
        Docs.blocks("docs/data.md", "sh").get(0).replaceFirst("export .*", "")
            + Docs.blocks("docs/resume.md", "sh").get(0);
    List<String> printed =
        user.bash(steps.replace(" ID", " \"$(taorun list | awk 'NR == 2 {print $1}')\""))
            .ok()
            .lines();
    assertThat(user.home().resolve("out/results/both")).hasContent("ab");

    String resumed = printed.get(printed.size() - 1);
    user.taorun("wait", resumed).ok();
    assertThat(get(result(resumed, "results/both"))).isEqualTo("abab");
  }

  @Tag("slow")
  @Test
  void aDayGoesAsTheGuideSays() throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0)) {
      port = free.getLocalPort();
    }
    user.write(
        ".taorun/defaults.yaml",
        Docs.blocks("docs/day.md", "yaml")
            .get(0)
            .replaceFirst("image: .*", "image: " + cluster.image(TestCluster.Image.TORCH)));
    List<String> steps = new ArrayList<>(Docs.blocks("docs/day.md", "sh"));
    // This stands for the reader's browser.
    steps.add(
        2,
        "curl -sf --retry 120 --retry-delay 1 --retry-all-errors http://127.0.0.1:6006 | grep -o '<title>TensorBoard'\n");

    Run day =
        user.bash(
                "cp -r "
                    + Product.PROJECT.resolve("examples")
                    + " .\n"
                    + String.join("", steps).replace("6006", Integer.toString(port)))
            .ok();

    assertThat(day.out())
        .contains(
            "the learning rate is 0.05",
            "<title>TensorBoard",
            "team: vision",
            "at step 4",
            " deleted");
    assertThat(user.home().resolve("best/results").toFile().list()).containsExactly("epoch_4.pth");
  }

  @Test
  void commandsArriveAsTheManualSays() {
    String commands =
        Docs.blocks("docs/cli.md", "sh").get(0).replace("IMAGE", base).replace("python", "echo");
    assertThat(user.bash(commands).ok().commandLines())
        .containsExactly("0", "train.py", "train.py --title costs $5");
  }

  @Test
  void javaCompiles() throws IOException {
    List<String> examples = pages().flatMap(page -> Docs.blocks(page, "java").stream()).toList();
    String source =
        """
        import dev.taorun.*; import dev.taorun.http.*; import dev.taorun.kubeflow.*; import dev.taorun.model.*; import dev.taorun.spi.*; import dev.taorun.testkit.*; import dev.taorun.workflow.*; import java.nio.file.Path;
        class Manual { void all(String image, String token, JobSpec job, java.nio.file.Path folder) throws Exception { %s } }
        """
            .formatted(examples.stream().map(example -> "{" + example + "}").collect(joining()));
    assertThat(examples).hasSizeGreaterThan(2);
    Child.run(
            System.getProperty("java.home") + "/bin/javac",
            "-proc:none",
            "-cp",
            System.getProperty("java.class.path"),
            user.write("Manual.java", source))
        .ok();
  }

  @Test
  void everyJobKeyIsDescribed() {
    List<String> keys = new ArrayList<>();
    user.taorun("schema")
        .ok()
        .json()
        .path("properties")
        .fieldNames()
        .forEachRemaining(key -> keys.add("`" + key + "`"));

    assertThat(Product.PROJECT.resolve("docs/job-file.md")).content().contains(keys);
  }
}
