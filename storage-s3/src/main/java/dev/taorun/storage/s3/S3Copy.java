package dev.taorun.storage.s3;

import dev.taorun.model.Location;
import dev.taorun.spi.Lanes;
import dev.taorun.spi.StoredObject;
import java.util.Map;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;

/**
 * Copies one object inside the store. A large object is copied in parts, because one request can
 * copy at most 5 GB.
 */
record S3Copy(S3Client client, StoredObject source, Location target) {
  private static final long PART_BYTES = 128 << 20;

  /** Returns the new object's ETag. */
  String run(Lanes lanes) {
    Location from = source.location();
    if (source.size() <= PART_BYTES) {
      return client
          .copyObject(
              request ->
                  request
                      .sourceBucket(from.authority())
                      .sourceKey(from.path())
                      .copySourceIfMatch(source.version().orElse(null))
                      .destinationBucket(target.authority())
                      .destinationKey(target.path()))
          .copyObjectResult()
          .eTag();
    }
    Map<String, String> metadata =
        client.headObject(request -> request.bucket(from.authority()).key(from.path())).metadata();
    return new Multipart(client, target, metadata, null)
        .write(lanes, source.size(), PART_BYTES, this::copyPart);
  }

  private CompletedPart copyPart(String id, int number, long offset, long length) {
    String tag =
        client
            .uploadPartCopy(
                request ->
                    request
                        .sourceBucket(source.location().authority())
                        .sourceKey(source.location().path())
                        .copySourceIfMatch(source.version().orElse(null))
                        .copySourceRange("bytes=" + offset + "-" + (offset + length - 1))
                        .destinationBucket(target.authority())
                        .destinationKey(target.path())
                        .uploadId(id)
                        .partNumber(number))
            .copyPartResult()
            .eTag();
    return CompletedPart.builder().partNumber(number).eTag(tag).build();
  }
}
