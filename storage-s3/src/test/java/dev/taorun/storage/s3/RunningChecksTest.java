package dev.taorun.storage.s3;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.spi.RunningCheck;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.Test;

/** The expected values come from the JDK's digests of the content in one piece. */
class RunningChecksTest {
  private static boolean confirms(RunningCheck check, byte[] content, Random random) {
    int length =
        (int) check.alignment()
            * (1 + random.nextInt(3))
            * (check.alignment() == 1 ? 1 + random.nextInt(999) : 1);
    List<Integer> starts =
        new ArrayList<>(
            IntStream.iterate(0, at -> at < content.length, at -> at + length).boxed().toList());
    Collections.shuffle(starts, random);
    for (int start : starts) {
      RunningCheck.Range range = check.rangeAt(start);
      int end = Math.min(content.length, start + length);
      for (int at = start; at < end; ) {
        int count = 1 + random.nextInt(end - at);
        range.update(Arrays.copyOfRange(content, at, at + count + 1), count);
        at += count;
      }
    }
    return check.confirms();
  }

  @Test
  void rangesInAnyOrderConfirmTheContentAndNoOther() throws NoSuchAlgorithmException {
    Random random = new Random(20);
    for (int round = 0; round < 200; round++) {
      byte[] content = new byte[1 + random.nextInt(20_000)];
      random.nextBytes(content);
      byte[] damaged = content.clone();
      damaged[random.nextInt(content.length)]++;
      CRC32C crc = new CRC32C();
      crc.update(content);
      byte[] whole = MessageDigest.getInstance("MD5").digest(content);
      int partBytes = 2 + random.nextInt(5000);
      MessageDigest parts = MessageDigest.getInstance("MD5");
      for (int at = 0; at < content.length; at += partBytes) {
        parts.update(
            MessageDigest.getInstance("MD5")
                .digest(Arrays.copyOfRange(content, at, Math.min(content.length, at + partBytes))));
      }
      byte[] ofParts = parts.digest();

      for (Supplier<RunningCheck> check :
          List.<Supplier<RunningCheck>>of(
              () -> new CrcCheck(content.length, Long.toHexString(crc.getValue())),
              () -> new TagCheck(new Md5Tag(HexFormat.of().formatHex(whole), 0), content.length),
              () ->
                  new TagCheck(
                      new Md5Tag(
                          HexFormat.of().formatHex(ofParts),
                          Math.floorDiv(content.length - 1, partBytes) + 1),
                      partBytes))) {
        assertThat(confirms(check.get(), content, random)).isTrue();
        assertThat(confirms(check.get(), damaged, random)).isFalse();
      }
    }
  }
}
