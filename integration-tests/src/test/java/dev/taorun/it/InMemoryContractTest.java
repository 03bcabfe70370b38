package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.Taorun;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.spi.Platform;
import dev.taorun.testkit.InMemoryJob;
import dev.taorun.testkit.InMemoryPlatform;
import dev.taorun.testkit.InMemoryStorage;
import dev.taorun.testkit.PlatformContract;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * Runs the platform suite on the fakes with a results root. The testkit's own tests cannot do that,
 * because planning a job with outputs needs the runner's module.
 */
class InMemoryContractTest extends PlatformContract {
  private final InMemoryPlatform platform = new InMemoryPlatform();
  private final InMemoryStorage storage = new InMemoryStorage();

  @Override
  protected Platform plugin() {
    return platform;
  }

  @Override
  protected Taorun.Builder facade() {
    return Taorun.builder().storage(storage);
  }

  @Override
  protected JobSpec.Builder job() {
    return JobSpec.builder().image("any");
  }

  @Override
  protected Optional<String> resultsRoot() {
    return Optional.of("memory://bucket/results");
  }

  /** The fake starts no runner, so this method also stores what the runners would. */
  @Override
  protected void play(JobId id, String line, OptionalInt exitCode) {
    InMemoryJob job = platform.job(id).print(0, line).print(1, line);
    if (job.launch().runner().isPresent()) {
      for (String path : List.of("results/model", "rank-1/results/model")) {
        storage.put(
            job.launch().resultsDir().orElseThrow().resolve(path).toString(),
            "weights\n".getBytes(UTF_8));
      }
    }
    exitCode.ifPresent(code -> job.exit(0, code).exit(1, code));
  }
}
