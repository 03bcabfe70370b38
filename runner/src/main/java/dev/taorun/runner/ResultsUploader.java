package dev.taorun.runner;

import static java.util.stream.Collectors.joining;

import dev.taorun.StorageException;
import dev.taorun.TaorunException;
import dev.taorun.internal.protocol.ExitRecord;
import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.ReportCode;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.protocol.Timeline;
import dev.taorun.internal.transfer.Retry;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.stream.Stream;

/**
 * Stores everything that one rank leaves behind: its outputs, its log and, last, its exit record.
 */
final class ResultsUploader {
  private static final int MAX_NAMED_IN_LOG = 100;
  private static final int MAX_NAMED_IN_STATUS = 3;
  private static final int MAX_NAME_LENGTH = 300;

  private final RankContext context;
  private final ResultsLayout layout;
  private final OutputUploader outputs;
  private final ProgressUploader progress;
  private final SetbackWatch setbacks;
  private final LogUploader log;
  private boolean failing;

  ResultsUploader(RankContext context, ResultsLayout layout, OutputUploader outputs) {
    this.context = context;
    this.layout = layout;
    this.outputs = outputs;
    this.progress = new ProgressUploader(context, layout);
    this.setbacks = new SetbackWatch(context, layout);
    this.log = new LogUploader(context, layout, System.getenv());
  }

  /** Tries once to list what the rank starts with. If that fails, the first pass tries again. */
  void listStart() {
    if (context.hasOutputs()) {
      attempt(() -> outputs.begin(Retry.NEVER)).ifPresent(System.err::println);
    }
  }

  Map<String, Stamp> unstoredCheckpoints() {
    return outputs.unstoredCheckpoints();
  }

  /** Makes one pass while the command runs. Whatever fails is tried again in the next pass. */
  void uploadChanges(long time) {
    Optional<String> lostOutputs =
        attempt(() -> uploadOutputs(UploadPolicy.Phase.RUNNING, time, Retry.NEVER));
    Optional<String> lostLog = attempt(() -> log.upload(Retry.NEVER, false));
    Optional<String> failure = lostOutputs.or(() -> lostLog);
    failure
        .filter(unused -> !failing)
        .ifPresent(
            why -> context.say("an upload failed while the command ran, and was put off. " + why));
    failing = failure.isPresent();
  }

  /**
   * Makes an early pass, for a save that looks finished. The next regular pass reports any failure
   * that lasts.
   */
  void uploadSave(long time) {
    attempt(() -> outputs.uploadEarly(time)).ifPresent(System.err::println);
  }

  /** Makes the last upload, and returns why it failed, if it did. */
  Optional<String> uploadAll(UploadPolicy.Phase phase, Optional<Control.Exit> exit) {
    Instant finishedAt = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    Retry patiently = context.patiently();
    Optional<String> lostOutputs = attempt(() -> uploadOutputs(phase, Timeline.END, patiently));
    context.control().appendLateMessagesToLog();
    // The runner waits out only one outage. After a failure, the log and the exit record get one
    // try each.
    Optional<String> lostLog =
        attempt(() -> log.upload(lostOutputs.isPresent() ? Retry.NEVER : patiently, true));
    Optional<String> failure = lostOutputs.or(() -> lostLog);
    byte[] record = recordOf(exit, failure, finishedAt).encode();
    Retry forRecord = failure.isPresent() ? Retry.NEVER : patiently;
    Optional<String> lostRecord =
        attempt(
            () ->
                forRecord.run(
                    () -> context.stores().write(layout.exitRecord(context.rank()), record)));
    return failure
        .or(() -> lostRecord)
        .map(why -> "the last upload failed, so the outputs are incomplete. " + why);
  }

  private void uploadOutputs(UploadPolicy.Phase phase, long time, Retry retry) {
    // Until the rank is ready the command has not run, and an output folder may hold half of an
    // input.
    if (!context.control().isReady()) {
      return;
    }
    Optional<OutputUploader.Report> report =
        context.hasOutputs() ? Optional.of(outputs.upload(phase, time, retry)) : Optional.empty();
    if (context.rank() == 0) {
      progress.upload(report.map(found -> found.scan().files()).orElse(Map.of()), retry);
      Inventory stored = report.map(OutputUploader.Report::stored).orElseGet(Inventory::empty);
      attempt(() -> setbacks.check(stored)).ifPresent(System.err::println);
    }
    report.ifPresent(found -> requireNoneLeftOut(found.leftOut(), phase));
  }

  private void requireNoneLeftOut(SortedMap<String, String> leftOut, UploadPolicy.Phase phase) {
    if (leftOut.isEmpty()) {
      return;
    }
    List<String> named =
        leftOut.entrySet().stream()
            .limit(MAX_NAMED_IN_LOG)
            .map(file -> shortened(file.getKey()) + " (" + shortened(file.getValue()) + ")")
            .toList();
    if (phase != UploadPolicy.Phase.RUNNING) {
      named.forEach(file -> context.say("left out: " + file));
    }
    int unnamed = leftOut.size() - MAX_NAMED_IN_STATUS;
    throw StorageException.refused(
        named.stream().limit(MAX_NAMED_IN_STATUS).collect(joining(", ", "Left out: ", ""))
            + (unnamed > 0 ? ", and " + unnamed + " more" : "")
            + ". All else is stored",
        null);
  }

  /** Shortens a name or a reason, because Kubernetes keeps only 4 KiB of a termination message. */
  private static String shortened(String text) {
    return text.length() <= MAX_NAME_LENGTH
        ? text
        : text.substring(0, MAX_NAME_LENGTH / 2)
            + "..."
            + text.substring(text.length() - MAX_NAME_LENGTH / 2);
  }

  private ExitRecord recordOf(
      Optional<Control.Exit> exit, Optional<String> failure, Instant finishedAt) {
    Optional<String> crash = context.control().crash();
    OptionalInt code =
        exit.stream()
            .mapToInt(
                ended ->
                    crash.isPresent() || (ended.code() == 0 && failure.isPresent())
                        ? ExitRecord.ONLY_UPLOAD_FAILED
                        : ended.code())
            .findFirst();
    String report =
        Stream.of(
                exit.map(Control.Exit::report),
                crash.map(why -> ReportCode.RUNNER_FAILED + ": " + why),
                failure.map(
                    why -> ReportCode.UPLOAD_FAILED + ": the outputs are incomplete. " + why))
            .flatMap(Optional::stream)
            .collect(joining("\n"))
            .strip();
    boolean stopped = context.control().wasStopped(exit);
    Instant startedAt =
        context.control().startedAt().orElse(finishedAt).truncatedTo(ChronoUnit.SECONDS);
    return new ExitRecord(context.rank(), code, stopped, report, startedAt, finishedAt);
  }

  private Optional<String> attempt(Runnable upload) {
    try {
      upload.run();
      return Optional.empty();
    } catch (TaorunException | UncheckedIOException e) {
      return Optional.of(Failures.describe(e));
    } catch (RuntimeException | LinkageError e) {
      // The log and the exit record may still be stored, and will then report the crash.
      context.control().crash(e);
      return Optional.of(Failures.describe(e));
    }
  }
}
