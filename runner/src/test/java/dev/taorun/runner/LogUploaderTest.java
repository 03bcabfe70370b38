package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.results.StoredLog;
import dev.taorun.internal.transfer.Retry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogUploaderTest {
  private static final String SECRET = "hunter2-\u00e9";

  private FakeJob job;
  private RankContext rank;
  private ResultsLayout layout;
  private LogUploader uploader;

  @BeforeEach
  void start(@TempDir Path disks) {
    job = new FakeJob(disks);
    rank = job.newNode(0);
    layout = rank.results().orElseThrow();
    uploader =
        new LogUploader(
            rank,
            layout,
            Map.of("TAORUN_MASKED_A", SECRET, "TAORUN_MASKED_B", "short", "HOME", "/home/ada"));
  }

  private void print(byte[] bytes) throws IOException {
    Files.write(rank.control().log(), bytes, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  private void print(String text) throws IOException {
    print(text.getBytes(UTF_8));
  }

  private byte[] stored() {
    ByteArrayOutputStream all = new ByteArrayOutputStream();
    StoredLog.find(rank.stores(), layout, 0)
        .orElseThrow()
        .segments()
        .forEach(
            segment ->
                all.writeBytes(rank.stores().readUpTo(segment, ResultsLayout.LOG_SEGMENT_BYTES)));
    return all.toByteArray();
  }

  @Test
  void aSecretThatArrivesInTwoWritesIsNeverStored() throws IOException {
    print("short /home/ada\nhunter2");
    uploader.upload(Retry.NEVER, false);
    assertThat(stored()).asString(UTF_8).isEqualTo("short /home/ada\n");

    print("-\u00e9 end");
    uploader.upload(Retry.NEVER, true);

    assertThat(stored()).asString(UTF_8).isEqualTo("short /home/ada\n******** end");
  }

  @Test
  void aSecretAcrossTwoSegmentsIsMaskedAfterAFailedUploadToo() throws IOException {
    String filler = "x".repeat(ResultsLayout.LOG_SEGMENT_BYTES - 3);
    print(filler + SECRET + "\nlast\n");
    job.store.cutOff("write");
    assertThatThrownBy(() -> uploader.upload(Retry.NEVER, false)).hasMessage("The store is down");
    job.store.heal();

    uploader.upload(Retry.NEVER, false);

    assertThat(Arrays.mismatch(stored(), (filler + "********\nlast\n").getBytes(UTF_8)))
        .isEqualTo(-1);
  }

  @Test
  void otherBytesAreStoredUnchanged() throws IOException {
    byte[] binary = new byte[10_000];
    new Random(1).nextBytes(binary);
    print(binary);

    uploader.upload(Retry.NEVER, true);

    assertThat(stored()).isEqualTo(binary);
  }
}
