package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.taorun.InvalidInputException;
import dev.taorun.JobFile;
import dev.taorun.Taorun;
import dev.taorun.it.harness.BankAction;
import dev.taorun.model.ActionInfo;
import dev.taorun.model.JobId;
import dev.taorun.model.Problem;
import dev.taorun.spi.Launch;
import dev.taorun.testkit.InMemoryPlatform;
import dev.taorun.testkit.InMemoryStorage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds every action of NVIDIA's own bank to the rules, where a copy lies beside the project. */
class SkillBankTest {
  private static final Path BANK = Path.of("../../shared/data/skill-bank-full").toAbsolutePath();
  private static final String DATA = "memory://bucket/data";
  private static final String OWN_CHECKPOINT = "TAORUN_OWN_CHECKPOINT";
  private static final String LIGHTNING = "train/model_epoch_009_step_00100.pth";

  private static List<BankAction> allActions;

  @TempDir Path home;
  private final InMemoryPlatform platform = new InMemoryPlatform();
  private final InMemoryStorage storage = new InMemoryStorage();
  private final List<String> notices = new ArrayList<>();
  private Taorun taorun;

  /** What the job is handed: its spec, the spec for a later start, and the runner's plan. */
  private record Planned(Launch launch, List<String> askedFor) {
    JsonNode spec() {
      return shipped("spec.");
    }

    JsonNode resumingSpec() {
      return shipped("resuming-spec.");
    }

    JsonNode runnerPlan() {
      return shipped("runner/plan.json");
    }

    /** The URI that is fetched to the path at this key. */
    String sourceOf(String key) {
      String path = at(spec(), key).asText();
      return runnerPlan()
          .path("inputs")
          .valueStream()
          .filter(input -> path.equals(input.path("path").asText()))
          .map(input -> input.path("source").asText())
          .findAny()
          .orElse("");
    }

    private JsonNode shipped(String prefix) {
      Launch.ShippedFile file =
          launch.files().stream()
              .filter(it -> it.path().startsWith(prefix))
              .findAny()
              .orElseThrow();
      try {
        return new YAMLMapper().readTree(file.content());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  @BeforeAll
  static void requireBank() {
    assumeTrue(Files.isDirectory(BANK), "no skill bank at " + BANK);
  }

  @AfterEach
  void close() {
    taorun.close();
  }

  static synchronized List<BankAction> actions() throws IOException {
    if (allActions == null) {
      allActions = List.copyOf(BankAction.allIn(BANK));
    }
    return allActions;
  }

  static Stream<BankAction> trainings() throws IOException {
    return actions().stream()
        .filter(action -> action.verb().matches(".*train|distill"))
        .filter(
            action ->
                action.declaration().path("command").asText().contains(" -e ")
                    || !action.keysResolvedBy("resume_model").isEmpty());
  }

  static Stream<BankAction> children() throws IOException {
    return actions().stream().filter(action -> !action.keysResolvedBy("parent_model.*").isEmpty());
  }

  private static BankAction named(String name) throws IOException {
    return actions().stream().filter(action -> action.name().equals(name)).findAny().orElseThrow();
  }

  private static JsonNode at(JsonNode spec, String key) {
    return spec.at("/" + key.replaceAll("\\[(\\d+)]", ".$1").replace('.', '/'));
  }

  private void open(Path bank) {
    storage.put(DATA + "/file", new byte[1]);
    taorun =
        platform
            .facade(home)
            .storage(storage)
            .environment(
                Map.of(
                    "TAORUN_HOME",
                    home.toString(),
                    "TAORUN_RESULTS_ROOT",
                    "memory://bucket/results",
                    "TAO_SKILL_BANK_PATH",
                    bank.toString(),
                    "HF_TOKEN",
                    "token",
                    "NGC_KEY",
                    "key"))
            .notices(notices::add)
            .build();
  }

  /** Opens a bank that holds only this skill, because each submit reads the whole bank. */
  private void openSkillOf(BankAction action) throws IOException {
    Path models = Files.createDirectories(home.resolve("bank/skills/models"));
    Files.createSymbolicLink(models.resolve(action.skill().getFileName()), action.skill());
    Files.createSymbolicLink(home.resolve("bank/versions.yaml"), BANK.resolve("versions.yaml"));
    open(home.resolve("bank"));
  }

  /** Submits the action with exactly what it asks for. */
  private Planned plan(BankAction action, JobFile keys) {
    JobFile job = keys.with("action", action.name()).with("spec_format", "json");
    if (taorun.action(action.name()).image().isEmpty()) {
      job = job.with("image", "registry.test/own:1");
    }
    List<String> askedFor = new ArrayList<>();
    try {
      taorun.dryRun(taorun.load(job));
    } catch (InvalidInputException e) {
      for (Problem problem : e.problems()) {
        assertThat(problem.message()).as(problem.field()).startsWith("needs a value");
        askedFor.add(problem.field().substring("spec.".length()));
        job = job.with(problem.field(), DATA);
      }
    }
    notices.clear();
    return new Planned(platform.job(taorun.submit(taorun.load(job))).launch(), askedFor);
  }

  private JobFile childOf(String... results) {
    JobId parent =
        taorun.submit(taorun.load(JobFile.parseYaml("{image: i, command: c, outputs: [/out/]}")));
    platform.job(parent).complete();
    for (String path : results) {
      storage.put("memory://bucket/results/" + parent + "/out/" + path, "model".getBytes(UTF_8));
    }
    return JobFile.empty().with("parent", parent.value());
  }

  @Test
  void everyActionIsListedOnceAndKeepsTheNameThatItHad() throws IOException {
    open(BANK);

    List<ActionInfo> listed = taorun.actions();

    assertThat(listed)
        .extracting(
            action -> action.skill().orElseThrow() + action.name().replaceFirst("[^/]*", ""))
        .containsExactlyInAnyOrderElementsOf(actions().stream().map(BankAction::name).toList());
    assertThat(taorun.action("depth_net_stereo/train").skill())
        .contains("tao-train-fast-foundation-stereo");
    assertThat(listed).extracting(ActionInfo::name).contains("tao-train-foundation-stereo/train");
    assertThat(notices).isEmpty();
  }

  @ParameterizedTest
  @MethodSource("actions")
  void outputsAreStoredAndInputsLieWhereTheyMust(BankAction action) throws IOException {
    openSkillOf(action);

    Planned planned = plan(action, JobFile.empty());

    assertThat(notices).isEmpty();
    JsonNode spec = planned.spec();
    List<String> stored = planned.runnerPlan().path("outputs").findValuesAsText("path");
    List<String> outputKeys = new ArrayList<>(action.keysResolvedBy("output_dir|create_.*"));
    action.declared("outputs", any -> true).forEach(key -> outputKeys.add(key.replace('-', '_')));
    String section = action.verb().replaceFirst("deploy/|segment_", "");
    if (!at(spec, section + ".results_dir").asText("").isEmpty()) {
      outputKeys.add(section + ".results_dir");
    }
    if (section.equals("export") && !spec.path("export").has("onnx_file_2d")) {
      outputKeys.add("export.onnx_file");
    }
    assertThat(planned.askedFor()).noneMatch(outputKeys::contains);
    for (String key : outputKeys) {
      String path =
          at(spec, key).asText().replace("${results_dir}", at(spec, "results_dir").asText());
      assertThat(stored).as(key).anyMatch(output -> (path + "/").startsWith(output + "/"));
    }
    assertThat(planned.launch().main().command().get(2))
        .contains(
            section.matches("export|gen_trt_engine")
                ? "but did not write " + section
                : "ProductMissing");
    assertThat(Stream.of("dataset", "model", section).map(name -> spec.path(name).toString()))
        .noneMatch(text -> text.matches("(?s).*\"<(?!required)[^\"]*>.*"));

    for (String key : action.declared("inputs", input -> input.has("container_path"))) {
      String path = action.declaration().path("inputs").path(key).path("container_path").asText();
      assertThat(at(spec, key).asText()).isEqualTo(path);
      assertThat(planned.launch().runner().orElseThrow().sharedPaths())
          .extracting(Launch.SharedPath::path)
          .contains(path);
    }
    assertThat(planned.runnerPlan().path("inputs").findValuesAsText("unpack_in_place"))
        .filteredOn("true"::equals)
        .hasSameSizeAs(action.declared("inputs", input -> input.has("extract_to_parent")));
  }

  @ParameterizedTest
  @MethodSource("trainings")
  void aTrainingPrefersItsOwnCheckpointToItsParents(BankAction action) throws IOException {
    openSkillOf(action);
    String key =
        action.keysResolvedBy("resume_model").stream()
            .findAny()
            .orElse("train.resume_training_checkpoint_path");

    Planned planned = plan(action, childOf(LIGHTNING));

    assertThat(at(planned.resumingSpec(), key).asText()).isEqualTo(OWN_CHECKPOINT);
    assertThat(planned.runnerPlan().at("/action/search/folders")).isNotEmpty();
    assertThat(planned.runnerPlan().path("inputs").findValuesAsText("source"))
        .anyMatch(source -> source.contains("/out/train/"));
    assertThat(at(planned.resumingSpec(), "train.resume").asText()).isNotEqualTo("false");
  }

  @ParameterizedTest
  @MethodSource("children")
  void aParentFillsEveryKeyThatTheSkillGivesIt(BankAction action) throws IOException {
    openSkillOf(action);
    JobFile child = childOf(LIGHTNING, "net.onnx", "net.engine", "hf/model.safetensors");

    Planned planned = plan(action, child);

    List<String> keys = action.keysResolvedBy("parent_model.*");
    assertThat(planned.askedFor()).noneMatch(key -> key.endsWith(".checkpoint"));
    for (String key : keys) {
      String wanted = key.contains("onnx") ? "net.onnx" : LIGHTNING;
      wanted = key.endsWith("engine") ? "net.engine" : wanted;
      wanted = action.keysResolvedBy(".*_folder").contains(key) ? "hf/" : wanted;
      assertThat(planned.sourceOf(key)).as(key).endsWith("/out/" + wanted);
    }
    assertThat(plan(action, child.with("spec." + keys.get(0), DATA)).sourceOf(keys.get(0)))
        .isEqualTo(DATA);
    assertThat(notices).anyMatch(notice -> notice.startsWith("Your spec sets " + keys.get(0)));
  }

  /** The files and the choices are those that each model's SKILL.md names. */
  @ParameterizedTest
  @CsvSource({
    "tao-train-ocrnet/evaluate, evaluate.checkpoint, best_accuracy.pth, best_accuracy.pth",
    "tao-train-ocdnet/export, export.checkpoint, model_best.pth, model_best.pth",
    "tao-train-ocdnet/quantize, quantize.model_path, model_best.pth, " + LIGHTNING,
    "tao-train-ocdnet/retrain, model.pruned_graph_path, pruned_0.1.pth, pruned_0.1.pth",
    "tao-train-nvdinov2/export, export.checkpoint, student_epoch_9.pth teacher_epoch_9.pth, student_epoch_9.pth",
    "tao-train-nvdinov2/train, train.resume_training_checkpoint_path, student_epoch_9.pth, "
        + LIGHTNING,
    "tao-train-dinov3/convert, convert.checkpoint, student_epoch_9.pth teacher_epoch_9.pth, teacher_epoch_9.pth",
    "tao-train-nvpanoptix3d/train, train.checkpoint_2d, log.txt, " + LIGHTNING,
    "tao-train-bevfusion/train, train.pretrained_checkpoint, epoch_10.pth, epoch_10.pth",
    "tao-finetune-clip/export, export.checkpoint, log.txt, " + LIGHTNING,
    "tao-finetune-cosmos-embed/evaluate, evaluate.checkpoint, iter_000000020.pt, iter_000000020.pt",
    "tao-finetune-cosmos-reason/evaluate, model.model_name, 2026/safetensors/epoch_2/adapter_model.safetensors 2026/checkpoints/epoch_2/policy/model_rank_0.pth, 2026/safetensors/epoch_2/",
    "tao-finetune-cosmos-reason/train, train.resume, 2026/safetensors/epoch_2/adapter_model.safetensors 2026/checkpoints/epoch_2/policy/model_rank_0.pth, 2026/checkpoints/epoch_2/policy/"
  })
  void aParentGivesTheFileThatTheSkillNames(String name, String key, String others, String picked)
      throws IOException {
    BankAction action = named(name);
    openSkillOf(action);

    Planned planned = plan(action, childOf((LIGHTNING + " " + others).split(" ")));

    assertThat(planned.sourceOf(key)).endsWith("/out/" + picked);
  }
}
