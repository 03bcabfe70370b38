package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.internal.protocol.Sighting;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PendingFilesTest {
  @Test
  void aFileThatChangesInEveryPassHoldsNothingUpUnlessItIsACheckpoint() {
    PendingFiles pending = new PendingFiles(message -> {});
    List<Sighting.Mark> awaited = List.of();

    for (int pass = 0; pass < 4; pass++) {
      long time = pass;
      awaited =
          pending.after(
              Stream.concat(
                      Stream.of("out/checkpoints/log.txt.rank1", "out/last.pt", "out/shard1")
                          .map(path -> new Sighting.Mark(path, time)),
                      Stream.of(new Sighting.Mark("out/stalled", 0)))
                  .toList(),
              path -> true);
    }

    assertThat(awaited)
        .extracting(Sighting.Mark::path)
        .containsExactly("out/last.pt", "out/shard1", "out/stalled");
  }
}
