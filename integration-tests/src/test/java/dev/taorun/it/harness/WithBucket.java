package dev.taorun.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.S3Object;

/** Adds a prefix of the test's own in the real bucket, reached by the plain SDK. */
public abstract class WithBucket extends OnCluster {
  private static final String BUCKET = "tao";

  private S3Client s3;

  @BeforeEach
  void connect() {
    Map<String, String> variables = cluster.environment();
    s3 =
        S3Client.builder()
            .endpointOverride(URI.create(variables.get("S3_ENDPOINT_URL")))
            .forcePathStyle(true)
            .region(Region.US_EAST_1)
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(
                        variables.get("ACCESS_KEY"), variables.get("SECRET_KEY"))))
            .build();
  }

  @AfterEach
  void disconnect() {
    if (s3 != null) {
      s3.close();
    }
  }

  /** The URI of a key below the test's prefix. */
  protected String uri(String key) {
    return "s3://" + BUCKET + "/" + namespace + "/" + key;
  }

  /** The URI of a path in a job's folder of the default results root. */
  protected String result(String id, String path) {
    return "s3://" + BUCKET + "/results/" + id + "/" + path;
  }

  /** Stores the text, and returns the URI. */
  protected String put(String uri, String content) {
    return put(uri, content.getBytes(UTF_8));
  }

  protected String put(String uri, byte[] content) {
    s3.putObject(request -> request.bucket(BUCKET).key(keyOf(uri)), RequestBody.fromBytes(content));
    return uri;
  }

  /** Stores the text in a new bucket that anyone may read, and returns its URL. */
  protected String publish(String key, String content) {
    String policy =
        """
        {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": "*", "Action": "s3:GetObject", "Resource": "arn:aws:s3:::%s/*"}]}""";
    s3.createBucket(request -> request.bucket(namespace));
    s3.putBucketPolicy(request -> request.bucket(namespace).policy(policy.formatted(namespace)));
    s3.putObject(request -> request.bucket(namespace).key(key), RequestBody.fromString(content));
    return cluster.environment().get("S3_ENDPOINT_URL") + "/" + namespace + "/" + key;
  }

  /** The object's text, unpacked if its name ends with {@code .gz}. */
  protected String get(String uri) {
    assertThat(sizes(uri)).as(uri).containsKey("");
    try (InputStream stored = s3.getObject(request -> request.bucket(BUCKET).key(keyOf(uri)));
        InputStream text = uri.endsWith(".gz") ? new GZIPInputStream(stored) : stored) {
      return new String(text.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The sizes of the objects whose URIs start so, by the rest of their URIs. */
  protected Map<String, Long> sizes(String prefix) {
    return s3
        .listObjectsV2Paginator(
            request -> request.bucket(BUCKET).prefix(keyOf(prefix)).encodingType(EncodingType.URL))
        .contents()
        .stream()
        .collect(toMap(object -> object.key().substring(keyOf(prefix).length()), S3Object::size));
  }

  /** Begins a multipart upload and leaves it, as a killed process does. */
  protected void beginUpload(String uri) {
    s3.createMultipartUpload(request -> request.bucket(BUCKET).key(keyOf(uri)));
  }

  /** The URIs below the test's prefix whose uploads were neither completed nor aborted. */
  protected List<String> unfinishedUploads() {
    return s3.listMultipartUploadsPaginator(request -> request.bucket(BUCKET)).uploads().stream()
        .map(upload -> "s3://" + BUCKET + "/" + upload.key())
        .filter(found -> found.startsWith(uri("")))
        .toList();
  }

  protected void delete(String uri) {
    s3.deleteObject(request -> request.bucket(BUCKET).key(keyOf(uri)));
  }

  protected Path download(String id) {
    Path folder = user.home().resolve("download-" + id);
    user.taorun("download", id, folder.toString()).ok();
    return folder;
  }

  protected void deleteJob(String id) {
    kubectl("delete", "job", id, "--cascade=foreground").ok();
  }

  private static String keyOf(String uri) {
    return uri.substring(("s3://" + BUCKET + "/").length());
  }
}
