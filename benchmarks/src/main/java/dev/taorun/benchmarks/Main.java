package dev.taorun.benchmarks;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the benchmarks that its arguments name, or all, each in a namespace of its own. */
public final class Main {
  private Main() {}

  private interface Benchmark {
    void run(Lab lab) throws IOException, InterruptedException;
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Map<String, Benchmark> all = new LinkedHashMap<>();
    all.put("status", lab -> new Commands(lab).status());
    all.put("submit", lab -> new Commands(lab).submit());
    all.put("run", lab -> new Commands(lab).run());
    all.put("slurm", lab -> new Platforms(lab).slurm());
    all.put("docker", lab -> new Platforms(lab).docker());
    all.put("torchrun", lab -> new FirstAllReduce(lab).run());
    all.put("mpirun", lab -> new FirstAllReduce(lab).underMpirun());
    all.put("data", lab -> new Commands(lab).smallData());
    all.put("large", lab -> new Transfers(lab, 1, "1G").run());
    all.put("small", lab -> new Transfers(lab, 10_000, "32K").run());
    all.put(
        "pod-large",
        lab ->
            new PodTransfers(
                    lab, 1, 4L << 30, List.of("cp -c 8 -p 50", "cp -c 16 -p 32", "cp -c 32 -p 16"))
                .run());
    all.put(
        "pod-small",
        lab ->
            new PodTransfers(
                    lab,
                    20_000,
                    100 << 10,
                    List.of("--numworkers 32 cp", "--numworkers 64 cp", "--numworkers 256 cp"))
                .run());
    all.put("eviction", lab -> new Training(lab).afterEviction());
    all.put("beside", lab -> new Training(lab).besideUploads());
    all.put("logs", lab -> new Commands(lab).logs());
    all.put("sweep", lab -> new ManySubmits(lab).run());
    all.put("tpe", lab -> new SearchQuality(lab).run());
    all.put("trials", lab -> new SweepScale(lab).run());
    all.put("list", lab -> new ListScale(lab).run());
    all.put("ranks", lab -> new RankScale(lab).run());
    all.put("runner", lab -> new RunnerScale(lab).run());
    all.put("server", lab -> new ServerLoad(lab).run());
    List<String> chosen = args.length == 0 ? List.copyOf(all.keySet()) : List.of(args);
    if (!all.keySet().containsAll(chosen)) {
      System.err.println("The benchmarks are: " + String.join(" ", all.keySet()));
      System.exit(2);
    }
    for (String name : chosen) {
      try (Lab lab = new Lab(name)) {
        requireNonNull(all.get(name)).run(lab);
      }
    }
  }
}
