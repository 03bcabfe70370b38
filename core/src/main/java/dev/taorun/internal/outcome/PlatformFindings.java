package dev.taorun.internal.outcome;

import dev.taorun.internal.protocol.ExitRecord;
import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.LogLine;
import dev.taorun.model.Reason;
import dev.taorun.spi.FinalReport;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/** What the platform's and the wrapper's own words say about one rank. */
record PlatformFindings(Observation job, RankObservation rank, List<LogLine> lastLines) {

  private static final Pattern UNREACHABLE =
      Pattern.compile(
          "not be reached|cannot be reached|No space left|SlowDown|ServiceUnavailable|InternalError");

  Optional<Finding> cause() {
    return rank.failure().or(rank::lostContact).map(this::ofFailure).or(this::ofReport);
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
    return Finding.program(
        Finding.Weight.EXIT_CODE,
        rank.rank(),
        "The command exited with code " + code + meaning + rest,
        lastLines);
  }

  private Finding ofFailure(Reason failure) {
    String node = rank.node().map(name -> "Node " + name).orElse("Its node");
    return switch (failure.code()) {
      case "OOMKilled" -> outOfMemory();
      case "Evicted", "TerminationByKubelet" -> evicted(failure, node);
      case "StartError", "ContainerCannotRun" -> couldNotStart(failure);
      case "DeadlineExceeded" ->
          program(
              "The pod ran past an activeDeadlineSeconds that was set on it. Raise that, or shorten the run.");
      case "PreemptionByScheduler", "Preempted" ->
          infra(
              "The pod was preempted for one of higher priority. Submit again when there is room.");
      case "EvictionByEvictionAPI" ->
          infra("The pod was evicted, as when its node is drained. Submit again.");
      case "NodeNotReady" ->
          infra(
              node
                  + " has stopped answering. Unless it comes back within minutes, the job fails; you can cancel and submit again now.");
      case "DeletionByTaintManager",
          "DeletionByPodGC",
          "TaintManagerEviction",
          "NodeLost",
          "NodeShutdown",
          "Terminated" ->
          infra(node + " was lost. Submit again.");
      case "Unknown", "ContainerStatusUnknown" ->
          infra(node + " restarted, or lost track of the container. Submit again.");
      case "Deleted" -> infra("The pod was deleted or evicted from outside the job. Submit again.");
      case "Killed" ->
          program(
              "The container ended without a word, which is usual when memory runs out. The platform's record of it is gone.");
      default -> infra("The platform ended the rank with " + failure + ". Submit again.");
    };
  }

  private Finding outOfMemory() {
    return job.memoryLimit().isPresent()
        ? program(
            "The job went over its own memory limit of "
                + job.memoryLimit().get()
                + ". Raise 'memory', or use fewer loader workers; /dev/shm counts too.")
        : infra(
            "The node ran out of memory, and the job had reserved none. Set 'memory', so that it gets a node with room.");
  }

  private Finding evicted(Reason failure, String node) {
    return failure.message().matches("(?si).*(exceed\\w* (the|its) .*limit).*")
        ? program(
            "The job used more disk or shared memory than it asked for. Raise 'disk' or 'shm_size'; inputs, outputs and logs count as disk.")
        : infra(
            node
                + " ran short of a resource, and evicted the pod. Set 'memory' and 'disk', so that it gets a node with room.");
  }

  private Finding couldNotStart(Reason failure) {
    if (failure.message().contains("/bin/bash")) {
      return program(
          "The image has no /bin/bash, which taorun needs. Add bash to it, or use another.");
    }
    Optional<Signatures.Signature> known = Signatures.find(failure.message(), job);
    String suggestion =
        known
            .map(Signatures.Signature::suggestion)
            .orElse("The container could not be started: " + failure.message());
    return known.filter(signature -> signature.kind() == Signatures.Kind.PROGRAM).isPresent()
        ? program(suggestion)
        : infra(suggestion);
  }

  private Optional<Finding> ofReport() {
    Optional<Reason> usedUp =
        rank.report()
            .flatMap(FinalReport::in)
            .filter(last -> last.code().equals(FinalReport.RETRIES_USED_UP));
    if (usedUp.isPresent()) {
      // Every rank says this, so none of them is the root cause.
      return Optional.of(
          new Finding(
              Finding.Weight.PLATFORM,
              FailureAnalysis.ErrorClass.ERR_INFRA,
              "The retries are used up: "
                  + usedUp.get().message()
                  + ". 'taorun resume "
                  + job.jobId()
                  + "' continues from the stored outputs.",
              OptionalInt.empty(),
              List.of()));
    }
    String[] words = rank.report().orElse("").lines().findFirst().orElse("").split(": ", 2);
    String detail = words[words.length - 1];
    boolean commandFailedToo = rank.exitCode().orElse(0) != ExitRecord.ONLY_UPLOAD_FAILED;
    return switch (words[0]) {
      case "Timeout" ->
          Optional.of(
              program(
                  "The job was stopped because "
                      + detail
                      + ". Raise 'timeout', or look for where it hung."));
      case "PeerTimeout" -> Optional.of(infra("The rank " + detail + "."));
      case "InputFailed" -> Optional.of(byStore("The inputs could not be staged: " + detail));
      case "ProductMissing" ->
          Optional.of(
              program(
                  "The action left no product: "
                      + detail
                      + ". TAO exits 0 after some failures, so look for the cause in the log."));
      case "WorkdirFailed" ->
          Optional.of(
              program("The workdir could not be set up. The image needs cp, mkdir and ln."));
      case "UploadFailed" ->
          Optional.of(byStore("The command succeeded, but " + detail))
              .filter(unused -> !commandFailedToo);
      case "RunnerLost", "RunnerFailed" ->
          Optional.of(infra("The job failed because " + detail + ". Submit again."))
              .filter(unused -> !commandFailedToo);
      default -> Optional.empty();
    };
  }

  private Finding byStore(String suggestion) {
    return UNREACHABLE.matcher(suggestion).find() ? infra(suggestion) : program(suggestion);
  }

  private Finding program(String suggestion) {
    return Finding.program(Finding.Weight.PLATFORM, rank.rank(), suggestion, lastLines);
  }

  private Finding infra(String suggestion) {
    return Finding.infra(Finding.Weight.PLATFORM, rank.rank(), suggestion, List.of());
  }
}
