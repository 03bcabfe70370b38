package dev.taorun.cli;

import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Prints each change of a job's status on standard error. */
final class StatusTicker implements Consumer<JobStatus> {
  private final Terminal terminal;
  private final Set<String> told = new HashSet<>();
  private Optional<JobState> state = Optional.empty();

  StatusTicker(Terminal terminal) {
    this.terminal = terminal;
  }

  /**
   * Prints each message only once per state, because Kubernetes may alternate between reasons, as
   * it does while an image pull fails.
   */
  @Override
  public void accept(JobStatus status) {
    boolean entered = !state.equals(Optional.of(status.state()));
    if (entered) {
      told.clear();
      state = Optional.of(status.state());
    }
    String text =
        status.message()
            + Tables.training(status).map(training -> " (" + training + ")").orElse("");
    if (told.add(text)) {
      terminal.note(status.state() + ": " + text);
    }
  }
}
