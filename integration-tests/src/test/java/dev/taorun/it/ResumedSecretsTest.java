package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.Json;
import dev.taorun.Taorun;
import dev.taorun.model.Command;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.testkit.InMemoryPlatform;
import dev.taorun.testkit.InMemoryStorage;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests which of a job's secrets a resume through the facade gets back. */
class ResumedSecretsTest {
  private final InMemoryPlatform platform = new InMemoryPlatform();
  private final InMemoryStorage storage = new InMemoryStorage();
  private final Map<String, String> environment = new HashMap<>();
  private final List<String> notices = new ArrayList<>();

  @TempDir Path home;

  @Test
  void guessesComeBackWithTheirTypesAlsoInAResumeOfAResume() {
    String keys =
        """
        env_vars: {METRIC_KEY: val_loss, NUM_KEYS: '100000', NOTE: by val_loss}
        command: [train, '{config_path}', --monitor, val_loss]
        spec: {steps: 100000, model: [{encryption_key: nvidia_tlt}]}
        """;
    JobId first = ended(keys);

    JobSpec third = resumed(ended(resumed(first, file -> file)), file -> file);

    JobSpec original = platform.job(first).launch().job();
    assertThat(third.envVars()).isEqualTo(original.envVars());
    assertThat(third.command()).isEqualTo(original.command());
    assertThat(third.spec()).isEqualTo(original.spec());
    assertThat(third.secretEnv()).isEmpty();
  }

  @Test
  void changesWinOverGuesses() {
    JobId id =
        ended(
            """
            env_vars: {METRIC_KEY: val_loss, SORT_KEY: newest}
            command: train {config_path} --monitor val_loss
            spec: {encryption_key: nvidia_tlt, api_key: unchanged}
            """);

    JobSpec job =
        resumed(
            id,
            file ->
                file.with("env_vars.SORT_KEY", "oldest")
                    .with(JobFile.parseYaml("command: test {config_path}"))
                    .with("spec.encryption_key", "other"));

    assertThat(job.envVars()).isEqualTo(Map.of("METRIC_KEY", "val_loss", "SORT_KEY", "oldest"));
    assertThat(job.command()).contains(new Command.Script("test {config_path}"));
    assertThat(Json.write(job.spec().orElseThrow()))
        .contains("other", "unchanged")
        .doesNotContain("nvidia_tlt");
  }

  @Test
  void aDeclaredSecretIsKeptNowhereNotEvenInsideAGuess() {
    environment.put("HF_TOKEN", "hf-value");
    JobId id =
        ended(
            """
            secrets: {GIVEN: given-value}
            env_vars: {AUTH: Bearer hf-value, METRIC_KEY: val_loss}
            command: train val_loss given-value
            """);

    assertThat(home.resolve("history/" + id + ".secrets"))
        .content()
        .contains("val_loss")
        .doesNotContain("hf-value", "given-value");
    assertThatThrownBy(() -> resumed(id, file -> file))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("GIVEN is not set", "AUTH is not set", "command");
  }

  @Test
  void anExportedValueTakesThePlaceOfAGuess() {
    JobId id = ended("env_vars: {API_KEY: old-value}\ncommand: train");
    environment.put("API_KEY", "new-value");

    JobId next = ended(resumed(id, file -> file));

    assertThat(platform.job(next).launch().main().secretVariables())
        .containsEntry("API_KEY", "new-value");
    assertThat(notices).anyMatch(notice -> notice.startsWith("API_KEY has another value"));
    assertThat(home.resolve("history/" + next + ".secrets")).doesNotExist();
  }

  /** The new job does not know the old value as a secret, and so would not mask it. */
  @Test
  void theOldValueOfAVariableThatWasChangedStaysOut() {
    JobId id =
        ended("env_vars: {API_KEY: old-value, HEADER: key old-value}\ncommand: train old-value");

    assertThatThrownBy(() -> resumed(id, file -> file.with("env_vars.API_KEY", "new-value")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("HEADER is not set", "held a secret")
        .hasMessageNotContaining("old-value");
  }

  private JobId ended(String keys) {
    try (Taorun taorun = open()) {
      return ended(taorun.load(JobFile.parseYaml("image: image\noutputs: [/results/]\n" + keys)));
    }
  }

  private JobId ended(JobSpec job) {
    try (Taorun taorun = open()) {
      JobId id = taorun.submit(job);
      platform.job(id).complete();
      return id;
    }
  }

  private JobSpec resumed(JobId id, UnaryOperator<JobFile> changes) {
    try (Taorun taorun = open()) {
      return taorun.load(changes.apply(taorun.resumption(id)));
    }
  }

  private Taorun open() {
    environment.put("TAORUN_HOME", home.toString());
    environment.put("TAORUN_RESULTS_ROOT", "memory://bucket/results");
    return platform
        .facade(home)
        .storage(storage)
        .environment(environment)
        .notices(notices::add)
        .build();
  }
}
