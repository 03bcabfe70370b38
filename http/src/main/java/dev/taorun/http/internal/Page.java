package dev.taorun.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.taorun.InvalidInputException;
import dev.taorun.Json;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One page of a caller's jobs. The next page starts after the last job of this one, so new jobs do
 * not shift the pages.
 */
final class Page {
  private static final int DEFAULT_LIMIT = 100;
  private static final int MAX_LIMIT = 1000;
  private static final Pattern CURSOR = Pattern.compile("(\\d{1,15})\\.([-a-z0-9]+)");

  private final Call call;
  private final Query query;

  Page(Call call) {
    this.call = call;
    this.query = call.query("label", "status", "limit", "after");
  }

  void send() {
    int limit = query.number("limit").orElse(DEFAULT_LIMIT);
    if (limit < 1 || limit > MAX_LIMIT) {
      throw new InvalidInputException("limit", "must be from 1 to " + MAX_LIMIT + ", not " + limit);
    }
    Predicate<JobStatus> follows = query.text("after").map(Page::following).orElse(job -> true);
    List<JobStatus> jobs =
        call.taorun().list(filter()).stream().filter(follows).limit(limit + 1L).toList();
    if (jobs.size() > limit) {
      call.context().header("Link", "<" + urlAfter(jobs.get(limit - 1), limit) + ">; rel=\"next\"");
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
      filter = filter.withLabel(label.substring(0, equals), label.substring(equals + 1));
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
    String filters =
        Stream.of("label", "status")
            .flatMap(
                name ->
                    query.all(name).stream()
                        .map(value -> "&" + name + "=" + URLEncoder.encode(value, UTF_8)))
            .collect(joining());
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
