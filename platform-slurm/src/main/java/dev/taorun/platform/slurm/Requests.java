package dev.taorun.platform.slurm;

import dev.taorun.model.JobSpec;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Quantities;
import java.util.List;
import java.util.stream.Stream;

/**
 * The flags with which a job asks Slurm for its nodes. They are not {@code #SBATCH} lines, since
 * the user's {@code SBATCH_*} variables would win over those.
 */
record Requests(Launch launch, Layout layout) {
  private static final long RUNNER_MEBIBYTES = 512;

  List<String> ofJob() {
    JobSpec job = launch.job();
    SlurmOptions options = layout.options();
    return Stream.of(
            Stream.of(
                "--job-name=" + launch.id(),
                "--nodes=" + job.numNodes(),
                "--ntasks-per-node=1",
                "--requeue"),
            inFolder("slurm.log"),
            Stream.of("--gres=gpu:" + job.gpuCount()).filter(unused -> job.gpuCount() > 0),
            cores(),
            job.memory().map(size -> "--mem=" + mebibytes(size) + "M").stream(),
            options.timeLimit().map(limit -> "--time=" + limit.toMinutes()).stream(),
            options.payerFlags(),
            options.placeFlags())
        .flatMap(flags -> flags)
        .toList();
  }

  List<String> ofConversion(Image image) {
    SlurmOptions options = layout.options();
    return Stream.of(
            Stream.of(
                "--job-name=" + image.converterName(),
                "--dependency=singleton",
                "--nodes=1",
                "--cpus-per-task=4",
                "--mem=16G"),
            inFolder("convert.log"),
            options.imagePartition().or(options::partition).map("--partition="::concat).stream(),
            options.payerFlags())
        .flatMap(flags -> flags)
        .toList();
  }

  /** In some versions, srun does not inherit this from sbatch. */
  Stream<String> cores() {
    return launch
        .job()
        .cpu()
        .map(cpu -> "--cpus-per-task=" + (long) Math.ceil(Quantities.cores(cpu)))
        .stream();
  }

  private Stream<String> inFolder(String log) {
    return Stream.of(
        "--chdir=" + layout.folder(),
        "--output=" + layout.folder() + "/" + log,
        "--open-mode=append",
        "--export=ALL");
  }

  /** The runner is in the same allocation. */
  private long mebibytes(String size) {
    return ((Quantities.bytes(size) - 1) >> 20)
        + 1
        + (launch.runner().isPresent() ? RUNNER_MEBIBYTES : 0);
  }
}
