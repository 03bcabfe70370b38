package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.Inventory;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class SetbacksTest {
  private static final String FIRST_LOG =
      "start epoch: 0\nEpoch 0: 10%\rEpoch 1: 5%\rEpoch 2: 5%\n";

  private static Inventory holding(String path, int age) {
    Inventory inventory = new Inventory(new TreeMap<>(), List.of());
    Entry.File file = new Entry.File(1, false, "v", 0, Entry.Growth.NONE, Optional.empty());
    inventory
        .entries()
        .put(path, new Entry(path, file, Instant.EPOCH, 0, age, Entry.State.PRESENT, 0));
    return inventory;
  }

  private static Setbacks after(Inventory restored) {
    return new Setbacks(new Restored(restored, Inventory.empty()), FIRST_LOG);
  }

  @Test
  void aCheckpointWithALowerNumberShowsThatLightningTookANewFolder() {
    Setbacks setbacks = after(holding("out/version_0/checkpoints/epoch=7-step=32.ckpt", 1));

    assertThat(setbacks.in(holding("out/version_1/checkpoints/epoch=0-step=4.ckpt", 0), ""))
        .hasValueSatisfying(
            why -> assertThat(why).contains("epoch=7-step=32.ckpt was restored", "dirpath"));
    assertThat(setbacks.in(holding("out/version_1/checkpoints/epoch=8-step=36.ckpt", 0), ""))
        .isEmpty();
  }

  @Test
  void aLogThatCountsAsTheFirstDidShowsItWithoutAnyCheckpoint() {
    Setbacks setbacks = after(Inventory.empty());

    assertThat(setbacks.in(Inventory.empty(), "start epoch: 0\nEpoch 0\nEpoch 1\n"))
        .hasValueSatisfying(why -> assertThat(why).contains("No checkpoint was restored"));
    assertThat(setbacks.in(Inventory.empty(), "start epoch: 0\n")).isEmpty();
    assertThat(setbacks.in(Inventory.empty(), "start epoch: 0\nEpoch 2\nEpoch 3\n")).isEmpty();
  }
}
