package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.JobNotFoundException;
import dev.taorun.KeyReusedException;
import dev.taorun.NotAllowedException;
import dev.taorun.Taorun;
import dev.taorun.it.harness.Installed;
import dev.taorun.it.harness.NamespacedPlatform;
import dev.taorun.model.Caller;
import dev.taorun.model.JobId;
import dev.taorun.model.JobQuery;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobState;
import dev.taorun.model.JobStatus;
import dev.taorun.model.LogQuery;
import dev.taorun.model.Problem;
import dev.taorun.spi.JobPolicy;
import dev.taorun.spi.Parallel;
import dev.taorun.spi.Platform;
import dev.taorun.testkit.InMemoryStorage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests what a remote caller may do and see through {@link Taorun#as}, with no cluster. */
class CallerRulesTest {
  private static final Caller ADA = Caller.builder("ada").build();
  private static final Caller BOB = Caller.builder("bob").build();

  private final NamespacedPlatform platform = new NamespacedPlatform();
  private final InMemoryStorage storage = new InMemoryStorage();
  private final List<Taorun> opened = new ArrayList<>();

  @TempDir Path folder;
  private Taorun host;
  private Taorun ada;

  @BeforeEach
  void openHost() {
    host = open("home", job -> job);
    ada = host.as(ADA);
  }

  @AfterEach
  void closeHosts() {
    opened.forEach(Taorun::close);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "workdir: .                          | workdir",
        "spec_file: absent.yaml              | spec_file",
        "secret_env: [NGC_KEY]               | secret_env",
        "inputs: {/a: 'file:///absent'}      | inputs./a",
        "outputs: {/a/: 'file:///absent'}    | outputs",
        "results_root: FILE:///absent        | results_root",
        "input_cache: file:///absent         | input_cache",
        "resume_from: ['file:///absent']     | resume_from",
        "namespace: other                    | namespace",
        "platform: local                     | platform",
        "image_pull_secret: operators        | image_pull_secret"
      })
  void aKeyThatWouldUseTheHostsRightsIsRefused(String keys, String field) {
    assertRefused(() -> ada.load(file(keys)), field);
    assertThat(host.list(JobQuery.all())).isEmpty();
  }

  @Test
  void aJobThatWasBuiltInJavaIsRefusedWithAllItsProblems() {
    JobSpec job = job("").toBuilder().workdir(folder).namespace("other").build();

    assertRefused(() -> ada.submit(job), "workdir", "namespace");
    assertRefused(() -> ada.submit(job, "key"), "workdir", "namespace");
    assertRefused(() -> ada.dryRun(job), "workdir", "namespace");
  }

  @Test
  void aPlatformThatKeepsNoOwnersIsClosedToCallersEvenAsTheDefault() {
    try (Taorun local = builder("home").defaultPlatform("local").build()) {
      assertRefused(() -> local.as(ADA).dryRun(job("")), "platform");
    }
  }

  @Test
  void anAllowanceOpensOneValueOrEveryValueOfAKey() {
    Taorun one = host.as(ADA.toBuilder().allow("image_pull_secret=ngc").build());
    Taorun any = host.as(ADA.toBuilder().allow("image_pull_secret").build());

    one.submit(job("image_pull_secret: ngc"));
    any.submit(job("image_pull_secret: other"));

    assertRefused(() -> one.submit(job("image_pull_secret: other")), "image_pull_secret");
  }

  @Test
  void aCallerUsesItsFirstNamespaceByDefaultAndSeesOnlyItsNamespaces() {
    Taorun both = host.as(ADA.toBuilder().namespace("vision").namespace("audio").build());

    JobId first = both.submit(job(""));
    JobId second = both.submit(job("namespace: audio"));

    assertThat(platform.in("vision").job(first)).isNotNull();
    assertThat(platform.in("audio").job(second)).isNotNull();
    assertThat(idsSeenBy(both)).containsExactlyInAnyOrder(first, second);
    assertRefused(() -> both.submit(job("namespace: default")), "namespace");
    assertInvisible(host.as(ADA.toBuilder().namespace("vision").build()), second);
  }

  @Test
  void aPolicyMayAddWhatTheCallerMayNotButCannotMoveTheJobOutOfSight() {
    Taorun adding = open("home", job -> job.imagePullSecret("operators")).as(ADA);
    Taorun moving = open("home", job -> job.namespace("other")).as(ADA);

    JobId id = adding.submit(job(""));

    assertThat(platform.in("default").job(id).launch().job().imagePullSecret())
        .contains("operators");
    assertRefused(() -> moving.submit(job("")), "namespace");
  }

  @Test
  void aJobIsHiddenFromOtherCallersOnThePlatformAndInTheHistory() {
    JobId id = ada.submit(job("outputs: [/results/]"));
    JobId hostsOwn = host.submit(job(""));
    platform.in("default").job(id).print(0, "training");

    assertInvisible(ada, hostsOwn);
    assertInvisible(host.as(BOB), id);
    assertInvisible(open("replica", job -> job).as(BOB), id);
    assertThat(ada.status(id).state()).isEqualTo(JobState.RUNNING);

    ada.cancel(id);
    platform.in("default").remove(id);

    assertInvisible(host.as(BOB), id);
    assertThat(idsSeenBy(ada)).containsExactly(id);
  }

  @Test
  void aJobGetsItsCallersSecretsAndNoneOfTheHosts() throws IOException {
    JobSpec job = job("secrets: {MINE: adas-secret}\nsecret_env: [MINE]");

    JobId id = ada.submit(job);

    assertThat(platform.in("default").job(id).launch().main().secretVariables())
        .isEqualTo(Map.of("MINE", "adas-secret"));
    assertThat(platform.in("default").job(host.submit(job)).launch().main().secretVariables())
        .containsEntry("NGC_KEY", "operators-key");
    assertThat(ada.dryRun(job).toJson()).doesNotContain("adas-secret", "operators-key");
    assertThat(textIn("home")).contains(id.value()).doesNotContain("adas-secret");
  }

  @Test
  void aValueThatWasPastedIntoSecretEnvIsNotRepeatedInTheRefusal() {
    assertThatThrownBy(() -> ada.submit(job("").toBuilder().secretEnv("hf_pasted").build()))
        .isInstanceOf(NotAllowedException.class)
        .hasMessageNotContaining("hf_pasted");
  }

  @Test
  void oneKeyMakesOneJobForRacingCallsAndOnAReplica() throws IOException {
    JobSpec job = job("env_vars: {A: a, B: b}");

    List<JobId> ids =
        Parallel.map(Collections.nCopies(8, job), 8, same -> ada.submit(same, "my-own-key"));
    JobId onReplica =
        open("replica", same -> same).as(ADA).submit(job("env_vars: {B: b, A: a}"), "my-own-key");

    assertThat(ids).containsOnly(onReplica);
    assertThat(idsSeenBy(ada)).containsExactly(onReplica);
    assertThat(textIn("home")).doesNotContain("my-own-key");
  }

  @Test
  void aKeyStillNamesItsJobAfterThePlatformHasForgottenIt() {
    JobId id = ada.submit(job(""), "once");
    platform.in("default").remove(id);

    assertThat(open("home", job -> job).as(ADA).submit(job(""), "once")).isEqualTo(id);
    assertThatThrownBy(() -> platform.in("default").job(id)).hasMessageContaining("no job");
  }

  @Test
  void aKeyBelongsToOneJobOfOneCaller() {
    JobId id = ada.submit(job("secrets: {A: b}"), "once");

    for (Taorun server : List.of(host, open("replica", job -> job))) {
      assertThatThrownBy(() -> server.as(ADA).submit(job("secrets: {A: c}"), "once"))
          .isInstanceOf(KeyReusedException.class);
    }
    assertThat(host.as(BOB).submit(job("secrets: {A: b}"), "once")).isNotEqualTo(id);
  }

  @Test
  void aKeyHasOneTo255Characters() {
    ada.submit(job(""), "k".repeat(255));

    for (String key : List.of("", "k".repeat(256))) {
      assertThatThrownBy(() -> ada.submit(job(""), key)).isInstanceOf(InvalidInputException.class);
    }
  }

  private static void assertRefused(ThrowingCallable call, String... fields) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            NotAllowedException.class,
            refusal ->
                assertThat(refusal.problems()).extracting(Problem::field).containsExactly(fields));
  }

  private void assertInvisible(Taorun stranger, JobId id) {
    List<ThrowingCallable> calls =
        List.of(
            () -> stranger.status(id),
            () -> stranger.replicas(id),
            () -> stranger.logs(id, LogQuery.all(), line -> {}),
            () -> stranger.failureAnalysis(id),
            () -> stranger.metrics(id),
            () -> stranger.results(id),
            () -> stranger.result(id, "results/a"),
            () -> stranger.download(id, folder.resolve("out"), progress -> {}),
            () -> stranger.resumption(id),
            () -> stranger.cancel(id));

    assertThat(calls)
        .allSatisfy(call -> assertThatThrownBy(call).isInstanceOf(JobNotFoundException.class));
    assertThat(idsSeenBy(stranger)).doesNotContain(id);
  }

  private static List<JobId> idsSeenBy(Taorun caller) {
    return caller.list(JobQuery.all()).stream().map(JobStatus::jobId).toList();
  }

  /** Returns the names and the contents of all the files in a host's home. */
  private String textIn(String home) throws IOException {
    StringBuilder text = new StringBuilder();
    try (Stream<Path> files = Files.walk(folder.resolve(home))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        text.append(file).append(new String(Files.readAllBytes(file), UTF_8));
      }
    }
    return text.toString();
  }

  private JobSpec job(String keys) {
    return host.load(file(keys));
  }

  private static JobFile file(String keys) {
    return JobFile.parseYaml("image: any\ncommand: train\n" + keys);
  }

  /** Opens a host with one policy. Hosts with different homes are replicas of one server. */
  private Taorun open(String home, UnaryOperator<JobSpec.Builder> policy) {
    Taorun taorun = builder(home).policy(new Change(policy)).build();
    opened.add(taorun);
    return taorun;
  }

  private Taorun.Builder builder(String home) {
    return Taorun.builder()
        .platform(platform)
        .platform(Installed.plugin(Platform.class, "local"))
        .defaultPlatform(platform.id())
        .storage(storage)
        .environment(
            Map.of(
                "TAORUN_HOME", folder.resolve(home).toString(),
                "TAORUN_RESULTS_ROOT", "memory://bucket/results",
                "NGC_KEY", "operators-key"))
        .notices(notice -> {});
  }

  private record Change(UnaryOperator<JobSpec.Builder> change) implements JobPolicy {
    @Override
    public String id() {
      return "change";
    }

    @Override
    public JobSpec apply(JobSpec job, Caller who) {
      return change.apply(job.toBuilder()).build();
    }
  }
}
