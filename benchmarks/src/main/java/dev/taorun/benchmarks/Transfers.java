package dev.taorun.benchmarks;

/**
 * Measures uploads and downloads of random files. taorun uploads only through a runner, so its
 * upload is that of a local job, timed from the end of the command to the end of the job.
 */
record Transfers(Lab lab, int files, String size) {
  private static final int ROUNDS = 5;

  /**
   * A virtual machine may hand memory back to its host 2 s after it was freed. Getting it again is
   * slow, and more so for a tool that writes larger blocks. So both tools start with memory that
   * was just used.
   */
  private static final String WARM_MEMORY =
      "sync; dd if=/dev/zero of=warm bs=1M count=2048 status=none; rm warm";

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
    lab.sh("\"$CLUSTER\" s3 rm \"$TAORUN_RESULTS_ROOT/*\" >/dev/null || :; " + WARM_MEMORY);
    return lab.seconds(script);
  }

  private double download(String script) {
    lab.sh("rm -rf copy; " + WARM_MEMORY);
    double seconds = lab.seconds(script);
    lab.sh("diff -r data copy/out");
    return seconds;
  }
}
