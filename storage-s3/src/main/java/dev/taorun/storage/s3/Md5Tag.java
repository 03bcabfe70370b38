package dev.taorun.storage.s3;

import dev.taorun.spi.StoredObject;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.checksums.DefaultChecksumAlgorithm;
import software.amazon.awssdk.checksums.SdkChecksum;

/**
 * An ETag that may be the MD5 of an object, or the MD5 of its parts' MD5s.
 *
 * @param parts the number of parts, or 0 for an object that was uploaded at once
 */
record Md5Tag(String hex, int parts) {
  private static final Pattern FORM = Pattern.compile("\"?(\\p{XDigit}{32})(?:-(\\d{1,5}))?\"?");

  static Optional<Md5Tag> of(StoredObject object) {
    return object
        .version()
        .map(FORM::matcher)
        .filter(Matcher::matches)
        .map(
            tag ->
                new Md5Tag(
                    tag.group(1), tag.group(2) == null ? 0 : Integer.parseInt(tag.group(2))));
  }

  static SdkChecksum newDigest() {
    return SdkChecksum.forAlgorithm(DefaultChecksumAlgorithm.MD5);
  }

  boolean isOfParts() {
    return parts > 0;
  }

  /** Takes the MD5 of each part. An object that was uploaded at once counts as one part. */
  boolean matches(List<byte[]> digests) {
    SdkChecksum all = newDigest();
    digests.forEach(all::update);
    return hex.equalsIgnoreCase(
        HexFormat.of().formatHex(isOfParts() ? all.getChecksumBytes() : digests.get(0)));
  }
}
