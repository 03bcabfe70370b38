package dev.taorun.platform.slurm;

import static java.util.stream.Collectors.joining;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Check;
import dev.taorun.model.Durations;
import dev.taorun.model.JobSpec;
import dev.taorun.spi.Bash;
import dev.taorun.spi.Shell;
import java.util.List;
import java.util.Optional;

/** What {@code doctor} checks on a Slurm cluster. */
record SiteChecks(Shell shell, Login login, Site site, Optional<JobSpec> job) {
  List<Check> run() {
    SlurmOptions options = new SlurmOptions(job.orElseGet(() -> JobSpec.builder().build()));
    return List.of(
        Check.ok(
            "slurm",
            "%s on %s, with the partitions %s"
                .formatted(
                    shell.run("sbatch --version").text().strip(),
                    login,
                    site.partitions().stream().map(Site.Partition::name).collect(joining(", ")))),
        options
            .runtime()
            .filter(runtime -> runtime != ContainerRuntime.NONE)
            .or(site::runtime)
            .map(runtime -> Check.ok("containers", runtime.word()))
            .orElse(
                Check.warn(
                    "containers",
                    "the login node has neither Pyxis nor Apptainer",
                    "Load Apptainer in options.slurm.setup, or run jobs without an image.")),
        workDir(options.workDir(site.home())),
        SlurmPlan.hasJava(shell, options)
            ? Check.ok("java", "there is one for the runner")
            : Check.warn(
                "java",
                "the login node has no Java 17 or later, so jobs cannot move data",
                "Set options.slurm.java, or load one in options.slurm.setup."),
        fit(options));
  }

  private Check workDir(String folder) {
    String script =
        "folder="
            + Bash.quote(folder)
            + "; until [[ -e ${folder:-/} ]]; do folder=${folder%/*}; done; [[ -w $folder/ ]]";
    return shell.run(script).exitCode() == 0
        ? Check.ok("work_dir", folder + " is writable")
        : Check.fail(
            "work_dir",
            folder + " is not writable",
            "Set options.slurm.work_dir to a folder of yours that all nodes share.");
  }

  private Check fit(SlurmOptions options) {
    try {
      site.requireFit(options);
      return Check.ok(
          "partition",
          site.timeLimitOf(options)
              .map(limit -> "a job is requeued after " + Durations.format(limit))
              .orElse("it has no time limit"));
    } catch (InvalidInputException e) {
      return Check.fail("partition", e);
    }
  }
}
