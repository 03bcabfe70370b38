package dev.taorun.benchmarks;

import java.util.List;

/** Measures how soon a sweep fills a free slot, and what the status of a large one costs. */
record SweepScale(Lab lab) {
  private static final int TRIALS = 12;

  void run() {
    lab.write(
        "sweep.yaml",
"""
image: %s
gpu_count: 0
command: |
  echo '{"loss": 1}' >>$TAORUN_METRICS
sweep: {method: random, metric: {name: loss, goal: min}, parameters: {env_vars.X: {uniform: [0, 1]}}}
"""
            .formatted(Lab.BASE_IMAGE));
    slots();
    long hundred = statusRequests(100);
    lab.report(
        "requests of a status with 1,000 trials / with 100: %d / %d",
        statusRequests(1000), hundred);
  }

  /**
   * With one slot, each pod's successor is created when it has ended. Kubernetes' own times are
   * only whole seconds, so a watch's lines are timed.
   */
  private void slots() {
    List<Double> gaps =
        lab.sh(
"""
kubectl get pods -w --no-headers -o 'custom-columns=:.metadata.name,:.status.containerStatuses[0].state.terminated.exitCode' > >(while read -r line; do echo "$EPOCHREALTIME $line"; done >pods) &
taorun run sweep.yaml --set sweep.trials=%d --set sweep.parallel=1 >/dev/null 2>&1; kill $!
awk '!($2 in turn) {turn[$2] = ++count; created[count] = $1} $3 == "0" && !over[$2]++ {ended[turn[$2]] = $1}
                  END {for (n = 1; n < count; n++) print created[n + 1] - ended[n]}' pods"""
                    .formatted(TRIALS))
            .lines()
            .map(Double::valueOf)
            .toList();
    lab.report(
        "from the end of a trial's container to the next pod's creation: %s",
        Comparison.describe(gaps));
  }

  /**
   * All trials but the first few are written into the state of a sweep that has run, since only its
   * size matters.
   */
  private long statusRequests(int trials) {
    String id =
        lab.sh(
            "id=$(taorun submit sweep.yaml --set sweep.trials=2); taorun wait $id >/dev/null; echo $id");
    String state = "\"$TAORUN_RESULTS_ROOT/" + id + "/.taorun/records/driver-1.json\"";
    lab.sh(
        "\"$CLUSTER\" s3 cat "
            + state
            + " | python \"$BENCHMARKS/peers/grow_sweep.py\" "
            + trials
            + " >state.json; \"$CLUSTER\" s3 cp state.json "
            + state);
    long before = lab.storeRequests() + lab.apiReads();
    lab.sh(
        "[ $(TAORUN_HOME=$PWD/other-%d taorun status %s | grep -c ^%s-) = %d ]"
            .formatted(trials, id, id, trials));
    return lab.storeRequests() + lab.apiReads() - before;
  }
}
