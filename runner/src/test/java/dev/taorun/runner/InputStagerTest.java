package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.internal.protocol.ActionPlan;
import dev.taorun.internal.protocol.OutputRules;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.Location;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InputStagerTest {
  @TempDir Path parent;

  /**
   * A store that lists a key with "..". Amazon S3 accepts such keys, but the servers used in tests
   * do not.
   */
  private static final class Escaping implements StorageBackend, StorageBackend.Store {
    @Override
    public String id() {
      return "escaping";
    }

    @Override
    public Set<String> schemes() {
      return Set.of(id());
    }

    @Override
    public Store open(StorageContext context) {
      return this;
    }

    @Override
    public Optional<StoredObject> stat(Location location) {
      return Optional.empty();
    }

    @Override
    public Stream<StoredObject> list(Location folder) {
      return Stream.of(StoredObject.builder(folder.resolve("../../control/ready"), 0).build());
    }

    @Override
    public InputStream read(StoredObject object, long offset, long length) {
      return InputStream.nullInputStream();
    }
  }

  @Test
  void aKeyThatLeadsOutOfItsInputFailsTheStaging() throws IOException {
    Control control = new Control(Files.createDirectories(parent.resolve("control")));
    RunnerPlan.Input input =
        new RunnerPlan.Input(
            "/data",
            "root/data",
            Location.parse("escaping://bucket/set"),
            true,
            true,
            RunnerPlan.Unpacking.NONE,
            Optional.empty());
    RunnerPlan plan =
        new RunnerPlan(
            "RANK",
            Optional.empty(),
            Duration.ZERO,
            Optional.empty(),
            List.of(input),
            List.of(),
            OutputRules.UNTOLD,
            Optional.empty(),
            List.of(),
            Optional.empty(),
            List.of(),
            false,
            ActionPlan.NONE);
    InputStager stager =
        new InputStager(
            new RankContext(
                plan,
                0,
                parent,
                new Stores(List.of(new Escaping()), Map.of(), notice -> {}),
                control));

    assertThatThrownBy(stager::stage).hasMessageContaining("leads out of its folder");

    assertThat(control.isReady()).isFalse();
  }
}
