package dev.taorun.platform.slurm;

import dev.taorun.model.Reason;
import dev.taorun.spi.Advisor;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What Slurm's states and reasons mean, and what to do about them. There are over 200 reasons, so
 * they are explained by family.
 */
final class Reasons {
  /** The code of a job that Slurm has forgotten, and that did not record its own end. */
  static final String VANISHED = "Vanished";

  private static final String RESUME = " 'taorun resume' continues from the stored outputs.";

  /** Whose move it is when a job waits. */
  enum Move {
    NOBODYS,
    USERS,
    SITES
  }

  private record Wait(String codes, Move move, String meaning) {}

  /** The first match counts. */
  private static final List<Wait> WAITS =
      List.of(
          new Wait("None|Queued|Pulling", Move.NOBODYS, "Slurm has not looked at the job yet"),
          new Wait(
              "Priority",
              Move.NOBODYS,
              "jobs of a higher priority come first. A shorter time_limit lets it fill a gap"),
          new Wait(
              "Resources",
              Move.NOBODYS,
              "it is next in line, and waits for free nodes. A smaller job would start sooner"),
          new Wait(
              "BeginTime",
              Move.NOBODYS,
              "it may not start yet. After a requeue, Slurm waits about two minutes"),
          new Wait(
              "Cleaning|Prolog|COMPLETING|CONFIGURING|RUNNING|SIGNALING|RESIZING|STAGE_OUT|REQUEUED|REQUEUE_FED",
              Move.NOBODYS,
              "Slurm is getting its nodes ready"),
          new Wait(
              "SUSPENDED|STOPPED",
              Move.NOBODYS,
              "Slurm has paused it for another job, and it goes on afterwards"),
          new Wait(
              "Dependency",
              Move.NOBODYS,
              "it waits for the job that has converted its image to end"),
          new Wait("Reservation", Move.NOBODYS, "its reservation has not begun, or is full"),
          new Wait(
              "Licenses|BurstBuffer.*|Fed.*",
              Move.NOBODYS,
              "it waits for something that other jobs are using"),
          new Wait(
              "Partition(Down|Inactive)|FrontEndDown",
              Move.SITES,
              "its partition is closed. Choose another, or wait until the site opens it"),
          new Wait(
              "Partition.*|MaxMemPerLimit",
              Move.USERS,
              "it asks for more than its partition allows, and would wait for ever. Cancel it, and ask for less or choose another partition"),
          new Wait(
              "BadConstraints",
              Move.USERS,
              "no node has what it asks for. Cancel it, and check gpu_count, cpu, memory and the option constraint"),
          new Wait(
              "Invalid(Account|QOS)|(Account|QOS)NotAllowed",
              Move.USERS,
              "you may not use its account or QOS here. Cancel it, and set the options account and qos"),
          new Wait(
              "(QOS|Assoc)Grp(?!.*Run).*(Minutes|Wall).*",
              Move.SITES,
              "your account has used up its time. Ask the site for more, or use another account"),
          new Wait(
              "(QOS|Assoc)(Max.*Per(Job|Node)(Limit)?|Min.*)",
              Move.USERS,
              "its size or length is outside what your QOS or account allows for one job. Cancel it, and change its size, its time_limit or the option qos"),
          new Wait(
              "QOS.*|Assoc.*|Max.*PerAcc.*|AccountingPolicy",
              Move.NOBODYS,
              "you or your group are at a limit, and it starts when other jobs have ended"),
          new Wait(
              "JobHeldUser", Move.USERS, "you have held it. Let it go with 'scontrol release'"),
          new Wait(
              "JobHeldAdmin|JobHoldMaxRequeue|REQUEUE_HOLD|SPECIAL_EXIT",
              Move.SITES,
              "it is held. Try 'scontrol release', or ask the site why"),
          new Wait(
              "ReservationDeleted|RESV_DEL_HOLD",
              Move.USERS,
              "its reservation is gone. Cancel it, and submit it without"),
          new Wait(
              "ReqNodeNotAvail|NodeDown",
              Move.SITES,
              "nodes that it needs are down, drained or reserved. 'sinfo -R' says why; before a maintenance, a shorter time_limit helps"));

  private static final Map<String, Advisor.Advice> ENDS =
      Map.ofEntries(
          end(
              "TIMEOUT",
              true,
              "It reached its time limit before it could be requeued. Raise the option grace_period."
                  + RESUME),
          end("OUT_OF_MEMORY", true, "It went over its memory. Raise 'memory'."),
          end(
              "DEADLINE",
              true,
              "It could not end before its --deadline. Move that, or lower time_limit."),
          end("NODE_FAIL", false, "A node failed, and Slurm did not requeue the job." + RESUME),
          end("BOOT_FAIL", false, "A node did not start. Submit again."),
          end(
              "PREEMPTED",
              false,
              "Another job preempted it, and this partition does not requeue." + RESUME),
          end(
              "REVOKED",
              false,
              "Another cluster of the federation took it, where taorun cannot follow. Add --cluster-constraint to the option sbatch."),
          end(
              "FAILED",
              false,
              "Its script was ended before it could say why. See slurm.log in the job's folder, and check that the nodes share work_dir."),
          end(
              "COMPLETED",
              false,
              "Its script left no outcome. Check that the nodes share work_dir, and that it is not full."),
          end(
              VANISHED,
              false,
              "Slurm no longer has it, and it left no outcome, as after a scancel." + RESUME),
          end(
              "DependencyNeverSatisfied",
              false,
              "The conversion of its image was ended, as by a time limit. See convert.log in the job's folder, and try the option image_partition."),
          end(
              "ImageFailed",
              true,
              "Check the image's name, and your login to its registry; see docs/slurm.md."),
          end(
              "StepFailed",
              false,
              "Slurm could not start the ranks. Check the option sbatch, and that work_dir is not full."),
          end("NodeLost", false, "Set 'retries', so that the job outlasts a dead node." + RESUME),
          end(
              "NoProgress",
              true,
              "Save a checkpoint more often than time_limit, and list its folder in 'outputs'."),
          end("RequeuesUsedUp", true, "Raise time_limit." + RESUME),
          end(
              "RequeueFailed",
              false,
              "Ask the site whether jobs may requeue themselves." + RESUME));

  private Reasons() {}

  static boolean hasEnded(String state) {
    return state.equals("CANCELLED") || ENDS.containsKey(state);
  }

  static Optional<Advisor.Advice> adviceOnEnd(String code) {
    return Optional.ofNullable(ENDS.get(code));
  }

  /** Why a job that Slurm has is not running. */
  static Reason ofWait(SlurmQueue.Entry job) {
    String said = job.state().equals("PENDING") ? job.reason() : job.state();
    String code = codeOf(said);
    String meaning = find(code).map(Wait::meaning).orElse("'man squeue' explains this reason");
    return new Reason(
        code.equals("None") ? "Queued" : code,
        "%s (Slurm job %s%s%s)"
            .formatted(
                meaning,
                job.slurmId(),
                said.equals(code) ? "" : ": " + said,
                job.state().equals("PENDING") && job.start().contains(":")
                    ? ", expected to start at " + job.start()
                    : ""));
  }

  static Move moveAt(String code) {
    return find(code).map(Wait::move).orElse(Move.SITES);
  }

  /** For some reasons, Slurm prints a sentence in place of the word. */
  private static String codeOf(String reason) {
    if (reason.startsWith("Nodes required for job")) {
      return "ReqNodeNotAvail";
    }
    return reason.endsWith(" held") || reason.contains(" held ")
        ? "JobHeldAdmin"
        : reason.replaceFirst("\\W.*", "");
  }

  private static Optional<Wait> find(String code) {
    return WAITS.stream().filter(wait -> code.matches(wait.codes())).findFirst();
  }

  private static Map.Entry<String, Advisor.Advice> end(
      String code, boolean isOwnFault, String text) {
    return Map.entry(code, isOwnFault ? Advisor.Advice.program(text) : Advisor.Advice.infra(text));
  }
}
