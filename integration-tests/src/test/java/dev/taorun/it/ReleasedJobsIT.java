package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Release;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.WithBucket;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Tests an upgrade in the middle of a training: the release submits a job, and today's build takes
 * it over.
 */
class ReleasedJobsIT extends WithBucket {
  private static final String TRAINING =
      """
      retries: 1
      outputs: [/results/]
      sync_interval: 1s
      command: |
        cd /results
        if [ -e latest ]; then
          echo "restored $(readlink latest) with $(cat latest), and $(cat last-words)"
          exit
        fi
        mkdir epochs; echo weights >epochs/1.pt; ln -s epochs/1.pt latest
        trap 'echo farewell >last-words; exit 1' TERM
        echo training
        sleep 600 & wait
      """;

  @Test
  void aJobThatTheReleaseSubmittedIsReadCanceledAndResumed() {
    String id = Release.latest().taorun(user, "submit", job(TRAINING)).ok().out().strip();
    User stranger = user.elsewhere();

    user.awaitLog(id, "training");
    for (User reader : List.of(user, stranger)) {
      JsonNode status = reader.status(id);
      assertThat(status.path("status").asText()).isEqualTo("Running");
      assertThat(status.path("attempt").asInt()).isEqualTo(1);
    }

    assertThat(user.taorun("cancel", id).ok().out()).contains("Canceled");
    user.taorun("wait", id).exits(1);
    Patiently.until(() -> assertThat(objects()).isEmpty());
    assertThat(stranger.state(id)).isEqualTo("Canceled");
    assertThat(stranger.taorun("logs", id).ok().commandLines()).contains("training");

    // One has the release's history record, and the other only its results.
    List<String> resumed =
        List.of(
            user.taorun("resume", id).ok().out().strip(),
            stranger.taorun("resume", id).ok().out().strip());
    for (String next : resumed) {
      user.taorun("wait", next).ok();
      assertThat(user.taorun("logs", next).ok().commandLines())
          .containsExactly("restored epochs/1.pt with weights, and farewell");
      assertThat(download(next).resolve("results/latest")).isSymbolicLink().hasContent("weights");
    }
  }
}
