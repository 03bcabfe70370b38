package dev.taorun.benchmarks;

import dev.taorun.Taorun;
import dev.taorun.model.JobSpec;
import dev.taorun.spi.Parallel;
import java.util.Collections;
import java.util.function.DoubleSupplier;

/** Measures many submits from one Java program, both with and without the start of its JVM. */
record ManySubmits(Lab lab) {
  private static final int JOBS = 200;
  private static final int THREADS = 8;

  public static void main(String[] args) {
    try (Taorun taorun = Taorun.builder().build()) {
      sweep(taorun);
    }
  }

  private static void sweep(Taorun taorun) {
    JobSpec job = JobSpec.builder().image(Lab.BASE_IMAGE).command("true").build();
    Parallel.forEach(Collections.nCopies(JOBS, job), THREADS, taorun::submit);
  }

  void run() {
    lab.dropKeys();
    lab.forbidPods();
    lab.sh(
        "taorun submit --dry-run --image "
            + Lab.BASE_IMAGE
            + " --set name=peer -- true >one.yaml;"
            + " for n in $(seq "
            + JOBS
            + "); do sed -E \"s/peer-[a-z0-9]{5}/peer-$n/g\" one.yaml; echo ---; done >all.yaml");
    DoubleSupplier kubectl = () -> counted(() -> lab.sh("kubectl create -f all.yaml"));
    try (Taorun taorun = Taorun.builder().environment(lab.environment()).build()) {
      new Comparison(lab, "200 submits through an open facade / kubectl create", 9)
          .of(() -> counted(() -> sweep(taorun)), kubectl);
    }
    lab.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    new Comparison(lab, "the same with the start of a JVM", 3)
        .of(
            () ->
                counted(
                    () ->
                        lab.sh(
                            "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC "
                                + ManySubmits.class.getName())),
            kubectl);
  }

  private double counted(Runnable submits) {
    long start = System.nanoTime();
    submits.run();
    double seconds = (System.nanoTime() - start) / 1e9;
    lab.sh("[ $(kubectl get jobs -o name | wc -l) = " + JOBS + " ]");
    lab.sh(
        "kubectl delete --raw \"/apis/batch/v1/namespaces/$NAMESPACE/jobs?propagationPolicy=Background\" >/dev/null; sleep 3");
    return seconds;
  }
}
