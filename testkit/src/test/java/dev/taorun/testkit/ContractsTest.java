package dev.taorun.testkit;

import dev.taorun.internal.plugin.NoLauncher;
import dev.taorun.internal.transfer.FileStorage;
import dev.taorun.model.Caller;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Location;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.JobPolicy;
import dev.taorun.spi.Platform;
import dev.taorun.spi.StorageBackend;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalInt;
import java.util.UUID;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;

/** The fakes, and the providers that core itself holds. */
class ContractsTest {
  @Nested
  class FakePlatform extends PlatformContract {
    private final InMemoryPlatform platform = new InMemoryPlatform();

    @Override
    protected Platform plugin() {
      return platform;
    }

    @Override
    protected JobSpec.Builder job() {
      return JobSpec.builder().image("any");
    }

    @Override
    protected void play(JobId id, String line, OptionalInt exitCode) {
      InMemoryJob job = platform.job(id).print(0, line).print(1, line);
      exitCode.ifPresent(code -> job.exit(0, code).exit(1, code));
    }
  }

  @Nested
  class FakeStorage extends StorageBackendContract {
    private final InMemoryStorage storage = new InMemoryStorage();

    @Override
    protected StorageBackend plugin() {
      return storage;
    }

    @Override
    protected Location newFolder() {
      return Location.parse("memory://bucket/" + UUID.randomUUID());
    }
  }

  @Nested
  class LocalFiles extends StorageBackendContract {
    @TempDir Path root;

    @Override
    protected StorageBackend plugin() {
      return new FileStorage();
    }

    @Override
    protected Location newFolder() {
      return Location.parse("file://" + root.resolve(UUID.randomUUID().toString()));
    }
  }

  @Nested
  class LauncherNone extends DistributedLauncherContract {
    @Override
    protected DistributedLauncher plugin() {
      return new NoLauncher();
    }
  }

  @Nested
  class DefaultTimeout extends JobPolicyContract {
    @Override
    protected JobPolicy plugin() {
      return new JobPolicy() {
        @Override
        public String id() {
          return "timeout";
        }

        @Override
        public JobSpec apply(JobSpec job, Caller who) {
          return job.toBuilder().timeout(job.timeout().orElse(Duration.ofDays(1))).build();
        }
      };
    }

    @Override
    protected JobSpec acceptedJob() {
      return JobSpec.builder().image("any").command("true").label("team", "a").build();
    }
  }
}
