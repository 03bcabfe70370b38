package dev.taorun.http.internal;

import dev.taorun.InvalidInputException;
import dev.taorun.Json;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One page of a caller's jobs. The next page starts after the last job of this one, so new jobs do
 * not shift the pages.
 */
final class JobPage {
  private static final int DEFAULT_LIMIT = 100;
  private static final Pattern CURSOR = Pattern.compile("(\\d{1,15})\\.([-a-z0-9]+)");

  private final Call call;
  private final Query query;

  JobPage(Call call) {
    this.call = call;
    this.query = call.query("label", "status", "limit", "after");
  }

  void send() {
    int limit = query.limit().orElse(DEFAULT_LIMIT);
    Predicate<JobStatus> follows = query.text("after").map(JobPage::following).orElse(job -> true);
    List<JobStatus> jobs =
        call.workflows().list(filter()).stream().filter(follows).limit(limit + 1L).toList();
    if (jobs.size() > limit) {
      call.linkToNext(urlAfter(jobs.get(limit - 1), limit));
    }
    call.json(Json.statuses(jobs.subList(0, Math.min(limit, jobs.size()))));
  }

  private JobQuery filter() {
    JobQuery filter = JobQuery.all();
    for (String label : query.all("label")) {
      int equals = label.indexOf('=');
      if (equals < 1) {
        throw new InvalidInputException("label", "takes KEY=VALUE, not '" + label + "'");
      }
      String key = label.substring(0, equals);
      String value = label.substring(equals + 1);
      if (!filter.labels().getOrDefault(key, value).equals(value)) {
        throw new InvalidInputException(
            "label", "gives '" + key + "' two values, but a job must have every label; keep one");
      }
      filter = filter.withLabel(key, value);
    }
    for (String word : query.all("status")) {
      filter =
          filter.withState(
              JobState.named(word)
                  .orElseThrow(
                      () ->
                          new InvalidInputException(
                              "status", "must be one of " + Arrays.toString(JobState.values()))));
    }
    return filter;
  }

  private String urlAfter(JobStatus last, int limit) {
    String filters = query.repeat("label", "status");
    return "/v1/jobs?limit=" + limit + "&after=" + secondOf(last) + "." + last.jobId() + filters;
  }

  /** Matches the jobs that come after the cursor. The list is sorted newest first, then by id. */
  private static Predicate<JobStatus> following(String cursor) {
    Matcher parts = CURSOR.matcher(cursor);
    if (!parts.matches()) {
      throw new InvalidInputException(
          "after", "must be taken from the Link header of the page before");
    }
    long second = Long.parseLong(parts.group(1));
    return job ->
        secondOf(job) < second
            || (secondOf(job) == second && job.jobId().value().compareTo(parts.group(2)) > 0);
  }

  private static long secondOf(JobStatus job) {
    return job.createdAt().orElse(Instant.EPOCH).getEpochSecond();
  }
}
