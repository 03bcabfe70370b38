package dev.taorun.platform.slurm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.Reason;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReasonsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      PENDING      | Priority                              | Priority                      | NOBODYS | higher priority
      PENDING      | QOSGrpGRES                            | QOSGrpGRES                    | NOBODYS | at a limit
      PENDING      | QOSMaxJobsPerUserLimit                | QOSMaxJobsPerUserLimit        | NOBODYS | at a limit
      PENDING      | AssocGrpCPURunMinutesLimit            | AssocGrpCPURunMinutesLimit    | NOBODYS | at a limit
      PENDING      | AssocGrpBillingMinutes                | AssocGrpBillingMinutes        | SITES   | used up
      PENDING      | QOSMaxWallDurationPerJobLimit         | QOSMaxWallDurationPerJobLimit | USERS   | for one job
      PENDING      | QOSMinGRES                            | QOSMinGRES                    | USERS   | for one job
      PENDING      | PartitionTimeLimit                    | PartitionTimeLimit            | USERS   | for ever
      PENDING      | PartitionDown                         | PartitionDown                 | SITES   | closed
      PENDING      | ReqNodeNotAvail, UnavailableNodes:cn1 | ReqNodeNotAvail               | SITES   | UnavailableNodes:cn1
      PENDING      | Nodes required for job are DOWN       | ReqNodeNotAvail               | SITES   | sinfo -R
      PENDING      | launch failed requeued held           | JobHeldAdmin                  | SITES   | launch failed
      PENDING      | SomethingNew                          | SomethingNew                  | SITES   | man squeue
      COMPLETING   | BeginTime                             | COMPLETING                    | NOBODYS | ready
      REQUEUE_HOLD | None                                  | REQUEUE_HOLD                  | SITES   | scontrol release
      """)
  void aWaitHasAMeaning(String state, String said, String code, Reasons.Move move, String words) {
    Reason reason = Reasons.ofWait(new SlurmQueue.Entry("7", state, 0, "N/A", said));

    assertThat(reason.code()).isEqualTo(code);
    assertThat(reason.message()).contains(words, "Slurm job 7");
    assertThat(Reasons.moveAt(code)).isEqualTo(move);
    assertThat(Reasons.hasEnded(state)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "COMPLETED",
        "FAILED",
        "TIMEOUT",
        "OUT_OF_MEMORY",
        "NODE_FAIL",
        "BOOT_FAIL",
        "PREEMPTED",
        "DEADLINE",
        "REVOKED"
      })
  void anEndHasAdvice(String state) {
    assertThat(Reasons.hasEnded(state)).isTrue();
    assertThat(Reasons.adviceOnEnd(state)).isPresent();
  }
}
