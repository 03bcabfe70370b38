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
