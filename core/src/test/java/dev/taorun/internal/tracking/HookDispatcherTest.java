package dev.taorun.internal.tracking;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.model.JobHooks;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HookDispatcherTest {
  @ParameterizedTest
  @CsvSource({"ERROR, error", "CANCELED, cancel"})
  void aJobThatNeverStartedOnlyEnds(JobState state, String expected) {
    List<String> events = new ArrayList<>();
    JobHooks hooks =
        new JobHooks() {
          @Override
          public void onStart(JobStatus status) {
            events.add("start");
          }

          @Override
          public void onError(JobStatus status) {
            events.add("error");
          }

          @Override
          public void onCancel(JobStatus status) {
            events.add("cancel");
          }
        };
    HookDispatcher dispatcher = new HookDispatcher(hooks, events::add);
    JobStatus end = JobStatus.builder(new JobId("job"), state, "").build();

    dispatcher.accept(end);
    dispatcher.end(end);

    assertThat(events).containsExactly(expected);
  }
}
