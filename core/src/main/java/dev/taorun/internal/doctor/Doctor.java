package dev.taorun.internal.doctor;

import static java.util.stream.Collectors.joining;

import dev.taorun.TaorunException;
import dev.taorun.internal.plugin.Plugins;
import dev.taorun.internal.plugin.Policies;
import dev.taorun.internal.plugin.Sessions;
import dev.taorun.internal.plugin.Settings;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.internal.submit.Submitter;
import dev.taorun.model.Check;
import dev.taorun.model.JobSpec;
import dev.taorun.model.PluginInfo;
import dev.taorun.model.Target;
import dev.taorun.spi.CheckRequest;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Plugin;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Supplier;

/** Checks the install, the platform and, if there is one, a job. It leaves nothing running. */
public record Doctor(Plugins plugins, Sessions sessions, Settings settings, Submitter submitter) {
  private record Request(Settings settings, Optional<JobSpec> job) implements CheckRequest {
    @Override
    public Map<String, String> environment() {
      return settings.environment();
    }

    @Override
    public void notice(String message) {
      settings.notices().accept(message);
    }
  }

  public List<Check> examine(Optional<JobSpec> job) {
    Request request = new Request(settings, job);
    List<Check> checks = new ArrayList<>(List.of(install(), home()));
    for (PluginInfo plugin : plugins.broken()) {
      String fix = "Repair or remove " + plugin.origin() + ".";
      checks.add(Check.warn("plugin " + plugin.id(), plugin.problem().orElse(""), fix));
    }
    new Policies(plugins, settings)
        .missingRequired()
        .forEach(problem -> checks.add(Check.fail("policies", problem.toString(), "")));
    plugins
        .all()
        .forEach(plugin -> checks.addAll(guarded(plugin.id(), () -> plugin.check(request))));
    Target target = job.map(sessions::targetOf).orElseGet(sessions::defaultTarget);
    List<Check> ofPlatform =
        guarded(target.platform(), () -> sessions.open(target).checkTarget(request));
    checks.addAll(ofPlatform);
    boolean usable = ofPlatform.stream().noneMatch(check -> check.level() == Check.Level.FAIL);
    if (job.isPresent()) {
      JobChecks ofJob = new JobChecks(job.get(), submitter);
      checks.addAll(ofJob.credentials());
      checks.addAll(ofJob.data(usable));
    }
    return checks;
  }

  private Check install() {
    String names =
        plugins
            .registries()
            .filter(registry -> !registry.all().isEmpty())
            .map(
                registry ->
                    registry.kind()
                        + ": "
                        + registry.all().stream().map(Plugin::id).collect(joining(", ")))
            .collect(joining("; "));
    String found = "Java " + Runtime.version().feature() + "; " + names;
    return ServiceLoader.load(RunnerProgram.class).stream().findAny().isPresent()
        ? Check.ok("install", found)
        : Check.warn(
            "install",
            found + "; no runner, so jobs cannot move data",
            "Add the taorun-runner module.");
  }

  private Check home() {
    try {
      Files.delete(
          Files.createTempFile(Files.createDirectories(settings.home()), ".doctor", ".tmp"));
      return Check.ok("history", settings.home() + " is writable");
    } catch (IOException e) {
      return Check.fail(
          "history", IoErrors.describe(e), "Set TAORUN_HOME to a folder that you can write.");
    }
  }

  /**
   * Turns an exception into a failed check, so that one plugin's failure does not hide the other
   * checks.
   */
  static List<Check> guarded(String name, Supplier<List<Check>> checks) {
    try {
      return checks.get();
    } catch (TaorunException e) {
      return List.of(Check.fail(name, e));
    } catch (RuntimeException e) {
      return List.of(
          Check.fail(name, "its check broke: " + e, "Report this to the plugin's makers."));
    }
  }
}
