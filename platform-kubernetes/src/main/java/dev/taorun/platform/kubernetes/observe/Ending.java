package dev.taorun.platform.kubernetes.observe;

import static java.util.Comparator.comparing;

import com.google.gson.JsonParseException;
import dev.taorun.model.JobState;
import dev.taorun.model.Reason;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a job had ended when a client stopped its Job. The stop removes the pods and leaves the Job
 * failed whatever the outcome was, so this record on the Job is what other clients go by. It is a
 * stored format, to which fields may only be added.
 *
 * @param complete whether every rank had exited 0
 * @param ranks the ranks that had ended, or as many as an annotation has room for
 */
public record Ending(boolean complete, List<Rank> ranks) {
  /** With the limit on texts, this keeps the record well within the 256 KiB of annotations. */
  private static final int MAX_RANKS = 32;

  private static final int MAX_TEXT_LENGTH = 1000;

  /** The facts of a {@link RankObservation} that outlast its pod. */
  record Rank(
      int rank,
      String name,
      @Nullable String node,
      @Nullable OffsetDateTime startedAt,
      @Nullable OffsetDateTime finishedAt,
      int exitCode,
      @Nullable String failure,
      @Nullable String failureMessage,
      @Nullable String report,
      boolean stopRequested) {

    private static Rank of(RankObservation seen) {
      return new Rank(
          seen.rank(),
          seen.name(),
          seen.node().orElse(null),
          seen.startedAt().map(time -> time.atOffset(ZoneOffset.UTC)).orElse(null),
          seen.finishedAt().map(time -> time.atOffset(ZoneOffset.UTC)).orElse(null),
          seen.exitCode().orElseThrow(),
          seen.failure().map(Reason::code).orElse(null),
          seen.failure().map(Reason::message).map(Ending::shorten).orElse(null),
          seen.report().map(Ending::shorten).orElse(null),
          seen.stopRequested());
    }

    RankObservation toObservation(boolean active) {
      RankObservation.Builder seen =
          RankObservation.builder(rank, name)
              .exitCode(exitCode)
              .stopRequested(stopRequested)
              .active(active);
      Optional.ofNullable(node).ifPresent(seen::node);
      JobView.instant(startedAt).ifPresent(seen::startedAt);
      JobView.instant(finishedAt).ifPresent(seen::finishedAt);
      Optional.ofNullable(failure)
          .ifPresent(code -> seen.failure(JobView.reason(code, failureMessage)));
      Optional.ofNullable(report).ifPresent(seen::report);
      return seen.build();
    }
  }

  /** Keeps the ranks that explain the end: the first to fail, and then the last to succeed. */
  public static Ending of(Observation ended, JobState state) {
    boolean complete = state == JobState.COMPLETE;
    Comparator<RankObservation> earliestFirst =
        comparing(rank -> rank.finishedAt().orElse(Instant.EPOCH));
    return new Ending(
        complete,
        ended.ranks().stream()
            .filter(rank -> rank.exitCode().isPresent())
            .sorted(
                comparing((RankObservation rank) -> rank.exitCode().orElseThrow() == 0)
                    .thenComparing(RankObservation::stopRequested)
                    .thenComparing(complete ? earliestFirst.reversed() : earliestFirst))
            .limit(MAX_RANKS)
            .map(Rank::of)
            .toList());
  }

  public String encode() {
    return KubeJson.toFullTree(this).toString();
  }

  /** A record that someone has damaged is ignored, so that the Job can still be read. */
  static Optional<Ending> decode(String json) {
    try {
      return Optional.ofNullable(KubeJson.parse(json, Ending.class))
          .filter(ending -> !KubeJson.list(ending.ranks()).isEmpty())
          .filter(ending -> ending.ranks().stream().allMatch(Ending::isWhole));
    } catch (JsonParseException e) {
      return Optional.empty();
    }
  }

  JobState state() {
    return complete ? JobState.COMPLETE : JobState.ERROR;
  }

  /** When the last of the recorded ranks ended. */
  public Optional<Instant> finishedAt() {
    return ranks.stream()
        .flatMap(rank -> JobView.instant(rank.finishedAt()).stream())
        .max(Instant::compareTo);
  }

  private static boolean isWhole(@Nullable Rank rank) {
    return rank != null && rank.name() != null;
  }

  private static String shorten(String text) {
    return text.substring(0, Math.min(text.length(), MAX_TEXT_LENGTH));
  }
}
