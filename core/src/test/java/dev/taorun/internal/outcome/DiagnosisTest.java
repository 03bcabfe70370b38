package dev.taorun.internal.outcome;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.FailureAnalysis;
import dev.taorun.model.FailureAnalysis.ErrorClass;
import dev.taorun.model.JobId;
import dev.taorun.model.LogLine;
import dev.taorun.model.Reason;
import dev.taorun.spi.Advisor;
import dev.taorun.spi.Observation;
import dev.taorun.spi.RankObservation;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Failures that the test cluster cannot produce, from invented logs. */
class DiagnosisTest {
  private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
  private static final String VICTIM =
      "[rank0]: RuntimeError: [pair.cc:534] Connection closed by peer [10.0.0.3]:4711";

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
    return new Diagnosis(Advisor.DEFAULT)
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
      quoteCharacter = '`',
      value = {
        "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB | ERR_PROGRAM | smaller batch",
        "RuntimeError: CUDA error: out of memory | ERR_PROGRAM | outside PyTorch's allocator",
        "RuntimeError: CUDA error: device-side assert triggered | ERR_PROGRAM | number of classes",
        "RuntimeError: CUDA error: an illegal memory access was encountered | ERR_PROGRAM | usually a bug",
        "RuntimeError: CUDA error: invalid device ordinal | ERR_PROGRAM | more processes than GPUs",
        "CUDA error: no kernel image is available for execution on the device | ERR_PROGRAM | not built for this GPU",
        "Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error | ERR_INFRA | lost a GPU",
        "NVRM: Xid (PCI:0000:3b:00): 79, pid=1, name=python | ERR_INFRA | lost a GPU",
        "NVRM: Xid (PCI:0000:3b:00): 31, pid=1, name=python | ERR_PROGRAM | fault in a kernel",
        "RuntimeError: The NVIDIA driver on your system is too old (found version 11040) | ERR_INFRA | newer driver",
        "Failed to initialize NVML: Driver/library version mismatch | ERR_INFRA | Reboot",
        "Failed to initialize NVML: Unknown Error | ERR_INFRA | lost access",
        "RuntimeError: Found no NVIDIA driver on your system. | ERR_INFRA | although it asked",
        "cudaGetDeviceCount() Error 802: system not yet initialized | ERR_INFRA | Fabric Manager",
        "RuntimeError: DataLoader worker (pid 7) is killed by signal: Bus error. | ERR_PROGRAM | shm_size",
        "NCCL WARN Error: failed to extend /dev/shm/nccl-x to 9 bytes: No space left on device | ERR_PROGRAM | shm_size",
        "NCCL WARN Bootstrap : no socket interface found | ERR_INFRA | Set NCCL_SOCKET_IFNAME",
        "NCCL WARN Call to ibv_reg_mr failed | ERR_INFRA | locked-memory",
        "NCCL WARN Multiple Ranks are using the same GPU/Partition | ERR_PROGRAM | LOCAL_RANK",
        "DistNetworkError: The server socket has failed to listen on any local network address | ERR_PROGRAM | port is taken",
        "RuntimeError: Expected to have finished reduction in the prior iteration | ERR_PROGRAM | find_unused_parameters",
        "RuntimeError: PytorchStreamReader failed reading zip archive | ERR_PROGRAM | cut short",
        "_pickle.UnpicklingError: Weights only load failed. | ERR_PROGRAM | torch.load refuses",
        "OSError: [Errno 28] No space left on device | ERR_INFRA | disk is full",
        "huggingface_hub.errors.GatedRepoError: 401 Client Error. | ERR_PROGRAM | HF_TOKEN",
        "Repository Not Found for url: /api/models/x | ERR_PROGRAM | no such repository",
        "HTTPError: 429 Too Many Requests | ERR_INFRA | limiting requests",
        "bash: /bin/ls: Argument list too long | ERR_PROGRAM | as a file",
        "FileNotFoundError: The indicated experiment spec file x.yaml doesn't exist! | ERR_PROGRAM | after -e",
        "[Multinode] Error overriding configs: Invalid master address | ERR_INFRA | MASTER_ADDR",
        "Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9) | ERR_INFRA | never joined",
        "NCCL WARN NET/IB : Got completion from peer 10.0.0.2 with error 12 | ERR_INFRA | NCCL_IB_HCA",
        "The client socket has timed out after 900s while trying to connect | ERR_INFRA | Rank 0 could not be reached",
      })
  void aSignatureGivesItsClassAndFix(String line, ErrorClass expected, String suggestion) {
    FailureAnalysis analysis =
        analyse(job(failed(0, 1)), "epoch 1\n" + line + "\nExecution status: FAIL");

    assertThat(analysis.errorClass()).isEqualTo(expected);
    assertThat(analysis.suggestion()).contains(suggestion);
    assertThat(analysis.evidence()).extracting(LogLine::text).containsExactly(line);
  }

  @Test
  void theJobsOwnRequestChangesTheClass() {
    assertThat(
            analyse(job(failed(0, 1)).gpuCount(0), "Found no NVIDIA driver on your system")
                .errorClass())
        .isEqualTo(ErrorClass.ERR_PROGRAM);
    assertThat(
            analyse(
                    job(failed(0, 1)).variableName("NCCL_SOCKET_IFNAME"),
                    "no socket interface found")
                .errorClass())
        .isEqualTo(ErrorClass.ERR_PROGRAM);
  }

  /** TAO aborts on a spec key that its installed version does not know. */
  @Test
  void anUnknownSpecKeyIsQuoted() {
    FailureAnalysis analysis =
        analyse(
            job(failed(0, 1)),
            "omegaconf.errors.ConfigKeyError: Key 'warmup_magic' not in 'TrainConfig'");

    assertThat(analysis.errorClass()).isEqualTo(ErrorClass.ERR_PROGRAM);
    assertThat(analysis.evidence().get(0).text()).contains("warmup_magic");
  }

  /**
   * TAO's logs mislead: they open with a banner about shared memory, reprint lines after a carriage
   * return, and may claim success after a failure.
   */
  @Test
  void bannersSummariesAndOldTroubleDoNotDecide() {
    String log =
        "The SHMEM allocation limit is set to the default of 64MB\n429 Too Many Requests, retrying\n"
            + "step\n".repeat(50)
            + "\r[1/9]\r[rank0]: ValueError: bad record\r[2/9]\nerrors.ChildFailedError: \nTelemetry data couldn't be sent, but the command ran successfully.";

    assertThat(analyse(job(failed(0, 1)), log).suggestion())
        .isEqualTo("The program raised ValueError: bad record");
  }

  /**
   * When one rank fails, the healthy ranks report timeouts or closed peers, which can hide the
   * cause.
   */
  @Test
  void victimsAreNeverTheRootCause() {
    assertThat(
            analyse(
                    job(failed(0, 1), failed(1, 2), failed(2, 3)),
                    VICTIM,
                    "ncclSystemError: unhandled system error",
                    "KeyError: 'a'\n" + VICTIM)
                .rootCauseRank())
        .hasValue(2);
    assertThat(
            analyse(job(failed(0, 1), failed(1, 2).stopRequested(true)), VICTIM, "KeyError: 'a'")
                .rootCauseRank())
        .hasValue(1);
    assertThat(analyse(job(failed(0, 1), failed(1, 2).exitCode(139)), VICTIM, "step").suggestion())
        .contains("SIGSEGV");
    assertThat(analyse(job(failed(0, 1), failed(1, 2)), VICTIM, VICTIM).rootCauseRank()).isEmpty();
    assertThat(
            analyse(
                    job(failed(0, 1), failed(1, 2)),
                    "KeyError: 'a'",
                    "uncorrectable ECC error encountered")
                .rootCauseRank())
        .hasValue(1);
  }

  /**
   * Advice to raise the memory limit would be wrong for a job that has none and whose node ran out.
   */
  @Test
  void adviceOnMemoryGoesByWhetherThereIsALimit() {
    RankObservation.Builder killed =
        failed(0, 1).exitCode(137).failure(new Reason("OOMKilled", ""));

    assertThat(analyse(job(killed).memoryLimit("8Gi")).toString())
        .startsWith("ERR_PROGRAM")
        .contains("limit of 8Gi");
    assertThat(analyse(job(killed)).toString()).startsWith("ERR_INFRA").contains("reserved none");
    assertThat(analyse(job(failed(0, 1).exitCode(137))).suggestion())
        .contains("reported no lack of memory");
  }

  @ParameterizedTest
  @CsvSource({
    "' [StoreOutage]', ERR_INFRA",
    "'', ERR_PROGRAM",
    "': S3 could not be reached', ERR_INFRA"
  })
  void aFailedTransferIsBlamedOnTheStoreOnlyInAnOutage(String ending, ErrorClass expected) {
    RankObservation.Builder rank =
        failed(0, 1).report("InputFailed: Cannot read acme://a/b" + ending);

    assertThat(analyse(job(rank), "").errorClass()).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({"0, true", "9, false"})
  void aSampleOfAHugeJobCountsOnlyIfItHoldsTheCause(int culpritsEnd, boolean isSampled) {
    Observation.Builder job =
        job(
            IntStream.range(0, 1000)
                .mapToObj(rank -> failed(rank, rank == 301 ? culpritsEnd : 5))
                .toArray(RankObservation.Builder[]::new));

    FailureAnalysis analysis =
        analyse(
            job,
            IntStream.range(0, 1000)
                .mapToObj(rank -> rank == 301 ? "KeyError: 'label'" : VICTIM)
                .toArray(String[]::new));

    assertThat(analysis.rootCauseRank()).hasValue(301);
    assertThat(analysis.suggestion().contains("of the 1000 ranks")).isEqualTo(isSampled);
  }

  @Test
  void observationsWithTheSameFactsAreEqual() {
    assertThat(job(failed(0, 1)).build())
        .isEqualTo(job(failed(0, 1)).build())
        .hasSameHashCodeAs(job(failed(0, 1)).build())
        .isNotEqualTo(job(failed(0, 2)).build())
        .isNotEqualTo(job(failed(0, 1)).gpuCount(1).build());
  }
}
