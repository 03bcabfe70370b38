package dev.taorun.storage.s3;

import dev.taorun.StorageException;
import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.RunningCheck;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.checksums.DefaultChecksumAlgorithm;
import software.amazon.awssdk.checksums.SdkChecksum;
import software.amazon.awssdk.checksums.spi.ChecksumAlgorithm;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ChecksumMode;
import software.amazon.awssdk.services.s3.model.ChecksumType;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ServerSideEncryption;

/**
 * Compares a downloaded copy with its object. A large object that taorun uploaded has a CRC32C in
 * its metadata, which is quick to check. Otherwise the ETag is tried first, because it is already
 * known. Unless the object is encrypted, the ETag is the MD5 of the content, or the MD5 of its
 * parts' MD5s.
 */
record Checksums(S3Client client, StoredObject object) {
  private static final int THREADS = Math.min(8, Runtime.getRuntime().availableProcessors() + 1);
  private static final int BUFFER_BYTES = 128 << 10;
  private static final long BYTES_PER_THREAD = 64 << 20;

  /**
   * The metadata key of a large object's CRC32C, which is ten times as quick to check as its ETag.
   */
  private static final String OWN_CRC = "taorun-crc32c";

  /** For a smaller object, the request for the metadata would cost more time than it saves. */
  private static final long OWN_CRC_FROM = 2 << 20;

  /**
   * S3 wants the metadata before the content, so this costs an upload one more read of the file.
   */
  static Map<String, String> metadataFor(Content content) {
    return content.size() < OWN_CRC_FROM ? Map.of() : Map.of(OWN_CRC, crcOf(content));
  }

  private static String crcOf(Content content) {
    CrcCheck crc = new CrcCheck(content.size(), "");
    Parallel.forEach(
        LongStream.iterate(0, start -> start < content.size(), start -> start + BYTES_PER_THREAD)
            .boxed()
            .toList(),
        THREADS,
        start -> {
          try {
            feed(
                content,
                start,
                Math.min(BYTES_PER_THREAD, content.size() - start),
                crc.rangeAt(start));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
    return crc.value();
  }

  /** Returns the quickest check that the object allows. */
  Optional<RunningCheck> running() {
    if (object.size() >= OWN_CRC_FROM) {
      HeadObjectResponse head = head(null);
      String stated = head.metadata().get(OWN_CRC);
      if (stated != null) {
        return Optional.of(new CrcCheck(object.size(), stated));
      }
      if (encryptionHidesMd5(head)) {
        return Optional.empty();
      }
    }
    return Md5Tag.of(object)
        .map(tag -> new TagCheck(tag, tag.isOfParts() ? sizeOfPart(1) : object.size()));
  }

  boolean match(Content copy) {
    HeadObjectResponse head = head(null);
    // A mismatch proves nothing here, because a tool that rewrites an object may keep its old
    // metadata.
    if (Optional.ofNullable(head.metadata().get(OWN_CRC))
        .filter(stated -> stated.equals(crcOf(copy)))
        .isPresent()) {
      return true;
    }
    Optional<Md5Tag> tag = Md5Tag.of(object).filter(unused -> !encryptionHidesMd5(head));
    if (tag.filter(found -> matchesTag(copy, found)).isPresent()) {
      return true;
    }
    // If there is no other checksum, reject the copy only if the ETag should have been its MD5.
    return matchesFullChecksum(copy, head)
        .orElseGet(() -> tag.isEmpty() || (tag.get().isOfParts() && !tellsPartSizes()));
  }

  private static boolean encryptionHidesMd5(HeadObjectResponse head) {
    return head.sseCustomerAlgorithm() != null
        || (head.serverSideEncryption() != null
            && head.serverSideEncryption() != ServerSideEncryption.AES256);
  }

  private boolean matchesTag(Content copy, Md5Tag tag) {
    // Nearly every writer uses parts of equal size, so try the first part's size before asking for
    // the size of each.
    return tag.isOfParts()
        ? tag.matches(digestsOfParts(copy, Collections.nCopies(tag.parts(), sizeOfPart(1))))
            || tag.matches(
                digestsOfParts(
                    copy,
                    Parallel.map(
                        IntStream.rangeClosed(1, tag.parts()).boxed().toList(),
                        THREADS,
                        this::sizeOfPart)))
        : tag.matches(digestsOfParts(copy, List.of(copy.size())));
  }

  private Optional<Boolean> matchesFullChecksum(Content copy, HeadObjectResponse head) {
    return Stream.of(
            new Stated(DefaultChecksumAlgorithm.CRC32, head.checksumCRC32()),
            new Stated(DefaultChecksumAlgorithm.CRC32C, head.checksumCRC32C()),
            new Stated(DefaultChecksumAlgorithm.SHA1, head.checksumSHA1()),
            new Stated(DefaultChecksumAlgorithm.SHA256, head.checksumSHA256()))
        .filter(
            stated ->
                stated.value() != null
                    && !stated.value().contains("-")
                    && head.checksumType() != ChecksumType.COMPOSITE)
        .findFirst()
        .map(
            stated ->
                Base64.getEncoder()
                    .encodeToString(digest(copy, stated.algorithm(), 0, copy.size()))
                    .equals(stated.value()));
  }

  private record Stated(ChecksumAlgorithm algorithm, @Nullable String value) {}

  /** Some stores ignore the part number, and then a multipart ETag cannot be checked. */
  private boolean tellsPartSizes() {
    return head(1).partsCount() != null;
  }

  private long sizeOfPart(int number) {
    return head(number).contentLength();
  }

  private HeadObjectResponse head(@Nullable Integer part) {
    Location location = object.location();
    return client.headObject(
        request ->
            request
                .bucket(location.authority())
                .key(location.path())
                .partNumber(part)
                .ifMatch(object.version().orElse(null))
                .checksumMode(part == null ? ChecksumMode.ENABLED : null));
  }

  private List<byte[]> digestsOfParts(Content copy, List<Long> sizes) {
    long[] starts = new long[sizes.size() + 1];
    for (int part = 0; part < sizes.size(); part++) {
      starts[part + 1] = Math.min(copy.size(), starts[part] + sizes.get(part));
    }
    return Parallel.map(
        IntStream.range(0, sizes.size()).boxed().toList(),
        THREADS,
        part ->
            digest(
                copy, DefaultChecksumAlgorithm.MD5, starts[part], starts[part + 1] - starts[part]));
  }

  private byte[] digest(Content copy, ChecksumAlgorithm algorithm, long offset, long length) {
    SdkChecksum checksum = SdkChecksum.forAlgorithm(algorithm);
    try {
      feed(copy, offset, length, (bytes, count) -> checksum.update(bytes, 0, count));
    } catch (IOException e) {
      throw StorageException.refused(
          "Cannot check the copy of " + object + ": " + IoErrors.describe(e), e);
    }
    return checksum.getChecksumBytes();
  }

  private static void feed(Content content, long offset, long length, RunningCheck.Range receiver)
      throws IOException {
    byte[] buffer = new byte[(int) Math.max(1, Math.min(BUFFER_BYTES, length))];
    try (InputStream input = content.open(offset, length)) {
      for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
        receiver.update(buffer, count);
      }
    }
  }
}
