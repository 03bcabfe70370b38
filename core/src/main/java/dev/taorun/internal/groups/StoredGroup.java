package dev.taorun.internal.groups;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.InvalidInputException;
import dev.taorun.StorageException;
import dev.taorun.internal.history.GroupRecord;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.submit.JobIds;
import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.JsonText;
import dev.taorun.internal.text.Records;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.internal.tracking.Jobs;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.JobId;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Content;
import dev.taorun.spi.Deposit;
import dev.taorun.spi.Origin;
import dev.taorun.spi.Platform;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A group's folder under the results root. docs/data.md has its layout. */
public final class StoredGroup {
  static final int FORMAT_VERSION = 1;

  private static final String HEADER = "group.json";
  private static final String REPRESENTATIVE = "representative.json";
  private static final String RECORDS = "records/";
  private static final int MAX_REMOTE_MEBIBYTES = 16;

  private final Jobs jobs;
  private final GroupRecord record;
  private final ResultsLayout layout;
  private @Nullable Map<String, String> deposited;

  StoredGroup(Jobs jobs, GroupRecord record) {
    this.jobs = jobs;
    this.record = record;
    this.layout = new ResultsLayout(record.folder());
  }

  /** Looks in the history, and then where another machine would have left the group. */
  public static Optional<StoredGroup> find(Jobs jobs, JobId id) {
    if (!JobIds.mayBeOfGroup(id) || jobs.history().knows(id)) {
      return Optional.empty();
    }
    Optional<GroupRecord> known = jobs.history().groups().find(id);
    Optional<GroupRecord> found =
        known
            .or(() -> jobs.scope().isPresent() ? byDeposit(jobs, id) : inDefaultRoot(jobs, id))
            .filter(group -> jobs.sees(group.target(), group.origin()));
    if (known.isEmpty()) {
      found.ifPresent(jobs.history().groups()::add);
    }
    return found.map(group -> new StoredGroup(jobs, group));
  }

  private static Optional<GroupRecord> inDefaultRoot(Jobs jobs, JobId id) {
    Stores stores = jobs.stores().forJob(Map::of);
    return jobs.settings()
        .defaultResultsRoot(stores)
        .filter(SpecTree::isUri)
        .map(root -> ResultsLayout.of(Location.parse(root), id).folder())
        .flatMap(folder -> describedIn(folder, id, jobs, stores));
  }

  /** Stored files do not prove who owns a group, but its deposit does. */
  private static Optional<GroupRecord> byDeposit(Jobs jobs, JobId id) {
    return jobs.scope().orElseThrow().targets().stream()
        .flatMap(
            target ->
                jobs
                    .sessions()
                    .open(target)
                    .findDeposit(id)
                    .filter(
                        deposit ->
                            jobs.sees(
                                target, new Origin(Optional.of(deposit.owner()), Optional.empty())))
                    .flatMap(
                        deposit ->
                            describedIn(
                                    deposit.folder(),
                                    id,
                                    jobs,
                                    jobs.stores().forJob(deposit::secrets))
                                .map(
                                    said ->
                                        new GroupRecord(
                                            id,
                                            target,
                                            Optional.of(deposit.owner()),
                                            deposit.folder(),
                                            said.createdAt(),
                                            said.labels())))
                    .stream())
        .findFirst();
  }

  private static Optional<GroupRecord> describedIn(
      Location folder, JobId id, Jobs jobs, Stores stores) {
    Optional<String> context = jobs.sessions().defaultTarget().context();
    return read(
            stores,
            new ResultsLayout(folder).record(HEADER),
            fields -> GroupRecord.decode(fields, folder, context))
        .map(
            said ->
                new GroupRecord(
                    id,
                    jobs.sessions().open(said.target()).target(),
                    said.owner(),
                    folder,
                    said.createdAt(),
                    said.labels()));
  }

  public GroupRecord record() {
    return record;
  }

  Jobs jobs() {
    return jobs;
  }

  Location root() {
    return layout.root();
  }

  Platform.Session session() {
    return jobs.sessions().open(record.target());
  }

  /** A remote caller's secrets, for as long as the platform holds them. */
  public synchronized Map<String, String> deposited() {
    if (deposited == null) {
      deposited =
          jobs.scope().isEmpty()
              ? Map.of()
              : session().findDeposit(record.id()).map(Deposit::secrets).orElse(Map.of());
    }
    return deposited;
  }

  synchronized void use(Map<String, String> secrets) {
    deposited = secrets;
  }

  public void withdrawSecrets() {
    if (record.owner().isPresent()) {
      session().withdrawDeposit(record.id());
    }
  }

  Stores stores() {
    return jobs.stores().forJob(this::deposited).forJob(session(), record.id());
  }

  public FrozenFile file() {
    return read(stores(), layout.record(HEADER), FrozenFile::decode)
        .orElseThrow(
            () ->
                StorageException.refused(
                    layout.record(HEADER) + " is gone, so the group cannot go on. Submit it again.",
                    null));
  }

  boolean createFile(FrozenFile file) {
    return create(layout.record(HEADER), file.addTo(record.sharedFields()));
  }

  void replaceFile(FrozenFile file) {
    stores().write(layout.record(HEADER), Records.encode(file.addTo(record.sharedFields())));
  }

  public Optional<JobId> representative() {
    return read(
        stores(), layout.record(REPRESENTATIVE), fields -> new JobId(fields.text("job_id")));
  }

  public JobId requireRepresentative() {
    JobId member =
        representative()
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "parent",
                        "%s is not a sweep that has completed. Wait for it, or name one of the jobs that 'taorun status %s' lists"
                            .formatted(record.id(), record.id())));
    new GroupMembers(this).locate(member);
    return member;
  }

  public void representBy(JobId member) {
    stores()
        .write(
            layout.record(REPRESENTATIVE),
            Records.encode(versioned().put("job_id", member.value())));
  }

  public List<String> recordNames() {
    Location folder = layout.record(RECORDS);
    return stores().list(folder).stream()
        .map(object -> folder.relativize(object.location()))
        .toList();
  }

  public Optional<Value> readRecord(String name) {
    return read(stores(), layout.record(RECORDS + name), fields -> fields.get("content"));
  }

  public void writeRecord(String name, Value content) {
    stores().write(layout.record(RECORDS + name), compactly(versioned().put("content", content)));
  }

  public boolean createRecord(String name, Value content) {
    return create(layout.record(RECORDS + name), versioned().put("content", content));
  }

  private boolean create(Location location, Fields fields) {
    return stores().of(location).create(location, Content.of(compactly(fields)));
  }

  private static byte[] compactly(Fields fields) {
    return JsonText.writeLine(fields.toValue()).getBytes(UTF_8);
  }

  private static Fields versioned() {
    return Fields.create().put("format_version", FORMAT_VERSION);
  }

  private static <T> Optional<T> read(
      Stores stores, Location location, Function<Fields, T> decoder) {
    return stores
        .of(location)
        .stat(location)
        .map(
            seen ->
                stores.readNewest(
                    seen,
                    object -> {
                      stores.requireSmall(location, object.size(), MAX_REMOTE_MEBIBYTES);
                      return stores.readUpTo(object, object.size());
                    }))
        .map(json -> Records.decode(json, location.toString(), FORMAT_VERSION, decoder));
  }
}
