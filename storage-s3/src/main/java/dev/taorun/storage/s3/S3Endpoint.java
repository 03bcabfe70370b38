package dev.taorun.storage.s3;

import dev.taorun.InvalidInputException;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import software.amazon.awssdk.profiles.ProfileProperty;
import software.amazon.awssdk.regions.Region;

/**
 * Where the store is, by the caller's variables and then by the profile, as the AWS CLI decides it.
 *
 * @param custom the URL of a store other than Amazon's, or of a private way to Amazon's
 * @param addressingStyle {@code path} or {@code virtual}, if the user chose one
 */
record S3Endpoint(Optional<URI> custom, Region region, Optional<String> addressingStyle) {
  private static final String FALLBACK_REGION = "us-east-1";

  static S3Endpoint of(S3Settings settings, AwsProfile profile) {
    boolean ignoresAws =
        settings
            .variable(S3Settings.IGNORE_ENDPOINTS)
            .or(() -> profile.property(ProfileProperty.IGNORE_CONFIGURED_ENDPOINT_URLS))
            .filter(Boolean::parseBoolean)
            .isPresent();
    Optional<URI> custom =
        settings
            .endpoint(ignoresAws)
            .map(text -> parse("S3_ENDPOINT_URL", text))
            .or(
                () ->
                    profile
                        .endpoint()
                        .filter(unused -> !ignoresAws)
                        .map(text -> parse("endpoint_url in " + profile, text)));
    Optional<String> style =
        settings
            .variable(S3Settings.ADDRESSING_STYLE)
            .or(() -> profile.property("s3.addressing_style"))
            .filter(text -> !text.equals("auto"));
    if (style.filter(text -> !text.matches("path|virtual")).isPresent()) {
      throw new InvalidInputException(S3Settings.ADDRESSING_STYLE, "must be path, virtual or auto");
    }
    String region =
        settings
            .region()
            .or(() -> profile.property(ProfileProperty.REGION))
            .orElse(FALLBACK_REGION);
    return new S3Endpoint(custom, Region.of(region), style);
  }

  boolean isAmazon() {
    return custom.isEmpty();
  }

  URI url() {
    return custom.orElseGet(() -> amazons("s3"));
  }

  /** The URL of one of Amazon's services in this region, which is what chooses its proxy. */
  URI amazons(String service) {
    return URI.create("https://" + service + "." + region.id() + ".amazonaws.com");
  }

  /**
   * Path style is the default with a custom endpoint, because few such hosts have a DNS name for
   * each bucket.
   */
  boolean pathStyle() {
    return addressingStyle.map("path"::equals).orElse(!isAmazon());
  }

  /** The variables from which a process without the profile gets this same endpoint. */
  Map<String, String> toVariables() {
    Map<String, String> variables = new HashMap<>(S3Settings.regionVariables(region.id()));
    custom.ifPresent(url -> variables.putAll(S3Settings.endpointVariables(url.toString())));
    addressingStyle.ifPresent(style -> variables.put(S3Settings.ADDRESSING_STYLE, style));
    return variables;
  }

  static URI parse(String setting, String text) {
    try {
      URI uri = new URI(text);
      if (uri.getHost() != null
          && uri.getUserInfo() == null
          && Set.of("http", "https").contains(String.valueOf(uri.getScheme()))) {
        return uri;
      }
    } catch (URISyntaxException e) {
      throw malformed(setting);
    }
    throw malformed(setting);
  }

  private static InvalidInputException malformed(String setting) {
    return new InvalidInputException(
        setting, "must be a URL with no login, such as https://minio.example:9000");
  }
}
