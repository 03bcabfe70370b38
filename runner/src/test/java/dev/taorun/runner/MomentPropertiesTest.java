package dev.taorun.runner;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.internal.protocol.OutputPaths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongConsumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/**
 * Simulates random trainings, in which a pass can come at any point of a save, a rank can miss a
 * pass, and a node can die.
 */
class MomentPropertiesTest {
  private static final int STEPS = 12;

  @Property(seed = "1", tries = 500)
  void aRestoreGivesOnlyWholeCheckpointsAndLosesNoneThatAllRanksStored(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 4) int ranks,
      @ForAll boolean overwrites,
      @ForAll boolean nodeDies) {
    Training training = new Training(seed, ranks, overwrites, "__%d_0.distcp", ".metadata");

    Map<String, String> restored = training.runAndRestore(nodeDies);

    int newest = 0;
    Map<String, List<String>> folders =
        restored.keySet().stream().collect(groupingBy(OutputPaths::folderOf));
    for (List<String> files : folders.values()) {
      assertThat(files).hasSize(ranks + 1);
      assertThat(files.stream().map(restored::get).distinct()).hasSize(1);
      newest = Math.max(newest, Integer.parseInt(restored.get(files.get(0))));
    }
    assertThat(newest).isGreaterThanOrEqualTo(training.safeStep);
    assertThat(folders).as("two are kept, and a third until it is deleted").hasSizeLessThan(4);
  }

  @Property(seed = "2", tries = 500)
  void withNamesThatSayNothingARestoreIsStillWhatASharedDiskOnceHeld(
      @ForAll long seed,
      @ForAll @IntRange(min = 2, max = 4) int ranks,
      @ForAll boolean overwrites,
      @ForAll boolean nodeDies) {
    Training training = new Training(seed, ranks, overwrites, "shard%d", "done");

    Map<String, String> restored = training.runAndRestore(nodeDies);

    assertThat(training.states).contains(restored);
    assertThat(restored.values().stream().mapToInt(Integer::parseInt).max().orElse(0))
        .isGreaterThanOrEqualTo(training.safeStep);
  }

  private static final class Training {
    private final Random random;
    private final List<SimulatedRank> job;
    private final List<Event> events = new ArrayList<>();
    private final Map<String, String> sharedDisk = new TreeMap<>();
    private final Set<Map<String, String>> states = new HashSet<>(Set.of(Map.of()));

    /** The newest step that every rank saw in one pass, between two saves. */
    private int safeStep;

    /**
     * One action of the training. If no save is under way after it, {@code restsAtStep} is the step
     * that is saved; otherwise it is -1.
     */
    private record Event(LongConsumer happen, int restsAtStep) {}

    Training(long seed, int ranks, boolean overwrites, String shard, String marker) {
      random = new Random(seed);
      job = SimulatedRank.job(ranks);
      for (int step = 1; step <= STEPS; step++) {
        String folder = overwrites ? "out/last/" : "out/step_" + step + "/";
        planShards(folder + shard, Integer.toString(step));
        String text = Integer.toString(step);
        events.add(new Event(time -> write(0, folder + marker, text, time), step));
        String old = "out/step_" + (step - 2);
        events.add(new Event(time -> delete(old, time), step));
      }
    }

    /** Each rank opens its shard and later finishes it, in any order. */
    private void planShards(String pattern, String text) {
      List<Integer> turns = new ArrayList<>();
      for (int rank = 0; rank < job.size(); rank++) {
        turns.addAll(List.of(rank, rank));
      }
      Collections.shuffle(turns, random);
      Set<Integer> opened = new HashSet<>();
      for (int rank : turns) {
        String path = pattern.formatted(rank);
        events.add(
            new Event(
                opened.add(rank)
                    ? time -> open(rank, path, time)
                    : time -> write(rank, path, text, time),
                -1));
      }
    }

    /**
     * A file that is still being written must not be restored, so the expected shared disk keeps
     * its old text.
     */
    private void open(int rank, String path, long time) {
      job.get(rank).open(path, time);
    }

    private void write(int rank, String path, String text, long time) {
      job.get(rank).write(path, text, time);
      sharedDisk.put(path, text);
    }

    private void delete(String folder, long time) {
      job.get(0).delete(folder, time);
      sharedDisk.keySet().removeIf(path -> path.startsWith(folder + "/"));
    }

    Map<String, String> runAndRestore(boolean nodeDies) {
      int last = random.nextInt(events.size());
      int victim = nodeDies ? random.nextInt(job.size()) : -1;
      int silentFrom = last - random.nextInt(10);
      long time = 1000;
      for (int index = 0; index <= last; index++) {
        Event event = events.get(index);
        event.happen().accept(time += 1 + random.nextInt(50));
        states.add(Map.copyOf(sharedDisk));
        time += event.restsAtStep() > 0 ? 300 : 1;
        if (random.nextInt(3) == 0 && tick(time, index >= silentFrom ? victim : -1)) {
          safeStep = Math.max(safeStep, event.restsAtStep());
        }
      }
      for (int rank = 0; rank < job.size(); rank++) {
        if (rank != victim) {
          job.get(rank).lastPass(time + 1);
        }
      }
      if (!nodeDies) {
        safeStep = Math.max(safeStep, events.get(last).restsAtStep());
      }
      return SimulatedRank.restore(job);
    }

    /** Returns whether every rank made its pass. A rank that is still uploading misses the pass. */
    private boolean tick(long time, int silent) {
      boolean all = true;
      for (int rank = 0; rank < job.size(); rank++) {
        if (rank == silent || random.nextInt(8) == 0) {
          all = false;
        } else {
          job.get(rank).pass(time);
          if (random.nextBoolean()) {
            job.get(rank).sweep(job);
          }
        }
      }
      return all;
    }
  }
}
