package dev.taorun.internal.bundle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.internal.transfer.FileNames;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Asks the user's git about one folder of a repository. The repository's configuration may come
 * from someone else, so no program that it names is run.
 */
record Git(Path folder, Map<String, String> environment) {
  /**
   * Git sets these for its hooks, and they would point to the hook's repository and not to ours.
   */
  private static final Set<String> OTHER_REPOSITORY =
      Set.of("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX");

  /**
   * The files below the folder that are tracked or not ignored, by their relative names. A
   * repository within this one is a single entry. The result is empty if git is missing or fails.
   */
  Optional<List<String>> files() {
    return run("ls-files", "-z", "--cached", "--others", "--exclude-standard");
  }

  /** The user's own ignore file, which applies to every repository. */
  Optional<Path> excludesFile() {
    return run("config", "-z", "--path", "core.excludesFile")
        .map(values -> String.join("", values))
        .or(() -> variable("XDG_CONFIG_HOME").map(config -> config + "/git/ignore"))
        .or(() -> variable("HOME").map(home -> home + "/.config/git/ignore"))
        .map(FileNames::path);
  }

  private Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
  }

  private Optional<List<String>> run(String... arguments) {

    // Reading the index starts the file system monitor. Only an empty value turns it off in every
    // version, because older ones take "false" for a program's name.
    List<String> command = new ArrayList<>(List.of("git", "-c", "core.fsmonitor="));
    command.addAll(List.of(arguments));
    ProcessBuilder git =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD);
    git.environment().clear();
    git.environment().putAll(environment);
    git.environment().keySet().removeAll(OTHER_REPOSITORY);
    // A partial clone would fetch a missing .gitignore, through the configured transport program.
    git.environment().put("GIT_ALLOW_PROTOCOL", "");
    try {
      Process process = git.start();
      process.getOutputStream().close();
      try (InputStream output = process.getInputStream()) {
        List<String> records =
            Pattern.compile("\0")
                .splitAsStream(new String(output.readAllBytes(), UTF_8))
                .filter(record -> !record.isEmpty())
                .toList();
        return process.onExit().join().exitValue() == 0 ? Optional.of(records) : Optional.empty();
      }
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  @Override
  public String toString() {
    return "Git[" + folder + "]";
  }
}
