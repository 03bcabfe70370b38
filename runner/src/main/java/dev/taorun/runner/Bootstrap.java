package dev.taorun.runner;

import static java.util.Objects.requireNonNull;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.protocol.ReportCode;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Network;
import dev.taorun.spi.Proxies;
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
import java.security.cert.CertificateException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * Fetches the runner into a stock Java image, checks its digest and starts it.
 *
 * <p>This class is shipped as a class file, without its jar. It may use only the JDK, compile-time
 * constants and {@link RunnerProvider#bootstrapLibrary}.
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
        install(bundle(System.getenv()), args[0], installed);
      }
    } catch (IOException | IllegalStateException | InvalidInputException e) {
      System.err.println(e.getMessage());
      // The wrapper reads this file as soon as it exists.
      Files.move(
          Files.writeString(
              scratch.resolve("control/failed.draft"),
              "the runner could not be fetched: " + e.getMessage()),
          scratch.resolve("control/failed"),
          StandardCopyOption.ATOMIC_MOVE);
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

  private static byte[] bundle(Map<String, String> variables)
      throws IOException, InterruptedException {
    String file = variables.get(RunnerProgram.BUNDLE_FILE_VARIABLE);
    return file != null
        ? Files.readAllBytes(
            Path.of(variables.getOrDefault(Launch.Sidecar.FILE_ROOT_VARIABLE, ""), file))
        : fetchPatiently(
            URI.create(requireNonNull(variables.get(RunnerProgram.BUNDLE_URL_VARIABLE))),
            Network.of(variables));
  }

  private static void install(byte[] bundle, String sha256, Path target) throws IOException {
    // What an earlier try left in the draft is part of the same bundle.
    Path draft = Files.createDirectories(Path.of(target + ".draft"));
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
        Files.copy(zip, file, StandardCopyOption.REPLACE_EXISTING);
      }
    }
    Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
  }

  private static byte[] fetchPatiently(URI url, Network network)
      throws IOException, InterruptedException {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (true) {
      try {
        return fetch(url, network);
      } catch (IOException e) {
        if (e.getCause() instanceof CertificateException) {
          throw new IOException(
              "the pod does not trust the certificate of "
                  + url.getAuthority()
                  + " ("
                  + e.getMessage()
                  + "); submit the job with its authority's PEM file in "
                  + Network.AUTHORITIES_VARIABLE);
        }
        if (Instant.now().isAfter(deadline)) {
          // The signed URL is a credential, so the message names only the host and the kind of
          // failure.
          throw new IOException(
              url.getAuthority()
                  + " cannot be reached from the pod"
                  + network.proxyFor(url).map(Bootstrap::wayThrough).orElse("")
                  + " ("
                  + e.getClass().getSimpleName()
                  + "); check the store's endpoint, "
                  + RunnerProgram.PROXY_VARIABLE
                  + " and any NetworkPolicy"
                  + ReportCode.OUTAGE);
        }
        Thread.sleep(PAUSE_MILLIS);
      }
    }
  }

  private static String wayThrough(URI proxy) {
    return " through the proxy " + proxy.getHost() + ":" + Proxies.portOf(proxy);
  }

  private static byte[] fetch(URI url, Network network) throws IOException {
    HttpURLConnection connection = network.open(url);
    connection.setConnectTimeout(TIMEOUT_MILLIS);
    connection.setReadTimeout(TIMEOUT_MILLIS);
    int code = connection.getResponseCode();
    if (code == HttpURLConnection.HTTP_PROXY_AUTH) {
      throw new IllegalStateException(
          "the pod's proxy asks for a login; give it in the URL in "
              + RunnerProgram.PROXY_VARIABLE);
    }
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
