package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.WithBucket;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real TensorFlow under {@code launcher: tensorflow}. */
@Tag("slow")
class TensorflowIT extends WithBucket {

  private String mirrored(String keys) {
    return job(
        "image: %s\nnum_nodes: 2\nlauncher: tensorflow\nworkdir: %s\ncommand: python mirrored.py\n%s"
            .formatted(
                cluster.image(TestCluster.Image.TENSORFLOW),
                Product.PROJECT.resolve("integration-tests/src/test/resources/training"),
                keys));
  }

  /** Alone, the workers would find 2 and 4. */
  @Test
  void twoWorkersFindTheOptimumOfBothTheirData() {
    assertThat(user.taorun("run", mirrored("")).ok().out())
        .contains("worker 0 of 2 has 3.00", "worker 1 of 2 has 3.00");
  }

  @Test
  void aRetryFindsTheReplacedWorker() {
    String id = user.submit(mirrored("retries: 1\nenv_vars: {STAY_IN: '1'}"));
    user.awaitLog(id, "attempt 1: worker 0", "attempt 1: worker 1");

    evict(id, 1);

    user.taorun("wait", id).ok();
    assertThat(user.taorun("logs", id).ok().out())
        .contains("attempt 2: worker 0 of 2 has 3.00", "attempt 2: worker 1 of 2 has 3.00");
  }
}
