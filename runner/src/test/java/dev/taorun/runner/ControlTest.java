package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ControlTest {
  @Test
  void aThreadThatWasInterruptedInARequestDoesNotFailTheJob(@TempDir Path folder) {
    Control control = new Control(folder);

    control.threadDied(new CancellationException());
    assertThat(control.crash()).isEmpty();

    control.threadDied(new IllegalStateException("a bug"));
    assertThat(control.crash().orElseThrow()).contains("a bug");
  }

  @Test
  void aThreadWhoseStoreWasClosedAtTheEndDoesNotFailTheJob(@TempDir Path folder) {
    Control control = new Control(folder);
    control.done(Optional.empty());

    control.threadDied(new IllegalStateException("Connection pool shut down"));

    assertThat(control.crash()).isEmpty();
  }
}
