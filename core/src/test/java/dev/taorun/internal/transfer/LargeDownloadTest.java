package dev.taorun.internal.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.taorun.spi.Parallel;
import dev.taorun.spi.RunningCheck;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The object has three ranges, and its last one ends inside a block. */
@Timeout(60)
class LargeDownloadTest {
  private static final byte[] CONTENT = new byte[(65 << 20) + 12_345];
  private static final Retry PATIENT = new Retry(Duration.ofSeconds(30), failure -> {});

  @TempDir Path folder;
  private final MemoryStore store = new MemoryStore();

  @BeforeAll
  static void fill() {
    new SplittableRandom(20).nextBytes(CONTENT);
  }

  private Downloader downloader() {
    store.objects.put("file", CONTENT);
    StoredObject object = store.stat(MemoryStore.ROOT.resolve("file")).orElseThrow();
    return new Downloader(
        store.asStores(),
        PATIENT,
        List.of(new Downloader.Item(object, new SafeFolder(folder), "file", false)),
        progress -> {});
  }

  /** With an alignment of 5,000,000, most ranges begin inside a block. */
  @ParameterizedTest
  @CsvSource({"1, 1", "1, 5000000", "1000000000, 1"})
  void arrivesWholeThroughBrokenReadsInAnyMemory(long memory, long alignment) throws IOException {
    store.readsToBreak.set(5);
    store.runningCheck = Optional.of(alignedTo(alignment));

    downloader().inMemoryOf(memory).run();

    assertThat(Arrays.mismatch(Files.readAllBytes(folder.resolve("file")), CONTENT)).isEqualTo(-1);
  }

  @ParameterizedTest
  @CsvSource({"1, false", "1000000000, true"})
  void staysInThePageCacheOnlyIfItFitsTheMemory(long memory, boolean cached) throws IOException {
    assumeThat(Files.getFileStore(folder).type()).isIn("ext4", "xfs");

    downloader().inMemoryOf(memory).run();

    try (FileChannel file = FileChannel.open(folder.resolve("file"))) {
      assertThat(file.map(FileChannel.MapMode.READ_ONLY, 40 << 20, 4096).isLoaded())
          .isEqualTo(cached);
    }
  }

  @Test
  void canBeReadWhileItArrives() throws Exception {
    store.readsToBreak.set(5);
    CompletableFuture<Arrival> begun = new CompletableFuture<>();
    FutureTask<byte[]> reading =
        new FutureTask<>(
            () -> {
              try (InputStream input = begun.get().open()) {
                return input.readAllBytes();
              }
            });
    Parallel.daemon("reader", reading);

    downloader().inMemoryOf(1).telling(begun::complete).run();

    assertThat(Arrays.mismatch(reading.get(), CONTENT)).isEqualTo(-1);
  }

  @Test
  void aSecondDownloadToTheSamePlaceFailsTheFirstAndLeavesAWholeFile() throws IOException {
    store.runningCheck = Optional.of(alignedTo(1));
    Downloader second = downloader();
    Downloader first = downloader().telling(arrival -> second.run());

    assertThatThrownBy(first::run)
        .hasMessageContaining("let only one download write to the folder");

    assertThat(folder.toFile().list()).containsExactly("file");
    assertThat(Arrays.mismatch(Files.readAllBytes(folder.resolve("file")), CONTENT)).isEqualTo(-1);
  }

  @Test
  void theDraftOfAKilledDownloadIsReplaced() throws IOException {
    Downloader.Item item =
        new Downloader.Item(
            StoredObject.builder(MemoryStore.ROOT.resolve("file"), 1).build(),
            new SafeFolder(folder),
            "file",
            false);
    Files.write(new DraftFile(item, folder.resolve("file")).path(), new byte[CONTENT.length + 1]);

    downloader().run();

    assertThat(folder.toFile().list()).containsExactly("file");
    assertThat(Arrays.mismatch(Files.readAllBytes(folder.resolve("file")), CONTENT)).isEqualTo(-1);
  }

  private static RunningCheck alignedTo(long alignment) {
    return new RunningCheck() {
      @Override
      public long alignment() {
        return alignment;
      }

      @Override
      public Range rangeAt(long offset) {
        return (bytes, count) -> {};
      }

      @Override
      public boolean confirms() {
        return true;
      }
    };
  }
}
