package dev.taorun.benchmarks;

import dev.taorun.spi.Deadline;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Measures what {@code run} of {@code true} adds to a platform's own way of running it, in units of
 * taorun's {@code status} there.
 */
record Platforms(Lab lab) {
  private static final int ROUNDS = 15;

  void slurm() {
    measure("slurm", "", "$TAORUN_SSH login srun true");
  }

  void docker() {
    measure(
        "docker",
        " --image images.test:5000/base:1",
        "docker run --rm images.test:5000/base:1 true");
  }

  private void measure(String platform, String flags, String theirs) {
    lab.dropKeys();
    String script = "\"${CLUSTER%/*}/" + platform + "\"";
    String variables =
        lab.sh(script + " up && " + script + " env") + " TAORUN_PLATFORM=" + platform + "; ";
    String job = " --gpus 0" + flags + " -- ";
    // The history answers for a job that has ended, so this one runs.
    String id = lab.sh(variables + "taorun submit" + job + "sleep 3600");
    lab.sh(variables + "until taorun status " + id + " | grep Running; do sleep 1; done");
    List<String> commands = List.of("taorun run" + job + "true", theirs, "taorun status " + id);
    List<List<Double>> seconds = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    Random random = new Random(1);
    for (int turn = 0; turn < ROUNDS * commands.size(); turn++) {
      int which = turn % commands.size();
      // Slurm schedules once a second, so a fixed rhythm would favor one command.
      Deadline.sleep(Duration.ofMillis(random.nextInt(1000)));
      seconds.get(which).add(lab.seconds(variables + commands.get(which)));
    }
    lab.sh(variables + "taorun cancel " + id);
    double added = Comparison.median(seconds.get(0)) - Comparison.median(seconds.get(1));
    lab.report(
        "what run adds / status: %.2f = (%s - %s) / %s",
        added / Comparison.median(seconds.get(2)),
        Comparison.describe(seconds.get(0)),
        Comparison.describe(seconds.get(1)),
        Comparison.describe(seconds.get(2)));
  }
}
