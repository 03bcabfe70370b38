package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.ScriptCluster;
import dev.taorun.it.harness.WithBucket;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Tag("slow")
@Isolated("stops the S3 server")
class StoreOutageIT extends WithBucket {
  private static final Duration OUTAGE = Duration.ofSeconds(30);

  @Test
  void nothingIsLostWhenS3IsDownMidwayAndAgainAtTheEnd() throws InterruptedException {
    assumeScriptCluster();
    String id =
        user.submit(
            job("outputs: [/results/]\nsync_interval: 2s"),
            "--",
            "for n in 1 2; do echo waiting for $n; until [ -e /tmp/$n ]; do sleep 0.1; done; echo epoch $n >/results/$n.pth; done");
    user.awaitLog(id, "waiting for 1");
    String pod = pod(id, 0);

    for (String step : List.of("1", "2")) {
      ScriptCluster.script("stop", "s3").ok();
      try {
        kubectl("exec", pod, "-c", "main", "--", "touch", "/tmp/" + step).ok();
        Thread.sleep(OUTAGE.toMillis());
        assertThat(user.state(id)).isEqualTo("Running");
      } finally {
        ScriptCluster.script("start", "s3").ok();
      }
      Patiently.until(
          () ->
              assertThat(get(result(id, "results/" + step + ".pth")))
                  .isEqualTo("epoch " + step + "\n"));
    }

    user.taorun("wait", id).ok();
    assertThat(user.taorun("logs", id).ok().lines()).contains("waiting for 1", "waiting for 2");
  }
}
