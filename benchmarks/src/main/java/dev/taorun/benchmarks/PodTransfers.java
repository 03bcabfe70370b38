package dev.taorun.benchmarks;

import dev.taorun.spi.Bash;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;

/**
 * Moves files into a pod and out again over a {@link DistantStore}. The way in is timed from the
 * Job's creation to the start of its command, and the way out from the command's end.
 *
 * @param peerSettings the options of s5cmd in each round. Its fastest round counts
 */
record PodTransfers(Lab lab, int files, long bytesEach, List<String> peerSettings) {
  private static final String WORK =
      "echo began $EPOCHREALTIME; cp -r /data/. /results/; sync; sleep 2; echo ended $EPOCHREALTIME";

  /** One direction of one round. */
  private record Leg(double seconds, double processorSeconds, String setting) {}

  private record Round(Leg in, Leg out) {}

  @SuppressWarnings("try") // The store is used through the lab's variables.
  void run() throws IOException {
    List<Round> ours = new ArrayList<>();
    List<Round> theirs = new ArrayList<>();
    try (DistantStore store = new DistantStore(lab)) {
      prepare();
      for (String setting : peerSettings) {
        ours.add(ourRound());
        theirs.add(peersRound(setting));
      }
    }
    report("in", ours.stream().map(Round::in).toList(), theirs.stream().map(Round::in).toList());
    report("out", ours.stream().map(Round::out).toList(), theirs.stream().map(Round::out).toList());
  }

  /** taorun stores the input, as it would a parent job's output. */
  private void prepare() throws IOException {
    lab.write(
        "peer.yaml",
        Files.readString(Path.of(System.getenv("BENCHMARKS"), "peers/s5cmd.yaml"))
            .replace("WORK", WORK));
    lab.write(
        "input.yaml",
        """
        platform: local
        gpu_count: 0
        outputs: [data/]
        sync_interval: 24h
        command: head -c %d /dev/urandom | split -a 4 -b %d - data/
        """
            .formatted(files * bytesEach, bytesEach));
    lab.environment()
        .put(
            "INPUT",
            lab.sh(
                """
        "$CLUSTER" image s5cmd
        kubectl create secret generic store --from-literal AWS_ACCESS_KEY_ID=$ACCESS_KEY --from-literal AWS_SECRET_ACCESS_KEY=$SECRET_KEY \\
          --from-literal S3_ENDPOINT_URL=$S3_ENDPOINT_URL --from-file AUTHORITY=$AWS_CA_BUNDLE >&2
        id=$(taorun submit input.yaml --set results_root="$TAORUN_RESULTS_ROOT"); taorun wait $id >&2
        echo "$TAORUN_RESULTS_ROOT/$id/data/"
        """));
  }

  private Round ourRound() {
    try (RunnerClock runner = new RunnerClock()) {
      String log =
          logOf(
              "id=$(taorun submit --gpus 0 --image images.test/s5cmd:1 --set \"inputs={/data/: '$INPUT'}\" --set 'outputs=[/results/]' --set sync_interval=24h -- "
                  + Bash.quote(WORK)
                  + ")");
      double began = number(log, "began (\\S+)");
      double ended = number(log, "ended (\\S+)");
      double stored = Instant.parse(word(log, "(\\S+) .*outputs are stored")).toEpochMilli() / 1e3;
      return new Round(
          new Leg(began - number(log, "created (\\S+)"), runner.usedAt(began), ""),
          new Leg(stored - ended, runner.usedAt(stored) - runner.usedAt(ended), ""));
    }
  }

  private Round peersRound(String setting) {
    String log =
        logOf(
            "id=peer-$RANDOM; sed \"s/NAME/$id/g; s|INPUT|$INPUT|; s|OUTPUT|$TAORUN_RESULTS_ROOT/$id/results/|; s/SETTING/"
                + setting
                + "/\" peer.yaml | kubectl create -f - >&2");
    // The start of the container that uploads is not counted, since a runner is already running by
    // then.
    return new Round(
        new Leg(
            number(log, "began (\\S+)") - number(log, "created (\\S+)"),
            number(log, "fetched \\S+ (\\S+)") + number(log, "fetched \\S+ \\S+ (\\S+)"),
            setting),
        new Leg(
            number(log, "sent (\\S+)"),
            number(log, "sent \\S+ (\\S+)") + number(log, "sent \\S+ \\S+ (\\S+)"),
            setting));
  }

  /**
   * Runs the job that the script creates, checks what it stored, cleans up, and returns its logs.
   */
  private String logOf(String creation) {
    return lab.sh(
        creation
            + "\n"
            + """
        echo created $EPOCHREALTIME
        kubectl wait --for condition=complete --timeout 10m job/$id >&2
        kubectl logs --all-containers --timestamps job/$id | tee /dev/stderr
        "$CLUSTER" tls-s3 du "$TAORUN_RESULTS_ROOT/$id/results/*" | grep -F '%d bytes in %d objects' >&2
        kubectl delete --cascade=foreground job/$id >&2
        "$CLUSTER" tls-s3 rm "$TAORUN_RESULTS_ROOT/$id/*" >/dev/null; sync; sleep 5
        """
                .formatted(files * bytesEach, files));
  }

  private static String word(String log, String pattern) {
    return Pattern.compile(pattern).matcher(log).results().findFirst().orElseThrow().group(1);
  }

  private static double number(String log, String pattern) {
    return Double.parseDouble(word(log, pattern));
  }

  private void report(String way, List<Leg> ours, List<Leg> theirs) {
    Leg best = Collections.min(theirs, Comparator.comparing(Leg::seconds));
    double gibibytes = (double) files * bytesEach / (1 << 30);
    lab.report(
        "%d x %d KiB %s / s5cmd %s: %.2f = %s / the best of %s; processor seconds per GiB %.1f / %.1f",
        files,
        bytesEach >> 10,
        way,
        best.setting(),
        Comparison.median(each(ours, Leg::seconds)) / best.seconds(),
        Comparison.describe(each(ours, Leg::seconds)),
        Comparison.describe(each(theirs, Leg::seconds)),
        Comparison.median(each(ours, Leg::processorSeconds)) / gibibytes,
        best.processorSeconds() / gibibytes);
  }

  private static List<Double> each(List<Leg> legs, ToDoubleFunction<Leg> value) {
    return legs.stream().map(value::applyAsDouble).toList();
  }
}
