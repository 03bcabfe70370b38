package dev.taorun.model;

import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A place in a store, such as {@code scheme://bucket/day 1/a+b.png}. Unlike in a {@link
 * java.net.URI}, the path is opaque text: nothing in it is encoded, and {@code ?}, {@code #} and
 * {@code %} are ordinary characters.
 *
 * @param scheme chooses the storage backend
 * @param authority the bucket or host; empty for {@code file:///}
 * @param path what follows the slash after the authority
 */
public record Location(String scheme, String authority, String path) {
  private static final Pattern FORM =
      Pattern.compile("([A-Za-z][A-Za-z0-9+._-]*)://([^/]*)(?:/(.*))?", Pattern.DOTALL);

  /** Throws {@link IllegalArgumentException} unless the text starts with {@code scheme://}. */
  public static Location parse(String uri) {
    Matcher parts = FORM.matcher(uri);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "'" + uri + "' is not a URI; write it like s3://bucket/key or file:///folder/file");
    }
    return new Location(
        parts.group(1).toLowerCase(Locale.ROOT),
        parts.group(2),
        requireNonNullElse(parts.group(3), ""));
  }

  /** Whether this can only be a folder: it ends with a slash, or is the top of its store. */
  public boolean isFolder() {
    return path.isEmpty() || path.endsWith("/");
  }

  /** This location with a trailing slash. */
  public Location asFolder() {
    return isFolder() ? this : new Location(scheme, authority, path + "/");
  }

  /** The location at a relative path below this one. */
  public Location resolve(String relativePath) {
    return new Location(scheme, authority, asFolder().path + relativePath);
  }

  /** The path from this folder to a location below it. */
  public String relativize(Location descendant) {
    return descendant.path.substring(asFolder().path.length());
  }

  @Override
  public String toString() {
    return scheme + "://" + authority + "/" + path;
  }
}
