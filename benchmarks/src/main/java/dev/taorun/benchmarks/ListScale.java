package dev.taorun.benchmarks;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Measures {@code list} with 100 Jobs and 1,000 history records, and with ten times as many. Each
 * Job has one of those records.
 */
record ListScale(Lab lab) {
  void run() throws IOException {
    lab.dropKeys();
    String id = lab.sh("taorun submit --gpus 0 --image " + Lab.BASE_IMAGE + " -- true");
    lab.sh("taorun wait " + id + "; kubectl delete job " + id);
    lab.forbidPods();
    String job =
        lab.sh(
            "taorun submit --dry-run --gpus 0 --image "
                + Lab.BASE_IMAGE
                + " --set name=seed -- true");
    Path history = lab.folder().resolve("home/history");
    String record = Files.readString(history.resolve(id + ".json"));
    Files.delete(history.resolve(id + ".json"));

    List<Cost> costs = new ArrayList<>();
    int made = 0;
    for (int jobs : List.of(100, 1000)) {
      lab.write(
          "jobs.yaml",
          IntStream.range(made, jobs)
              .mapToObj(
                  n ->
                      job.replaceAll("seed-\\w{5}", "job-" + n)
                          .replace("backoffLimit: 0", "suspend: true"))
              .collect(joining("\n---\n")));
      lab.sh("kubectl create -f jobs.yaml; sleep 20");
      for (int n = 0; n < jobs * 10; n++) {
        String own = record.replace(id, "job-" + n);
        Files.writeString(
            history.resolve("job-" + n + ".json"),
            n < jobs ? own.replace("\"outcome\"", "\"unread\"") : own);
      }
      made = jobs;
      costs.add(Cost.of(lab, "", "taorun list"));
      long before = lab.apiReads();
      lab.sh("[ $(taorun list | grep -c ^job-) = " + jobs * 10 + " ]");
      lab.report(
          "%d Jobs and %d records: %d API requests", jobs, jobs * 10, lab.apiReads() - before);
    }
    lab.report("ten times as many: %s", costs.get(1).growthFrom(costs.get(0)));
  }
}
