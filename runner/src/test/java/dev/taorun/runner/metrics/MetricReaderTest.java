package dev.taorun.runner.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.internal.protocol.Sample;
import dev.taorun.internal.protocol.SeriesFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricReaderTest {
  /**
   * The file that PyTorch's SummaryWriter wrote for the scalars that {@link #RECORDED} lists, a
   * text and a histogram.
   */
  private static final byte[] EVENTS =
      Base64.getMimeDecoder()
          .decode(
              """
      SAAAAAAAAAD+kkidCV1I6Z4YzdpBGg1icmFpbi5FdmVudDoyUi4KLHRlbnNvcmJvYXJkLnN1bW1hcnku
      d3JpdGVyLmV2ZW50X2ZpbGVfd3JpdGVyG+VPrx0AAAAAAAAAYC/fIwl6U+meGM3aQSoSChAKCWhwX21l
      dHJpYxUAAIC/jbZeiBoAAAAAAAAAEpvYLQlhVOmeGM3aQRABKg0KCwoEbG9zcxUAAAA/kmqTWisAAAAA
      AAAAhhvDSwn/VOmeGM3aQRABKh4KHAoDYWNjQggIASoEAACAPkoLCgkKB3NjYWxhcnN5FXCYGwAAAAAA
      AAAaDZ4TCTBV6Z4YzdpBEAEqDgoMCgVlcG9jaBUAAAAAzRrM1DoAAAAAAAAAEpXq4gn1VemeGM3aQRAB
      Ki0KKwoRbm90ZS90ZXh0X3N1bW1hcnlCDAgHEgQSAggBQgJoaUoICgYKBHRleHSm6CzfZQAAAAAAAADr
      0FppCUTT6Z4YzdpBEAEqWApWCgF3KlEJAAAAAAAA8D8RAAAAAAAA8D8ZAAAAAAAAAEAhAAAAAAAAAEAp
      AAAAAAAAAEAyEAAAAAAAAOA/AAAAAAAA+D86EAAAAAAAAAAAAAAAAAAAAEBYE0sjGgAAAAAAAAASm9gt
      CX/U6Z4YzdpBEAIqDQoLCgRsb3NzFQAAAD5fJIajMQAAAAAAAACdg4PpCaPW6Z4YzdpBEAMqJAoiCgVl
      eGFjdEIMCAIyCJqZmZmZmbk/SgsKCQoHc2NhbGFyc2bCbjM=""");

  private static final List<String> RECORDED =
      List.of("loss 1 0 0.5", "acc 1 0 0.25", "loss 2 - 0.125", "exact 3 - 0.1");

  @TempDir Path folder;
  private final List<String> warnings = new ArrayList<>();
  private final MetricReader reader = new MetricReader(warnings::add);
  private final List<Sample> samples = new ArrayList<>();

  private void write(String path, byte[] content) throws IOException {
    Path file = folder.resolve(path);
    Files.createDirectories(file.getParent());
    Files.write(file, content);
    MetricSource source = MetricSource.ofOutput(path, file).orElse(MetricSource.ofJsonLines(file));
    boolean more = true;
    while (more) {
      more = reader.readSlice(source, samples::add);
    }
  }

  private void write(String path, String content) throws IOException {
    write(path, content.getBytes(UTF_8));
  }

  private List<String> read() {
    return samples.stream()
        .map(
            sample ->
                "%s %s %s %s"
                    .formatted(
                        sample.metric(),
                        sample.step() == Sample.NO_STEP ? "-" : sample.step(),
                        sample.epoch() == Sample.NO_EPOCH ? "-" : sample.epoch(),
                        sample.value()))
        .toList();
  }

  @Test
  void aRealEventFileGivesItsScalarsAlone() throws IOException {
    write("out/events.out.tfevents.1", EVENTS);

    assertThat(read()).isEqualTo(RECORDED);
  }

  @Test
  void anEventFileThatGrowsByteByByteGivesEachScalarOnce() throws IOException {
    for (int length = 0; length <= EVENTS.length; length++) {
      write("out/events.out.tfevents.1", Arrays.copyOf(EVENTS, length));
    }

    assertThat(samples).extracting(Sample::value).containsExactly(0.5, 0.25, 0.125, 0.1);
    assertThat(warnings).isEmpty();
  }

  @Test
  void aDamagedByteCostsAtMostTheRestOfItsFileAndInventsNothing() throws IOException {
    for (int index = 0; index < EVENTS.length; index++) {
      byte[] damaged = EVENTS.clone();
      damaged[index] ^= 0x55;
      write("out/events.out.tfevents." + index, damaged);
    }

    assertThat(samples).extracting(Sample::value).containsOnly(0.5, 0.25, 0.125, 0.1);
    assertThat(warnings).isNotEmpty().allMatch(warning -> warning.contains("damaged"));
  }

  @Test
  void aRecordThatIsLongerThanASliceIsPassedOver() throws IOException {
    int length = 3 * GrowingFile.SLICE_BYTES;
    ByteBuffer file =
        ByteBuffer.allocate(16 + length + EVENTS.length)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(length);
    CRC32C crc = new CRC32C();
    crc.update(file.array(), 0, 8);
    file.putInt(Integer.rotateRight((int) crc.getValue(), 15) + 0xa282ead8)
        .position(16 + length)
        .put(EVENTS);

    write("out/events.out.tfevents.1", file.array());

    assertThat(read()).isEqualTo(RECORDED);
  }

  @Test
  void aTableThatGainsAColumnIsReadAgainInPlaceOfWhatItHad() throws IOException {
    write("out/metrics.csv", "\uFEFFepoch,loss,step\r\n0,0.5,9\r\n0,0.4,1");
    write("out/metrics.csv", "epoch,loss,step,\"val,acc\"\r\n0,0.5,9,\r\n0,nan,19,0.7\r\n");

    assertThat(read())
        .containsExactly("loss 9 0 0.5", "loss 9 0 0.5", "loss 19 0 NaN", "val,acc 19 0 0.7");
    assertThat(samples.get(1).resumes()).isTrue();
  }

  @Test
  void aLaterStartContinuesACurveAnotherRunGetsItsOwnAndASecondLoggerIsLeftOut()
      throws IOException {
    write("out/train/version_0/metrics.csv", "step,loss\n1,1\n");
    write("out/train/version_1/metrics.csv", "step,loss\n2,2\n");
    write("out/validation/metrics.csv", "step,loss\n2,3\n");
    write("out/other/metrics.csv", "class,loss\ncat,4\n");
    write("reported", "{\"step\": 2, \"loss\": 5}\n");

    assertThat(read())
        .containsExactly("loss 1 - 1.0", "loss 2 - 2.0", "out/validation/loss 2 - 3.0");
  }

  @Test
  void metricsPastTheLimitsAreLeftOutWithOneWarning() throws IOException {
    write(
        "reported",
        IntStream.range(0, 600)
            .mapToObj(index -> "{\"m" + index + "\": 1, \"" + "x".repeat(201) + "\": 1}\n")
            .collect(joining()));
    write("out/metrics.csv", "x".repeat(2 * GrowingFile.SLICE_BYTES));

    assertThat(samples).hasSize(SeriesFile.MAX_METRICS);
    assertThat(warnings)
        .satisfiesExactly(
            first -> assertThat(first).contains("500", "200"),
            second -> assertThat(second).contains("over 1 MiB"));
  }
}
