package dev.taorun.internal.history;

import static java.util.Objects.requireNonNullElse;

import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Records;
import dev.taorun.model.JobId;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The groups that this machine knows. Each has a record, and perhaps a note of its last known
 * state.
 */
public final class GroupHistory {
  private static final String RECORD = ".json";
  private static final String NOTE = ".note";
  private static final String LOCK = ".lock";

  /** A file lock is held by the whole JVM, so its threads take one of these first. */
  private static final List<Object> STRIPES = Stream.generate(Object::new).limit(64).toList();

  private final Path folder;

  GroupHistory(Path home) {
    this.folder = home.resolve("groups");
  }

  public Optional<GroupRecord> find(JobId id) {
    return History.read(
        folder.resolve(id + RECORD),
        fields ->
            GroupRecord.decode(
                fields, Location.parse(fields.text("folder")), fields.findText("context")));
  }

  public List<JobId> ids() {
    return Stream.of(requireNonNullElse(folder.toFile().list(), new String[0]))
        .filter(name -> name.matches("[a-z][-a-z0-9]{0,60}[a-z0-9]\\.json"))
        .map(name -> new JobId(name.substring(0, name.length() - RECORD.length())))
        .toList();
  }

  public void add(GroupRecord group) {
    write(
        group.id() + RECORD,
        group
            .sharedFields()
            .put("folder", group.folder().toString())
            .putText("context", group.target().context()));
  }

  public Optional<Value> note(JobId id) {
    return History.read(folder.resolve(id + NOTE), fields -> fields.get("note"));
  }

  public void keepNote(JobId id, Value note) {
    write(id + NOTE, RecordFormat.versioned().put("note", note));
  }

  /** Runs the submit of a member while no other process of this machine submits the same one. */
  public void exclusively(JobId member, Runnable submit) {
    int stripe = Math.floorMod(member.value().hashCode(), STRIPES.size());
    synchronized (STRIPES.get(stripe)) {
      // Closing any channel of a file drops all of the process's locks on it, so each stripe has
      // its own.
      Path file = folder.resolve(LOCK + "-" + stripe);
      try (FileChannel lock =
          FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
        lock.lock();
        submit.run();
      } catch (IOException e) {
        throw History.unusable(e);
      }
    }
  }

  public void forget(JobId id) {
    try {
      Files.deleteIfExists(folder.resolve(id + NOTE));
      Files.deleteIfExists(folder.resolve(id + RECORD));
    } catch (IOException e) {
      throw History.unusable(e);
    }
  }

  private void write(String name, Fields fields) {
    try {
      AtomicFiles.write(folder.resolve(name), Records.encode(fields));
    } catch (IOException e) {
      throw History.unusable(e);
    }
  }
}
