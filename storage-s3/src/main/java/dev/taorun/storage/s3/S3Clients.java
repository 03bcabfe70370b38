package dev.taorun.storage.s3;

import dev.taorun.model.Location;
import dev.taorun.storage.s3.S3Settings.Access;
import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.auth.credentials.AwsCredentialsProvider;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.S3Configuration;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.services.s3.presigner.S3Presigner;

/**
 * Makes one client for each way of access, over one pool of connections. It logs in only when a
 * bucket needs that, so a job that reads only public buckets needs no credentials.
 */
final class S3Clients implements AutoCloseable {
  private static final String PAYER = "x-amz-request-payer";
  private static final String REQUESTER = "requester";

  private final S3Settings settings;
  private final AwsProfile profile;
  private final S3Endpoint endpoint;
  private final AwsHttp http;
  private final SdkHttpClient connections;
  private final S3Configuration addressing;
  private final Map<Access, S3Client> clients = new ConcurrentHashMap<>();
  private @Nullable S3Login login;

  S3Clients(S3Settings settings, AwsProfile profile, S3Endpoint endpoint, AwsHttp http) {
    this.settings = settings;
    this.profile = profile;
    this.endpoint = endpoint;
    this.http = http;
    this.connections = http.clientFor(endpoint.url()).build();
    // Many compatible stores reject chunked signing and checksum trailers.
    this.addressing =
        S3Configuration.builder()
            .pathStyleAccessEnabled(endpoint.pathStyle())
            .chunkedEncodingEnabled(endpoint.isAmazon())
            .expectContinueEnabled(false)
            .build();
  }

  S3Client of(Location location) {
    return clients.computeIfAbsent(settings.accessTo(location), this::build);
  }

  /** A copy is one request, so it must offer to pay if either bucket asks for that. */
  S3Client forCopy(Location source, Location target) {
    return of(settings.accessTo(source) == Access.PAYING ? source : target);
  }

  synchronized S3Login login() {
    if (login == null) {
      login = S3Login.of(settings, profile, endpoint, http);
    }
    return login;
  }

  URI urlOf(Location location, Duration validity) {
    Access access = settings.accessTo(location);
    if (access == Access.ANONYMOUS) {
      return plainUrl(location);
    }
    GetObjectRequest.Builder get =
        GetObjectRequest.builder().bucket(location.authority()).key(location.path());
    if (access == Access.PAYING) {
      // As a header it would be signed too, but whoever has only the URL would not send it.
      get.overrideConfiguration(request -> request.putRawQueryParameter(PAYER, REQUESTER));
    }
    S3Presigner.Builder presigner =
        S3Presigner.builder()
            .credentialsProvider(login().provider())
            .region(regionOf(location))
            .serviceConfiguration(addressing);
    endpoint.custom().ifPresent(presigner::endpointOverride);
    // The presigner is not closed. It holds no resources, and closing it would close the
    // credentials provider that it shares with the clients.
    URL url =
        presigner
            .build()
            .presignGetObject(
                sign -> sign.signatureDuration(validity).getObjectRequest(get.build()))
            .url();
    return URI.create(url.toString());
  }

  @Override
  public void close() {
    clients.values().forEach(S3Client::close);
    connections.close();
  }

  private URI plainUrl(Location location) {
    URL url =
        of(location)
            .utilities()
            .getUrl(
                object ->
                    object
                        .bucket(location.authority())
                        .key(location.path())
                        .region(regionOf(location)));
    return URI.create(url.toString());
  }

  private S3Client build(Access access) {
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClient(connections)
            .credentialsProvider(credentialsFor(access))
            .region(endpoint.region())
            .crossRegionAccessEnabled(endpoint.isAmazon())
            .serviceConfiguration(addressing)
            // A ranged read has no checksum; whole files are checked once they are downloaded.
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
    if (access == Access.PAYING) {
      builder.overrideConfiguration(config -> config.putHeader(PAYER, REQUESTER));
    }
    endpoint
        .custom()
        .ifPresent(
            uri ->
                builder
                    .endpointOverride(uri)
                    .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED));
    return builder.build();
  }

  private AwsCredentialsProvider credentialsFor(Access access) {
    return access == Access.ANONYMOUS ? AnonymousCredentialsProvider.create() : login().provider();
  }

  /**
   * Finds the bucket's region, because a signed URL cannot follow a redirect to it as the client
   * does.
   */
  private Region regionOf(Location location) {
    if (!endpoint.isAmazon()) {
      return endpoint.region();
    }
    Optional<String> named;
    try {
      named =
          Optional.ofNullable(
              of(location).headBucket(head -> head.bucket(location.authority())).bucketRegion());
    } catch (S3Exception e) {
      // S3 names the region even when it refuses.
      named =
          Optional.ofNullable(e.awsErrorDetails())
              .map(AwsErrorDetails::sdkHttpResponse)
              .flatMap(response -> response.firstMatchingHeader("x-amz-bucket-region"));
    }
    return named.map(Region::of).orElse(endpoint.region());
  }
}
