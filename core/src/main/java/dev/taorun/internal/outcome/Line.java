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

  /** Reads the lines in order, and leaves out those that are never evidence. */
  static List<Line> read(List<String> texts, Observation job) {
    List<Line> lines = new ArrayList<>();
    boolean excused = false;
    boolean afterFrame = false;
    boolean chained = false;
    for (String whole : texts) {
      String text = whole.substring(0, Math.min(whole.length(), MAX_LENGTH));
      String bare = withoutWorker(text);
      boolean inTraceback = bare.startsWith("  ") || bare.startsWith("Traceback (");
      Line line = of(text, Signatures.find(whole, job), afterFrame, chained);
      if (!excused && !line.is(Kind.NOISE) && !line.is(Kind.EXCUSE)) {
        lines.add(line);
      }
      excused = line.is(Kind.EXCUSE) || (excused && inTraceback);
      afterFrame = bare.startsWith("  File \"") || (afterFrame && inTraceback);
      chained = CHAIN.matcher(text).find() || (chained && inTraceback);
    }
    return lines;
  }

  private static Line of(String text, Optional<Signature> signature, boolean afterFrame, boolean chained) {
    boolean raised =
        signature.filter(found -> found.kind().saysNothing()).isEmpty()
            && (EXCEPTION.matcher(text).find()
                || (afterFrame && CLASS_NAME.matcher(withoutWorker(text)).matches()));
    return new Line(text, signature, raised, raised && chained);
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
