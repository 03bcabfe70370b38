package dev.taorun.storage.s3;

import dev.taorun.model.Location;
import java.util.List;
import java.util.function.Predicate;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.NoSuchUploadException;

/**
 * The multipart uploads below a folder that were neither completed nor aborted. Their parts are
 * billed, and do not show in a listing of objects.
 *
 * @param byPrefix whether the store can list them by prefix. MinIO takes a prefix for a whole key,
 *     so it is asked for those of the whole bucket
 */
record UnfinishedUploads(S3Client client, Location folder, boolean byPrefix) {
  /** Aborts the chosen uploads, and returns how many there were. */
  int abort(Predicate<Location> chosen) {
    List<MultipartUpload> uploads =
        client
            .listMultipartUploadsPaginator(
                request ->
                    request
                        .bucket(folder.authority())
                        .prefix(byPrefix ? folder.path() : null)
                        .encodingType(EncodingType.URL))
            .uploads()
            .stream()
            .filter(upload -> upload.key().startsWith(folder.path()))
            .filter(
                upload ->
                    chosen.test(new Location(folder.scheme(), folder.authority(), upload.key())))
            .toList();
    return (int) uploads.stream().filter(this::abort).count();
  }

  private boolean abort(MultipartUpload upload) {
    try {
      client.abortMultipartUpload(
          request ->
              request.bucket(folder.authority()).key(upload.key()).uploadId(upload.uploadId()));
      return true;
    } catch (NoSuchUploadException e) {
      // Another job, or a lifecycle rule, was quicker.
      return false;
    }
  }
}
