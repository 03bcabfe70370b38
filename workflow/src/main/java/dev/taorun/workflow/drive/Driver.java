package dev.taorun.workflow.drive;

import static java.util.stream.Collectors.toSet;

import dev.taorun.JobFile;
import dev.taorun.JobGroup;
import dev.taorun.StorageException;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.Value;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.Values;
import dev.taorun.workflow.definition.Definition;
import dev.taorun.workflow.definition.Step;
import dev.taorun.workflow.plan.Fate;
import dev.taorun.workflow.plan.Member;
import dev.taorun.workflow.plan.Planner;
import dev.taorun.workflow.plan.Standing;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Makes the jobs follow the planner, until the group ends or another process takes charge of it.
 */
public final class Driver {
  private static final Duration PAUSE_IN_OUTAGE = Duration.ofSeconds(5);

  /** A change that starts or stops nothing waits this long, so that many share one write. */
  private static final Duration LEAST_PAUSE = Duration.ofSeconds(1);

  private final JobGroup group;
  private final Planner planner;
  private final Consumer<Standing> onChange;
  private final BlockingQueue<UnaryOperator<Standing>> changes = new LinkedBlockingQueue<>();
  private final Map<String, Tender> tenders = new HashMap<>();

  public Driver(JobGroup group, Consumer<Standing> onChange) {
    this.group = group;
    this.planner = plannerOf(group, Definition.read(group.file()));
    this.onChange = onChange;
  }

  public static Planner plannerOf(JobGroup group, Definition definition) {
    return new Planner(definition, group.id().value().hashCode());
  }

  public void run() throws InterruptedException {
    Logbook logbook = new Logbook(group);
    Logbook.Charge charge = logbook.takeCharge();
    Standing standing = charge.found().standing();
    try {
      while (!standing.state().hasEnded()) {
        standing = planner.next(standing.members());
        if (!store(charge, standing)) {
          return;
        }
        onChange.accept(standing);
        tend(standing);
        standing = standing.state().hasEnded() ? standing : afterChanges(standing);
      }
      logbook.note(logbook.read());
      group.withdrawSecrets();
    } catch (InterruptedException e) {
      charge.leave(standing);
      throw e;
    } catch (RuntimeException e) {
      // A detached driver has no terminal, so the status must say why it has stopped.
      charge.leave(standing.saying("Its driver failed: " + e.getMessage()));
      throw e;
    } finally {
      tenders.values().forEach(Tender::dismiss);
    }
  }

  /**
   * Nothing is started or stopped until its intent is stored, so an outage of the store is waited
   * out.
   */
  private boolean store(Logbook.Charge charge, Standing standing) throws InterruptedException {
    while (true) {
      try {
        if (standing.state() == JobState.COMPLETE && !planner.definition().isPipeline()) {
          group.representBy(group.memberId(standing.best().orElseThrow()));
        }
        return charge.save(standing);
      } catch (StorageException e) {
        if (!e.isUnreachable()) {
          throw e;
        }
        onChange.accept(standing.saying("Waits for the store. " + e.getMessage()));
        Thread.sleep(PAUSE_IN_OUTAGE.toMillis());
      }
    }
  }

  /**
   * Returns at once when a member has ended, soon after any other change, and otherwise in time for
   * the heartbeat.
   */
  private Standing afterChanges(Standing before) throws InterruptedException {
    Deadline heartbeat = Deadline.after(Entry.HEARTBEAT);
    Deadline soon = Deadline.after(LEAST_PAUSE);
    Standing now = before;
    while (!heartbeat.hasPassed()
        && now.active().size() == before.active().size()
        && !(soon.hasPassed() && !now.equals(before))) {
      UnaryOperator<Standing> change = changes.poll(LEAST_PAUSE.toMillis(), TimeUnit.MILLISECONDS);
      for (; change != null; change = changes.poll()) {
        now = change.apply(now);
      }
    }
    return now;
  }

  private void tend(Standing standing) {
    List<Member> active = standing.active();
    tenders.keySet().retainAll(active.stream().map(Member::name).collect(toSet()));
    for (Member member : active) {
      boolean isNew = !tenders.containsKey(member.name());
      Step step = planner.definition().step(member.step());
      Tender tender =
          tenders.computeIfAbsent(
              member.name(),
              name ->
                  new Tender(
                      group,
                      member,
                      step.sweep(),
                      change -> changes.add(now -> now.with(name, change))));
      if (member.fate() != Fate.LIVE) {
        tender.stop();
      }
      if (isNew) {
        Parallel.daemon(
            "tend-" + member.name(),
            () -> run(tender, () -> jobOf(step, member, standing.members())));
      }
    }
  }

  /** A fault in a tender ends the driver, or the group would wait for that member for ever. */
  private void run(Tender tender, Supplier<JobFile> job) {
    try {
      tender.tend(job);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (RuntimeException e) {
      changes.add(
          unused -> {
            throw e;
          });
    }
  }

  private JobFile jobOf(Step step, Member member, List<Member> members) {
    Function<String, JobId> resultOf =
        name -> group.memberId(planner.resultOf(name, members).name());
    Value.Mapping parameters =
        member
            .trial()
            .map(trial -> step.sweep().orElseThrow().valuesAt(trial.point()))
            .orElse(Value.emptyMapping());
    JobFile job = step.jobWith(parameters, resultOf.andThen(group::resultsOf));
    if (step.parent().isPresent()) {
      JobId parent = resultOf.apply(step.parent().get());
      group.locate(parent);
      job = job.with("parent", Value.of(parent.value()));
    }
    if (member.resumesFrom().isEmpty()) {
      return job;
    }
    Stream<String> given =
        job.keys().get("resume_from").map(Values::texts).orElse(List.of()).stream();
    Stream<String> earlier =
        member.resumesFrom().stream()
            .map(run -> group.resultsOf(group.memberId(member.nameOfRun(run))).toString());
    return job.with("resume_from", Value.ofTexts(Stream.concat(given, earlier).toList()));
  }
}
