package dev.taorun.storage.s3;

import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.Lanes;
import dev.taorun.spi.Network;
import dev.taorun.spi.Proxies;
import dev.taorun.spi.RunnerSite;
import dev.taorun.spi.RunningCheck;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StoredObject;
import dev.taorun.spi.Variables;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Objects in S3. Keys are opaque text, which the SDK encodes exactly once. */
final class S3Store implements StorageBackend.Store {
  private final S3Settings settings;
  private final S3Endpoint endpoint;
  private final AwsHttp http;
  private final S3Clients clients;
  private final Lanes uploadedParts = new Lanes();

  /** A copied part does not cross this machine's link, so its speed says nothing about uploads. */
  private final Lanes copiedParts = new Lanes();

  S3Store(S3Settings settings) {
    AwsProfile profile = AwsProfile.of(settings);
    this.settings = settings;
    this.endpoint = S3Endpoint.of(settings, profile);
    this.http = new AwsHttp(settings, profile, Network.of(settings.context().environment()));
    this.clients = new S3Clients(settings, profile, endpoint, http);
  }

  @Override
  public Optional<StoredObject> stat(Location location) {
    if (location.isFolder()) {
      return Optional.empty();
    }
    return S3Failures.translating(
        "read",
        location,
        () -> {
          try {
            HeadObjectResponse head =
                clients
                    .of(location)
                    .headObject(
                        request -> request.bucket(location.authority()).key(location.path()));
            return Optional.of(
                describe(location, head.contentLength(), head.eTag(), head.lastModified()));
          } catch (S3Exception e) {
            return e.statusCode() == 404 ? Optional.empty() : statByListing(location, e);
          }
        });
  }

  /**
   * Decides from a listing whether the object exists. A refused HEAD gives no reason, and S3 also
   * refuses HEAD for a missing object if the policy allows listing only by prefix.
   */
  private Optional<StoredObject> statByListing(Location location, S3Exception refusal) {
    if (refusal.statusCode() >= 500) {
      throw refusal;
    }
    List<S3Object> first =
        clients
            .of(location)
            .listObjectsV2(
                request ->
                    request
                        .bucket(location.authority())
                        .prefix(location.path())
                        .maxKeys(1)
                        .encodingType(EncodingType.URL))
            .contents();
    if (first.stream().anyMatch(object -> object.key().equals(location.path()))) {
      throw refusal;
    }
    return Optional.empty();
  }

  @Override
  public Stream<StoredObject> list(Location folder) {
    return Stream.iterate(
            page(folder, null), Objects::nonNull, previous -> nextPage(folder, previous))
        .flatMap(page -> page.contents().stream())
        .map(
            object ->
                describe(
                    new Location(folder.scheme(), folder.authority(), object.key()),
                    object.size(),
                    object.eTag(),
                    object.lastModified()));
  }

  private @Nullable ListObjectsV2Response nextPage(
      Location folder, ListObjectsV2Response previous) {
    return Boolean.TRUE.equals(previous.isTruncated())
        ? page(folder, previous.nextContinuationToken())
        : null;
  }

  private ListObjectsV2Response page(Location folder, @Nullable String token) {
    return S3Failures.translating(
        "list",
        folder,
        () ->
            clients
                .of(folder)
                .listObjectsV2(
                    request ->
                        request
                            .bucket(folder.authority())
                            .prefix(folder.asFolder().path())
                            .continuationToken(token)
                            .encodingType(EncodingType.URL)));
  }

  @Override
  public InputStream read(StoredObject object, long offset, long length) {
    if (length == 0) {
      return InputStream.nullInputStream();
    }
    Location location = object.location();
    String range = length == object.size() ? null : "bytes=" + offset + "-" + (offset + length - 1);
    return S3Failures.translating(
        "read",
        location,
        () ->
            clients
                .of(location)
                .getObject(
                    request ->
                        request
                            .bucket(location.authority())
                            .key(location.path())
                            .range(range)
                            .ifMatch(object.version().orElse(null))));
  }

  @Override
  public boolean matches(StoredObject object, Content copy) {
    return !settings.verifiesChecksums()
        || S3Failures.translating(
            "check",
            object.location(),
            () -> new Checksums(clients.of(object.location()), object).match(copy));
  }

  @Override
  public Optional<RunningCheck> runningCheck(StoredObject object) {
    return settings.verifiesChecksums()
        ? S3Failures.translating(
            "read",
            object.location(),
            () -> new Checksums(clients.of(object.location()), object).running())
        : Optional.empty();
  }

  @Override
  public void write(Location location, Content content) {
    S3Failures.translating(
        "write",
        location,
        () ->
            new S3Upload(clients.of(location), location, content, endpoint.isAmazon())
                .run(uploadedParts));
  }

  @Override
  public boolean create(Location location, Content content) {
    return S3Failures.translating(
        "write",
        location,
        () -> {
          try {
            new S3Upload(clients.of(location), location, content, false).runIfAbsent();
            return true;
          } catch (S3Exception e) {
            return switch (e.statusCode()) {
              // Amazon answers 409 while another writer's request is under way.
              case HttpURLConnection.HTTP_PRECON_FAILED, HttpURLConnection.HTTP_CONFLICT -> false;
              case HttpURLConnection.HTTP_NOT_IMPLEMENTED ->
                  StorageBackend.Store.super.create(location, content);
              default -> throw e;
            };
          }
        });
  }

  @Override
  public void copy(StoredObject source, Location target) {
    S3Failures.translating(
        "copy",
        source.location(),
        () ->
            new S3Copy(clients.forCopy(source.location(), target), source, target)
                .run(copiedParts));
  }

  @Override
  public void delete(Location location) {
    S3Failures.translating(
        "delete",
        location,
        () ->
            clients
                .of(location)
                .deleteObject(
                    request -> request.bucket(location.authority()).key(location.path())));
  }

  @Override
  public Optional<Location> findArchived(Location location) {
    return S3Failures.translating(
        "read", location, () -> new ArchiveSearch(clients.of(location), location).run());
  }

  @Override
  public void discardUnfinishedWrites(Location folder, Predicate<Location> isAbandoned) {
    S3Failures.translating(
        "abort the unfinished uploads in",
        folder,
        () ->
            new UnfinishedUploads(clients.of(folder), folder.asFolder(), endpoint.isAmazon())
                .abort(isAbandoned));
  }

  @Override
  public Optional<URI> temporaryUrl(Location location, Duration validity) {
    URI url =
        S3Failures.translating("sign a URL for", location, () -> clients.urlOf(location, validity));
    if (needsLogin(location)) {
      warnOfExpiry(
          "Pods fetch the runner through a URL that is signed with temporary S3 credentials, which expire %s."
              + " A pod that starts later, after a wait or a retry, fails unless TAORUN_RUNNER_IMAGE holds the runner.");
    }
    return Optional.of(url);
  }

  @Override
  public List<X509Certificate> authorities() {
    return http.ownAuthoritiesFor(endpoint.url());
  }

  @Override
  public Variables runnerVariables(RunnerSite site) {
    if (site.remote() && Proxies.isLoopback(endpoint.url())) {
      settings
          .context()
          .notice(
              "S3_ENDPOINT_URL is "
                  + endpoint.url()
                  + ", and pods cannot reach it: to a pod, localhost is the pod itself. Use an address that the cluster can reach.");
    }
    Map<String, String> plain = new HashMap<>(settings.preferences());
    plain.putAll(endpoint.toVariables());
    boolean logsInItself = site.ownIdentity() && settings.ownKeys().isEmpty();
    if (logsInItself || usesOnlyPublicBuckets(site)) {
      return new Variables(plain, Map.of());
    }
    warnOfExpiry(
        "The job gets temporary S3 credentials, which expire %s."
            + " Uploads fail after that; for a longer job use a service account or lasting keys.");
    return new Variables(plain, clients.login().toVariables());
  }

  private boolean usesOnlyPublicBuckets(RunnerSite site) {
    List<Location> own =
        site.locations().stream().filter(used -> used.scheme().equals(S3Backend.SCHEME)).toList();
    return !own.isEmpty() && own.stream().noneMatch(this::needsLogin);
  }

  private boolean needsLogin(Location location) {
    return settings.accessTo(location) != S3Settings.Access.ANONYMOUS;
  }

  private void warnOfExpiry(String warning) {
    clients.login().expiry().map(warning::formatted).ifPresent(settings.context()::notice);
  }

  @Override
  public void close() {
    clients.close();
  }

  private static StoredObject describe(
      Location location, long size, @Nullable String entityTag, @Nullable Instant modifiedAt) {
    StoredObject.Builder object = StoredObject.builder(location, size);
    Optional.ofNullable(entityTag).ifPresent(object::version);
    Optional.ofNullable(modifiedAt).ifPresent(object::modifiedAt);
    return object.build();
  }
}
