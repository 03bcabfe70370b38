package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotTest {
  @TempDir Path folder;

  private Path file(byte[] content) throws IOException {
    return Files.write(folder.resolve("file"), content);
  }

  private static String readAll(Snapshot snapshot) throws IOException {
    return new String(snapshot.open(0, snapshot.size()).readAllBytes(), UTF_8);
  }

  /** A job appends to its log during every upload, and that must not fail the upload. */
  @Test
  void appendingAndRenamingDoNotDisturbIt() throws IOException {
    Path file = file("first".getBytes(UTF_8));
    try (Snapshot snapshot = Snapshot.open(file)) {
      Files.writeString(file, " and more", StandardOpenOption.APPEND);
      assertThat(readAll(snapshot)).isEqualTo("first");

      Files.move(
          Files.writeString(folder.resolve("next"), "other"), file, StandardCopyOption.ATOMIC_MOVE);
      assertThat(readAll(snapshot)).isEqualTo("first");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"ab", "other", "another, longer"})
  void rewritingFailsTheRead(String rewritten) throws IOException {
    Path file = Files.setLastModifiedTime(file("first".getBytes(UTF_8)), FileTime.fromMillis(0));
    try (Snapshot snapshot = Snapshot.open(file)) {
      Files.writeString(file, rewritten);

      assertThatThrownBy(() -> readAll(snapshot)).isInstanceOf(UncheckedIOException.class);
    }
  }

  @Test
  void aDeletedFileCanStillBeRead() throws IOException {
    Path file = file("first".getBytes(UTF_8));
    try (Snapshot snapshot = Snapshot.open(file)) {
      Files.delete(file);

      assertThat(readAll(snapshot)).isEqualTo("first");
    }
  }

  /** The fingerprint covers only the two ends of a file, so it cannot show this change. */
  @Test
  void aChangeInTheMiddleOfALargeFileFailsEveryPartOfAnUpload() throws IOException {
    Path file = Files.setLastModifiedTime(file(new byte[20_000]), FileTime.fromMillis(0));
    try (Snapshot snapshot = Snapshot.open(file);
        RandomAccessFile writer = new RandomAccessFile(file.toFile(), "rw")) {
      writer.seek(10_000);
      writer.write(1);

      assertThatThrownBy(snapshot.open(0, 100)::readAllBytes)
          .isInstanceOf(UncheckedIOException.class);
      assertThatThrownBy(snapshot.open(100, 19_900)::readAllBytes)
          .isInstanceOf(UncheckedIOException.class);
    }
  }

  @Test
  void aFailedCheckWithholdsTheLastByte() throws IOException {
    Runnable lostLease =
        () -> {
          throw new IllegalStateException("no lease");
        };
    try (Snapshot snapshot = Snapshot.open(file("ab".getBytes(UTF_8)))) {
      InputStream bytes = snapshot.checkedBy(lostLease).open(0, 2);

      assertThat(bytes.read()).isEqualTo('a');
      assertThatThrownBy(bytes::read).hasMessage("no lease");
    }
  }

  @Test
  void aLinkIsNotFollowed() throws IOException {
    Path link = Files.createSymbolicLink(folder.resolve("link"), file(new byte[1]));

    assertThatThrownBy(() -> Snapshot.open(link)).isInstanceOf(IOException.class);
  }

  @Test
  void aZipOrSafetensorsFileIsWholeOnlyWithItsLastByte() throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (ZipOutputStream zip = new ZipOutputStream(zipped)) {
      zip.putNextEntry(new ZipEntry("data.pkl"));
    }
    byte[] header =
        "{\"w\":{\"dtype\":\"F32\",\"shape\":[4],\"data_offsets\":[0,16]}}".getBytes(UTF_8);
    byte[] tensors =
        ByteBuffer.allocate(8 + header.length + 16)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(header.length)
            .put(header)
            .array();

    for (byte[] whole : List.of(zipped.toByteArray(), tensors)) {
      for (int length = 10; length <= whole.length; length++) {
        try (Snapshot snapshot = Snapshot.open(file(Arrays.copyOf(whole, length)))) {
          assertThat(Completeness.of(snapshot))
              .isEqualTo(length == whole.length ? Completeness.WHOLE : Completeness.CUT_SHORT);
        }
      }
    }
  }
}
