package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UploadPolicyTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // what, size, stored size, age in seconds, completeness, appended, phase, action
    "a whole zip at once, 9000, 9999, 0, WHOLE, false, RUNNING, STORE",
    "a zip without its end, 9999, 9000, 60, CUT_SHORT, false, RUNNING, WAIT",
    "the same after a crash, 9999, 0, 60, CUT_SHORT, false, FAILED, STORE_AS_PARTIAL",
    "a growing log, 9000000, 8000000, 0, UNKNOWN, true, RUNNING, STORE",
    "a large new file under way, 9000000, 0, 0, UNKNOWN, false, RUNNING, WAIT",
    "a rewrite under way, 20000, 9000, 3, UNKNOWN, false, RUNNING, WAIT",
    "a rewrite at rest, 20000, 9000, 20, UNKNOWN, false, RUNNING, STORE",
    "a rewrite that was killed, 20000, 9000, 3, UNKNOWN, false, KILLED, STORE_AS_PARTIAL",
    "a file that shrank, 5000, 9000, 60, UNKNOWN, false, RUNNING, WAIT",
    "the same much later, 5000, 9000, 600, UNKNOWN, false, RUNNING, STORE",
    "the same after a crash, 5000, 9000, 60, UNKNOWN, false, FAILED, STORE_AS_PARTIAL",
    "the same after success, 5000, 9000, 0, UNKNOWN, false, EXITED_CLEANLY, STORE",
    "a short note that shrank, 4, 7, 0, UNKNOWN, false, KILLED, STORE",
    "a short note that was emptied, 0, 7, 0, UNKNOWN, false, KILLED, STORE_AS_PARTIAL",
  })
  void decides(
      String what,
      long size,
      long storedSize,
      long age,
      Completeness completeness,
      boolean appended,
      UploadPolicy.Phase phase,
      UploadPolicy.Action expected) {
    assertThat(
            UploadPolicy.decide(
                new UploadPolicy.Change(
                    size, Duration.ofSeconds(age), completeness, storedSize, appended),
                phase))
        .as(what)
        .isEqualTo(expected);
  }
}
