package dev.taorun.platform.kubernetes;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.internal.outcome.Diagnosis;
import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.FailureAnalysis.ErrorClass;
import dev.taorun.model.JobId;
import dev.taorun.model.Reason;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How core explains a job with the help of Kubernetes' reason codes. */
class KubernetesAdvisorTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");

  private static RankObservation.Builder failed(int rank, int second) {
    return RankObservation.builder(rank, "pod-" + rank)
        .node("n" + rank)
        .startedAt(START)
        .finishedAt(START.plusSeconds(second))
        .exitCode(1);
  }

  private static Observation.Builder job(RankObservation.Builder... ranks) {
    Observation.Builder job =
        Observation.builder(new JobId("job"), ranks.length, START).gpuCount(8);
    Stream.of(ranks).map(RankObservation.Builder::build).forEach(job::rank);
    return job;
  }

  private static FailureAnalysis analyse(Observation.Builder job, String... logs) {
    return new Diagnosis(new KubernetesPlatform().advisor())
        .of(
            job.build(),
            IntStream.range(0, logs.length)
                .boxed()
                .collect(toMap(rank -> rank, rank -> List.of(logs[rank].split("\n")))))
        .orElseThrow();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Evicted | The node was low on resource: ephemeral-storage. | ran short",
        "PreemptionByScheduler | to accommodate a higher priority pod | preempted",
        "StartError | nvidia-container-cli: unsatisfied condition: cuda>=13.0 | newer driver",
        "SomethingNew | why | SomethingNew: why"
      })
  void thePlatformsReasonWinsOverTheLog(String code, String message, String suggestion) {
    FailureAnalysis analysis =
        analyse(
            job(failed(0, 1), failed(1, 2).failure(new Reason(code, message))), "KeyError: 'a'");

    assertThat(analysis.toString()).startsWith("ERR_INFRA").contains(suggestion);
    assertThat(analysis.events().get(0)).isEqualTo(new Reason(code, "rank 1 on n1: " + message));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "TerminationByKubelet | Pod ephemeral local storage usage exceeds the total limit of containers 1Gi | ERR_PROGRAM | Raise 'disk'",
        "DeadlineExceeded | too long | ERR_PROGRAM | The pod ran past an activeDeadlineSeconds",
        "ContainerCannotRun | exec: /bin/bash: no such file | ERR_PROGRAM | has no /bin/bash",
        "StartError | a hook failed | ERR_INFRA | could not be started: a hook failed",
        "DeletionByPodGC | gone | ERR_INFRA | Node n0 was lost",
        "OOMKilled | '' | ERR_INFRA | reserved none"
      })
  void aFailureHasItsClassAndAdvice(
      String code, String message, ErrorClass expected, String advice) {
    FailureAnalysis analysis = analyse(job(failed(0, 1).failure(new Reason(code, message))));

    assertThat(analysis.errorClass()).isEqualTo(expected);
    assertThat(analysis.suggestion()).contains(advice);
  }

  @Test
  void aJobsOwnDeadlineBlamesNoRank() {
    FailureAnalysis analysis =
        analyse(job(failed(0, 1)).reason(new Reason("DeadlineExceeded", "")), "KeyError: 'a'");

    assertThat(analysis.suggestion()).contains("Use 'timeout' instead");
    assertThat(analysis.rootCauseRank()).isEmpty();
  }

  @Test
  void brokenHardwareNamesTheOptionThatAvoidsItsNode() {
    assertThat(analyse(job(failed(0, 1)), "uncorrectable ECC error encountered").suggestion())
        .endsWith("The node is n0, which options.kubernetes.avoid_nodes can keep a job off.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Pulling | an image | ",
        "SchedulingGated | by a queue | ",
        "Queued | its flavor was not found | ",
        "Unschedulable | 1 node did not match the selector | ERR_PROGRAM",
        "Unschedulable | 1 node did not match the selector, 1 Insufficient nvidia.com/gpu | ERR_INFRA",
        "FailedCreate | cpu max limit to request ratio per Container is 2, but provided ratio is 20 | ERR_PROGRAM",
        "FailedCreate | unable to validate against any security context constraint | ERR_PROGRAM",
        "ImageInspectError | short name mode is enforcing, but image name a/b returns ambiguous list | ERR_PROGRAM",
        "ErrImagePull | unauthorized | ERR_PROGRAM"
      })
  void aWaitIsOrdinaryOrSomebodysFault(String code, String message, ErrorClass expected) {
    assertThat(new KubernetesAdvisor().faultOfWait(new Reason(code, message)))
        .isEqualTo(Optional.ofNullable(expected));
  }
}
