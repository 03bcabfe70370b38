package dev.taorun.storage.s3;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.taorun.model.Location;
import dev.taorun.spi.Lanes;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StoredObject;
import dev.taorun.storage.s3.StandIn.Reply;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AnonymousCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** Buckets that bill their readers or archive their objects, which MinIO cannot be made to do. */
class BucketsTest {
  private static final Location SET = Location.parse("s3://sets/cats/");
  private static final Reply ARCHIVED =
      new Reply(403, "<Error><Code>InvalidObjectState</Code></Error>");

  private StandIn s3;

  @BeforeEach
  void start(@TempDir Path home) throws IOException {
    s3 = new StandIn(home);
    s3.with("S3_ENDPOINT_URL", s3.url()).with("ACCESS_KEY", "a").with("SECRET_KEY", "b");
  }

  @AfterEach
  void stop() {
    s3.close();
  }

  private static String object(String name, String storageClass, String more) {
    return "<Contents><Key>cats/%s</Key><Size>1</Size><StorageClass>%s</StorageClass>%s</Contents>"
        .formatted(name, storageClass, more);
  }

  private static Reply listing(String... objects) {
    return new Reply(200, "<ListBucketResult>" + String.join("", objects) + "</ListBucketResult>");
  }

  @Test
  void eachBucketIsAskedInItsOwnWay() {
    s3.with("S3_ANONYMOUS_BUCKETS", "other, s3://open/").with("S3_REQUESTER_PAYS_BUCKETS", "paid");

    try (StorageBackend.Store store = s3.open()) {
      Stream.of("open", "paid", "own")
          .forEach(bucket -> store.delete(Location.parse("s3://" + bucket + "/key")));
    }

    assertThat(s3.requests)
        .extracting(
            request -> request.headers().containsKey("Authorization"),
            request -> request.headers().getFirst("x-amz-request-payer"))
        .containsExactly(tuple(false, null), tuple(true, "requester"), tuple(true, null));
  }

  @Test
  void aUrlCarriesTheConsentToPayAndNoSignatureThatIsNotWanted() {
    s3.with("S3_ANONYMOUS_BUCKETS", "*").with("S3_REQUESTER_PAYS_BUCKETS", "paid");

    try (StorageBackend.Store store = s3.open()) {
      assertThat(
              store
                  .temporaryUrl(Location.parse("s3://paid/key"), Duration.ofHours(1))
                  .orElseThrow())
          .hasParameter("x-amz-request-payer", "requester")
          .hasParameter("X-Amz-SignedHeaders", "host");
      assertThat(store.temporaryUrl(Location.parse("s3://open/key"), Duration.ofHours(1)))
          .contains(URI.create(s3.url() + "/open/key"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"GLACIER", "DEEP_ARCHIVE", "INTELLIGENT_TIERING"})
  void anArchivedObjectIsFoundAmongReadableOnes(String storageClass) {
    s3.answer(
        request ->
            request.uri().contains("list-type")
                ? listing(
                    object("a", "STANDARD", ""),
                    object("b", "GLACIER_IR", ""),
                    object("cold", storageClass, ""))
                : ARCHIVED);

    try (StorageBackend.Store store = s3.open()) {
      assertThat(store.findArchived(SET)).contains(SET.resolve("cold"));
      assertThat(store.findArchived(SET.resolve("cold"))).contains(SET.resolve("cold"));
      assertThatThrownBy(
              () -> store.read(StoredObject.builder(SET.resolve("cold"), 1).build(), 0, 1))
          .hasMessageContaining("restore-object");
    }
  }

  @Test
  void restoredObjectsDoNotHideOneThatIsStillBeingRestored() {
    String status = "<RestoreStatus><IsRestoreInProgress>%s</IsRestoreInProgress></RestoreStatus>";
    s3.answer(
        request -> {
          if (!request.uri().contains("list-type")) {
            return request.uri().endsWith("/20") ? ARCHIVED : new Reply(206, "x");
          }
          boolean asked = request.headers().containsKey("x-amz-optional-object-attributes");
          return listing(
              IntStream.rangeClosed(0, 20)
                  .mapToObj(n -> object("" + n, "GLACIER", asked ? status.formatted(n == 20) : ""))
                  .toArray(String[]::new));
        });

    try (StorageBackend.Store store = s3.open()) {
      assertThat(store.findArchived(SET)).contains(SET.resolve("20"));
    }
  }

  @Test
  void aClassThatIsOnlyCalledGlacierIsNotRefused() {
    s3.answer(
        request ->
            request.uri().contains("list-type")
                ? listing(object("a", "GLACIER", ""))
                : new Reply(206, "x"));

    try (StorageBackend.Store store = s3.open()) {
      assertThat(store.findArchived(SET)).isEmpty();
    }
  }

  @Test
  void anInterruptedUploadIsAborted() {
    s3.answer(request -> new Reply(200, "<Result><UploadId>begun</UploadId></Result>"));

    try (S3Client client = clientOfStandIn()) {
      Multipart upload = new Multipart(client, SET.resolve("big"), Map.of(), null);
      Thread caller = Thread.currentThread();
      assertThatThrownBy(
              () ->
                  upload.write(
                      new Lanes(),
                      1,
                      1,
                      (id, number, offset, length) -> {
                        caller.interrupt();
                        throw new CancellationException();
                      }))
          .isInstanceOf(CancellationException.class);
    }

    assertThat(Thread.interrupted()).isTrue();
    assertThat(s3.requests)
        .extracting(request -> request.method() + " " + request.uri())
        .endsWith("DELETE /sets/cats/big?uploadId=begun");
  }

  private S3Client clientOfStandIn() {
    return S3Client.builder()
        .endpointOverride(URI.create(s3.url()))
        .region(Region.US_EAST_1)
        .credentialsProvider(AnonymousCredentialsProvider.create())
        .build();
  }
}
