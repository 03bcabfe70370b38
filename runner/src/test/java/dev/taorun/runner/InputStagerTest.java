package dev.taorun.runner;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.internal.protocol.ActionPlan;
import dev.taorun.internal.protocol.OutputRules;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.Selection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Amazon S3 accepts the odd keys of these tests, but the servers used in tests do not. */
class InputStagerTest {
  @TempDir Path scratch;

  private final FaultyStore store = new FaultyStore(new FakeClock());

  private static RunnerPlan.Input folder(String path, String prefix) {
    return new RunnerPlan.Input(
        path,
        "root" + path,
        FaultyStore.ROOT.resolve(prefix),
        true,
        true,
        RunnerPlan.Unpacking.NONE,
        Optional.empty());
  }

  /** Stages the inputs three files at a time, so that most tests cross a batch's end. */
  private void stage(RunnerPlan.Input... inputs) throws IOException {
    RunnerPlan plan =
        new RunnerPlan(
            "RANK",
            Optional.empty(),
            Duration.ZERO,
            Optional.empty(),
            List.of(inputs),
            List.of(),
            OutputRules.UNTOLD,
            Optional.empty(),
            List.of(),
            Optional.empty(),
            List.of(),
            false,
            ActionPlan.NONE,
            Optional.empty(),
            OptionalInt.empty());
    Control control = new Control(Files.createDirectories(scratch.resolve("control")));
    new InputStager(new RankContext(plan, 0, scratch, store.asStores(), control), 3).stage();
  }

  private Path staged(String name) {
    return scratch.resolve("root/data").resolve(name);
  }

  @Test
  void aKeyThatLeadsOutOfItsInputFailsTheStaging() {
    store.put("set/../../control/ready", "");

    assertThatThrownBy(() -> stage(folder("/data", "set")))
        .hasMessageContaining("leads out of its folder");
    assertThat(scratch.resolve("control/ready")).doesNotExist();
  }

  /** "Aa" and "BB" have the same hash. */
  @Test
  void filesMarkersAndLoneOddKeysArriveInBatches() throws IOException {
    List<String> files =
        List.of("Aa", "BB", "a.txt", "a/1", "a/2", "a/3", "b//4", "AaAa/5", "BBBB");
    files.forEach(name -> store.put("set/" + name, name));
    Stream.of("set/", "set/a", "set/bare/", "set/empty").forEach(key -> store.put(key, ""));

    stage(folder("/data", "set"));

    files.forEach(name -> assertThat(staged(name)).hasContent(name));
    assertThat(staged("bare")).isEmptyDirectory();
    assertThat(staged("empty")).isEmptyFile();
    assertThat(scratch.resolve("control/messages")).content().contains("are ready: 10 files");
    assertThat(scratch.resolve("runner/listings")).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(strings = {"set//z/a", "set/./z/a", "set/z//a"})
  void twoKeysForOnePathAreRefusedHoweverFarApartTheyAreListed(String twin) {
    IntStream.range(0, 9).forEach(n -> store.put("set/m" + n, "filler"));
    store.put("set/z/a", "one");
    store.put(twin, "two");

    assertThatThrownBy(() -> stage(folder("/data", "set")))
        .hasMessageContainingAll("set/z/a", twin, "are the same file");
    assertThat(store.takeRequests()).noneMatch(request -> request.startsWith("read"));
  }

  @Test
  void aFileWithTheNameOfAFolderIsRefused() {
    store.put("set/a", "content");
    store.put("set/a/b", "content");

    assertThatThrownBy(() -> stage(folder("/data", "set")))
        .hasMessageContaining("set/a is a file, and other keys need a folder");
  }

  @Test
  void anInnerInputWinsAndTheLogSaysSo() throws IOException {
    store.put("set/labels/a", "old");
    store.put("set/labels/b", "own");
    store.put("fixed/a", "new");

    stage(folder("/data/labels", "fixed"), folder("/data", "set"));

    assertThat(staged("labels/a")).hasContent("new");
    assertThat(staged("labels/b")).hasContent("own");
    assertThat(scratch.resolve("control/messages"))
        .content()
        .contains("the input /data/labels hides files of the input /data", "set/labels/a");
  }

  @Test
  void anAnnotationSelectsFilesAndMustNameOnlyThoseThatExist() throws IOException {
    RunnerPlan.Input images =
        folder("/data/images", "set")
            .only(new Selection("root/data/notes/a.json", List.of("file")));
    store.put("set/a", "wanted");
    store.put("set/b", "unwanted");
    store.put("notes/a.json", "[{\"file\": \"./a\"}]");
    stage(folder("/data/notes", "notes"), images);
    assertThat(staged("images").toFile().list()).containsExactly("a");

    store.put("notes/a.json", "[{\"file\": \"absent\"}]");
    assertThatThrownBy(() -> stage(folder("/data/notes", "notes"), images))
        .hasMessageContaining("names 'absent'");
  }
}
