package dev.taorun.runner;

import dev.taorun.internal.protocol.ActionPlan;
import dev.taorun.internal.protocol.OutputRules;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.StoredOutput;
import dev.taorun.model.Location;
import dev.taorun.model.Restore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * A job with the one output {@code /results} and a store in memory. Each of its nodes has a
 * temporary folder for a disk, because the runner depends on real inodes and change times.
 */
final class FakeJob {
  final FakeClock clock;
  final FaultyStore store;
  final StoreClock storeClock;

  private final Path disks;
  private final String id;
  private final List<Location> resumeFrom = new ArrayList<>();
  private final List<RunnerPlan.Input> inputs = new ArrayList<>();
  private int ranks = 1;
  private Restore restore = Restore.MERGED;
  private boolean prune;

  FakeJob(Path disks) {
    this.disks = disks;
    this.id = "job";
    this.clock = new FakeClock();
    this.store = new FaultyStore(clock);
    this.storeClock = new StoreClock();
  }

  private FakeJob(FakeJob earlier, String id) {
    this.disks = earlier.disks;
    this.id = id;
    this.clock = earlier.clock;
    this.store = earlier.store;
    this.storeClock = earlier.storeClock;
    resumeFrom.addAll(earlier.resumeFrom);
    resumeFrom.add(earlier.folder());
  }

  /** Returns a new job with one rank, which resumes this job. */
  FakeJob resumedAs(String newId) {
    return new FakeJob(this, newId);
  }

  FakeJob ranks(int count) {
    ranks = count;
    return this;
  }

  FakeJob restore(Restore mode) {
    restore = mode;
    return this;
  }

  FakeJob pruning() {
    prune = true;
    return this;
  }

  /** Declares an input file that lies inside the output. */
  FakeJob input(String name) {
    inputs.add(
        new RunnerPlan.Input(
            "/results/" + name,
            "root/results/" + name,
            FaultyStore.ROOT.resolve(name),
            false,
            false,
            RunnerPlan.Unpacking.NONE,
            Optional.empty()));
    return this;
  }

  Location folder() {
    return FaultyStore.ROOT.resolve(id + "/");
  }

  /** Returns the context of a rank on a new node, whose disk is empty. */
  RankContext newNode(int rank) {
    RunnerPlan plan =
        new RunnerPlan(
            "RANK",
            Optional.of(folder()),
            Duration.ofSeconds(10),
            Optional.empty(),
            inputs,
            List.of(
                new RunnerPlan.Upload(
                    "/results",
                    "root/results",
                    new StoredOutput("results", Optional.empty()),
                    true)),
            new OutputRules(ranks, false, restore, prune),
            Optional.empty(),
            resumeFrom,
            Optional.empty(),
            List.of(),
            false,
            ActionPlan.NONE,
            Optional.empty(),
            OptionalInt.empty());
    try {
      Path scratch = Files.createTempDirectory(disks, "node");
      Files.createDirectories(scratch.resolve("root/results"));
      Control control = new Control(Files.createDirectory(scratch.resolve("control")));
      return new RankContext(plan, rank, scratch, store.asStores(), control);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts a rank of the first attempt on a new node. */
  FakeRank start(int rank) {
    FakeRank node = new FakeRank(this, newNode(rank));
    node.restorer().restoreEarlierJobs();
    return node.begin(1);
  }

  /** Restores a rank's outputs on a new node, as after the loss of its old one. */
  FakeRank replace(int rank) {
    FakeRank node = new FakeRank(this, newNode(rank));
    node.restorer().restoreOwnJob();
    return node;
  }

  /** The text of each file that rank 0 would get back if the job were retried now. */
  Map<String, String> restorable() {
    return replace(0).files();
  }

  /** Lets one sync interval go by, and has these ranks make their passes for the same moment. */
  void pass(FakeRank... nodes) {
    long time = nextMoment();
    for (FakeRank node : nodes) {
      node.upload(UploadPolicy.Phase.RUNNING, time);
    }
  }

  /** Lets one sync interval go by, and returns the time on the store's clock. */
  long nextMoment() {
    clock.advance(10);
    storeClock.setOffset(clock.seconds() * 1000);
    return storeClock.now();
  }
}
