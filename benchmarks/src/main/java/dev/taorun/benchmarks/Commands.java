package dev.taorun.benchmarks;

/** Times whole commands, including their start-up, as a user at a shell would see them. */
record Commands(Lab lab) {
  private static final String IMAGE = " --image " + Lab.BASE_IMAGE;
  private static final int LOG_LINES = 1_000_000;

  void status() {
    String id = lab.sh("taorun submit --nodes 2" + IMAGE + " -- sleep 3600");
    lab.sh("until taorun status " + id + " | grep Running; do sleep 1; done");
    new Comparison(lab, "status of a running two-node job / Python", 21)
        .of("taorun status " + id, "python \"$BENCHMARKS/peers/status.py\" " + id);
  }

  void submit() {
    lab.forbidPods();
    String submit = "taorun submit --nodes 2 --gpus 8" + IMAGE;
    lab.sh(submit + " --dry-run -o json -- true >planned.json");
    new Comparison(lab, "submit of a Job, a Service and a Secret / Python", 21)
        .of(submit + " -- true", "python \"$BENCHMARKS/peers/submit.py\" planned.json");
  }

  void run() {
    lab.dropKeys();
    new Comparison(lab, "run of true / kubectl create and wait", 15)
        .of(
            () -> afterQuiet("taorun run --gpus 0" + IMAGE + " -- true"),
            () ->
                afterQuiet(
                    "kubectl wait --for condition=complete \"$(kubectl create -o name -f \"$BENCHMARKS/peers/true.yaml\")\""));
  }

  void smallData() {
    lab.sh("echo a,b >rows.csv; \"$CLUSTER\" s3 cp rows.csv \"$TAORUN_RESULTS_ROOT/rows.csv\"");
    String data =
        " --set \"inputs={/data/rows.csv: '$TAORUN_RESULTS_ROOT/rows.csv'}\" --set 'outputs=[/results/]'";
    String run = "taorun run --gpus 0" + IMAGE;
    String command = " -- 'mkdir -p /results; echo done >/results/file'";
    new Comparison(lab, "run with an input and an output / with no data", 15)
        .of(() -> afterQuiet(run + data + command), () -> afterQuiet(run + command));
  }

  private double afterQuiet(String script) {
    lab.sh("while kubectl get pods | grep -E 'Running|NotReady'; do sleep 0.3; done; sleep 1");
    lab.shiftPhase();
    return lab.seconds(script);
  }

  void logs() {
    String count = " | wc -l | grep -xE '" + LOG_LINES + "|" + (LOG_LINES + 1) + "'";
    // The kubelet rotates a running container's log every 10 s, so it may take several tries to get
    // a job whose log is complete.
    String id =
        lab.sh(
            "for try in 1 2 3 4 5; do id=$(taorun submit --gpus 0"
                + IMAGE
                + " -- 'seq "
                + LOG_LINES
                + " | sed \"s/.*/step & loss 0.123456/\" >/tmp/log; cat /tmp/log');"
                + " taorun wait $id >&2; kubectl logs job/$id"
                + count
                + " >&2 && exec echo $id; done; false");
    new Comparison(lab, "1,000,000 lines / kubectl logs", 3)
        .of("taorun logs " + id + count, "kubectl logs job/" + id + count);
    lab.report(
        "ten times the lines: %s",
        Cost.of(lab, "", "taorun logs " + id)
            .growthFrom(Cost.of(lab, "", "taorun logs --tail " + LOG_LINES / 10 + " " + id)));
  }
}
