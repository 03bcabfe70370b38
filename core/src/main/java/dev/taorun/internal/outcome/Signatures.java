package dev.taorun.internal.outcome;

import static java.util.stream.Collectors.joining;

import dev.taorun.model.FailureAnalysis.ErrorClass;
import dev.taorun.spi.Advisor.Advice;
import dev.taorun.spi.Bash;
import dev.taorun.spi.Observation;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The table of {@code signatures.txt}, whose header describes it. */
public final class Signatures {
  /**
   * The last line of a Python traceback, the first of a Java one, or the message of an uncaught C++
   * exception. Launchers and loggers put a prefix before it. Both grep -E and Java can read this.
   */
  static final String EXCEPTION =
      "(^|]: |\" )([A-Za-z_][A-Za-z0-9_]*(\\.|::))*[A-Za-z0-9_]*(Error|Exception|_error)(:|'|$)"
          + "|(] |]:|[0-9]: )([A-Za-z_][A-Za-z0-9_]*\\.)*[A-Za-z0-9_]+(Error|Exception): "
          + "|what\\(\\): +[^ ]";

  private static final Pattern SPECIAL = Pattern.compile("[.*+?(){}|$\\[]");
  private static final Pattern OR = Pattern.compile(";;");
  private static final Pattern AND = Pattern.compile("&&");
  private static final Pattern COLUMN = Pattern.compile("\\|");
  private static final List<Signature> TABLE =
      Bash.script(Signatures.class.getResourceAsStream("signatures.txt"))
          .lines()
          .map(Signatures::parse)
          .toList();

  enum Kind {
    NOISE,
    EXCUSE,
    HARMLESS,
    HARDWARE,
    INFRA,
    PROGRAM,
    RETRY,
    SUSPECT,
    SEQUEL,
    TIMEOUT,
    NOTICE,
    SECONDARY;

    boolean saysNothing() {
      return this == NOISE || this == EXCUSE || this == HARMLESS;
    }

    /** Whether the fault is in the rank that printed the line. */
    boolean isCause() {
      return this == HARDWARE || this == INFRA || this == PROGRAM;
    }

    /** Whether the line only shows that something went wrong on another rank. */
    boolean isEcho() {
      return this == TIMEOUT || this == NOTICE || this == SECONDARY;
    }
  }

  /** Texts that must all be on one line, as the table spells them and in lower case. */
  record Wording(List<String> texts, List<String> lowerCase) {
    boolean isIn(String lowerCaseLine) {
      return lowerCaseLine.contains(lowerCase.get(0))
          && lowerCase.stream().allMatch(lowerCaseLine::contains);
    }

    String pattern() {
      return texts.stream()
          .map(text -> SPECIAL.matcher(text).replaceAll("[$0]"))
          .collect(joining(".*"));
    }
  }

  /**
   * One row of the table.
   *
   * @param vague whether it is a symptom, which gives way to a more exact cause in the same log
   */
  record Signature(
      Kind kind, boolean vague, String condition, List<Wording> wordings, String suggestion) {
    Advice advice() {
      return new Advice(
          kind == Kind.PROGRAM || kind == Kind.SEQUEL
              ? ErrorClass.ERR_PROGRAM
              : ErrorClass.ERR_INFRA,
          suggestion);
    }

    /** Its place in the table, in which the echoes that say more come first. */
    int position() {
      return TABLE.indexOf(this);
    }

    boolean fits(String lowerCaseLine, Observation job) {
      for (Wording wording : wordings) {
        if (wording.isIn(lowerCaseLine)) {
          return appliesTo(job);
        }
      }
      return false;
    }

    private boolean appliesTo(Observation job) {
      if (condition.startsWith("sets:")) {
        return job.variableNames().contains(condition.substring("sets:".length()));
      }
      return condition.isEmpty() || job.gpuCount().equals(OptionalInt.of(0));
    }
  }

  private Signatures() {}

  static Optional<Signature> find(String line, Observation job) {
    String lowerCase = line.toLowerCase(Locale.ROOT);
    // Plain loops: every line of every failed rank comes through here.
    for (Signature signature : TABLE) {
      if (signature.fits(lowerCase, job)) {
        return Optional.of(signature);
      }
    }
    return Optional.empty();
  }

  /** For grep -iE: the lines that only blame a peer. */
  public static String secondaryPattern() {
    return patternOf(Kind::isEcho);
  }

  /** For grep -iE: the lines that say nothing. */
  public static String noisePattern() {
    return patternOf(kind -> kind.saysNothing() || kind == Kind.RETRY);
  }

  /** For grep -E: of the lines that remain, those that show a failure of the rank's own. */
  public static String ownErrorPattern() {
    String known = patternOf(kind -> kind.isCause() || kind == Kind.SUSPECT || kind == Kind.SEQUEL);
    return String.join("|", EXCEPTION, "[[:cntrl:]][A-Za-z_.]*Error:", Crash.CERTAIN, known);
  }

  private static String patternOf(Predicate<Kind> wanted) {
    return TABLE.stream()
        .filter(signature -> wanted.test(signature.kind()) && signature.condition().isEmpty())
        .flatMap(signature -> signature.wordings().stream())
        .map(Wording::pattern)
        .collect(joining("|"));
  }

  private static Signature parse(String row) {
    List<String> cells = cells(row, COLUMN).toList();
    String kind = cells.get(0).toUpperCase(Locale.ROOT);
    return new Signature(
        Kind.valueOf(kind.replace("?", "")),
        kind.endsWith("?"),
        cells.get(1),
        cells(cells.get(2), OR).map(Signatures::wording).toList(),
        cells.get(3));
  }

  private static Wording wording(String texts) {
    return new Wording(
        cells(texts, AND).toList(), cells(texts.toLowerCase(Locale.ROOT), AND).toList());
  }

  private static Stream<String> cells(String text, Pattern separator) {
    return separator.splitAsStream(text).map(String::strip);
  }
}
