package dev.taorun.storage.s3;

import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.Lanes;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ChecksumAlgorithm;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.UploadPartResponse;

/**
 * Uploads one object. A large object is uploaded in parallel parts, which are streamed, so memory
 * use does not grow with the file.
 *
 * @param withChecksums whether the store is known to take CRC32 checksums of parts
 */
record S3Upload(S3Client client, Location location, Content content, boolean withChecksums) {
  private static final long PART_BYTES = 32 << 20;

  /** Returns the new object's ETag. */
  String run(Lanes lanes) {
    Map<String, String> metadata = Checksums.metadataFor(content);
    if (content.size() <= PART_BYTES) {
      return client
          .putObject(
              request ->
                  request.bucket(location.authority()).key(location.path()).metadata(metadata),
              body(0, content.size()))
          .eTag();
    }
    return new Multipart(client, location, metadata, algorithm())
        .write(lanes, content.size(), PART_BYTES, this::uploadPart);
  }

  void runIfAbsent() {
    client.putObject(
        request -> request.bucket(location.authority()).key(location.path()).ifNoneMatch("*"),
        body(0, content.size()));
  }

  private CompletedPart uploadPart(String id, int number, long offset, long length) {
    UploadPartResponse part =
        client.uploadPart(
            request ->
                request
                    .bucket(location.authority())
                    .key(location.path())
                    .uploadId(id)
                    .partNumber(number)
                    .checksumAlgorithm(algorithm()),
            body(offset, length));
    return CompletedPart.builder()
        .partNumber(number)
        .eTag(part.eTag())
        .checksumCRC32(withChecksums ? part.checksumCRC32() : null)
        .build();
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
