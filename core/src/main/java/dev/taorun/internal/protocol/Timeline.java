package dev.taorun.internal.protocol;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The history of one rank's outputs during one attempt, as far back as a restore can need it.
 *
 * @param settled the newest moment that the rank knows can be restored. Objects that only earlier
 *     moments need may have been deleted
 * @param succeeded whether the command has exited 0 of its own accord
 * @param entries the number of entries in the newest inventory, so that a reader can refuse one
 *     that is too large before it loads it
 * @param sightings the rank's sightings, the oldest first; never empty
 */
public record Timeline(
    Run run, long settled, boolean succeeded, int entries, List<Sighting> sightings) {
  /** The time that stands for the state in which a rank starts. */
  public static final long START = 0;

  /** The time of a rank's last pass, whose inventory stays valid for ever. */
  public static final long END = Long.MAX_VALUE;

  /**
   * Limits the sightings that are kept while no new moment can be restored, as when saves come
   * faster than uploads.
   */
  private static final int MAX_UNFIT_SIGHTINGS = 10;

  /**
   * The rank and the attempt that a timeline belongs to, with the job's settings.
   *
   * @param resumedFrom the earlier jobs whose outputs the job started with
   */
  public record Run(
      int rank,
      int attempt,
      long startedAt,
      OutputRules rules,
      List<StoredOutput> outputs,
      List<Location> resumedFrom) {
    public boolean startedEmpty() {
      return attempt == 1 && resumedFrom.isEmpty();
    }
  }

  public static Timeline begin(Run run, int entries, List<Sighting.Mark> restored) {
    return new Timeline(
        run,
        START,
        false,
        entries,
        List.of(new Sighting(0, START, START, restored, List.of(), List.of())));
  }

  public int rank() {
    return run.rank();
  }

  public Sighting newest() {
    return sightings.get(sightings.size() - 1);
  }

  /** Whether the rank's last upload is over. */
  public boolean hasEnded() {
    return newest().until() == END;
  }

  /** The first sighting that reaches this time, or the newest if none does. */
  public Sighting at(long time) {
    return sightings.stream().filter(seen -> seen.until() >= time).findFirst().orElse(newest());
  }

  /** Adds a sighting. If it shows no change, the newest sighting is extended instead. */
  public Timeline and(Sighting seen, int size, boolean hasSucceeded) {
    Sighting last = newest();
    List<Sighting> all = new ArrayList<>(sightings);
    long until = Math.max(seen.until(), last.until());
    if (seen.inventory() == last.inventory() && seen.pending().equals(last.pending())) {
      all.set(all.size() - 1, last.lasting(until));
    } else {
      all.add(seen.lasting(until));
    }
    return new Timeline(run, settled, hasSucceeded, size, all);
  }

  /**
   * Drops the sightings that no restore can choose.
   *
   * @param fit the newest moment that can be restored
   * @param judged the newest moment that all ranks have reached. The moments between {@code fit}
   *     and this one cannot be restored
   */
  public Timeline settledAt(long fit, long judged) {
    int first = sightings.indexOf(at(fit));
    int rest = Math.max(first + 1, sightings.indexOf(at(judged)) - MAX_UNFIT_SIGHTINGS);
    return new Timeline(
        run,
        fit,
        succeeded,
        entries,
        Stream.concat(Stream.of(sightings.get(first)), sightings.stream().skip(rest)).toList());
  }

  public byte[] encode() {
    return Records.encode(
        ResultsLayout.versioned()
            .put("rank", run.rank())
            .put("attempt", run.attempt())
            .put("started_at", run.startedAt())
            .put("rules", run.rules().encode())
            .putList("outputs", run.outputs(), StoredOutput::encode)
            .putList("resumed_from", run.resumedFrom(), folder -> Value.of(folder.toString()))
            .put("settled", settled)
            .put("succeeded", Value.of(succeeded))
            .put("entries", entries)
            .putList("sightings", sightings, Sighting::encode));
  }

  public static Timeline decode(byte[] json, Location source) {
    return Records.decode(json, source.toString(), ResultsLayout.FORMAT_VERSION, Timeline::decode);
  }

  private static Timeline decode(Fields fields) {
    List<Sighting> sightings = fields.list("sightings", Sighting::decode);
    if (sightings.isEmpty()) {
      throw new IllegalArgumentException("'sightings' is empty");
    }
    return new Timeline(
        new Run(
            fields.integer("rank"),
            fields.integer("attempt"),
            fields.number("started_at"),
            OutputRules.decode(fields.get("rules")),
            fields.list("outputs", StoredOutput::decode),
            fields.list("resumed_from", folder -> Location.parse(Values.text(folder)))),
        fields.number("settled"),
        Values.flag(fields.get("succeeded")),
        fields.integer("entries"),
        sightings);
  }
}
