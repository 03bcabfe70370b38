package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Records;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.time.Instant;
import java.util.OptionalInt;

/**
 * How one rank ended. It is stored last, so its presence means that the rank's log is whole.
 *
 * @param exitCode empty if the rank was killed before it could tell
 * @param stopped whether it had been told to stop
 * @param report the wrapper's and the runner's words on a failure; may be empty
 */
public record ExitRecord(
    int rank,
    OptionalInt exitCode,
    boolean stopped,
    String report,
    Instant startedAt,
    Instant finishedAt) {
  /** A rank's exit code when its command succeeded and its outputs were not stored. */
  public static final int ONLY_UPLOAD_FAILED = 74;

  /** The code of the failure that stands for a record without an exit code. */
  public static final String KILLED = "Killed";

  public boolean succeeded() {
    return !stopped && exitCode.orElse(1) == 0;
  }

  public byte[] encode() {
    return Records.encode(
        ResultsLayout.versioned()
            .put("rank", rank)
            .put("exit_code", exitCode.isPresent() ? Value.of(exitCode.getAsInt()) : Value.ofNull())
            .put("stopped", Value.of(stopped))
            .put("report", report)
            .put("started_at", startedAt.toString())
            .put("finished_at", finishedAt.toString()));
  }

  public static ExitRecord decode(byte[] json, Location source) {
    return Records.decode(
        json,
        source.toString(),
        ResultsLayout.FORMAT_VERSION,
        fields ->
            new ExitRecord(
                fields.integer("rank"),
                fields.find("exit_code").stream().mapToInt(Values::integer).findFirst(),
                Values.flag(fields.get("stopped")),
                fields.text("report"),
                fields.instant("started_at"),
                fields.instant("finished_at")));
  }
}
