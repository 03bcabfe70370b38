package dev.taorun.it.harness;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Waits for the cluster. The limit only ends a test that has failed; it measures nothing. */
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
