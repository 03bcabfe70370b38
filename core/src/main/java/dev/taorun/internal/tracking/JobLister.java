package dev.taorun.internal.tracking;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toMap;

import dev.taorun.CredentialException;
import dev.taorun.TaorunException;
import dev.taorun.internal.history.JobRecord;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobStatus;
import dev.taorun.model.Target;
import dev.taorun.spi.Observation;
import dev.taorun.spi.Parallel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Lists the default target's jobs from both the platform and the history, and other platforms' jobs
 * that are in the history. It asks each target once, however many jobs there are.
 */
public record JobLister(Jobs jobs, JobQuery query) {
  private static final int PARALLEL_READS = 8;

  /** Lists the jobs, newest first. */
  public List<JobStatus> list(boolean otherPlatformsToo) {
    Target main = jobs.sessions().defaultTarget();
    Map<Target, List<JobRecord>> recorded =
        jobs.history().all().stream()
            .filter(record -> record.labels().entrySet().containsAll(query.labels().entrySet()))
            .filter(record -> jobs.sees(record.target(), record.origin()))
            .collect(groupingBy(JobRecord::target));
    if (jobs.scope().isPresent()) {
      return newestFirst(
          jobs.scope().get().targets().stream()
              .flatMap(
                  target -> listTarget(target, recorded.getOrDefault(target, List.of())).stream())
              .toList());
    }
    List<Target> others =
        recorded.keySet().stream()
            .filter(target -> otherPlatformsToo && !target.platform().equals(main.platform()))
            .toList();

    List<JobStatus> all = new ArrayList<>();
    try {
      Target resolved = jobs.sessions().open(main).target();
      all.addAll(listTarget(resolved, recorded.getOrDefault(resolved, List.of())));
    } catch (CredentialException e) {
      // A user who has only run jobs on other platforms need not have credentials for the default
      // one.
      if (others.isEmpty()) {
        throw e;
      }
      jobs.notices()
          .accept(
              "Jobs on "
                  + main.platform()
                  + " are left out. "
                  + String.valueOf(e.getMessage()).replaceFirst("(?s)\\. .*", "."));
    }
    for (Target target : others) {
      try {
        all.addAll(listTarget(target, recorded.getOrDefault(target, List.of())));
      } catch (TaorunException e) {
        jobs.notices().accept("Jobs on " + target + " are left out. " + e.getMessage());
      }
    }
    return newestFirst(all);
  }

  private List<JobStatus> newestFirst(List<JobStatus> all) {
    return all.stream()
        .filter(query::matches)
        .sorted(
            comparing((JobStatus job) -> job.createdAt().orElse(Instant.EPOCH))
                .reversed()
                .thenComparing(job -> job.jobId().value()))
        .toList();
  }

  private List<JobStatus> listTarget(Target target, List<JobRecord> records) {
    Map<JobId, Observation> live =
        jobs.sessions().open(target).list(query).stream()
            .filter(
                job ->
                    jobs.sees(target, job.origin())
                        && job.labels().entrySet().containsAll(query.labels().entrySet()))
            .collect(toMap(Observation::jobId, job -> job));
    Map<JobId, JobRecord> remembered =
        records.stream().collect(toMap(JobRecord::id, record -> record, (first, copy) -> first));
    List<JobId> ids =
        Stream.concat(live.keySet().stream(), remembered.keySet().stream()).distinct().toList();
    // This runs in parallel, because each job's metrics are read from its results.
    return Parallel.map(
        ids,
        PARALLEL_READS,
        id ->
            new Tracker(jobs.on(target, id))
                .summarize(
                    Optional.ofNullable(remembered.get(id)), Optional.ofNullable(live.get(id))));
  }
}
