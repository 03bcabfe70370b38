package dev.taorun.workflow;

import dev.taorun.CredentialException;
import dev.taorun.Deletion;
import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.JobGroup;
import dev.taorun.StorageException;
import dev.taorun.Taorun;
import dev.taorun.TaorunException;
import dev.taorun.WaitTimeoutException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import dev.taorun.workflow.definition.Definition;
import dev.taorun.workflow.definition.Rehearsal;
import dev.taorun.workflow.drive.Canceler;
import dev.taorun.workflow.drive.Driver;
import dev.taorun.workflow.drive.Entry;
import dev.taorun.workflow.drive.Logbook;
import dev.taorun.workflow.plan.Fate;
import dev.taorun.workflow.plan.Member;
import dev.taorun.workflow.plan.Planner;
import dev.taorun.workflow.plan.Sighting;
import dev.taorun.workflow.plan.Standing;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * A sweep or a pipeline that has been submitted. Its members start only while some process runs
 * {@link #drive}.
 *
 * @since 0.2.0
 */
public final class Group {
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration LONGEST_OUTAGE = Duration.ofMinutes(10);
  private static final int READS_AT_ONCE = 8;

  private final Taorun taorun;
  private final JobGroup stored;
  private final Logbook logbook;

  Group(Taorun taorun, JobGroup stored) {
    this.taorun = taorun;
    this.stored = stored;
    this.logbook = new Logbook(stored);
  }

  public JobId id() {
    return stored.id();
  }

  /** The remote caller who submitted it. */
  public Optional<String> owner() {
    return stored.owner();
  }

  /** Its file as it is stored, with tokens in place of its secrets and paths. */
  public JobFile submitted() {
    return stored.submitted();
  }

  /**
   * The variables with which another process of this user has the secrets that it needs to {@link
   * #drive}.
   */
  public Map<String, String> secretVariables() {
    return stored.secretVariables();
  }

  /**
   * Costs the same few requests however many members there are. Without a driver, it also asks
   * about those that were running.
   */
  public GroupStatus status() {
    Entry entry = read();
    if (entry.isDriven()) {
      return new GroupStatus(stored, entry);
    }
    Standing standing = entry.standing();
    for (Member member : Parallel.map(standing.active(), READS_AT_ONCE, this::lookAt)) {
      standing = standing.with(member.name(), unused -> member);
    }
    return new GroupStatus(stored, new Entry(standing, entry.promisedAt(), entry.finishedAt()));
  }

  private Member lookAt(Member member) {
    JobId job = stored.memberId(member.name());
    if (!stored.locate(job)) {
      return member;
    }
    JobStatus now = stored.client().status(job);
    return member.running(new Sighting(now.state(), now.message(), now.metrics(), member.score()));
  }

  /** A server no longer has a caller's credentials once the group has ended. */
  private Entry read() {
    try {
      return logbook.note(logbook.read());
    } catch (CredentialException | StorageException e) {
      return logbook.notedEnd().orElseThrow(() -> e);
    }
  }

  /** Whether this machine has seen it end. It needs no request. */
  public boolean isKnownToHaveEnded() {
    return logbook.notedEnd().isPresent();
  }

  /** Reads the store only for a group that may still run, and never fails because of it. */
  JobStatus summary() {
    try {
      return new GroupStatus(stored, logbook.notedEnd().orElseGet(this::read)).summary();
    } catch (TaorunException e) {
      return JobStatus.builder(id(), JobState.UNKNOWN, String.valueOf(e.getMessage()))
          .labels(stored.labels())
          .createdAt(stored.createdAt())
          .build();
    }
  }

  /**
   * Starts and stops the members until the group has ended, or another process drives or cancels
   * it. Any earlier driver stops. If this thread is interrupted, the members go on, and the group
   * has no driver.
   *
   * @param onChange is called on this thread, at most a few times a second
   */
  public void drive(Consumer<GroupStatus> onChange) throws InterruptedException {
    if (!read().standing().state().hasEnded()) {
      new Driver(stored, standing -> onChange.accept(new GroupStatus(stored, Entry.now(standing))))
          .run();
    }
  }

  /**
   * Blocks until the group has ended and its jobs have stopped. It does not drive.
   *
   * @throws WaitTimeoutException if the group has not ended in time
   */
  public GroupStatus await(Optional<Duration> timeout, Consumer<GroupStatus> onChange)
      throws InterruptedException {
    Optional<Deadline> deadline = timeout.map(Deadline::after);
    while (true) {
      Entry entry = readPatiently();
      GroupStatus status = new GroupStatus(stored, entry);
      onChange.accept(status);
      JobState state = status.summary().state();
      if (state.hasEnded() || state == JobState.UNKNOWN) {
        awaitCanceled(entry.standing());
        return status;
      }
      if (deadline.filter(Deadline::hasPassed).isPresent()) {
        throw new WaitTimeoutException(status.summary());
      }
      Thread.sleep(POLL.toMillis());
    }
  }

  private Entry readPatiently() throws InterruptedException {
    Deadline patience = Deadline.after(LONGEST_OUTAGE);
    while (true) {
      try {
        return read();
      } catch (StorageException e) {
        if (!e.isUnreachable() || patience.hasPassed()) {
          throw e;
        }
        Thread.sleep(POLL.toMillis());
      }
    }
  }

  private void awaitCanceled(Standing standing) throws InterruptedException {
    for (Member member : standing.members()) {
      JobId job = stored.memberId(member.name());
      if ((member.fate() == Fate.CANCELED || member.fate().isActive()) && stored.locate(job)) {
        stored.client().await(job);
      }
    }
  }

  /** Cancels the members that run, and starts no more. A group that has ended is left as it is. */
  public GroupStatus cancel() {
    if (!read().standing().isOver()) {
      new Canceler(stored).run();
    }
    return status();
  }

  /**
   * Readies the group for a new driver, which the caller must then start on the result. If the
   * group has ended, what did not complete runs again, from its outputs.
   *
   * @param changes may change the group's file, for the jobs that start from now on
   * @throws InvalidInputException if nothing is left to do, a secret is missing, or the changed
   *     file is invalid
   */
  public Group resume(UnaryOperator<JobFile> changes) {
    JobFile before = stored.file();
    JobFile file = changes.apply(before);
    Definition definition = Definition.read(file);
    definition.requireContinues(Definition.read(before));
    List<JobSpec> jobs = Rehearsal.of(taorun, file, definition).jobs();
    Planner planner = Driver.plannerOf(stored, definition);
    if (planner.next(reopened(planner, logbook.read().standing()).members()).state()
            == JobState.COMPLETE
        && read().standing().state() == JobState.COMPLETE) {
      throw new InvalidInputException(
          "",
          "Nothing of " + id() + " is left to run. To add trials to a sweep, set sweep.trials.");
    }
    Group revised = new Group(taorun, stored.revise(file, jobs));
    Logbook.Charge charge = revised.logbook.takeCharge();
    charge.save(reopened(planner, charge.found().standing()));
    revised.read();
    return revised;
  }

  private Standing reopened(Planner planner, Standing standing) {
    return standing.state().hasEnded()
        ? planner.reopened(
            standing.members(), member -> stored.locate(stored.memberId(member.name())))
        : standing;
  }

  /** What a command about one job takes the group for: a sweep's best trial so far. */
  public Optional<JobId> best() {
    return located(read().standing().bestMember());
  }

  /** The first member whose job failed, or else the first that is waiting on the platform. */
  public Optional<JobId> culprit() {
    List<Member> members = read().standing().members();
    return located(
            members.stream().filter(member -> member.seen().state() == JobState.ERROR).findFirst())
        .or(
            () ->
                located(
                    members.stream()
                        .filter(
                            member ->
                                member.fate() == Fate.LIVE
                                    && member.seen().state() == JobState.PENDING)
                        .findFirst()));
  }

  private Optional<JobId> located(Optional<Member> member) {
    return member.map(found -> stored.memberId(found.name())).filter(stored::locate);
  }

  /**
   * Works out what deleting the group and all its jobs would remove.
   *
   * @throws InvalidInputException if it has not ended
   */
  public Deletion deletion(boolean withResults) {
    Entry entry = read();
    JobStatus summary = new GroupStatus(stored, entry).summary();
    if (summary.state() == JobState.PENDING || summary.state() == JobState.RUNNING) {
      throw new InvalidInputException(
          "", "%s is %s. Cancel it or let it end first.".formatted(id(), summary.state()));
    }
    List<JobId> jobs =
        entry.standing().members().stream()
            .flatMap(member -> IntStream.rangeClosed(1, member.run()).mapToObj(member::nameOfRun))
            .map(stored::memberId)
            .toList();
    return stored.deletion(summary, jobs, withResults);
  }
}
