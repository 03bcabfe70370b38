package dev.taorun.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.PlatformException;
import dev.taorun.model.Durations;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;

/**
 * One process behind a {@link Shell}. {@code shell.sh} is the other end, and describes the
 * protocol.
 */
final class ShellConnection {
  private static final String SERVER = Bash.script(Shell.class.getResourceAsStream("shell.sh"));

  /** This leaves time to type a second factor, and for a busy scheduler to answer. */
  private static final Duration LONGEST_SILENCE = Duration.ofMinutes(3);

  private static final Pattern REFUSAL =
      Pattern.compile("Permission denied|Host key verification failed");

  private final String place;
  private final String token = UUID.randomUUID().toString();
  private final Process process;
  private final CompletableFuture<Shell.Reply> greeting = new CompletableFuture<>();
  private final CompletableFuture<String> lastWords = new CompletableFuture<>();
  private final Queue<CompletableFuture<Shell.Reply>> awaited = new ConcurrentLinkedQueue<>();
  private final Object sending = new Object();
  private volatile Deadline silence = Deadline.after(LONGEST_SILENCE);

  ShellConnection(String place, ProcessBuilder command) {
    this.place = place;
    try {
      process = command.start();
    } catch (IOException e) {
      throw PlatformException.refused("Cannot reach " + place + ": " + IoErrors.describe(e), e);
    }
    awaited.add(greeting);
    Parallel.daemon("taorun-shell", this::readReplies);
    Parallel.daemon("taorun-shell-errors", this::readErrors);
    send("{\ntoken=" + token + "\n" + SERVER + "exit\n}\n", Content.of(new byte[0]));
  }

  boolean hasOpened() {
    return greeting.isDone();
  }

  boolean isLost() {
    return lastWords.isDone();
  }

  Shell.Reply ask(String script, Content input) {
    if (await(greeting).isEmpty() || isLost()) {
      String why = "Cannot reach " + place + ": " + lastWords.join();
      throw REFUSAL.matcher(why).find()
          ? PlatformException.refused(why)
          : PlatformException.unreachable(why, null);
    }
    CompletableFuture<Shell.Reply> reply = new CompletableFuture<>();
    synchronized (sending) {
      awaited.add(reply);
      send(input.size() + " " + script + "\0", input);
      if (input.size() > 0) {
        // BusyBox's head reads ahead, and would swallow the next request.
        await(reply);
      }
    }
    return await(reply)
        .orElseThrow(
            () ->
                PlatformException.unanswered(
                    "Lost the connection to " + place + ": " + lastWords.join(), null));
  }

  void close() {
    process.destroy();
  }

  /** Half a request cannot be taken back, so any failure ends the connection. */
  private void send(String header, Content input) {
    OutputStream requests = process.getOutputStream();
    try (InputStream data = input.open(0, input.size())) {
      requests.write(header.getBytes(UTF_8));
      if (data.transferTo(requests) != input.size()) {
        throw new EOFException("the data ended early");
      }
      requests.flush();
      silence = Deadline.after(LONGEST_SILENCE);
    } catch (IOException e) {
      hangUp(IoErrors.describe(e));
    } catch (RuntimeException e) {
      hangUp("a request was given up");
      throw e;
    }
  }

  /** A process that has died gets a moment to say why, since its own words are the better ones. */
  private void hangUp(String why) {
    lastWords.completeOnTimeout(why, 1, TimeUnit.SECONDS).join();
    close();
  }

  /** The result is empty if the connection was lost first. */
  private Optional<Shell.Reply> await(CompletableFuture<Shell.Reply> reply) {
    try {
      while (!reply.isDone() && !isLost()) {
        try {
          reply.get(100, TimeUnit.MILLISECONDS);
        } catch (TimeoutException e) {
          if (silence.hasPassed()) {
            hangUp("no answer for " + Durations.format(LONGEST_SILENCE));
          }
        }
      }
      return reply.isDone() ? Optional.of(reply.get()) : Optional.empty();
    } catch (ExecutionException e) {
      throw new IllegalStateException("no reply ever fails", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw PlatformException.unanswered("Interrupted while waiting for " + place + ".", e);
    }
  }

  private void readReplies() {
    try (InputStream replies = process.getInputStream()) {
      Fields fields = new Fields(replies, ("\0" + token).getBytes(UTF_8));
      while (true) {
        byte[] output = fields.next();
        String[] end = new String(fields.next(), UTF_8).split(" ", 2);
        silence = Deadline.after(LONGEST_SILENCE);
        awaited
            .remove()
            .complete(new Shell.Reply(Integer.parseInt(end[0]), output, end[1].strip()));
      }
    } catch (IOException e) {
      hangUp("the connection has ended");
    }
  }

  /**
   * Only the program that connects writes here. Its last lines say why it ended, and the others may
   * be a banner.
   */
  private void readErrors() {
    try (InputStream errors = process.getErrorStream()) {
      List<String> lines = new String(errors.readAllBytes(), UTF_8).strip().lines().toList();
      if (!lines.isEmpty()) {
        lastWords.complete(
            String.join(" ", lines.subList(Math.max(0, lines.size() - 2), lines.size())));
      }
    } catch (IOException e) {
      lastWords.complete(IoErrors.describe(e));
    }
  }

  /** Cuts a stream at each occurrence of a mark, whose first byte occurs in it only once. */
  private static final class Fields {
    private final InputStream input;
    private final byte[] mark;
    private final byte[] block = new byte[1 << 16];
    private int position;
    private int limit;

    Fields(InputStream input, byte[] mark) {
      this.input = input;
      this.mark = mark;
    }

    byte[] next() throws IOException {
      ByteArrayOutputStream field = new ByteArrayOutputStream();
      int matched = 0;
      while (matched < mark.length) {
        if (position == limit) {
          position = 0;
          limit = input.read(block);
        }
        if (limit < 0) {
          throw new EOFException();
        }
        int start = position;
        while (position < limit && matched < mark.length) {
          byte next = block[position++];
          matched = next == mark[matched] ? matched + 1 : (next == mark[0] ? 1 : 0);
        }
        field.write(block, start, position - start);
      }
      return Arrays.copyOf(field.toByteArray(), field.size() - mark.length);
    }
  }
}
