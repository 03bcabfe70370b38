package dev.taorun.benchmarks;

/** Measures what an eviction and a runner's uploads cost a training. */
record Training(Lab lab) {
  private static final String SUBMIT =
      "taorun submit --image images.test/torch:1 --set workdir=\"$BENCHMARKS/jobs\"";

  /**
   * Evicts rank 1 of the job {@code $id}, and prints the seconds until its successor has made a
   * step.
   */
  private static final String EVICT =
      """
      rank=job-name=$id,batch.kubernetes.io/job-completion-index=1
      until kubectl logs --tail -1 -l $rank 2>&1 | grep ^stepped >&2; do sleep 1; done
      sync; sleep 3
      pod=$(kubectl get pods -l $rank -o jsonpath='{.items[0].metadata.name}')
      start=$EPOCHREALTIME
      echo "{\\"apiVersion\\": \\"policy/v1\\", \\"kind\\": \\"Eviction\\", \\"metadata\\": {\\"name\\": \\"$pod\\"}}" |
        kubectl create --raw /api/v1/namespaces/$NAMESPACE/pods/$pod/eviction -f - >&2
      until kubectl logs --tail -1 -l $rank 2>&1 | tee log | awk -v start=$start '/^stepped/ && $2 > start {print $2 - start}' | grep .; do sleep 2; done
      kubectl delete --cascade=foreground job/$id >&2
      """;

  void afterEviction() {
    prepare();
    lab.sh(
        """
        kubectl create configmap code --from-file "$BENCHMARKS/jobs/steps.py"
        head -c 1G /dev/urandom | "$CLUSTER" s3 pipe "$TAORUN_RESULTS_ROOT/peer.pt"
        """);
    new Comparison(lab, "eviction to the next step / a hand-written Job and s5cmd", 7)
        .of(this::ourRecovery, () -> peersRecovery() + peersFetch());
  }

  private double ourRecovery() {
    return Double.parseDouble(
        lab.sh(
            "id=$("
                + SUBMIT
                + " --nodes 2 --gpus 0 --set retries=1 --set 'outputs=[/results/]' -- torchrun steps.py /results/last.pt)\n"
                + "until \"$CLUSTER\" s3 ls \"$TAORUN_RESULTS_ROOT/$id/results/last.pt\" >&2; do sleep 1; done\n"
                + EVICT
                + "grep -q '^restored 1073741824' log"));
  }

  private double peersRecovery() {
    return Double.parseDouble(
        lab.sh(
            "id=peer-$RANDOM; sed s/NAME/$id/g \"$BENCHMARKS/peers/recovering.yaml\" | kubectl create -f - >&2\n"
                + EVICT));
  }

  private double peersFetch() {
    lab.sh("rm -f peer.pt; sync");
    return lab.seconds("\"$CLUSTER\" s3 cp \"$TAORUN_RESULTS_ROOT/peer.pt\" peer.pt");
  }

  void besideUploads() {
    prepare();
    double beside = secondsPerStep(" --set 'outputs=[/results/]'");
    double alone = secondsPerStep("");
    lab.report(
        "a step beside uploads of 1 GiB a minute / with no runner: %.3f = %.2f ms / %.2f ms",
        beside / alone, beside * 1e3, alone * 1e3);
  }

  private double secondsPerStep(String options) {
    return Double.parseDouble(
        lab.sh(
            "id=$("
                + SUBMIT
                + " --gpus 0"
                + options
                + " -- python saving.py); kubectl wait --for condition=complete --timeout 10m job/$id >&2\n"
                + "taorun logs $id | awk '/^step / {print $2}'"));
  }

  /** An untimed run makes both nodes pull the image. */
  private void prepare() {
    lab.sh(
        "\"$CLUSTER\" image torch; taorun wait $("
            + SUBMIT
            + " --nodes 2 --gpus 8 --set launcher=none -- true)");
  }
}
