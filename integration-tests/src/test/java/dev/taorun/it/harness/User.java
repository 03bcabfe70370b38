package dev.taorun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Someone at a shell, with a home folder and nothing in the environment but what is given.
 *
 * @param isPackaged whether {@link #taorun} starts the archive's {@code bin/taorun}. Otherwise it
 *     runs the same code in the tests' JVM, which saves the start of a JVM for each command.
 */
public record User(Path home, Map<String, String> environment, boolean isPackaged) {
  public static User at(Path home) {
    return new User(
        home,
        Map.of(
            "HOME",
            home.toString(),
            "PATH",
            Product.pathWithoutNice(),
            "JAVA_HOME",
            System.getProperty("java.home"),
            // One class archive serves all, since each takes seconds to make.
            "XDG_CACHE_HOME",
            Product.PROJECT.resolve("integration-tests/target/cache").toString(),
            "AWS_EC2_METADATA_DISABLED",
            "true"),
        false);
  }

  /**
   * The same user, with a process for each command. A test needs this for the launcher script, the
   * locale, the installation's folder, or a path that is relative to the home.
   */
  public User packaged() {
    return new User(home, environment, true);
  }

  public User with(Map<String, String> variables) {
    Map<String, String> all = new HashMap<>(environment);
    all.putAll(variables);
    return new User(home, all, isPackaged);
  }

  public User with(String name, String value) {
    return with(Map.of(name, value));
  }

  /** The result is {@link #packaged}, since a library could find the variables in this JVM. */
  public User without(String... names) {
    Map<String, String> rest = new HashMap<>(environment);
    rest.keySet().removeAll(Set.of(names));
    return new User(home, rest, true);
  }

  /** The same user, with an empty history. */
  public User elsewhere() {
    return with("TAORUN_HOME", home.resolve("elsewhere-" + UUID.randomUUID()).toString());
  }

  public ProcessBuilder shell(List<String> command) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(home.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    return builder;
  }

  /** Starts the packaged command in a process, which a test can signal. */
  public Child start(String... arguments) {
    return new Child(
        shell(
            Stream.concat(
                    Stream.of(Product.INSTALLED.resolve("bin/taorun").toString()),
                    Stream.of(arguments))
                .toList()));
  }

  public Run taorun(String... arguments) {
    try (Running command = isPackaged ? start(arguments) : new CommandThread(this, arguments)) {
      return command.finish();
    }
  }

  /** Runs bash text, with the product on the PATH, up to its first failure. */
  public Run bash(String script) {
    return Child.run(
        with("PATH", Product.INSTALLED.resolve("bin") + ":" + environment.get("PATH"))
            .shell(List.of("bash", "-o", "pipefail", "-ec", script)));
  }

  /** Submits, and returns the id. */
  public String submit(String... arguments) {
    return taorun(Stream.concat(Stream.of("submit"), Stream.of(arguments)).toArray(String[]::new))
        .ok()
        .out()
        .strip();
  }

  public JsonNode status(String id) {
    return taorun("status", id, "-o", "json").ok().json();
  }

  public JsonNode explain(String id) {
    return taorun("explain", id, "-o", "json").ok().json();
  }

  public String state(String id) {
    return status(id).path("status").asText();
  }

  public void awaitLog(String id, String... texts) {
    Patiently.until(() -> assertThat(taorun("logs", id).ok().out()).contains(texts));
  }

  public void awaitMessage(String id, String... texts) {
    Patiently.until(() -> assertThat(status(id).path("message").asText()).contains(texts));
  }

  /** Writes a file below the home, and returns its path. */
  public String write(String name, String content) {
    try {
      Path file = home.resolve(name);
      Files.createDirectories(file.getParent());
      return Files.writeString(file, content).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Returns the id of the only job in the history. A test uses this before the submit has printed
   * the id.
   */
  public String onlyRecordedJob() {
    String[] records =
        home.resolve(".taorun/history").toFile().list((folder, name) -> name.endsWith(".json"));
    assertThat(records).hasSize(1);
    return records[0].replace(".json", "");
  }

  /** The text of every record and saved log in the history. */
  public String history() {
    return Child.run(
            shell(List.of("sh", "-c", "cat .taorun/history/*.json .taorun/log-tails/*.json")))
        .out();
  }
}
