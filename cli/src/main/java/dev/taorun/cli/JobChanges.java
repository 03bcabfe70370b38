package dev.taorun.cli;

import dev.taorun.DryRun;
import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import dev.taorun.workflow.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that set keys of a job, overriding the values that it had. */
final class JobChanges {
  @Option(names = "--image", paramLabel = "IMAGE", description = "The container image.")
  @Nullable String image;

  // The counts are strings here, so that an invalid one is reported together with the job's other
  // problems.
  @Option(
      names = "--gpus",
      paramLabel = "N",
      description = "GPUs per node. Default 1; 0 asks for none.")
  @Nullable String gpus;

  @Option(names = "--nodes", paramLabel = "N", description = "The number of nodes. Default 1.")
  @Nullable String nodes;

  @Option(
      names = {"-e", "--env"},
      paramLabel = "NAME=VALUE",
      description = "Set a variable in the job.")
  List<String> variables = new ArrayList<>();

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "Set any job-file key, as in --set labels.team=vision.")
  List<String> settings = new ArrayList<>();

  @Option(names = "--dry-run", description = "Print what would be created, and create nothing.")
  boolean dryRun;

  @Option(names = "--summary", description = "With --dry-run, print only the job's main points.")
  boolean summary;

  /**
   * Submits the job with these changes, and returns its id. For a dry run, it prints the plan and
   * returns empty.
   */
  Optional<JobId> submit(Invocation call, JobFile file) {
    requireDryRunForSummary();
    JobSpec job = call.taorun().load(applyTo(file, call));
    if (!dryRun) {
      return Optional.of(call.taorun().submit(job));
    }
    DryRun plan = call.taorun().dryRun(job);
    Function<DryRun, String> asYaml = summary ? DryRun::summaryYaml : DryRun::toYaml;
    call.print(
        plan,
        summary ? DryRun::summaryJson : DryRun::toJson,
        asYaml.andThen(String::stripTrailing));
    return Optional.empty();
  }

  boolean isGroup(Invocation call, JobFile file) {
    return call.workflows().isGroup(applyTo(file, call));
  }

  /** As {@link #submit}, for a sweep or a pipeline. The caller must drive it. */
  Optional<Group> submitGroup(Invocation call, JobFile file) {
    requireDryRunForSummary();
    if (!dryRun) {
      return Optional.of(call.workflows().submit(applyTo(file, call)));
    }
    call.print(
        call.workflows().dryRun(applyTo(file, call)),
        plans -> GroupTables.plansAsJson(plans, summary),
        plans -> GroupTables.plansAsYaml(plans, summary));
    return Optional.empty();
  }

  Group resume(Invocation call, Group group) {
    if (dryRun || summary) {
      throw new InvalidInputException(
          "--dry-run",
          "does not work with the resume of a group; 'taorun status' shows what is left");
    }
    return group.resume(file -> applyTo(file, call));
  }

  private void requireDryRunForSummary() {
    if (summary && !dryRun) {
      throw new InvalidInputException("--summary", "goes with --dry-run");
    }
  }

  private JobFile applyTo(JobFile file, Invocation call) {
    JobFile job = file;
    for (String setting : settings) {
      Assignment assignment = Assignment.parse("--set", setting);
      job = job.with(assignment.name(), assignment.value());
    }
    for (String variable : variables) {
      Assignment assignment = Assignment.parse("-e", variable);
      job = job.with("env_vars." + assignment.name(), assignment.value());
    }
    job = override(job, "image", image);
    job = override(job, "gpu_count", gpus);
    job = override(job, "num_nodes", nodes);
    job = call.options().applyTo(job);
    List<String> words = call.jobCommand();
    // As with ssh, a single word is a script for bash. Several words are arguments that no shell
    // expands again.
    return words.isEmpty()
        ? job
        : job.with("command", words.size() == 1 ? Value.of(words.get(0)) : Value.ofTexts(words));
  }

  private static JobFile override(JobFile job, String key, @Nullable String value) {
    return value == null ? job : job.with(key, Value.of(value));
  }
}
