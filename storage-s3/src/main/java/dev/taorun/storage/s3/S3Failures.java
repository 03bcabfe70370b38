package dev.taorun.storage.s3;

import dev.taorun.CredentialException;
import dev.taorun.StorageException;
import dev.taorun.TaorunException;
import dev.taorun.model.Location;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.security.cert.CertificateException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import software.amazon.awssdk.awscore.exception.AwsErrorDetails;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** The one place where the SDK's exceptions are translated into taorun's. */
final class S3Failures {
  private static final Set<String> BAD_CREDENTIALS =
      Set.of(
          "InvalidAccessKeyId",
          "SignatureDoesNotMatch",
          "ExpiredToken",
          "InvalidToken",
          "InvalidTokenId");
  private static final Set<String> PASSING =
      Set.of("RequestTimeout", "IncompleteBody", "NoSuchUpload", "BadDigest");

  /** A full store may still accept smaller objects, so this status does not count as an outage. */
  private static final int INSUFFICIENT_STORAGE = 507;

  private S3Failures() {}

  /**
   * Runs the call and translates its failure. {@code action} is the verb of the message, such as
   * "read" in "Cannot read s3://bucket/key".
   */
  static <T> T translating(String action, Location location, Supplier<T> call) {
    try {
      return call.get();
    } catch (S3Exception e) {
      throw translate("Cannot " + action + " " + location + ": ", e);
    } catch (SdkException | UncheckedIOException e) {
      throw unanswered("Cannot " + action + " " + location + ": ", e);
    } catch (IllegalArgumentException e) {
      throw StorageException.refused(
          "Cannot " + action + " " + location + ": " + e.getMessage(), e);
    }
  }

  static String codeOf(S3Exception failure) {
    return Optional.ofNullable(failure.awsErrorDetails())
        .map(AwsErrorDetails::errorCode)
        .orElse("HTTP " + failure.statusCode());
  }

  /** Translates a failure in which S3 itself said nothing. */
  private static StorageException unanswered(String prefix, RuntimeException failure) {
    List<Throwable> causes =
        Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause).toList();
    Throwable root = causes.get(causes.size() - 1);
    String detail = root instanceof IOException io ? IoErrors.describe(io) : root.getMessage();
    if (causes.stream().anyMatch(CertificateException.class::isInstance)) {
      return StorageException.refused(
          prefix
              + "the store's certificate is not trusted ("
              + detail
              + "). If a private authority signed it, set AWS_CA_BUNDLE or SSL_CERT_FILE to that authority's PEM file.",
          failure);
    }
    return StorageException.unreachable(
        prefix + "S3 could not be reached (" + detail + ")", failure);
  }

  private static TaorunException translate(String prefix, S3Exception failure) {
    Optional<AwsErrorDetails> details = Optional.ofNullable(failure.awsErrorDetails());
    String code = codeOf(failure);
    String said =
        code
            + details
                .map(AwsErrorDetails::errorMessage)
                .map(message -> " (" + message + ")")
                .orElse("");
    if (BAD_CREDENTIALS.contains(code)) {
      return new CredentialException(
          prefix
              + "S3 rejected the credentials with "
              + code
              + ". Check ACCESS_KEY and SECRET_KEY, or renew the AWS login.",
          failure);
    }
    boolean full = failure.statusCode() == INSUFFICIENT_STORAGE;
    if ((failure.statusCode() >= 500 && !full)
        || failure.isThrottlingException()
        || PASSING.contains(code)) {
      return StorageException.unreachable(prefix + said, failure);
    }
    String fix =
        switch (failure.statusCode()) {
          case 301, 400 -> ". Check AWS_REGION, S3_ENDPOINT_URL and the bucket's name.";
          case 401, 407 -> ". If a proxy is in the way, check the login in its URL in HTTPS_PROXY.";
          case 403 ->
              code.equals(ArchiveSearch.REFUSAL)
                  ? ". It is archived; restore it with 'aws s3api restore-object', and try again when that has finished."
                  : ". Check the credentials, and that they may use this bucket. A public bucket may belong in %s, and one that bills its readers in %s."
                      .formatted(S3Settings.ANONYMOUS, S3Settings.REQUESTER_PAYS);
          case 412 -> ". It was replaced while it was being read; try again.";
          default -> "";
        };
    return StorageException.refused(prefix + said + fix, failure);
  }
}
