package dev.taorun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** The product as it was at one commit, built from its source. */
public record Release(String commit, Path project) {
  private static final Path BUILDS = Product.PROJECT.resolve("integration-tests/target/released");

  /**
   * The commit that {@code config/released-commit} names. It is built on first need, and stays
   * until {@code mvn clean}. A copy of the source that lacks it skips the test, or with {@code
   * CI=true} fails it.
   */
  public static synchronized Release latest() {
    String commit = namedCommit();
    Path project = BUILDS.resolve(commit);
    Release release = new Release(commit, project);
    if (!Files.exists(release.installed())) {
      requireInRepository(commit);
      build(Product.PROJECT, commit, project, List.of("cli", "testkit"));
      release.install();
    }
    return release;
  }

  /**
   * Builds these modules of the commit, and those that they need, in a folder that is made anew.
   */
  public static Release build(Path repository, String commit, Path project, List<String> modules) {
    Child.run(
            "bash",
            "-o",
            "pipefail",
            "-ec",
            "rm -rf \"$3\"; mkdir -p \"$3\"; git -C \"$1\" archive \"$2\" | tar -xC \"$3\"",
            "-",
            repository.toString(),
            commit,
            project.toString())
        .ok();
    Maven.run(
            project,
            "-Dquick",
            "-Dmaven.test.skip",
            "-am",
            "-pl",
            String.join(",", modules),
            "package")
        .ok();
    return new Release(commit, project);
  }

  /** Runs its command line as this user. */
  public Run taorun(User user, String... arguments) {
    List<String> command =
        Stream.concat(Stream.of(installed().resolve("bin/taorun").toString()), Stream.of(arguments))
            .toList();
    // A class archive would take longer to make than these few commands take to run.
    return Child.run(user.with("XDG_CACHE_HOME", "/dev/null").shell(command));
  }

  private Path installed() {
    return project.resolve("installed");
  }

  /**
   * Unpacks the archive. The folder is renamed last, so that an interrupted build is not mistaken
   * for a finished one.
   */
  private void install() {
    Child.run(
            "sh",
            "-ec",
            "mkdir \"$2.draft\"; tar -xzf \"$1\"/cli/target/taorun-*.tar.gz -C \"$2.draft\" --strip-components=1; mv \"$2.draft\" \"$2\"",
            "-",
            project.toString(),
            installed().toString())
        .ok();
  }

  private static String namedCommit() {
    try (Stream<String> lines = Files.lines(Product.PROJECT.resolve("config/released-commit"))) {
      List<String> named =
          lines
              .map(String::strip)
              .filter(line -> !line.isEmpty() && !line.startsWith("#"))
              .toList();
      assertThat(named)
          .as("config/released-commit must hold one full commit id")
          .singleElement()
          .asString()
          .matches("\\p{XDigit}{40}");
      return named.get(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void requireInRepository(String commit) {
    if (Child.run("git", "-C", Product.PROJECT.toString(), "cat-file", "-e", commit).exitCode()
        != 0) {
      String obstacle =
          "This copy of the source lacks the released commit "
              + commit
              + ". Use a full clone, or run 'git fetch --unshallow'.";
      if ("true".equals(System.getenv("CI"))) {
        throw new AssertionError(obstacle);
      }
      Assumptions.abort(obstacle);
    }
  }
}
