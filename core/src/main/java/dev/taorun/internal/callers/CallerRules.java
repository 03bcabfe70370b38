package dev.taorun.internal.callers;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.plugin.Registry;
import dev.taorun.model.Caller;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Target;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Option;
import dev.taorun.spi.Platform;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The limits on a remote caller's job. They are checked before all other rules, because some of
 * those look at the host's files.
 */
public record CallerRules(
    Caller caller, Registry<Platform> platforms, Target defaultTarget, List<String> namespaces) {
  private static final String HOSTS = "would use the server's ";

  public List<Problem> beyondLimits(JobSpec job) {
    List<Problem> problems = new ArrayList<>();
    if (job.workdir().isPresent()) {
      problems.add(
          Problem.of("workdir", HOSTS + "files; put the code in the image, or in 'inputs'"));
    }
    if (job.specFile().isPresent()) {
      problems.add(Problem.of("spec_file", HOSTS + "files; give its content as 'spec'"));
    }
    // An entry that does not look like a name may be a pasted secret, so the message does not quote
    // it.
    job.secretEnv().stream()
        .filter(name -> !job.secrets().containsKey(name) && !job.envVars().containsKey(name))
        .map(name -> name.matches("[A-Z_][A-Z0-9_]*") ? name : "each value")
        .map(name -> HOSTS + "environment; give " + name + " in 'secrets'")
        .forEach(message -> problems.add(Problem.of("secret_env", message)));
    job.inputs().forEach((path, uri) -> refuseFiles("inputs." + path, Stream.of(uri), problems));
    refuseFiles(
        "outputs", job.outputs().stream().flatMap(output -> output.uri().stream()), problems);
    refuseFiles("results_root", job.resultsRoot().stream(), problems);
    refuseFiles("input_cache", job.inputCache().stream(), problems);
    refuseFiles("resume_from", job.resumeFrom().stream(), problems);
    problems.addAll(outOfSight(job));
    problems.addAll(ofPlatform(job));
    return problems;
  }

  /** Reports a namespace or a platform in which the caller could not see the job. */
  public List<Problem> outOfSight(JobSpec job) {
    List<Problem> problems = new ArrayList<>();
    if (job.namespace().isPresent() && !namespaces.contains(job.namespace().get())) {
      problems.add(Problem.of("namespace", "you may use only " + String.join(", ", namespaces)));
    }
    String platform = job.platform().orElse(defaultTarget.platform());
    if (!platform.equals(defaultTarget.platform())
        || !platforms.get(platform).capabilities().contains(Capability.REMOTE_CALLERS)) {
      problems.add(Problem.of("platform", "'" + platform + "' is not open to remote callers"));
    }
    return problems;
  }

  private List<Problem> ofPlatform(JobSpec job) {
    Platform platform = platforms.get(defaultTarget.platform());
    for (Option<?> option : platform.options()) {
      try {
        option.read(job, platform.id());
      } catch (IllegalArgumentException e) {
        throw new InvalidInputException(
            "options." + platform.id() + "." + option.name(), String.valueOf(e.getMessage()));
      }
    }
    return platform.vet(job, caller);
  }

  private static void refuseFiles(String field, Stream<String> uris, List<Problem> problems) {
    if (uris.anyMatch(uri -> uri.toLowerCase(Locale.ROOT).startsWith("file:"))) {
      problems.add(Problem.of(field, "file:// is not open to remote callers; use an object store"));
    }
  }
}
