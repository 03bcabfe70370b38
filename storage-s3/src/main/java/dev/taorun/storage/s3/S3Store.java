package dev.taorun.storage.s3;

import dev.taorun.model.Location;
import dev.taorun.spi.Content;
import dev.taorun.spi.RunnerSite;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StoredObject;
import dev.taorun.spi.Variables;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.S3Configuration;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.model.S3Object;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;

/** Objects in S3. Keys are opaque text, which the SDK encodes exactly once. */
final class S3Store implements StorageBackend.Store {
  private static final int MAX_CONNECTIONS = 96;
  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);
  private static final Duration SOCKET_TIMEOUT = Duration.ofSeconds(30);

  private final S3Settings settings;
  private final S3Login login;
  private final Optional<URI> endpoint;
  private final S3Configuration addressing;
  private final S3Client client;

  S3Store(S3Settings settings) {
    this.settings = settings;
    this.endpoint = settings.endpoint();
    this.login = new S3Login(settings);
    // Many compatible stores reject chunked signing and checksum trailers.
    this.addressing =
        S3Configuration.builder()
            .pathStyleAccessEnabled(settings.pathStyle())
            .chunkedEncodingEnabled(endpoint.isEmpty())
            .expectContinueEnabled(false)
            .build();
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(httpClient())
            .credentialsProvider(login.provider())
            .region(login.region())
            .crossRegionAccessEnabled(endpoint.isEmpty())
            .serviceConfiguration(addressing)
            // A ranged read has no checksum; whole files are checked once they are downloaded.
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
    endpoint.ifPresent(
        uri ->
            builder
                .endpointOverride(uri)
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED));
    this.client = builder.build();
  }

  private Apache5HttpClient.Builder httpClient() {
    Apache5HttpClient.Builder http =
        Apache5HttpClient.builder()
            .maxConnections(MAX_CONNECTIONS)
            .connectionTimeout(CONNECT_TIMEOUT)
            .socketTimeout(SOCKET_TIMEOUT);
    // Setting up TLS takes a fifth of a runner's start, and a plain endpoint never uses it.
    return endpoint.filter(uri -> uri.getScheme().equals("http")).isEmpty()
        ? http
        : http.tlsSocketStrategy(
            (socket, host, port, attachment, context) -> {
              throw new IOException("the endpoint is plain HTTP, and " + host + " is not");
            });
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
                client.headObject(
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
        client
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
            client.listObjectsV2(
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
            client.getObject(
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
            "check", object.location(), () -> new Checksums(client, object, copy).match());
  }

  @Override
  public void write(Location location, Content content) {
    S3Failures.translating(
        "write", location, () -> new S3Upload(client, location, content, endpoint.isEmpty()).run());
  }

  @Override
  public void copy(StoredObject source, Location target) {
    S3Failures.translating(
        "copy", source.location(), () -> new S3Copy(client, source, target).run());
  }

  @Override
  public void delete(Location location) {
    S3Failures.translating(
        "delete",
        location,
        () ->
            client.deleteObject(
                request -> request.bucket(location.authority()).key(location.path())));
  }

  @Override
  public Optional<URI> temporaryUrl(Location location, Duration validity) {
    return S3Failures.translating(
        "sign a URL for",
        location,
        () -> {
          S3Presigner.Builder builder =
              S3Presigner.builder()
                  .credentialsProvider(login.provider())
                  .region(regionOf(location.authority()))
                  .serviceConfiguration(addressing);
          endpoint.ifPresent(builder::endpointOverride);
          // The presigner is not closed. It holds no resources, and closing it would close the
          // credentials provider that it shares with the client.
          URL url =
              builder
                  .build()
                  .presignGetObject(
                      sign ->
                          sign.signatureDuration(validity)
                              .getObjectRequest(
                                  get -> get.bucket(location.authority()).key(location.path())))
                  .url();
          return Optional.of(URI.create(url.toString()));
        });
  }

  /**
   * Finds the bucket's region, because a signed URL cannot follow a redirect to it as the client
   * does.
   */
  private Region regionOf(String bucket) {
    if (endpoint.isPresent()) {
      return login.region();
    }
    Optional<String> named;
    try {
      named =
          Optional.ofNullable(client.headBucket(request -> request.bucket(bucket)).bucketRegion());
    } catch (S3Exception e) {
      // S3 names the region even when it refuses.
      named =
          Optional.ofNullable(e.awsErrorDetails())
              .map(AwsErrorDetails::sdkHttpResponse)
              .flatMap(response -> response.firstMatchingHeader("x-amz-bucket-region"));
    }
    return named.map(Region::of).orElse(login.region());
  }

  @Override
  public Variables runnerVariables(RunnerSite site) {
    String host = endpoint.map(URI::getHost).orElse("");
    if (site.remote()
        && host.matches("(?i)(.*\\.)?localhost|127\\.[\\d.]+|0\\.0\\.0\\.0|\\[::1]")) {
      settings
          .context()
          .notice(
              "S3_ENDPOINT_URL is "
                  + endpoint.orElseThrow()
                  + ", and pods cannot reach it: to a pod, localhost is the pod itself. Use an address that the cluster can reach.");
    }
    return login.forRunner(site.ownIdentity());
  }

  @Override
  public void close() {
    client.close();
  }

  private static StoredObject describe(
      Location location, long size, @Nullable String entityTag, @Nullable Instant modifiedAt) {
    StoredObject.Builder object = StoredObject.builder(location, size);
    Optional.ofNullable(entityTag).ifPresent(object::version);
    Optional.ofNullable(modifiedAt).ifPresent(object::modifiedAt);
    return object.build();
  }
}
