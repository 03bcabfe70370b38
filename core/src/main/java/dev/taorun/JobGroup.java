package dev.taorun;

import static java.util.stream.Collectors.toMap;

import dev.taorun.internal.groups.GroupMembers;
import dev.taorun.internal.groups.GroupRemoval;
import dev.taorun.internal.groups.StoredGroup;
import dev.taorun.internal.groups.Thawer;
import dev.taorun.internal.history.GroupHistory;
import dev.taorun.internal.plugin.Sessions;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.submit.JobIds;
import dev.taorun.internal.submit.Submitter;
import dev.taorun.model.Caller;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Location;
import dev.taorun.model.Target;
import dev.taorun.model.Value;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A stored group: a file, small records under the results root, and member jobs whose ids derive
 * from the group's. It is thread-safe.
 *
 * @since 0.2.0
 */
public final class JobGroup {
  private final Taorun taorun;
  private final JobGroups groups;
  private final StoredGroup stored;
  private final Map<String, String> secrets;

  JobGroup(Taorun taorun, JobGroups groups, StoredGroup stored, Map<String, String> secrets) {
    this.taorun = taorun;
    this.groups = groups;
    this.stored = stored;
    this.secrets = secrets;
  }

  public JobId id() {
    return stored.record().id();
  }

  public Target target() {
    return stored.record().target();
  }

  /** The remote caller who submitted it. */
  public Optional<String> owner() {
    return stored.record().owner();
  }

  public Location folder() {
    return stored.record().folder();
  }

  public Instant createdAt() {
    return stored.record().createdAt();
  }

  public Map<String, String> labels() {
    return stored.record().labels();
  }

  /**
   * The facade through which to follow the members. For a remote caller, it has the group's
   * credentials.
   */
  public Taorun client() {
    Caller caller = groups.admission().caller();
    if (!caller.isRemote()) {
      return taorun;
    }
    Caller.Builder equipped = caller.toBuilder();
    stored.deposited().forEach(equipped::secret);
    caller.secrets().forEach(equipped::secret);
    return taorun.viewOf(equipped.build());
  }

  /** The file as it is stored, with tokens in place of its secrets and paths. */
  public JobFile submitted() {
    return JobFile.of(stored.file().keys(), UnaryOperator.identity());
  }

  /**
   * The file, with its secrets and with local copies of its workdirs and spec files.
   *
   * @throws InvalidInputException if a secret is not at hand, or this facade would submit to
   *     another cluster
   */
  public JobFile file() {
    Sessions sessions = groups.admission().jobs().sessions();
    Target here =
        sessions
            .open(
                new Target(
                    target().platform(), sessions.defaultTarget().context(), target().namespace()))
            .target();
    if (!here.equals(target())) {
      throw new InvalidInputException(
          "--context",
          "%s runs on %s, not on %s; name its context".formatted(id(), target(), here));
    }
    JobFile file =
        JobFile.of(new Thawer(stored, secrets).keys(), UnaryOperator.identity())
            .with("platform", Value.of(target().platform()))
            .with("results_root", Value.of(resultsRoot().toString()));
    return target().namespace().map(name -> file.with("namespace", Value.of(name))).orElse(file);
  }

  /** Stores another file for the group, as {@link JobGroups#create} does. */
  public JobGroup revise(JobFile file, List<JobSpec> members) {
    return new JobGroup(
        taorun,
        groups,
        stored,
        groups.freezerOf(members).replace(stored, file.keys(), file.baseDirectory()).secrets());
  }

  /** The variables that give another process of this user the secrets that this object has. */
  public Map<String, String> secretVariables() {
    return secrets.entrySet().stream()
        .collect(toMap(secret -> Thawer.PREFIX + secret.getKey(), Map.Entry::getValue));
  }

  /** Has the platform drop a remote caller's secrets, once the group has ended. */
  public void withdrawSecrets() {
    stored.withdrawSecrets();
  }

  /**
   * The id of the member with this name, which has up to 29 lower-case letters, digits and dashes.
   */
  public JobId memberId(String name) {
    return JobIds.ofMember(id(), name);
  }

  /** Where that member stores its results. */
  public Location resultsOf(JobId member) {
    return resultsRoot().resolve(member.value());
  }

  private Location resultsRoot() {
    return new ResultsLayout(folder()).root();
  }

  /**
   * Submits a member, unless any process has done so already. Its logs are always stored, so that
   * any machine can tell how it ended.
   */
  public void start(JobId member, JobFile file) {
    new GroupMembers(stored)
        .startOnce(
            member,
            () ->
                groups
                    .admission()
                    .submitMember(
                        taorun.load(file).toBuilder().keepLogs(true).build(),
                        new Submitter.Membership(id(), member)));
  }

  /**
   * Lets {@link #client} find a member that another machine has submitted. Returns false if nobody
   * has.
   */
  public boolean locate(JobId member) {
    return new GroupMembers(stored).locate(member);
  }

  /** Names the member that the group's id stands for, as in another job's {@code parent}. */
  public void representBy(JobId member) {
    stored.representBy(member);
  }

  public List<String> recordNames() {
    return stored.recordNames();
  }

  public Optional<Value> read(String name) {
    return stored.readRecord(name);
  }

  public void write(String name, Value content) {
    stored.writeRecord(name, content);
  }

  /** Writes a record unless it exists. Of several callers at once, only one gets true. */
  public boolean create(String name, Value content) {
    return stored.createRecord(name, content);
  }

  /** What {@link #keepNote} was last given on this machine. Reading it needs no credentials. */
  public Optional<Value> note() {
    return history().note(id());
  }

  public void keepNote(Value note) {
    history().keepNote(id(), note);
  }

  /** Works out what deleting the ended group and these members of it would remove. */
  public Deletion deletion(JobStatus status, List<JobId> members, boolean withResults) {
    return GroupRemoval.plan(stored, status, members, withResults);
  }

  private GroupHistory history() {
    return groups.admission().jobs().history().groups();
  }
}
