package dev.taorun.internal.outcome;

import dev.taorun.internal.protocol.ExitRecord;
import dev.taorun.internal.protocol.ReportCode;
import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.LogLine;
import dev.taorun.model.Reason;
import dev.taorun.spi.Advisor;
import dev.taorun.spi.Advisor.Advice;
import dev.taorun.spi.FinalReport;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Finds why one rank failed from what the platform and the wrapper reported, without its log. */
record PlatformFindings(
    Advisor advisor, Observation job, RankObservation rank, List<LogLine> lastLines) {

  /** The system's words for a full disk, and those of release 0.1.0, which marked no outage. */
  private static final Pattern UNMARKED_OUTAGE =
      Pattern.compile(
          "not be reached|cannot be reached|No space left|SlowDown|ServiceUnavailable|InternalError");

  Optional<Finding> cause() {
    return rank.failure()
        .or(rank::lostContact)
        .map(this::ofFailure)
        .map(this::blame)
        .or(this::ofReport);
  }

  /** For a rank that failed with nothing known in its log. It claims no more than the code says. */
  Finding byExitCode() {
    int code = rank.exitCode().orElse(1);
    String meaning =
        switch (code) {
          case 126 -> ", which a shell gives for a file that cannot be run. Check its run bit.";
          case 127 ->
              ", which a shell gives for a command that it cannot find. Check the command and the image.";
          case 134 -> ": it aborted (SIGABRT).";
          case 137 ->
              ": it was killed (SIGKILL). The platform reported no lack of memory, though that is a common cause.";
          case 139 -> ": it crashed (SIGSEGV).";
          default -> ".";
        };
    String rest =
        lastLines.isEmpty()
            ? " Its log is empty, or gone."
            : " Nothing in its log is a known failure; these are its last lines.";
    Advice advice = Advice.program("The command exited with code " + code + meaning + rest);
    return Finding.of(Finding.Weight.EXIT_CODE, advice, rank.rank(), lastLines);
  }

  private Advice ofFailure(Reason failure) {
    if (failure.code().equals(ExitRecord.KILLED)) {
      return Advice.program(
          "The container ended without a word, which is usual when memory runs out. The platform's record of it is gone.");
    }
    return advisor.isStartFailure(failure)
        ? couldNotStart(failure.message())
        : advisor.onRankFailure(failure, rank, job);
  }

  private Advice couldNotStart(String why) {
    if (why.contains("/bin/bash")) {
      return Advice.program(
          "The image has no /bin/bash, which taorun needs. Add bash to it, or use another.");
    }
    return Signatures.find(why, job)
        .filter(known -> known.kind().isCause())
        .map(Signatures.Signature::advice)
        .orElse(Advice.infra("The container could not be started: " + why));
  }

  private Optional<Finding> ofReport() {
    Optional<Reason> usedUp =
        rank.report()
            .flatMap(FinalReport::in)
            .filter(last -> last.code().equals(FinalReport.RETRIES_USED_UP));
    if (usedUp.isPresent()) {
      // Every rank says this, so none of them is the root cause.
      String text =
          "The retries are used up: %s. 'taorun resume %s' continues from the stored outputs."
              .formatted(usedUp.get().message(), job.jobId());
      return Optional.of(Finding.ofNoRank(Finding.Weight.PLATFORM, Advice.infra(text)));
    }
    String[] words = rank.report().orElse("").lines().findFirst().orElse("").split(": ", 2);
    String detail = words[words.length - 1];
    if (words[0].equals(ReportCode.TIMEOUT)) {
      String text =
          "The job was stopped because " + detail + ". Raise 'timeout', or look for where it hung.";
      return Optional.of(
          Finding.of(Finding.Weight.TIME_LIMIT, Advice.program(text), rank.rank(), lastLines));
    }
    boolean commandFailedToo = rank.exitCode().orElse(0) != ExitRecord.ONLY_UPLOAD_FAILED;
    return Optional.ofNullable(
            switch (words[0]) {
              case ReportCode.PEER_TIMEOUT -> Advice.infra("The rank " + detail + ".");
              case ReportCode.INPUT_FAILED -> byStore("The inputs could not be staged: " + detail);
              case ReportCode.PRODUCT_MISSING ->
                  Advice.program(
                      "The action left no product: "
                          + detail
                          + ". TAO exits 0 after some failures, so look for the cause in the log.");
              case ReportCode.WORKDIR_FAILED ->
                  Advice.program(
                      "The workdir could not be set up. The image needs cp, mkdir and ln.");
              case ReportCode.UPLOAD_FAILED ->
                  commandFailedToo ? null : byStore("The command succeeded, but " + detail);
              case ReportCode.RUNNER_LOST, ReportCode.RUNNER_FAILED ->
                  commandFailedToo
                      ? null
                      : Advice.infra("The job failed because " + detail + ". Submit again.");
              default -> null;
            })
        .map(this::blame);
  }

  private Advice byStore(String text) {
    boolean outage = text.contains(ReportCode.OUTAGE) || UNMARKED_OUTAGE.matcher(text).find();
    return outage ? Advice.infra(text) : Advice.program(text);
  }

  /** The log's last lines are evidence only if the program is at fault. */
  private Finding blame(Advice advice) {
    boolean ownFault = advice.errorClass() == FailureAnalysis.ErrorClass.ERR_PROGRAM;
    return Finding.of(
        Finding.Weight.PLATFORM, advice, rank.rank(), ownFault ? lastLines : List.of());
  }
}
