package dev.taorun.storage.s3;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsLast;

import dev.taorun.model.Location;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.OptionalObjectAttributes;
import software.amazon.awssdk.services.s3.model.RestoreStatus;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/**
 * Looks for an object that must be restored before it can be read. A listing only gives suspects:
 * it does not show which tier an Intelligent-Tiering object is in, and other stores give the name
 * GLACIER to objects that can be read. So an object counts only once a read of it is refused.
 */
record ArchiveSearch(S3Client client, Location location) {
  static final String REFUSAL = "InvalidObjectState";

  /** A listing takes one request for each thousand objects, and the submit waits for it. */
  private static final int MAX_LISTED = 10_000;

  private static final int MAX_READS = 8;
  private static final Set<String> ARCHIVES = Set.of("GLACIER", "DEEP_ARCHIVE");

  Optional<Location> run() {
    Stream<String> keys = location.isFolder() ? suspects() : Stream.of(location.path());
    return keys.filter(this::isRefused)
        .findFirst()
        .map(key -> new Location(location.scheme(), location.authority(), key));
  }

  private Stream<String> suspects() {
    ListObjectsV2Request.Builder request =
        ListObjectsV2Request.builder()
            .bucket(location.authority())
            .prefix(location.path())
            .encodingType(EncodingType.URL);
    List<S3Object> suspects = suspectsIn(request.build());
    // Only a store that has archives is asked about restores, since others may reject the question.
    if (suspects.stream().anyMatch(ArchiveSearch::isInArchiveClass)) {
      suspects =
          suspectsIn(
              request.optionalObjectAttributes(OptionalObjectAttributes.RESTORE_STATUS).build());
    }
    // Intelligent-Tiering archives what has lain unread for months, so the oldest come first.
    return suspects.stream()
        .sorted(
            comparing((S3Object object) -> !isInArchiveClass(object))
                .thenComparing(S3Object::lastModified, nullsLast(naturalOrder())))
        .limit(MAX_READS)
        .map(S3Object::key);
  }

  private List<S3Object> suspectsIn(ListObjectsV2Request request) {
    return client.listObjectsV2Paginator(request).contents().stream()
        .limit(MAX_LISTED)
        .filter(
            object ->
                isInArchiveClass(object)
                    || "INTELLIGENT_TIERING".equals(object.storageClassAsString()))
        .filter(object -> object.size() > 0 && !isRestored(object.restoreStatus()))
        .toList();
  }

  private static boolean isInArchiveClass(S3Object object) {
    return ARCHIVES.contains(String.valueOf(object.storageClassAsString()));
  }

  private static boolean isRestored(@Nullable RestoreStatus status) {
    return status != null && Boolean.FALSE.equals(status.isRestoreInProgress());
  }

  /** Any other refusal is passed over, because the job may have rights that the client lacks. */
  private boolean isRefused(String key) {
    try {
      client.getObject(get -> get.bucket(location.authority()).key(key).range("bytes=0-0")).abort();
      return false;
    } catch (S3Exception e) {
      return S3Failures.codeOf(e).equals(REFUSAL);
    }
  }
}
