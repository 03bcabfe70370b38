package dev.taorun.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.Taorun;
import dev.taorun.model.Caller;
import dev.taorun.model.JobSpec;
import dev.taorun.spi.JobPolicy;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests what core relies on in a {@link JobPolicy}. */
public abstract class JobPolicyContract extends PluginContract {
  @TempDir protected Path home = Path.of("");

  protected JobPolicyContract() {}

  @Override
  protected abstract JobPolicy plugin();

  /** A job that the policy accepts, with an image and a command. */
  protected abstract JobSpec acceptedJob();

  @Test
  public void itGivesTheSameJobEachTimeItIsAsked() {
    assertThat(applied(acceptedJob())).usingRecursiveComparison().isEqualTo(applied(acceptedJob()));
  }

  @Test
  public void itLeavesAJobThatAlreadyHasItsDefaults() {
    JobSpec once = applied(acceptedJob());

    assertThat(applied(once)).usingRecursiveComparison().isEqualTo(once);
  }

  @Test
  public void whatItAcceptsCanBeSubmittedByAnyCaller() {
    InMemoryPlatform platform = new InMemoryPlatform();
    try (Taorun taorun = platform.facade(home).policy(plugin()).build()) {
      for (Taorun submitter : List.of(taorun, taorun.as(Caller.builder("ada").build()))) {
        assertThat(
                platform
                    .job(submitter.submit(acceptedJob().toBuilder().launcher("none").build()))
                    .launch()
                    .job()
                    .labels())
            .containsAllEntriesOf(acceptedJob().labels());
      }
    }
  }

  private JobSpec applied(JobSpec job) {
    return plugin().apply(job, Caller.local());
  }
}
