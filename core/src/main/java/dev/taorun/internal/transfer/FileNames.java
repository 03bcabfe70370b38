package dev.taorun.internal.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Converts between paths and UTF-8 file names, whatever the locale is. Java encodes file names in
 * the locale's charset, which is ASCII in a minimal container image. The conversion goes through a
 * {@code file:} URI, which is the only way to reach a name's bytes.
 */
public final class FileNames {
  private static final Path ROOT = Path.of("/");

  private FileNames() {}

  /** The path with this name, absolute or relative. */
  public static Path path(String name) {
    if (isAscii(name)) {
      return Path.of(name);
    }
    StringBuilder uri = new StringBuilder("file:///");
    for (byte value : name.replaceAll("/+", "/").replaceFirst("^/", "").getBytes(UTF_8)) {
      uri.append(value == '/' ? "/" : "%" + HexFormat.of().toHexDigits(value));
    }
    Path absolute = Path.of(URI.create(uri.toString()));
    return name.startsWith("/") ? absolute : absolute.subpath(0, absolute.getNameCount());
  }

  /** The path's name, with slashes. */
  public static String name(Path path) {
    String name = path.toString();
    if (isAscii(name) && name.indexOf('?') < 0) {
      return name.replace(File.separatorChar, '/');
    }
    String absolute = ROOT.resolve(path).toUri().getPath().replaceFirst("(?<=.)/\\z", "");
    return path.isAbsolute() ? absolute : absolute.substring(1);
  }

  private static boolean isAscii(String text) {
    return text.chars().allMatch(character -> character < 0x80);
  }
}
