package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AbandonedUploadsTest {
  private FakeJob job;

  @BeforeEach
  void makeJob(@TempDir Path disks) {
    job = new FakeJob(disks).ranks(2);
  }

  @Test
  void aNewAttemptDiscardsOnlyWhatItsOwnRankLeft() {
    List<String> others =
        List.of("job/results/big.pt", "job/rank-10/results/big.pt", "other/rank-1/results/big.pt");
    job.store.unfinished.addAll(others);
    job.store.unfinished.addAll(List.of("job/rank-1/results/big.pt", "job/.taorun/held/rank-1/a1"));

    new Restorer(job.newNode(1)).restoreOwnJob();

    assertThat(job.store.unfinished).containsExactlyInAnyOrderElementsOf(others);
  }

  @Test
  void aPolicyThatForbidsItDoesNotStopTheAttempt() {
    job.store.refuse("discard");
    RankContext context = job.newNode(0);

    new Restorer(context).restoreOwnJob();

    assertThat(context.control().root().resolve("messages"))
        .content()
        .contains("nothing to restore");
  }
}
