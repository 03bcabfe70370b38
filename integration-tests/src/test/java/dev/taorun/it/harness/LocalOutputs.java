package dev.taorun.it.harness;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs jobs on the local platform. Each job starts in its output folder, and can read the store to
 * see what the runner has uploaded.
 */
public abstract class LocalOutputs {
  /**
   * Defines shell functions for the jobs. {@code stored FILE} waits until the store has the file's
   * present content and the runner has listed it. {@code passes N} waits for N of the runner's
   * upload passes. {@code meet NAME} waits until both ranks have called it.
   */
  private static final String PRELUDE =
      """
      cd results; rank=$JOB_COMPLETION_INDEX; top=$STORE/$TAO_JOB_ID; mine=$top/results
      [ "$rank" = 0 ] || mine=$top/rank-$rank/results
      stored() {
        until cmp -s "$1" "$mine/$1" && [ "$top/.taorun/lists/attempt-1/rank-$rank.json" -nt "$mine/$1" ]; do sleep 0.1; done
      }
      passes() { sleep "$1.5"; }
      meet() { touch "$HOME/$1-$rank"; until [ -e "$HOME/$1-0" ] && [ -e "$HOME/$1-1" ]; do sleep 0.02; done; }
      """;

  protected User user;

  @BeforeEach
  void newUser(@TempDir Path home) {
    user = User.at(home).with("STORE", home.resolve("store").toString());
  }

  protected String submit(String keys, String script) {
    String defaults =
        "platform: local\ngpu_count: 0\noutputs: [results/]\nresults_root: file://"
            + user.home().resolve("store")
            + (keys.contains("sync_interval") ? "\n" : "\nsync_interval: 1s\n");
    return user.submit(
        user.write("job-" + UUID.randomUUID() + ".yaml", defaults + keys), "--", PRELUDE + script);
  }

  /** Resumes the job with this script, and returns the new job's id once it has succeeded. */
  protected String resume(String id, String script, String... flags) {
    List<String> arguments =
        new ArrayList<>(List.of("resume", id, "--set", "command=" + PRELUDE + script));
    arguments.addAll(List.of(flags));
    String resumed = user.taorun(arguments.toArray(String[]::new)).ok().out().strip();
    user.taorun("wait", resumed).ok();
    return resumed;
  }

  /** What the script prints on one rank of a resumed job. */
  protected List<String> afterResume(String id, int rank, String script, String... flags) {
    return user.taorun("logs", resume(id, script, flags), "--rank", Integer.toString(rank))
        .ok()
        .commandLines();
  }

  protected Path stored(String id, String path) {
    return user.home().resolve("store").resolve(id).resolve(path);
  }

  /** Whether each result is deleted, by its path. */
  protected Map<String, Boolean> results(String id) {
    Map<String, Boolean> results = new TreeMap<>();
    for (JsonNode result : user.taorun("results", id, "-o", "json").ok().json()) {
      results.put(result.path("path").asText(), result.path("deleted").asBoolean());
    }
    return results;
  }
}
