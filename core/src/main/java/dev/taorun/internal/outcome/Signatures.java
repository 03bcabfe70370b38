package dev.taorun.internal.outcome;

import static java.util.stream.Collectors.joining;

import dev.taorun.model.FailureAnalysis.ErrorClass;
import dev.taorun.spi.Bash;
import dev.taorun.spi.Observation;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/** The table of {@code signatures.txt}. */
public final class Signatures {
  /** The last line of a Python traceback, or the first of a Java one. In grep -E's syntax. */
  public static final String EXCEPTION =
      "(^|[[:cntrl:]]|]: |\" |instance of ')([A-Za-z_][A-Za-z0-9_]*(\\.|::))*[A-Za-z0-9_]*(Error|Exception|_error)(:|'|$)";

  private static final Pattern SPECIAL = Pattern.compile("[^\\w /:]");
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
    HARDWARE,
    INFRA,
    PROGRAM,
    SECONDARY
  }

  /** It fits a line that holds every text of any one alternative. */
  record Signature(
      Kind kind, String condition, List<List<String>> alternatives, String suggestion) {
    ErrorClass errorClass() {
      return kind == Kind.PROGRAM ? ErrorClass.ERR_PROGRAM : ErrorClass.ERR_INFRA;
    }

    boolean fits(String lowerCaseLine, Observation job) {
      for (List<String> texts : alternatives) {
        if (lowerCaseLine.contains(texts.get(0))
            && texts.stream().allMatch(lowerCaseLine::contains)) {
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
    return patternOf(Kind.SECONDARY);
  }

  /** For grep -iE: the lines that say nothing. */
  public static String noisePattern() {
    return patternOf(Kind.NOISE);
  }

  private static String patternOf(Kind kind) {
    return TABLE.stream()
        .filter(signature -> signature.kind() == kind)
        .flatMap(signature -> signature.alternatives().stream())
        .map(
            texts ->
                texts.stream()
                    .map(text -> SPECIAL.matcher(text).replaceAll("."))
                    .collect(joining(".*")))
        .collect(joining("|"));
  }

  private static Signature parse(String row) {
    List<String> cells = cells(row, COLUMN);
    List<List<String>> alternatives =
        cells(cells.get(2).toLowerCase(Locale.ROOT), OR).stream()
            .map(texts -> cells(texts, AND))
            .toList();
    return new Signature(
        Kind.valueOf(cells.get(0).toUpperCase(Locale.ROOT)),
        cells.get(1),
        alternatives,
        cells.get(3));
  }

  private static List<String> cells(String text, Pattern separator) {
    return separator.splitAsStream(text).map(String::strip).toList();
  }
}
