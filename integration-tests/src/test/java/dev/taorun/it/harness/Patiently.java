package dev.taorun.it.harness;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/**
 * Repeats an assertion until it holds. The time limit only ends a test that has failed, and is no
 * check of speed.
 */
public final class Patiently {
  private Patiently() {}

  public static void until(ThrowingRunnable assertion) {
    Awaitility.await()
        .dontCatchUncaughtExceptions()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(500))
        .atMost(Duration.ofMinutes(3))
        .untilAsserted(assertion);
  }
}
