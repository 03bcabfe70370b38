package dev.taorun.storage.s3;

import dev.taorun.model.Location;
import dev.taorun.spi.RemoteUse;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.Variables;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The S3 settings in the caller's environment. This class does not load the SDK. */
record S3Settings(StorageContext context) {
  static final String ADDRESSING_STYLE = "S3_ADDRESSING_STYLE";
  static final String ANONYMOUS = "S3_ANONYMOUS_BUCKETS";
  static final String REQUESTER_PAYS = "S3_REQUESTER_PAYS_BUCKETS";
  static final String IGNORE_ENDPOINTS = "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS";
  static final String TOKEN_SERVICE = "AWS_ENDPOINT_URL_STS";
  static final String CA_BUNDLE = "AWS_CA_BUNDLE";
  private static final String VERIFY = "S3_VERIFY_CHECKSUMS";

  private static final Pattern SEPARATOR = Pattern.compile("[,\\s]+");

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
              ANONYMOUS,
              REQUESTER_PAYS,
              IGNORE_ENDPOINTS,
              CA_BUNDLE,
              VERIFY),
          Set.of(
              "ACCESS_KEY",
              "SECRET_KEY",
              "AWS_ACCESS_KEY_ID",
              "AWS_SECRET_ACCESS_KEY",
              "AWS_SESSION_TOKEN"));

  /** How the requests to a bucket are made. */
  enum Access {
    SIGNED,
    ANONYMOUS,
    /** Signed, and with the consent to be billed for them. */
    PAYING
  }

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

  /**
   * The endpoint that the variables name.
   *
   * @param ignoresAws whether the user has turned off the endpoints that AWS's own settings name
   */
  Optional<String> endpoint(boolean ignoresAws) {
    return ignoresAws
        ? variable("S3_ENDPOINT_URL")
        : variable("S3_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
  }

  /** Nobody can be billed for an anonymous request, so a bucket in both lists is paid for. */
  Access accessTo(Location location) {
    if (lists(REQUESTER_PAYS, location)) {
      return Access.PAYING;
    }
    return lists(ANONYMOUS, location) ? Access.ANONYMOUS : Access.SIGNED;
  }

  private boolean lists(String name, Location location) {
    return variable(name).stream()
        .flatMap(SEPARATOR::splitAsStream)
        .map(entry -> entry.replaceAll("^s3://|/$", ""))
        .anyMatch(bucket -> bucket.equals("*") || bucket.equals(location.authority()));
  }

  boolean verifiesChecksums() {
    return !variable(VERIFY).orElse("").matches("0|false");
  }

  /** The variables that every job gets. There are none unless taorun's own keys are set. */
  Variables given() {
    Map<String, String> plain = new HashMap<>(preferences());
    endpoint(variable(IGNORE_ENDPOINTS).filter(Boolean::parseBoolean).isPresent())
        .filter(url -> !url.contains("@"))
        .ifPresent(url -> plain.putAll(endpointVariables(url)));
    region().ifPresent(region -> plain.putAll(regionVariables(region)));
    return ownKeys().map(keys -> new Variables(plain, keys.toVariables())).orElse(Variables.NONE);
  }

  /** The settings that reach a job as they are. */
  Map<String, String> preferences() {
    Map<String, String> variables = new HashMap<>();
    Stream.of("S3_BUCKET_NAME", ADDRESSING_STYLE, ANONYMOUS, REQUESTER_PAYS, VERIFY)
        .forEach(name -> variable(name).ifPresent(value -> variables.put(name, value)));
    variable(TOKEN_SERVICE)
        .filter(url -> !url.contains("@"))
        .ifPresent(url -> variables.put(TOKEN_SERVICE, url));
    return variables;
  }

  static Map<String, String> endpointVariables(String url) {
    return Map.of("S3_ENDPOINT_URL", url, "AWS_ENDPOINT_URL", url);
  }

  static Map<String, String> regionVariables(String region) {
    return Map.of("AWS_REGION", region, "AWS_DEFAULT_REGION", region);
  }

  private Optional<Keys> keys(String idName, String secretName, Optional<String> token) {
    return variable(idName)
        .flatMap(id -> variable(secretName).map(secret -> new Keys(id, secret, token)));
  }
}
