package dev.taorun.internal.outcome;

import dev.taorun.internal.outcome.Signatures.Kind;
import dev.taorun.internal.outcome.Signatures.Signature;
import dev.taorun.spi.Observation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * One line of a log, and what it means.
 *
 * @param raised whether it names an exception
 * @param chained whether Python raised that exception while it handled the one before
 */
record Line(String text, Optional<Signature> signature, boolean raised, boolean chained) {
  private static final int MAX_LENGTH = 1000;
  private static final Pattern EXCEPTION = Pattern.compile(Signatures.EXCEPTION);

  /** What PyTorch and torchrun put before each line of a worker, such as {@code [rank3]: }. */
  private static final Pattern WORKER = Pattern.compile("^(\\[[a-z]+\\d+]:)+( |(?=\\S))");

  /** After the frames of a traceback, this is an exception whatever its name ends in. */
  private static final Pattern CLASS_NAME =
      Pattern.compile("([a-z_][\\w.]*\\.\\w+|[A-Z][a-z]+[A-Z]\\w*)(: .*)?");

  private static final Pattern CHAIN =
      Pattern.compile("During handling of the above exception|was the direct cause of the follow");

  /** Workers that print at once can glue an exception's name to the end of a source line. */
  private static final Pattern GLUED_NAME = Pattern.compile("\\)[A-Z]\\w+Error$");

  /** They can also part this name from its message, without which it says nothing. */
  private static final Pattern PARTED_NAME = Pattern.compile("(RuntimeError:? ?)+");

  /** Reads the lines in order, and leaves out those that are never evidence. */
  static List<Line> read(List<String> texts, Observation job) {
    List<Line> lines = new ArrayList<>();
    Context context = new Context();
    for (String whole : texts) {
      String text = whole.substring(0, Math.min(whole.length(), MAX_LENGTH));
      if (!withoutWorker(text).isBlank()) {
        context.next(text, Signatures.find(whole, job)).ifPresent(lines::add);
      }
    }
    return lines;
  }

  /** What the lines so far say about the next one. */
  private static final class Context {
    private boolean afterFrame;
    private boolean afterNoise;
    private boolean excused;
    private boolean chained;

    Optional<Line> next(String text, Optional<Signature> signature) {
      String bare = withoutWorker(text);
      boolean raised =
          signature.filter(found -> found.kind().saysNothing()).isEmpty() && isException(text);
      Line line = new Line(text, signature, raised, raised && chained);
      boolean noise = excused || line.is(Kind.NOISE) || line.is(Kind.EXCUSE);
      if (bare.startsWith("  ") || bare.startsWith("Traceback (")) {
        afterFrame |= bare.startsWith("  File \"");
      } else {
        afterFrame = false;
        chained = CHAIN.matcher(text).find();
        // What was raised in handling an exception that says nothing says no more.
        excused = line.is(Kind.EXCUSE) || (chained && afterNoise);
      }
      afterNoise = noise;
      return noise ? Optional.empty() : Optional.of(line);
    }

    private boolean isException(String text) {
      String bare = withoutWorker(text);
      boolean endsTraceback =
          afterFrame && (CLASS_NAME.matcher(bare).matches() || GLUED_NAME.matcher(bare).find());
      return (endsTraceback || EXCEPTION.matcher(text).find())
          && !PARTED_NAME.matcher(bare).matches();
    }
  }

  private static String withoutWorker(String text) {
    return WORKER.matcher(text).replaceFirst("");
  }

  /** The text without its worker's prefix. */
  String message() {
    return withoutWorker(text).strip();
  }

  boolean is(Kind kind) {
    return has(found -> found.kind() == kind);
  }

  boolean isEcho() {
    return has(found -> found.kind().isEcho());
  }

  boolean isCause() {
    return has(found -> found.kind().isCause());
  }

  boolean isExactCause() {
    return has(found -> found.kind().isCause() && !found.vague());
  }

  Optional<Crash> crash() {
    return Crash.in(text);
  }

  private boolean has(Predicate<Signature> test) {
    return signature.filter(test).isPresent();
  }
}
