package dev.taorun.spi;

import dev.taorun.model.FailureAnalysis.ErrorClass;
import dev.taorun.model.Reason;
import java.util.Optional;
import java.util.Set;

/**
 * Tells core what a platform's {@link Reason} codes mean, for {@code taorun explain}. For example,
 * a platform that reports the failure {@code NodeFail} can answer that the infrastructure is at
 * fault, and that the user should submit again. No method may do I/O.
 *
 * @since 0.2.0
 */
public interface Advisor {
  /** The advisor of a platform that has no codes of its own. */
  Advisor DEFAULT = new Advisor() {};

  /** Whose fault something is, and what the user should do about it, in whole sentences. */
  record Advice(ErrorClass errorClass, String text) {
    public static Advice program(String text) {
      return new Advice(ErrorClass.ERR_PROGRAM, text);
    }

    public static Advice infra(String text) {
      return new Advice(ErrorClass.ERR_INFRA, text);
    }
  }

  /**
   * Explains a rank's {@link RankObservation#failure} or {@link RankObservation#lostContact}. This
   * default knows the two codes that every platform may use, {@code OOMKilled} and {@code Evicted},
   * and blames the infrastructure for any other.
   */
  default Advice onRankFailure(Reason failure, RankObservation rank, Observation job) {
    return switch (failure.code()) {
      case "OOMKilled" ->
          job.memoryLimit().isPresent()
              ? Advice.program(
                  "The job went over its own memory limit of %s. Raise 'memory', or use fewer loader workers; /dev/shm counts too."
                      .formatted(job.memoryLimit().get()))
              : Advice.infra(
                  "The node ran out of memory, and the job had reserved none. Set 'memory', so that it gets a node with room.");
      case "Evicted" ->
          failure.message().matches("(?si).*(exceed\\w* (the|its) .*limit).*")
              ? Advice.program(
                  "The job used more disk or shared memory than it asked for. Raise 'disk' or 'shm_size'; inputs, outputs and logs count as disk.")
              : Advice.infra(
                  rank.node().map("Node "::concat).orElse("Its node")
                      + " ran short of a resource, and evicted the rank. Set 'memory' and 'disk', so that it gets a node with room.");
      default -> Advice.infra("The platform ended the rank with " + failure + ". Submit again.");
    };
  }

  /**
   * Whether the failure means that the rank's first process could not be started. Core then looks
   * in the message for a cause that it knows, such as an image without bash or a driver too old.
   */
  default boolean isStartFailure(Reason failure) {
    return false;
  }

  /** Explains a failed job's {@link Observation#reason}. It is empty if a rank is the cause. */
  default Optional<Advice> onJobFailure(Reason failure) {
    return Optional.empty();
  }

  /** Whose fault it is that a rank waits. It is empty if healthy jobs wait for this reason too. */
  default Optional<ErrorClass> faultOfWait(Reason wait) {
    Set<String> ordinary = Set.of("Pulling", "Suspended", "Queued", "WaitingForGang", "Replacing");
    return ordinary.contains(wait.code()) ? Optional.empty() : Optional.of(ErrorClass.ERR_INFRA);
  }

  /** Whether a wait will not end until someone acts, so that {@code doctor} can give up at once. */
  default boolean isHopeless(Reason wait) {
    return false;
  }

  /** The job-file key that keeps a job off named nodes, which is suggested for broken hardware. */
  default Optional<String> keyToAvoidNodes() {
    return Optional.empty();
  }
}
