package dev.taorun.internal.history;

import dev.taorun.internal.text.Secrets;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.model.Command;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Value;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The values that a job's record leaves out only because they look like secrets. The guess may be
 * wrong, and a resume needs them back. Values that the user has declared secret are never included.
 *
 * @param variables the entries of {@code env_vars} that look like secrets
 * @param command the command, if the record masks a guessed value in it
 * @param spec the spec, if the record masks a guessed value in it
 */
public record GuessedSecrets(
    Map<String, String> variables, Optional<Command> command, Optional<Value> spec) {
  public static final GuessedSecrets NONE =
      new GuessedSecrets(Map.of(), Optional.empty(), Optional.empty());

  /**
   * Separates a job's guessed secrets from its declared ones.
   *
   * @param all every secret variable that the job's ranks get
   */
  public static GuessedSecrets of(JobSpec job, Secrets all) {
    Map<String, String> guessed = new LinkedHashMap<>(job.envVars());
    guessed.keySet().retainAll(all.variables().keySet());
    job.secretEnv().forEach(guessed::remove);
    guessed.keySet().removeAll(job.secrets().keySet());

    Map<String, String> others = new HashMap<>(all.variables());
    others.keySet().removeAll(guessed.keySet());
    Secrets declared = new Secrets(others);
    guessed.values().removeIf(declared::appearIn);
    return new GuessedSecrets(
        guessed,
        job.command()
            .filter(given -> !declared.mask(given).equals(all.mask(given)))
            .map(declared::mask),
        job.spec()
            .filter(given -> !declared.maskKnown(given).equals(all.mask(given)))
            .map(declared::maskKnown));
  }

  /**
   * Puts the guessed values back into a resumed job, except where the user has changed it. If the
   * user has given a variable a new value, the old value may have been a real secret, and nothing
   * would mask it any more. So any text that contains the old value is not restored, and the user
   * must give it again.
   *
   * @param job the job as read from the record, which lacks these variables
   * @param recorded the command as the record has it
   */
  public JobSpec restoreIn(JobSpec job, Optional<Command> recorded) {
    Map<String, String> replaced = new HashMap<>(variables);
    replaced.entrySet().removeIf(old -> !isReplacedIn(job, old.getKey(), old.getValue()));
    Secrets withheld = new Secrets(replaced);

    JobSpec.Builder restored = job.toBuilder();
    variables.forEach(
        (name, value) -> {
          if (replaced.containsKey(name)) {
            return;
          }
          if (withheld.appearIn(value)) {
            restored.secretEnv(name);
          } else {
            restored.envVar(name, value);
          }
        });
    command
        .filter(unused -> job.command().equals(recorded))
        .map(withheld::mask)
        .ifPresent(restored::command);
    if (spec.isPresent() && job.spec().isPresent()) {
      restored.spec((Value.Mapping) unmasked(job.spec().get(), withheld.maskKnown(spec.get())));
    }
    return restored.build();
  }

  private static boolean isReplacedIn(JobSpec job, String name, String value) {
    return job.secretEnv().contains(name)
        || job.secrets().containsKey(name)
        || !value.equals(job.envVars().getOrDefault(name, value));
  }

  private static Value unmasked(Value masked, Value whole) {
    Map<String, Value> scalars = new HashMap<>();
    SpecTree.mapScalars(whole, "", (key, scalar) -> scalars.computeIfAbsent(key, unused -> scalar));
    return SpecTree.mapScalars(
        masked,
        "",
        (key, scalar) ->
            scalar.text().contains(Secrets.MASK) ? scalars.getOrDefault(key, scalar) : scalar);
  }

  @Override
  public String toString() {
    return "GuessedSecrets" + variables.keySet();
  }
}
