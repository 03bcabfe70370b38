package dev.taorun.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.taorun.model.StandardStreams;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * Writes data to standard output and everything else to standard error, both in UTF-8. All text
 * from jobs and clusters passes through here, so this class also keeps the control sequences in
 * that text from reaching a terminal.
 */
final class Terminal {
  private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x08\\x0B-\\x1F\\x7F-\\x9F]");

  /**
   * A log may use colours and redraw its own line, as progress bars do. Group 1 matches those
   * sequences, and all others are removed.
   */
  private static final Pattern LOG_CONTROL =
      Pattern.compile("(\\e\\[[0-9;]*[mK]|\\r)|\\e\\[[0-9;?]*[A-Za-z]|" + CONTROL);

  private final boolean inIsTerminal;
  private final OutputStream out;
  private final boolean outIsTerminal;
  private final OutputStream err;
  private final boolean errIsTerminal;
  private final Set<String> noted = ConcurrentHashMap.newKeySet();
  private int paintedLines;

  /** Thrown when the reader of standard output has closed it, as {@code head} does. */
  static final class ClosedException extends UncheckedIOException {
    ClosedException(IOException cause) {
      super(cause);
    }
  }

  Terminal(OutputStream out, boolean outIsTerminal, OutputStream err, boolean errIsTerminal) {
    this(false, out, outIsTerminal, err, errIsTerminal);
  }

  Terminal(
      boolean inIsTerminal,
      OutputStream out,
      boolean outIsTerminal,
      OutputStream err,
      boolean errIsTerminal) {
    this.inIsTerminal = inIsTerminal;
    this.out = new BufferedOutputStream(out, 1 << 16);
    this.outIsTerminal = outIsTerminal;
    this.err = err;
    this.errIsTerminal = errIsTerminal;
  }

  /** Whether a person both types and reads here. */
  boolean isInteractive() {
    return inIsTerminal && outIsTerminal;
  }

  /** The streams with nothing filtered, for a command that the user has asked to be attached to. */
  StandardStreams attached(Optional<StandardStreams.TerminalSize> size) {
    return new StandardStreams(System.in, out, err, size);
  }

  boolean showsProgress() {
    return errIsTerminal;
  }

  /**
   * Prints a result. Control characters are replaced with JSON escapes, so JSON output stays valid.
   */
  void print(String text) {
    write(visible(text) + "\n");
  }

  /** Prints a line of a job's log. The line is left unchanged unless it goes to a terminal. */
  void log(String label, String text) {
    if (!outIsTerminal) {
      write(label + text + "\n");
      return;
    }
    String tame =
        LOG_CONTROL.matcher(text).replaceAll(match -> requireNonNullElse(match.group(1), ""));
    String reset = tame.indexOf('\033') >= 0 ? "\033[0m" : "";
    write(label + tame.replace("\r", "\r" + label) + reset + "\n");
  }

  /** Asks on standard error, and reads the answer from standard input. No answer counts as no. */
  boolean confirm(String question) {
    flush();
    errWriter().append(question).append(" [y/N] ").flush();
    try {
      return requireNonNullElse(
              new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine(), "")
          .strip()
          .matches("(?i)y|yes");
    } catch (IOException e) {
      return false;
    }
  }

  /** Draws over the current line of standard error. */
  synchronized void redraw(String line) {
    errWriter().append('\r').append(visible(line)).append("\033[K").flush();
  }

  /** For warnings, which each job of a sweep would repeat. */
  void noteOnce(String message) {
    if (noted.add(message)) {
      note(message);
    }
  }

  /**
   * Replaces the lines that the last call drew on standard error, which must be a terminal. Long
   * lines are cut.
   */
  synchronized void repaint(List<String> lines) {
    PrintWriter screen = errWriter().append(erasure()).append("\033[?7l");
    lines.forEach(line -> screen.append(visible(line)).append('\n'));
    screen.append("\033[?7h").flush();
    paintedLines = lines.size();
  }

  private String erasure() {
    String moves = paintedLines == 0 ? "\r\033[K" : "\r\033[" + paintedLines + "A\033[J";
    paintedLines = 0;
    return moves;
  }

  void note(String message) {
    error("taorun: " + message);
  }

  /** Prints to standard error. It never throws, because there would be nowhere to report that. */
  synchronized void error(String message) {
    PrintStream forgiving = new PrintStream(out);
    forgiving.flush();
    errWriter()
        .append(errIsTerminal ? erasure() : "")
        .append(visible(message))
        .append('\n')
        .flush();
  }

  synchronized void flush() {
    try {
      out.flush();
    } catch (IOException e) {
      throw new ClosedException(e);
    }
  }

  PrintWriter outWriter() {
    return new PrintWriter(out, true, UTF_8);
  }

  PrintWriter errWriter() {
    return new PrintWriter(err, true, UTF_8);
  }

  private synchronized void write(String text) {
    try {
      out.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new ClosedException(e);
    }
  }

  private static String visible(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(match -> "\\\\u%04x".formatted((int) match.group().charAt(0)));
  }
}
