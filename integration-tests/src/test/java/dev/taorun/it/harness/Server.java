package dev.taorun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A {@code taorun serve} that a test started. */
public final class Server implements AutoCloseable {
  private static final Pattern LISTENING = Pattern.compile("listening on (\\S+)");

  private final Child process;
  private final URI url;

  public Server(User operator, String... flags) {
    this(
        operator.start(
            Stream.concat(Stream.of("serve", "--port", "0"), Stream.of(flags))
                .toArray(String[]::new)));
  }

  public Server(Child process) {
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

  public URI url() {
    return url;
  }

  public Child process() {
    return process;
  }

  /** The client of a user whose token is the name with {@code -token} after it. */
  public Api as(String user) {
    return new Api(url, Map.of("Authorization", "Bearer " + user + "-token"));
  }

  @Override
  public void close() {
    process.close();
  }
}
