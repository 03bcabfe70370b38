package dev.taorun.internal.validate;

import static java.util.stream.Collectors.joining;

import dev.taorun.internal.plugin.Plugins;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.text.Suggestions;
import dev.taorun.internal.transfer.Stores;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import dev.taorun.spi.DistributedLauncher;
import dev.taorun.spi.Option;
import dev.taorun.spi.Platform;
import dev.taorun.spi.Plugin;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Finds everything that is wrong with a job, by core's rules and those of its plugins. */
public record JobValidator(
    Plugins plugins, Stores stores, Settings settings, String defaultPlatform) {

  /**
   * Finds the problems of a job whose action is not resolved yet. A missing image is not reported,
   * because the action may supply it.
   */
  public List<Problem> problemsOf(JobSpec job) {
    return allProblemsOf(job).stream()
        .filter(
            problem ->
                !problem.field().equals("image")
                    || job.action().isEmpty()
                    || job.image().isPresent())
        .toList();
  }

  public List<Problem> allProblemsOf(JobSpec job) {
    List<Problem> problems = new ArrayList<>();
    String platformId = job.platform().orElse(defaultPlatform);
    Optional<Platform> found = plugins.platforms().find(platformId);
    found.ifPresentOrElse(
        platform -> problems.addAll(platformProblems(platform, job)),
        () -> problems.add(plugins.platforms().missing(platformId)));
    problems.addAll(
        JobRules.check(job, found.map(Platform::maxSecretBytes).orElse(Integer.MAX_VALUE)));
    problems.addAll(JobRules.unsetSecrets(job, settings.environment()));
    plugins
        .launchers()
        .find(job.launcher())
        .ifPresentOrElse(
            launcher -> problems.addAll(launcherProblems(launcher, job)),
            () -> problems.add(plugins.launchers().missing(job.launcher())));
    job.options()
        .forEach((pluginId, block) -> problems.addAll(optionProblems(job, pluginId, block)));
    return problems;
  }

  private static List<Problem> launcherProblems(DistributedLauncher launcher, JobSpec job) {
    List<Problem> problems = new ArrayList<>(launcher.validate(job));
    if (job.minNodes().filter(least -> least < launcher.leastNodes(job)).isPresent()) {
      problems.add(
          Problem.of(
              "min_nodes",
              "the launcher '%s' needs all %d nodes. Leave min_nodes out, or use 'launcher: torchrun'"
                  .formatted(launcher.id(), job.numNodes())));
    }
    return problems;
  }

  private List<Problem> platformProblems(Platform platform, JobSpec job) {
    List<Problem> problems = new ArrayList<>();
    if (platform.runsImages(job) && job.image().orElse("").isBlank()) {
      problems.add(
          Problem.of(
              "image",
              "is required on " + platform.id() + "; give it in the job file, or with --image"));
    }
    problems.addAll(platform.validate(job));
    problems.addAll(DataRules.check(job, stores, platform));
    return problems;
  }

  private List<Problem> optionProblems(JobSpec job, String pluginId, Value.Mapping block) {
    List<Plugin> owners = plugins.all().filter(plugin -> plugin.id().equals(pluginId)).toList();
    if (owners.isEmpty()) {
      String installed = plugins.all().map(Plugin::id).distinct().sorted().collect(joining(", "));
      return List.of(
          Problem.of("options." + pluginId, "no plugin has this id; installed: " + installed));
    }
    Map<String, Option<?>> declared = new LinkedHashMap<>();
    owners.forEach(owner -> owner.options().forEach(option -> declared.put(option.name(), option)));
    List<Problem> problems = new ArrayList<>();
    for (String key : block.entries().keySet()) {
      String field = "options." + pluginId + "." + key;
      Option<?> option = declared.get(key);
      if (option == null) {
        problems.add(Problem.of(field, Suggestions.unknownKey(key, declared.keySet())));
        continue;
      }
      try {
        option.read(job, pluginId);
      } catch (IllegalArgumentException e) {
        problems.add(Problem.of(field, String.valueOf(e.getMessage())));
      }
    }
    return problems;
  }
}
