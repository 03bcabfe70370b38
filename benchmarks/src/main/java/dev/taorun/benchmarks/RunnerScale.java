package dev.taorun.benchmarks;

/**
 * Measures a runner with 10,000 small files and with 100,000. It runs in a pod, so that its limit
 * of 512 MiB applies.
 */
record RunnerScale(Lab lab) {
  private static final String JOB =
      "taorun submit --gpus 0 --image "
          + Lab.BASE_IMAGE
          + " --set 'outputs=[/results/]' --set sync_interval=5s";

  private record Costs(Cost up, Cost down) {}

  void run() {
    Costs tenth = costsOf(10_000);
    Costs whole = costsOf(100_000);
    lab.report("ten times the outputs: %s", whole.up().growthFrom(tenth.up()));
    lab.report("ten times the inputs: %s", whole.down().growthFrom(tenth.down()));
  }

  private Costs costsOf(int files) {
    String writer =
        lab.sh(
            JOB
                + " -- 'mkdir /results/{0.."
                + (files / 1000 - 1)
                + "}; for folder in /results/*; do for n in {1..1000}; do echo $n >$folder/$n; done; done; echo written; sleep 7200'");
    lab.sh("until taorun logs " + writer + " | grep written; do sleep 1; done");
    String stored = "$TAORUN_RESULTS_ROOT/" + writer + "/results";
    long start = System.nanoTime();
    long requests = awaitQuiet();
    double seconds = (System.nanoTime() - start) / 1e9;
    lab.sh("sleep 10");
    lab.report(
        "%d files: %d requests to the store in four passes over unchanged outputs",
        files, lab.storeRequests() - requests);
    Cost up = new Cost(seconds, peakOfRunnerAndStop(writer));
    lab.sh("[ $(\"$CLUSTER\" s3 ls \"" + stored + "/*\" | wc -l) = " + files + " ]");

    String reader =
        lab.sh(
            JOB
                + " --set \"inputs={/data: '"
                + stored
                + "/'}\" -- 'echo found $(find /data -type f | wc -l); sleep 7200'");
    double download =
        lab.seconds(
            "until kubectl logs job/"
                + reader
                + " -c main | grep found; do sleep 2; done | grep -x 'found "
                + files
                + "'");
    return new Costs(up, new Cost(download, peakOfRunnerAndStop(reader)));
  }

  /** Returns the store's count of requests, once that has stopped growing. */
  private long awaitQuiet() {
    long before = -1;
    long now = lab.storeRequests();
    while (now != before) {
      before = now;
      now = lab.storeRequests();
    }
    return now;
  }

  private long peakOfRunnerAndStop(String id) {
    lab.sh(
        "kubectl get pods -l job-name="
            + id
            + " -o jsonpath={.items[0].status.initContainerStatuses[0].restartCount} | grep -x 0");
    String peak =
        lab.sh(
            "kubectl exec job/"
                + id
                + " -c taorun-runner -- cat /proc/1/status | awk '/VmHWM/ {print int($2 / 1024)}'");
    lab.sh("taorun cancel " + id + "; kubectl wait --for delete --timeout 5m job/" + id);
    return Long.parseLong(peak);
  }
}
