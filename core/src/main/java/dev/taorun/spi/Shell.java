package dev.taorun.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.PlatformException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A bash on another machine, or in a container, that stays open for many requests. A platform that
 * is reached through {@code ssh} thus logs in once for each command of the user's.
 *
 * <p>It connects at the first request, and again after it has lost its connection. It is
 * thread-safe, and requests do not wait for each other's round trips.
 *
 * @since 0.2.0
 */
public final class Shell implements AutoCloseable {
  /** A server may lock out a client that fails too often. */
  private static final Duration RECONNECT_PAUSE = Duration.ofSeconds(3);

  private final String place;
  private final List<String> command;
  private final Map<String, String> environment;
  private @Nullable ShellConnection connection;
  private Deadline reconnection = Deadline.after(Duration.ZERO);

  /**
   * Starts nothing yet.
   *
   * @param place names the other end in messages
   * @param command starts a bash that reads its standard input, such as {@code ssh login bash -s}
   */
  public Shell(String place, List<String> command, Map<String, String> environment) {
    this.place = place;
    this.command = List.copyOf(command);
    this.environment = environment;
  }

  /** What a script printed, and how it ended. */
  public static final class Reply {
    private final int exitCode;
    private final byte[] output;
    private final String errors;

    Reply(int exitCode, byte[] output, String errors) {
      this.exitCode = exitCode;
      this.output = output;
      this.errors = errors;
    }

    public int exitCode() {
      return exitCode;
    }

    public byte[] bytes() {
      return output;
    }

    public String text() {
      return new String(output, UTF_8);
    }

    public String errors() {
      return errors;
    }

    /**
     * Returns this reply if the script succeeded. Otherwise it throws, with these words before the
     * script's errors.
     */
    public Reply orRefuse(String failure) {
      if (exitCode != 0) {
        throw PlatformException.refused(
            failure + ": " + (errors.isEmpty() ? "exit code " + exitCode : errors));
      }
      return this;
    }
  }

  /**
   * Runs bash text in a subshell. The text is in no file and no command line.
   *
   * @throws PlatformException if the other end does not answer
   */
  public Reply run(String script) {
    return run(script, Content.of(new byte[0]));
  }

  /**
   * As {@link #run(String)}, with a standard input. If the connection breaks, the script sees only
   * the start of it.
   */
  public Reply run(String script, Content input) {
    return connected().ask(script, input);
  }

  /**
   * The files at the other end, as a store for {@code file://} locations.
   *
   * @param root the folder that stands for {@code file:///}, with no slash at its end
   */
  public StorageBackend.Store files(String root) {
    return new ShellStore(this, root);
  }

  @Override
  public synchronized void close() {
    if (connection != null) {
      connection.close();
    }
  }

  private synchronized ShellConnection connected() {
    if (connection == null
        || (connection.isLost() && (connection.hasOpened() || reconnection.hasPassed()))) {
      reconnection = Deadline.after(RECONNECT_PAUSE);
      connection = new ShellConnection(place, ChildProcess.builder(command, environment));
    }
    return connection;
  }
}
