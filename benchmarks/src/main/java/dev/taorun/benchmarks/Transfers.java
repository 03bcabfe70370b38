package dev.taorun.benchmarks;

/**
 * Measures uploads and downloads of random files. taorun uploads only through a runner, so its
 * upload is that of a local job, timed from the end of the command to the end of the job.
 */
record Transfers(Lab lab, int files, String size) {
  private static final int ROUNDS = 3;

  void run() {
    lab.sh(
        "mkdir data; head -c $(("
            + files
            + " * $(numfmt --from iec "
            + size
            + "))) /dev/urandom | split -a 4 -b "
            + size
            + " - data/; sync");
    new Comparison(lab, files + " x " + size + " up / s5cmd", ROUNDS)
        .of(
            this::ourUpload,
            () -> afterClearing("\"$CLUSTER\" s3 cp 'data/*' \"$TAORUN_RESULTS_ROOT/peer/\""));

    ourUpload();
    String id = lab.sh("cat id");
    new Comparison(lab, files + " x " + size + " down / s5cmd", ROUNDS)
        .of(
            () -> download("taorun download " + id + " copy"),
            () ->
                download("\"$CLUSTER\" s3 cp \"$TAORUN_RESULTS_ROOT/" + id + "/out/*\" copy/out/"));
  }

  private double ourUpload() {
    afterClearing("");
    lab.write(
        "job.yaml",
        "{platform: local, gpu_count: 0, outputs: [out/], command: 'cp -rl "
            + lab.folder()
            + "/data/. out/; echo $EPOCHREALTIME >"
            + lab.folder()
            + "/ended'}");
    return Double.parseDouble(
        lab.sh(
            """
        taorun run job.yaml -o json --set results_root="$TAORUN_RESULTS_ROOT" | awk -F '"' '/job_id/ {print $4}' >id
        awk -v now=$EPOCHREALTIME '{print now - $1}' ended"""));
  }

  private double afterClearing(String script) {
    lab.sh("\"$CLUSTER\" s3 rm \"$TAORUN_RESULTS_ROOT/*\" >/dev/null || :; sync");
    return lab.seconds(script);
  }

  private double download(String script) {
    // A virtual machine may hand freed memory back after 2 s, and gets it again only slowly. The
    // pause gives both tools the same kind of memory to write to.
    lab.sh("rm -rf copy; sync; sleep 5");
    double seconds = lab.seconds(script);
    lab.sh("diff -r data copy/out");
    return seconds;
  }
}
