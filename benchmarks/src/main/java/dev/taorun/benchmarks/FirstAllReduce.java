package dev.taorun.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Measures the time from the start of a submit to the end of the first all-reduce, on two nodes
 * with gloo.
 */
record FirstAllReduce(Lab lab) {
  private static final int STARTS = 20;

  /** Each line is one write, because mpirun merges the ranks' output and would mix its pieces. */
  private static final String SCRIPT =
      "import os, time, torch, torch.distributed as d; d.init_process_group('gloo'); d.all_reduce(torch.ones(1));"
          + " os.write(1, ('reduced %f' % time.time() + os.linesep).encode()); d.destroy_process_group()";

  private static final String RANKS_FROM_MPI =
"""
import os
for name, of_mpi in ('RANK', 'OMPI_COMM_WORLD_RANK'), ('WORLD_SIZE', 'OMPI_COMM_WORLD_SIZE'):
    os.environ[name] = os.environ.get(of_mpi) or os.environ[name]
""";
  private static final String SUBMIT =
      "taorun submit --image images.test/torch:1 --nodes 2 --gpus 0 -e \"TRAIN=" + SCRIPT + "\"";
  private static final String COMMAND =
      " -- 'echo \"$TRAIN\" >/tmp/train.py; torchrun /tmp/train.py'";

  void run() throws IOException {
    lab.dropKeys();
    lab.sh("\"$CLUSTER\" image torch");
    lab.write(
        "peer.yaml",
        Files.readString(Path.of(System.getenv("BENCHMARKS"), "peers/torchrun.yaml"))
            .replace("SCRIPT", SCRIPT));
    // This untimed run makes both nodes pull the image.
    lab.sh("taorun wait $(" + SUBMIT + " --gpus 8" + COMMAND + ")");
    List<Double> ours = new ArrayList<>();
    List<Double> theirs = new ArrayList<>();
    List<Double> late = new ArrayList<>();
    for (int start = 0; start < STARTS; start++) {
      ours.add(timeOf("start=$EPOCHREALTIME; id=$(" + SUBMIT + COMMAND + ")"));
      if (start % 2 == 0) {
        theirs.add(
            timeOf(
                "id=peer-"
                    + start
                    + "; start=$EPOCHREALTIME; sed s/NAME/$id/g peer.yaml | kubectl create -f - >&2"));
      } else if (start % 4 == 1) {
        late.add(timeOf(withLateMaster()));
      }
    }
    lab.report(
        "ours / a hand-written Job: %.2f = %s / %s",
        Comparison.median(ours) / Comparison.median(theirs),
        Comparison.describe(ours),
        Comparison.describe(theirs));
    lab.report("from the release of a late rank 0: %s", Comparison.describe(late));
    double stall = Collections.min(theirs) + 15;
    lab.report(
        "starts over %.0f s: ours %d, with a late rank 0 %d, hand-written %d",
        stall, over(stall, ours), over(stall, late), over(stall, theirs));
  }

  /** Runs one program in one image under both launchers. */
  void underMpirun() {
    lab.sh("\"$CLUSTER\" image torchmpi");
    String submit = SUBMIT.replace("torch:1", "torchmpi:1");
    String start = "start=$EPOCHREALTIME; id=$(" + submit + " --set workdir=code";
    lab.sh("mkdir code");
    lab.write("code/train.py", RANKS_FROM_MPI + SCRIPT);
    // This untimed run makes both nodes pull the image.
    lab.sh("taorun wait $(" + submit + " --gpus 8 -- true)");
    new Comparison(lab, "mpirun / torchrun", 11)
        .of(
            () -> timeOf(start + " --set launcher=mpi -- mpirun python train.py)"),
            () -> timeOf(start + " -- torchrun train.py)"));
  }

  /** A scheduling gate holds rank 0 until rank 1 has run for 3 s. */
  private static String withLateMaster() {
    return "id=$("
        + SUBMIT
        + " --set 'options.kubernetes.pod_patch={spec: {schedulingGates: [{name: bench/late}]}}'"
        + COMMAND
        + ")\n"
        + """
        pod() { until kubectl get pods -o name -l job-name=$id,batch.kubernetes.io/job-completion-index=$1 | grep .; do sleep 0.1; done; }
        release() { kubectl patch $(pod $1) -p '{"spec": {"schedulingGates": null}}' >&2; }
        release 1; kubectl wait --for condition=ready $(pod 1) >&2; sleep 3
        start=$EPOCHREALTIME; release 0""";
  }

  /**
   * Runs a script that submits a job and sets {@code id} and {@code start}. Its time can be
   * compared with the times in the pods' logs, because the pods share this machine's clock.
   */
  private double timeOf(String submission) {
    lab.shiftPhase();
    return Double.parseDouble(
        lab.sh(
            submission
                + "\n"
                + """
        kubectl wait --for condition=complete --timeout 2m job/$id >&2
        kubectl logs --tail -1 -l job-name=$id | grep -oE 'reduced [0-9.]+$' | sort | awk -v start=$start 'END {if (NR == 2) print $2 - start}' | grep ."""));
  }

  private static long over(double limit, List<Double> seconds) {
    return seconds.stream().filter(time -> time > limit).count();
  }
}
