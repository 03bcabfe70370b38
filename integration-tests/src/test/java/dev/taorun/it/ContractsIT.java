package dev.taorun.it;

import dev.taorun.it.harness.Installed;
import dev.taorun.it.harness.WithBucket;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.spi.Platform;
import dev.taorun.spi.StorageBackend;
import dev.taorun.testkit.PlatformContract;
import dev.taorun.testkit.StorageBackendContract;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Nested;

/** Runs the testkit's suites on the providers that need the real cluster or the real store. */
class ContractsIT extends WithBucket {
  @Nested
  class Kubernetes extends PlatformContract {
    @Override
    protected Platform plugin() {
      return Installed.plugin(Platform.class, "kubernetes");
    }

    @Override
    protected Map<String, String> environment() {
      return user.environment();
    }

    @Override
    protected JobSpec.Builder job() {
      return JobSpec.builder().image(base);
    }

    @Override
    protected Optional<String> resultsRoot() {
      return Optional.of("s3://tao/results");
    }

    @Override
    protected void loseRank(JobId id, int rank) {
      evict(id.value(), rank);
    }
  }

  @Nested
  class S3 extends StorageBackendContract {
    @Override
    protected StorageBackend plugin() {
      return Installed.plugin(StorageBackend.class, "s3");
    }

    @Override
    protected Map<String, String> environment() {
      return user.environment();
    }

    @Override
    protected Location newFolder() {
      return Location.parse(uri(UUID.randomUUID().toString()));
    }
  }
}
