package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.Taorun;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Platform;
import dev.taorun.spi.PlatformContext;
import dev.taorun.testkit.InMemoryPlatform;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Core follows each fact that a platform states, and does not infer it from another. */
class PlatformFactsTest {
  private final InMemoryPlatform fake = new InMemoryPlatform();
  private boolean runsImages = true;
  private int maxSecretBytes = 1 << 20;

  @TempDir Path home;

  @Test
  void onlyAPlatformThatRunsImagesNeedsOne() {
    JobSpec job = JobSpec.builder().command("true").build();
    assertThatThrownBy(() -> submit(job)).hasMessageContaining("image");

    runsImages = false;

    assertThat(fake.job(submit(job)).launch().job().image()).isEmpty();
  }

  @Test
  void aCommandMustFitInWhatThePlatformKeepsSecret() {
    JobSpec job = JobSpec.builder().image("any").command("#".repeat(100_000)).build();
    assertThat(fake.job(submit(job)).launch().files()).hasSize(1);

    maxSecretBytes = 64 << 10;

    assertThatThrownBy(() -> submit(job)).hasMessageContaining("larger than 48 KiB");
  }

  private JobId submit(JobSpec job) {
    try (Taorun taorun =
        Taorun.builder()
            .environment(Map.of("TAORUN_HOME", home.toString()))
            .platform(new Stating())
            .build()) {
      return taorun.submit(job);
    }
  }

  private final class Stating implements Platform {
    @Override
    public String id() {
      return fake.id();
    }

    @Override
    public Set<Capability> capabilities() {
      return fake.capabilities();
    }

    @Override
    public boolean runsImages(JobSpec job) {
      return runsImages;
    }

    @Override
    public int maxSecretBytes() {
      return maxSecretBytes;
    }

    @Override
    public Session open(PlatformContext context) {
      return fake.open(context);
    }
  }
}
