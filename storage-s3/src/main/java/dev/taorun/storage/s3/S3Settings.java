package dev.taorun.storage.s3;

import dev.taorun.InvalidInputException;
import dev.taorun.spi.RemoteUse;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.Variables;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The S3 settings in the caller's environment. This class does not load the SDK. */
record S3Settings(StorageContext context) {
  private static final String ADDRESSING_STYLE = "S3_ADDRESSING_STYLE";
  private static final String VERIFY = "S3_VERIFY_CHECKSUMS";

  static final RemoteUse REMOTE_USE =
      new RemoteUse(
          Set.of(
              "S3_ENDPOINT_URL",
              "AWS_ENDPOINT_URL_S3",
              "AWS_ENDPOINT_URL",
              "S3_BUCKET_NAME",
              "AWS_REGION",
              "AWS_DEFAULT_REGION",
              "CLOUD_REGION",
              ADDRESSING_STYLE,
              VERIFY),
          Set.of(
              "ACCESS_KEY",
              "SECRET_KEY",
              "AWS_ACCESS_KEY_ID",
              "AWS_SECRET_ACCESS_KEY",
              "AWS_SESSION_TOKEN"));

  /** An access key, a secret key, and for temporary ones a session token. */
  record Keys(String id, String secret, Optional<String> sessionToken) {
    /** Gives the keys under both taorun's names and AWS's, so that any tool in a job finds them. */
    Map<String, String> toVariables() {
      Map<String, String> variables =
          new HashMap<>(
              Map.of(
                  "ACCESS_KEY",
                  id,
                  "SECRET_KEY",
                  secret,
                  "AWS_ACCESS_KEY_ID",
                  id,
                  "AWS_SECRET_ACCESS_KEY",
                  secret));
      sessionToken.ifPresent(token -> variables.put("AWS_SESSION_TOKEN", token));
      return variables;
    }

    @Override
    public String toString() {
      return "Keys";
    }
  }

  Optional<String> variable(String... names) {
    return Stream.of(names)
        .flatMap(name -> context.variable(name).stream())
        .map(String::strip)
        .findFirst();
  }

  Optional<String> bucket() {
    return variable("S3_BUCKET_NAME");
  }

  Optional<String> region() {
    return variable("AWS_REGION", "AWS_DEFAULT_REGION", "CLOUD_REGION");
  }

  /** The keys in {@code ACCESS_KEY} and {@code SECRET_KEY}. */
  Optional<Keys> ownKeys() {
    // A session token belongs to the AWS_* keys, so do not use it if those are different keys.
    boolean sameAsAws =
        variable("AWS_ACCESS_KEY_ID")
            .map(id -> variable("ACCESS_KEY").equals(Optional.of(id)))
            .orElse(true);
    return keys(
        "ACCESS_KEY", "SECRET_KEY", variable("AWS_SESSION_TOKEN").filter(token -> sameAsAws));
  }

  Optional<Keys> awsKeys() {
    return keys("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", variable("AWS_SESSION_TOKEN"));
  }

  Optional<URI> endpoint() {
    return endpointText()
        .map(
            text -> {
              try {
                URI uri = new URI(text);
                if (uri.getHost() != null
                    && uri.getUserInfo() == null
                    && Set.of("http", "https").contains(String.valueOf(uri.getScheme()))) {
                  return uri;
                }
              } catch (URISyntaxException e) {
                throw badEndpoint();
              }
              throw badEndpoint();
            });
  }

  /**
   * Path style is the default with a custom endpoint, because few such hosts have a DNS name for
   * each bucket.
   */
  boolean pathStyle() {
    return switch (variable(ADDRESSING_STYLE).orElse("auto")) {
      case "path" -> true;
      case "virtual" -> false;
      case "auto" -> endpointText().isPresent();
      default -> throw new InvalidInputException(ADDRESSING_STYLE, "must be path, virtual or auto");
    };
  }

  boolean verifiesChecksums() {
    return !variable(VERIFY).orElse("").matches("0|false");
  }

  /** The variables that every job gets. There are none unless taorun's own keys are set. */
  Variables given() {
    return ownKeys()
        .map(keys -> new Variables(whereabouts(), keys.toVariables()))
        .orElse(Variables.NONE);
  }

  /** The settings that are not secret. */
  Map<String, String> whereabouts() {
    Map<String, String> variables = new HashMap<>();
    endpointText()
        .filter(url -> !url.contains("@"))
        .ifPresent(
            url -> variables.putAll(Map.of("S3_ENDPOINT_URL", url, "AWS_ENDPOINT_URL", url)));
    region().ifPresent(region -> variables.putAll(regionVariables(region)));
    Stream.of("S3_BUCKET_NAME", ADDRESSING_STYLE, VERIFY)
        .forEach(name -> variable(name).ifPresent(value -> variables.put(name, value)));
    return variables;
  }

  static Map<String, String> regionVariables(String region) {
    return Map.of("AWS_REGION", region, "AWS_DEFAULT_REGION", region);
  }

  private Optional<String> endpointText() {
    return variable("S3_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
  }

  private Optional<Keys> keys(String idName, String secretName, Optional<String> token) {
    return variable(idName)
        .flatMap(id -> variable(secretName).map(secret -> new Keys(id, secret, token)));
  }

  private static InvalidInputException badEndpoint() {
    return new InvalidInputException(
        "S3_ENDPOINT_URL", "must be a URL with no login, such as https://minio.example:9000");
  }
}
