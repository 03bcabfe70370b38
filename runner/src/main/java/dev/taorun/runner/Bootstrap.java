package dev.taorun.runner;

import static java.util.Objects.requireNonNull;

import dev.taorun.internal.protocol.ReportCode;
import dev.taorun.internal.protocol.RunnerProgram;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * Fetches the runner into a stock Java image, checks its digest and starts it.
 *
 * <p>This class is shipped alone, as one class file. It must therefore have no nested class, and
 * may use only the JDK and compile-time constants.
 */
public final class Bootstrap {
  /**
   * This is shorter than the wrapper's wait for a silent runner, so the user sees the real cause.
   */
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  private static final int TIMEOUT_MILLIS = 15_000;
  private static final long PAUSE_MILLIS = 1000;

  private Bootstrap() {}

  /** The arguments are the bundle's SHA-256, the main class, the plan and the scratch folder. */
  public static void main(String[] args)
      throws IOException, InterruptedException, ReflectiveOperationException {
    Path scratch = Path.of(args[3]);
    Path installed = scratch.resolve(RunnerProgram.UNPACKED_BUNDLE);
    try {
      // After a restart the runner is already installed, and the URL may have expired.
      if (!Files.isDirectory(installed)) {
        install(URI.create(System.getenv(RunnerProgram.BUNDLE_URL_VARIABLE)), args[0], installed);
      }
    } catch (IOException | IllegalStateException e) {
      System.err.println(e.getMessage());
      Files.writeString(
          scratch.resolve("control/failed"), "the runner could not be fetched: " + e.getMessage());
      Files.writeString(scratch.resolve("control/done"), "");
      // Exiting would only get this container restarted.
      Thread.sleep(Long.MAX_VALUE);
    }
    List<URL> classPath = new ArrayList<>();
    try (Stream<Path> elements = Files.list(installed)) {
      for (Path element : elements.sorted().toList()) {
        classPath.add(element.toUri().toURL());
      }
    }
    ClassLoader loader =
        new URLClassLoader(classPath.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
    Thread.currentThread().setContextClassLoader(loader);
    loader
        .loadClass(args[1])
        .getMethod("main", String[].class)
        .invoke(null, (Object) Arrays.copyOfRange(args, 2, args.length));
  }

  static void install(URI url, String sha256, Path target)
      throws IOException, InterruptedException {
    Path draft =
        Files.createTempDirectory(
            Files.createDirectories(requireNonNull(target.getParent())), "lib");
    byte[] bundle = fetchPatiently(url);
    if (!HexFormat.of().formatHex(digestOf(bundle)).equals(sha256)) {
      throw new IOException(
          "its SHA-256 is not the one that was submitted; delete .taorun/blobs/"
              + sha256
              + ".zip from the results root and submit again");
    }
    try (ZipInputStream zip = new ZipInputStream(new ByteArrayInputStream(bundle))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        Path file = draft.resolve(entry.getName());
        Files.createDirectories(requireNonNull(file.getParent()));
        Files.copy(zip, file);
      }
    }
    Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
  }

  private static byte[] fetchPatiently(URI url) throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      try {
        return fetch(url);
      } catch (IOException e) {
        if (Instant.now().isAfter(deadline)) {
          // The signed URL is a credential, so the message names only the host and the kind of
          // failure.
          throw new IOException(
              url.getAuthority()
                  + " cannot be reached from the pod ("
                  + e.getClass().getSimpleName()
                  + "); check the store's endpoint and any NetworkPolicy"
                  + ReportCode.OUTAGE);
        }
        Thread.sleep(PAUSE_MILLIS);
      }
    }
  }

  private static byte[] fetch(URI url) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) url.toURL().openConnection();
    connection.setConnectTimeout(TIMEOUT_MILLIS);
    connection.setReadTimeout(TIMEOUT_MILLIS);
    int code = connection.getResponseCode();
    if (code >= 300 && code < 500 && code != 429) {
      throw new IllegalStateException(
          url.getAuthority()
              + " answered HTTP "
              + code
              + ". The link may have expired while the job waited; submit again, or use an image that holds the runner");
    }
    try (InputStream body = connection.getInputStream()) {
      byte[] bytes = body.readAllBytes();
      if (bytes.length < connection.getContentLengthLong()) {
        throw new EOFException();
      }
      return bytes;
    }
  }

  private static byte[] digestOf(byte[] bytes) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(bytes);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java has SHA-256", e);
    }
  }
}
