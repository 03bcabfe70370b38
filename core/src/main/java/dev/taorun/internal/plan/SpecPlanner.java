package dev.taorun.internal.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.format.Secrets;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.spec.SpecWriter;
import dev.taorun.model.Command;
import dev.taorun.model.Value;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Plans a job's spec: what it needs staged, the file that is shipped, and the command that reads
 * it.
 */
record SpecPlanner(Draft draft, StoreAccess access) {
  /**
   * A planned spec.
   *
   * @param copy the shipped file and the writable place that the wrapper copies it to
   * @param kept the file's name and its text without secrets, for the results
   */
  record Planned(
      Command command,
      List<RunnerPlan.Input> inputs,
      List<RunnerPlan.Upload> outputs,
      Optional<Map.Entry<String, String>> copy,
      Optional<Map.Entry<String, String>> kept) {}

  Planned plan(Secrets secrets) {
    ActionResolver.Resolved resolved = draft.resolved();
    Command command = draft.job().command().orElseThrow();
    if (resolved.spec().isEmpty()) {
      return new Planned(command, List.of(), List.of(), Optional.empty(), Optional.empty());
    }
    SpecStaging staging = new SpecStaging(resolved.action(), draft, access);
    Value.Mapping spec = staging.rewrite(resolved.spec().get());
    String format = draft.job().specFormat().orElse(resolved.action().specFormat());
    String name = "spec." + format;
    String text = SpecWriter.write(spec, format);
    String masked = SpecWriter.write((Value.Mapping) secrets.mask(spec), format);
    if (JobRules.byteLength(text) > draft.roomForFiles()) {
      throw new InvalidInputException(
          "spec", "is larger than 768 KiB; move its data into an input");
    }
    // A copy, since TAO rewrites the file in place and falls back to one node if it cannot.
    String writable = draft.placement().scratchDirectory() + "/" + name;
    String shipped = draft.ship(name, text.getBytes(UTF_8), false, !masked.equals(text));
    Command reading =
        command instanceof Command.Script script
            ? new Command.Script(
                script.text().replace(ActionResolver.CONFIG_PATH, writable)
                    + ActionResolver.flags(resolved.action(), spec))
            : new Command.Arguments(
                ((Command.Arguments) command)
                    .values().stream()
                        .map(word -> word.replace(ActionResolver.CONFIG_PATH, writable))
                        .toList());
    return new Planned(
        reading,
        staging.inputs(),
        staging.outputs(),
        Optional.of(Map.entry(shipped, writable)),
        Optional.of(Map.entry(name, masked)));
  }
}
