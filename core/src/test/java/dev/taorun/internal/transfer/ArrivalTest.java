package dev.taorun.internal.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.spi.Parallel;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(30)
class ArrivalTest {
  @TempDir Path folder;
  private Arrival arrival;

  @BeforeEach
  void beginWithAGap() throws IOException {
    StoredObject object = StoredObject.builder(MemoryStore.ROOT.resolve("file"), 9).build();
    arrival =
        new Arrival(
            new Downloader.Item(object, new SafeFolder(folder), "file", false),
            folder.resolve("file"));
    write("abc???ghi");
    arrival.add(6, 3);
    arrival.add(0, 3);
  }

  private void write(String text) throws IOException {
    arrival.write(arrival.draft().channel(), UTF_8.encode(text), 0);
  }

  @Test
  void aReaderGetsOnlyWhatHasArrivedWithoutAGap() throws IOException {
    try (InputStream input = arrival.open()) {
      assertThat(input.read(new byte[9])).isEqualTo(3);
      assertThat(input.available()).isEqualTo(6);

      write("abcdefghi");
      assertThat(arrival.add(3, 3)).isTrue();
      arrival.publish();

      assertThat(input).hasContent("defghi");
    }
    assertThat(arrival.open()).hasContent("abcdefghi");
  }

  @Test
  void aWaitingReaderLearnsOfAFailure() throws IOException {
    try (InputStream input = arrival.open()) {
      FutureTask<byte[]> reading = new FutureTask<>(input::readAllBytes);
      Parallel.daemon("reader", reading);

      arrival.abandon();

      assertThatThrownBy(reading::get).hasRootCauseMessage("its download failed");
      assertThat(folder).isEmptyDirectory();
    }
  }
}
