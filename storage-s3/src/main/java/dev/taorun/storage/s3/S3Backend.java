package dev.taorun.storage.s3;

import dev.taorun.model.Location;
import dev.taorun.spi.RemoteUse;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.Variables;
import java.util.Optional;
import java.util.Set;

/**
 * The backend for Amazon S3 and compatible stores. The AWS SDK is loaded only when a store is
 * opened.
 */
public final class S3Backend implements StorageBackend {
  static final String SCHEME = "s3";

  /** For {@link java.util.ServiceLoader}. */
  public S3Backend() {}

  @Override
  public String id() {
    return SCHEME;
  }

  @Override
  public Set<String> schemes() {
    return Set.of(SCHEME);
  }

  @Override
  public Store open(StorageContext context) {
    return new S3Store(new S3Settings(context));
  }

  @Override
  public Optional<String> resultsRootVariable() {
    return Optional.of("S3_BUCKET_NAME");
  }

  @Override
  public Optional<Location> defaultResultsRoot(StorageContext context) {
    return new S3Settings(context)
        .bucket()
        .map(
            bucket ->
                Location.parse("s3://" + bucket.replaceFirst("^s3://", "")).resolve("results"));
  }

  @Override
  public Optional<RemoteUse> remoteUse() {
    return Optional.of(S3Settings.REMOTE_USE);
  }

  @Override
  public Variables jobVariables(StorageContext context) {
    return new S3Settings(context).given();
  }
}
