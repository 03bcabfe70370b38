package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Docs;
import dev.taorun.it.harness.Maven;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.WithBucket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Installs the distribution archive as a user would, and runs a job with it. */
class DistributionIT extends WithBucket {
  /** Returns this Java's home, and the newest Java that is installed in the same folder. */
  static Stream<Path> javaHomes() throws IOException {
    Path own = Path.of(System.getProperty("java.home"));
    try (Stream<Path> neighbours = Files.list(own.getParent())) {
      Optional<Path> newest =
          neighbours
              .filter(home -> versionOf(home) > Runtime.version().feature())
              .max(Comparator.comparing(DistributionIT::versionOf));
      return Stream.concat(Stream.of(own), newest.stream());
    }
  }

  private static int versionOf(Path javaHome) {
    String version =
        Child.run("sed", "-n", "s/^JAVA_VERSION=\"\\([0-9]*\\).*/\\1/p", javaHome + "/release")
            .out()
            .strip();
    return version.isEmpty() ? 0 : Integer.parseInt(version);
  }

  @ParameterizedTest
  @MethodSource("javaHomes")
  void installedAsTheManualSaysItRunsAJobFromAnotherFolder(Path javaHome) {
    User installer = User.at(user.home().resolve("my home")).with("JAVA_HOME", javaHome.toString());
    installer.write("README", "");
    installer
        .with("ARCHIVE", Product.ARCHIVE.toString())
        .bash(
            "cp \"$ARCHIVE\" .; PATH=~/.local/bin:$PATH\n"
                + Docs.blocks("docs/install.md", "sh").get(0))
        .ok();
    runsAJobWithOutputs(installer.home().resolve(".local/bin/taorun"), javaHome);
  }

  @Test
  @Tag("slow")
  @Timeout(value = 20, unit = TimeUnit.MINUTES)
  void aCloneBuildsFromAnEmptyRepositoryToTheSameBytesAndRuns() throws IOException {
    Path clone = user.home().resolve("a clone");
    Child.run(
            "git",
            "clone",
            Product.repositoryIn(user.home().resolve("origin")).toUri().toString(),
            clone.toString())
        .ok();
    Maven.run(
            user.home().resolve("empty-repository"),
            clone,
            "-Dquick",
            "-Dmaven.test.skip",
            "-pl",
            "cli",
            "-am",
            "package")
        .ok();
    assertThat(clone.resolve(Product.PROJECT.relativize(Product.ARCHIVE)))
        .hasSameBinaryContentAs(Product.ARCHIVE);

    Child.run(
            "tar",
            "-xzf",
            Product.PROJECT.relativize(Product.ARCHIVE).toString().replaceFirst("^", clone + "/"),
            "-C",
            clone.toString())
        .ok();
    Path link =
        Files.createSymbolicLink(
            user.home().resolve("link"), clone.resolve(Product.FOLDER_NAME + "/bin/taorun"));
    javaHomes().forEach(javaHome -> runsAJobWithOutputs(link, javaHome));
  }

  private void runsAJobWithOutputs(Path command, Path javaHome) {
    String job = job("outputs: [/results/]\ncommand: echo made >/results/file");
    Run run =
        Child.run(
                user.with("JAVA_HOME", javaHome.toString())
                    .shell(List.of(command.toString(), "run", job, "-o", "json")))
            .ok();
    assertThat(run.err()).doesNotContainIgnoringCase("warning");
    assertThat(get(result(run.json().path("job_id").asText(), "results/file"))).isEqualTo("made\n");
  }
}
