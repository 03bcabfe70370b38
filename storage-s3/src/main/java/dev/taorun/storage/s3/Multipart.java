package dev.taorun.storage.s3;

import dev.taorun.model.Location;
import dev.taorun.spi.Lanes;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ChecksumAlgorithm;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/** Assembles one object from parts that are written in parallel. */
record Multipart(
    S3Client client,
    Location location,
    Map<String, String> metadata,
    @Nullable ChecksumAlgorithm algorithm) {
  private static final int MAX_PARTS = 10_000;

  /** Writes one part, which is a range of the object. */
  interface PartWriter {
    CompletedPart write(String uploadId, int number, long offset, long length);
  }

  /** Returns the new object's ETag. */
  String write(Lanes lanes, long size, long leastPartBytes, PartWriter writer) {
    String id =
        client
            .createMultipartUpload(
                request ->
                    request
                        .bucket(location.authority())
                        .key(location.path())
                        .metadata(metadata)
                        .checksumAlgorithm(algorithm))
            .uploadId();
    try {
      long partBytes = Math.max(leastPartBytes, (size + MAX_PARTS - 1) / MAX_PARTS);
      List<CompletedPart> parts =
          lanes.map(
              IntStream.rangeClosed(1, (int) ((size + partBytes - 1) / partBytes)).boxed().toList(),
              number -> Math.min(partBytes, size - (number - 1) * partBytes),
              number -> {
                long offset = (number - 1) * partBytes;
                return writer.write(id, number, offset, Math.min(partBytes, size - offset));
              });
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

  /** Aborts a failed upload, because leftover parts are billed and do not show in a listing. */
  private void abort(String id, RuntimeException failure) {
    // An interrupt may be why the upload failed, and the SDK sends nothing while one is pending.
    boolean interrupted = Thread.interrupted();
    try {
      client.abortMultipartUpload(
          request -> request.bucket(location.authority()).key(location.path()).uploadId(id));
    } catch (SdkException e) {
      failure.addSuppressed(e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
