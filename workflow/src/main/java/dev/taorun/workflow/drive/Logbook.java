package dev.taorun.workflow.drive;

import dev.taorun.JobGroup;
import dev.taorun.model.JobState;
import dev.taorun.model.Value;
import dev.taorun.workflow.plan.Standing;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps a group's state, in one numbered record for each process that has had charge of it. The
 * highest number is in charge.
 *
 * <p>Taking charge needs no waiting. The newcomer creates the next record and then reads the last
 * one. The holder writes what it is about to do, and then looks for a next record before it does
 * it. So either the newcomer knows of a job, or that job is never submitted.
 */
public record Logbook(JobGroup group) {
  private static final Pattern NAME = Pattern.compile("driver-(\\d{1,9})\\.json");

  /** What a record holds until its owner has read the one before. */
  private static final Value CLAIM = Value.emptyMapping();

  /** The right to change the group, until another process takes it. */
  public record Charge(Logbook logbook, int number, Entry found) {
    /** Returns false if another process has taken charge, in which case nothing new may be done. */
    public boolean save(Standing standing) {
      return save(Entry.now(standing));
    }

    /** Says that the group needs a new driver. */
    void leave(Standing standing) {
      save(new Entry(standing, Optional.empty(), Optional.empty()));
    }

    private boolean save(Entry entry) {
      logbook.group.write(nameOf(number), EntryFormat.encode(entry));
      return logbook.group.read(nameOf(number + 1)).isEmpty();
    }
  }

  /** It changes nothing if the group has begun, as after a repeated submit. */
  public void begin(Standing standing) {
    group.create(nameOf(0), EntryFormat.encode(Entry.now(standing)));
  }

  public Charge takeCharge() {
    int number = newestNumber() + 1;
    while (!group.create(nameOf(number), CLAIM)) {
      number++;
    }
    return new Charge(this, number, readFrom(number - 1));
  }

  public Entry read() {
    return readFrom(newestNumber());
  }

  /** The state in which this machine last saw the group end, unless it has seen it go on since. */
  public Optional<Entry> notedEnd() {
    return group
        .note()
        .filter(note -> !note.equals(CLAIM))
        .map(note -> EntryFormat.decode(note, group.id()));
  }

  /** Lets a list, or a caller without credentials, tell how the group ended. */
  public Entry note(Entry entry) {
    Value note = entry.standing().state().hasEnded() ? EntryFormat.encode(entry) : CLAIM;
    if (!note.equals(group.note().orElse(CLAIM))) {
      group.keepNote(note);
    }
    return entry;
  }

  private Entry readFrom(int newest) {
    for (int number = newest; number >= 0; number--) {
      Optional<Value> stored = group.read(nameOf(number)).filter(record -> !record.equals(CLAIM));
      if (stored.isPresent()) {
        return EntryFormat.decode(stored.get(), group.id());
      }
    }
    // The submit was cut off, or the results were deleted.
    return new Entry(
        new Standing(
            JobState.UNKNOWN, "Its state is not in " + group.folder(), List.of(), Optional.empty()),
        Optional.empty(),
        Optional.empty());
  }

  private int newestNumber() {
    return group.recordNames().stream()
        .map(NAME::matcher)
        .filter(Matcher::matches)
        .mapToInt(name -> Integer.parseInt(name.group(1)))
        .max()
        .orElse(0);
  }

  private static String nameOf(int number) {
    return "driver-" + number + ".json";
  }
}
