package dev.taorun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A {@code taorun serve} that a test started. */
public final class Server implements AutoCloseable {
  private static final Pattern LISTENING = Pattern.compile("listening on (\\S+)");

  private final Running process;
  private final URI url;

  /** Starts the packaged command. A test's server ends before the second compiler would pay off. */
  public Server(User operator, String... flags) {
    this(operator.with("TAORUN_JAVA_OPTS", "-XX:TieredStopAtLevel=1").start(serve(flags)));
  }

  public Server(Child process) {
    this((Running) process);
  }

  private Server(Running process) {
    this.process = process;
    Patiently.until(
        () -> assertThat(process.err()).containsPattern("listening on|Error|Exception"));
    this.url =
        URI.create(
            LISTENING
                .matcher(process.err())
                .results()
                .findFirst()
                .orElseThrow(() -> new AssertionError(process.err()))
                .group(1));
  }

  /** Starts one in a thread, for a test that neither signals the server nor reads its output. */
  public static Server inThisJvm(User operator, String... flags) {
    return new Server(new CommandThread(operator, serve(flags)));
  }

  private static String[] serve(String... flags) {
    return Stream.concat(Stream.of("serve", "--port", "0"), Stream.of(flags))
        .toArray(String[]::new);
  }

  public URI url() {
    return url;
  }

  /** Returns the process. A server from {@link #inThisJvm} has none. */
  public Child process() {
    return (Child) process;
  }

  /** The client of a user whose token is the name with {@code -token} after it. */
  public Api as(String user) {
    return new Api(url, Map.of("Authorization", "Bearer " + user + "-token"));
  }

  @Override
  public void close() {
    // A caller sees only a 500, so the reason would be lost with the server's log.
    if (process.err().contains("Fault in")) {
      System.err.println(process.err());
    }
    process.close();
  }
}
