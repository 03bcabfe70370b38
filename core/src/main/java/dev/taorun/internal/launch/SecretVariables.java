package dev.taorun.internal.launch;

import dev.taorun.internal.tao.TaoConventions;
import dev.taorun.internal.text.Secrets;
import dev.taorun.model.JobSpec;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/** Decides which of a job's variables are secret, and finds their values. */
public final class SecretVariables {

  /**
   * Matches names generously. A false match does no harm, because the job sees the same value
   * either way.
   */
  private static final Pattern SECRET_NAME =
      Pattern.compile(
          "(KEYS?|TOKEN|PASS|PWD|AUTH|CREDS|(^|_)PAT)(_|\\d|$)|SECRET|PASSW|PASSPHRASE|CREDENTIAL",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern URL_WITH_PASSWORD = Pattern.compile("://[^/@:\\s]*+:[^/@\\s]++@");

  private SecretVariables() {}

  /**
   * Finds the job's secrets. A value in {@code secrets} overrides one in {@code env_vars}, which
   * overrides one in the environment.
   */
  public static Secrets of(
      JobSpec job, Map<String, String> environment, Map<String, String> ofStores) {
    Map<String, String> secret = new LinkedHashMap<>(ofStores);
    for (String name : TaoConventions.PASSED_SECRETS) {
      Optional.ofNullable(environment.get(name))
          .filter(value -> !value.isEmpty())
          .ifPresent(value -> secret.put(name, value));
    }
    job.secretEnv().forEach(name -> secret.put(name, environment.getOrDefault(name, "")));
    for (Map.Entry<String, String> variable : job.envVars().entrySet()) {
      if (secret.containsKey(variable.getKey())
          || SECRET_NAME.matcher(variable.getKey()).find()
          || URL_WITH_PASSWORD.matcher(variable.getValue()).find()) {
        secret.put(variable.getKey(), variable.getValue());
      }
    }
    secret.putAll(job.secrets());

    Secrets byName = new Secrets(secret);
    job.envVars().entrySet().stream()
        .filter(variable -> byName.appearIn(variable.getValue()))
        .forEach(variable -> secret.putIfAbsent(variable.getKey(), variable.getValue()));
    return new Secrets(secret);
  }
}
