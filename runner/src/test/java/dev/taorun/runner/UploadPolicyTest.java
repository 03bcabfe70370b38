package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.aggregator.ArgumentsAccessor;
import org.junit.jupiter.params.provider.CsvSource;

class UploadPolicyTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // what, name, size, stored size, age in seconds, completeness, writer, phase, action
    "a whole zip at once, a.pt, 9000, 9999, 0, WHOLE, CLOSED, RUNNING, STORE",
    "a whole zip that stays open, a.pt, 9000, 9999, 0, WHOLE, OPEN, RUNNING, STORE",
    "a zip without its end, a.pt, 9999, 9000, 600, CUT_SHORT, CLOSED, RUNNING, WAIT",
    "the same after success, a.pt, 9999, 9000, 9, CUT_SHORT, CLOSED, SUCCEEDED, STORE_AS_PARTIAL",
    "a new one after a crash, a, 9999, -1, 60, CUT_SHORT, CLOSED, FAILED, STORE_AS_PARTIAL",
    "a new one after success, a.z01, 9999, -1, 60, CUT_SHORT, CLOSED, SUCCEEDED, STORE",
    "a new checkpoint under way, a.pt, 9000000, -1, 0, UNKNOWN, OPEN, RUNNING, WAIT",
    "a new recording under way, a.raw, 9000000, -1, 0, UNKNOWN, OPEN, RUNNING, STORE",
    "a rewrite that stalls, m, 9000, 9000, 600, UNKNOWN, OPEN, RUNNING, WAIT",
    "a rewrite that is closed, m, 9000, 9000, 0, UNKNOWN, CLOSED, RUNNING, STORE",
    "a rewrite of which nothing is known, m, 9000, 9000, 1, UNKNOWN, UNKNOWN, RUNNING, WAIT",
    "the same at rest, m, 9000, 9000, 20, UNKNOWN, UNKNOWN, RUNNING, STORE",
    "the same while a census is late, m, 9000, 9000, 20, UNKNOWN, UNANSWERED, RUNNING, WAIT",
    "the same after success, m, 9000, 9000, 20, UNKNOWN, UNANSWERED, SUCCEEDED, STORE",
    "the same just before a kill, m, 9000, 9000, 3, UNKNOWN, UNANSWERED, KILLED, STORE_AS_PARTIAL",
    "a rewrite whose writer has just gone, m, 9000, 9000, 1, UNKNOWN, VANISHED, RUNNING, WAIT",
    "the same and a failure, m, 9000, 9000, 1, UNKNOWN, VANISHED, FAILED, STORE_AS_PARTIAL",
    "a rewrite and then a failure, m, 9000, 9000, 0, UNKNOWN, CLOSED, FAILED, STORE",
    "a rewrite that SIGTERM cut off, m, 9000, 9000, 0, UNKNOWN, INTERRUPTED, STOPPED, STORE_AS_PARTIAL",
    "a save on SIGTERM, m, 9000, 9000, 0, UNKNOWN, CLOSED, STOPPED, STORE",
    "one that its launcher killed, m, 9000, 9000, 0, UNKNOWN, VANISHED, STOPPED, STORE_AS_PARTIAL",
    "a log among checkpoints, checkpoints/log.txt.rank1, 9000, -1, 0, UNKNOWN, OPEN, RUNNING, STORE",
    "a new pickle that was cut off, a.pkl, 9000, -1, 0, UNKNOWN, INTERRUPTED, STOPPED, STORE_AS_PARTIAL",
    "a writer that we killed, m, 9000, 9000, 0, UNKNOWN, INTERRUPTED, SUCCEEDED, STORE_AS_PARTIAL",
    "a rewrite just before a kill, m, 9000, 9000, 0, UNKNOWN, CLOSED, KILLED, STORE_AS_PARTIAL",
    "a rewrite well before a kill, m, 9000, 9000, 3, UNKNOWN, CLOSED, KILLED, STORE",
    "the same with no census, m, 20000, 9000, 3, UNKNOWN, UNKNOWN, KILLED, STORE_AS_PARTIAL",
    "a file that shrank, m, 5000, 9000, 60, UNKNOWN, CLOSED, RUNNING, WAIT",
    "the same much later, m, 5000, 9000, 600, UNKNOWN, CLOSED, RUNNING, STORE",
    "the same after a crash, m, 5000, 9000, 60, UNKNOWN, CLOSED, FAILED, STORE_AS_PARTIAL",
    "the same after success, m, 5000, 9000, 0, UNKNOWN, CLOSED, SUCCEEDED, STORE",
    "a pickle that is a little smaller, m, 8990, 9000, 0, UNKNOWN, CLOSED, RUNNING, STORE",
    "a short note that shrank, m, 4, 7, 0, UNKNOWN, CLOSED, KILLED, STORE",
    "a short note that was emptied, m, 0, 7, 0, UNKNOWN, CLOSED, KILLED, STORE_AS_PARTIAL",
  })
  void decides(ArgumentsAccessor row) {
    UploadPolicy.Change change =
        new UploadPolicy.Change(
            "results/" + row.getString(1),
            row.getLong(2),
            Duration.ofSeconds(row.getLong(4)),
            row.get(5, Completeness.class),
            row.get(6, UploadPolicy.Writer.class),
            Optional.of(new UploadPolicy.Copy(row.getLong(3), true, false))
                .filter(copy -> copy.size() >= 0),
            false);

    assertThat(UploadPolicy.decide(change, row.get(7, UploadPolicy.Phase.class)))
        .isEqualTo(row.get(8, UploadPolicy.Action.class));
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    // what, name, appended, restored, action
    "a log that grows, events, true, false, STORE",
    "a log that a new attempt starts again, train.log, false, true, STORE",
    "a table that is being rewritten, scores.csv, false, false, WAIT",
    "a checkpoint that starts like the last, last.pt, true, false, WAIT",
  })
  void anOpenFileReplacesAWholeCopyOnlyIfItIsALog(
      String what, String name, boolean appended, boolean restored, UploadPolicy.Action expected) {
    UploadPolicy.Change change =
        new UploadPolicy.Change(
            "results/" + name,
            appended ? 9_000_000 : 10,
            Duration.ZERO,
            Completeness.UNKNOWN,
            UploadPolicy.Writer.OPEN,
            Optional.of(new UploadPolicy.Copy(8_000_000, true, restored)),
            appended);

    assertThat(UploadPolicy.decide(change, UploadPolicy.Phase.RUNNING))
        .as(what)
        .isEqualTo(expected);
  }
}
