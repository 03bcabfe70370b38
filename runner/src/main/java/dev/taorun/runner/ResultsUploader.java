package dev.taorun.runner;

import static java.util.stream.Collectors.joining;

import dev.taorun.TaorunException;
import dev.taorun.internal.protocol.ExitRecord;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.transfer.Retry;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/** Stores all that one rank leaves: its outputs, its log and, last, its exit record. */
final class ResultsUploader {
  private final RankContext context;
  private final ResultsLayout layout;
  private final OutputUploader outputs;
  private final ProgressUploader progress;
  private final LogUploader log;
  private boolean failing;

  ResultsUploader(RankContext context, ResultsLayout layout, OutputUploader outputs) {
    this.context = context;
    this.layout = layout;
    this.outputs = outputs;
    this.progress = new ProgressUploader(context, layout);
    this.log = new LogUploader(context, layout);
  }

  /** One try, while the command runs. What fails is tried again the next time. */
  void uploadChanges() {
    Optional<String> failure =
        attempt(() -> uploadOutputs(UploadPolicy.Phase.RUNNING, Retry.NEVER))
            .or(() -> attempt(() -> log.upload(Retry.NEVER)));
    failure
        .filter(unused -> !failing)
        .ifPresent(
            why ->
                context
                    .control()
                    .say("an upload failed while the command ran, and was put off. " + why));
    failing = failure.isPresent();
  }

  /** The last upload. Returns why it failed, if it did. */
  Optional<String> uploadAll(UploadPolicy.Phase phase, Optional<Control.Exit> exit) {
    Instant finishedAt = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    Retry patiently = context.patiently();
    Optional<String> lostOutputs = attempt(() -> uploadOutputs(phase, patiently));
    context.control().appendLateMessagesToLog();
    // The patience is spent once; after that the log and the record get one try each.
    Optional<String> lostLog =
        attempt(() -> log.upload(lostOutputs.isPresent() ? Retry.NEVER : patiently));
    Optional<String> failure = lostOutputs.or(() -> lostLog);
    byte[] record = recordOf(exit, failure, finishedAt).encode();
    Retry forRecord = failure.isPresent() ? Retry.NEVER : patiently;
    Optional<String> lostRecord =
        attempt(
            () ->
                forRecord.run(
                    () -> context.stores().write(layout.exitRecord(context.rank()), record)));
    return failure.or(() -> lostRecord).map(why -> "the last upload failed. " + why);
  }

  private void uploadOutputs(UploadPolicy.Phase phase, Retry retry) {
    // Before that the command has not run, and an output folder may hold half of an input.
    if (context.control().isReady()) {
      outputs.upload(phase, retry);
      outputs
          .statusFile()
          .filter(unused -> context.rank() == 0)
          .ifPresent(file -> progress.upload(file, retry));
    }
  }

  private ExitRecord recordOf(
      Optional<Control.Exit> exit, Optional<String> failure, Instant finishedAt) {
    OptionalInt code =
        exit.stream()
            .mapToInt(
                ended ->
                    ended.code() == 0 && failure.isPresent()
                        ? ExitRecord.ONLY_UPLOAD_FAILED
                        : ended.code())
            .findFirst();
    String report =
        Stream.concat(
                exit.map(Control.Exit::report).stream(),
                failure.map(why -> "UploadFailed: " + why).stream())
            .collect(joining("\n"))
            .strip();
    boolean stopped = context.control().wasStopped(exit);
    Instant startedAt =
        context.control().startedAt().orElse(finishedAt).truncatedTo(ChronoUnit.SECONDS);
    return new ExitRecord(context.rank(), code, stopped, report, startedAt, finishedAt);
  }

  private static Optional<String> attempt(Runnable upload) {
    try {
      upload.run();
      return Optional.empty();
    } catch (TaorunException | UncheckedIOException e) {
      return Optional.of(Failures.describe(e));
    }
  }
}
