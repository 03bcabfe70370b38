package dev.taorun.storage.s3;

import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.Parallel;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ChecksumAlgorithm;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.UploadPartResponse;

/**
 * Writes one object: a large one in parts, side by side. Parts are streamed, so memory does not
 * grow with the file.
 *
 * @param withChecksums whether the store is known to take CRC32 checksums of parts
 */
record S3Upload(S3Client client, Location location, Content content, boolean withChecksums) {
  private static final long PART_BYTES = 32 << 20;
  private static final int MAX_PARTS = 10_000;
  private static final int PARALLEL_PARTS = 5;

  /** Returns the new object's ETag. */
  String run() {
    Map<String, String> metadata = Checksums.metadataFor(content);
    if (content.size() <= PART_BYTES) {
      return client
          .putObject(
              request ->
                  request.bucket(location.authority()).key(location.path()).metadata(metadata),
              body(0, content.size()))
          .eTag();
    }
    String id =
        client
            .createMultipartUpload(
                request ->
                    request
                        .bucket(location.authority())
                        .key(location.path())
                        .metadata(metadata)
                        .checksumAlgorithm(algorithm()))
            .uploadId();
    try {
      long partBytes = Math.max(PART_BYTES, (content.size() + MAX_PARTS - 1) / MAX_PARTS);
      List<Integer> numbers =
          IntStream.rangeClosed(1, (int) ((content.size() + partBytes - 1) / partBytes))
              .boxed()
              .toList();
      List<CompletedPart> parts =
          Parallel.map(numbers, PARALLEL_PARTS, number -> uploadPart(id, number, partBytes));
      return client
          .completeMultipartUpload(
              request ->
                  request
                      .bucket(location.authority())
                      .key(location.path())
                      .uploadId(id)
                      .multipartUpload(upload -> upload.parts(parts)))
          .eTag();
    } catch (RuntimeException e) {
      abort(id, e);
      throw e;
    }
  }

  private CompletedPart uploadPart(String id, int number, long partBytes) {
    long offset = (number - 1) * partBytes;
    UploadPartResponse part =
        client.uploadPart(
            request ->
                request
                    .bucket(location.authority())
                    .key(location.path())
                    .uploadId(id)
                    .partNumber(number)
                    .checksumAlgorithm(algorithm()),
            body(offset, Math.min(partBytes, content.size() - offset)));
    return CompletedPart.builder()
        .partNumber(number)
        .eTag(part.eTag())
        .checksumCRC32(withChecksums ? part.checksumCRC32() : null)
        .build();
  }

  /** Parts that are left behind are billed, and no listing shows them. */
  private void abort(String id, RuntimeException failure) {
    try {
      client.abortMultipartUpload(
          request -> request.bucket(location.authority()).key(location.path()).uploadId(id));
    } catch (SdkException e) {
      failure.addSuppressed(e);
    }
  }

  private @Nullable ChecksumAlgorithm algorithm() {
    return withChecksums ? ChecksumAlgorithm.CRC32 : null;
  }

  private RequestBody body(long offset, long length) {
    return RequestBody.fromContentProvider(
        () -> {
          try {
            return new BufferedInputStream(
                content.open(offset, length), (int) Math.max(1, Math.min(length, 128 << 10)));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        length,
        "application/octet-stream");
  }
}
