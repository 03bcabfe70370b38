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
 * What a job's record leaves out only because it looks like a secret. A name cannot prove that, and
 * a resume needs it back. It holds no value that the user has declared secret.
 *
 * @param variables entries of {@code env_vars}
 * @param command the command, if the record masks a guess in it
 * @param spec the spec, likewise
 */
public record GuessedSecrets(
    Map<String, String> variables, Optional<Command> command, Optional<Value> spec) {
  public static final GuessedSecrets NONE =
      new GuessedSecrets(Map.of(), Optional.empty(), Optional.empty());

  /**
   * Tells the guesses among a job's secrets from the rest.
   *
   * @param all every secret variable that its ranks get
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
   * Puts the guesses back into a job, wherever it has not been changed. A variable that the job now
   * gives another value may have been a real secret, which nothing would mask any more. So whatever
   * holds its old value stays out, and must be given again.
   *
   * @param job made from the record, without these variables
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
