package dev.taorun.internal.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.internal.outcome.Statuses;
import dev.taorun.internal.results.ResultsDownload;
import dev.taorun.internal.results.StoredJob;
import dev.taorun.internal.results.StoredLog;
import dev.taorun.model.DownloadQuery;
import dev.taorun.model.Location;
import dev.taorun.model.Result;
import dev.taorun.spi.RunningCheck;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DownloadTest {
  private static final Location JOB = MemoryStore.ROOT.resolve("job");

  @TempDir Path parent;
  private final MemoryStore store = new MemoryStore();
  private final List<String> notices = new ArrayList<>();

  private Path folder() {
    return parent.resolve("download");
  }

  private void put(String key, String content) {
    store.objects.put("job/" + key, content.getBytes(UTF_8));
  }

  private void download() {
    new ResultsDownload(new StoredJob(store.asStores(), JOB), folder(), notices::add)
        .run(DownloadQuery.all(), progress -> {});
  }

  /**
   * Some tools mark a folder with an empty object. If that marker were saved as a file, the
   * folder's real files could not be created.
   */
  @Test
  void markersAreFoldersAndEmptyFilesAreFiles() {
    Stream.of("set", "set/", "set.txt", "empty").forEach(key -> put(key, ""));
    put("set/x.jpg", "x");

    download();

    assertThat(folder().resolve("set/x.jpg")).hasContent("x");
    assertThat(folder().resolve("empty")).isEmptyFile();
    assertThat(Sources.kindOf(store.asStores(), JOB.resolve("set"))).isEqualTo(Sources.Kind.FOLDER);
    assertThat(Sources.kindOf(store.asStores(), JOB.resolve("empty"))).isEqualTo(Sources.Kind.FILE);
    assertThat(Sources.kindOf(store.asStores(), JOB.resolve("se"))).isEqualTo(Sources.Kind.NOTHING);
  }

  @Test
  void noKeyWritesOutsideTheFolder() {
    put("../escaped", "x");
    put("a/../../escaped", "x");
    put("/absolute", "x");

    download();

    assertThat(parent.toFile().list()).containsExactly("download");
    assertThat(folder().toFile().list()).containsExactly("absolute");
    assertThat(notices).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"set//a", "set/./a", "/set/a"})
  void twoKeysForOnePathAreRefusedBeforeAnythingIsWritten(String twin) {
    put("set/a", "one");
    put(twin, "two");

    assertThatThrownBy(this::download)
        .hasMessageContainingAll("job/set/a", "job/" + twin, "are the same file");
    assertThat(folder()).doesNotExist();
  }

  /** A hard link makes two names one file, as a disk that ignores case does. */
  @Test
  void keysThatDifferInCaseAreRefusedOnlyWhereTheyAreOneFile() throws IOException {
    put("a.jpg", "one");
    put("A.jpg", "two");
    download();
    assertThat(folder().resolve("A.jpg")).hasContent("two");

    Files.delete(folder().resolve("A.jpg"));
    Files.createLink(folder().resolve("A.jpg"), folder().resolve("a.jpg"));
    assertThatThrownBy(this::download).hasMessageContaining("are the same file");
  }

  @Test
  void aLinkInTheFolderIsNeverWrittenThrough() throws IOException {
    Path outside = Files.createDirectory(parent.resolve("outside"));
    Files.createSymbolicLink(Files.createDirectory(folder()).resolve("results"), outside);
    put("results/file", "x");

    assertThatThrownBy(this::download).hasMessageContaining("is a link or a file");

    assertThat(outside).isEmptyDirectory();
  }

  @Test
  void aLargeObjectIsPutTogetherFromRangesThoughReadsBreakOff() {
    byte[] content = new byte[70 << 20];
    new Random(1).nextBytes(content);
    store.objects.put("job/big", content);
    store.readsToBreak.set(2);

    download();

    assertThat(folder().resolve("big")).hasBinaryContent(content);
  }

  @Test
  void aRunningCheckSeesEachByteOnceInAlignedRangesAndSavesReadingTheFileAgain() {
    byte[] content = new byte[70 << 20];
    new Random(2).nextBytes(content);
    store.objects.put("job/big", content);
    store.readsToBreak.set(2);
    store.checksumsMatch = false;
    Map<Long, ByteBuffer> unseen = new ConcurrentHashMap<>();
    store.runningCheck =
        Optional.of(
            new RunningCheck() {
              @Override
              public long alignment() {
                return 50 << 20;
              }

              @Override
              public Range rangeAt(long offset) {
                ByteBuffer expected =
                    ByteBuffer.wrap(
                        content,
                        (int) offset,
                        (int) Math.min(alignment(), content.length - offset));
                unseen.put(offset, expected);
                return (bytes, count) -> {
                  assertThat(
                          ByteBuffer.wrap(bytes, 0, count).mismatch(expected.slice().limit(count)))
                      .isNegative();
                  expected.position(expected.position() + count);
                };
              }

              @Override
              public boolean confirms() {
                return unseen.values().stream().noneMatch(ByteBuffer::hasRemaining);
              }
            });

    download();

    assertThat(unseen).containsOnlyKeys(0L, 50L << 20);
    assertThat(folder().resolve("big")).hasSize(content.length);
  }

  @Test
  void aCopyWithTheWrongChecksumIsNotKept() {
    put("file", "content");
    store.checksumsMatch = false;

    assertThatThrownBy(this::download).hasMessageContaining("does not match its checksum");

    assertThat(folder()).isEmptyDirectory();
  }

  @Test
  void aSecondRunFetchesOnlyWhatDiffers() throws IOException {
    put("kept", "aaaa");
    put("edited", "bbbb");
    download();
    Files.writeString(folder().resolve("edited"), "cccc");

    download();

    assertThat(folder().resolve("edited")).hasContent("bbbb");
    assertThat(notices).containsExactly("Skipped 1 of 2 files, which were there already.");
  }

  @Test
  void formatOneOfTheResultsOpens() {
    put(
        ".taorun/job.json",
        """
        {"format_version": 1, "job_id": "job", "num_nodes": 2, "created_at": "2026-12-01T10:00:00Z", "labels": {"a": "b"},
         "outputs": [{"name": "results"}, {"name": "net.onnx", "uri": "memory://bucket/chosen.onnx"}], "spec": {}}""");
    String exit =
        """
        {"format_version": 1, "rank": %d, "exit_code": %s, "stopped": false, "report": "",
         "started_at": "2026-12-01T10:00:05Z", "finished_at": "2026-12-01T11:00:00Z"}""";
    put(".taorun/attempt-1/exits/rank-0.json", exit.formatted(0, "0"));
    put(".taorun/attempt-1/exits/rank-1.json", exit.formatted(1, "null"));
    put(".taorun/attempt-1/logs/rank-0/000000.log", "one\ntw");
    put(".taorun/attempt-1/logs/rank-0/000001.log", "o\nthree\n");
    put(
        ".taorun/links/rank-0.json",
        "{\"format_version\": 1, \"links\": {\"results/latest.pth\": \"1.pth\"}}");
    put("results/1.pth", "weights");
    store.objects.put("chosen.onnx", new byte[1]);
    StoredJob job = new StoredJob(store.asStores(), JOB);
    List<String> tail = new ArrayList<>();

    download();
    StoredLog.find(job.stores(), job.layout(), 0).orElseThrow().read(OptionalInt.of(2), tail::add);

    assertThat(Statuses.of(job.observe().orElseThrow()).message())
        .startsWith("Rank 1 failed (Killed");
    assertThat(job.results()).extracting(Result::path).containsExactly("net.onnx", "results/1.pth");
    assertThat(folder().resolve("results/latest.pth")).hasContent("weights");
    assertThat(tail).containsExactly("two", "three");
  }

  @ParameterizedTest
  @ValueSource(strings = {"图像/猫 50%.jpg", "/图像/q?x#y", "../é/..", "plain?"})
  void namesKeepTheirSpelling(String name) {
    assertThat(FileNames.path(name)).isEqualTo(Path.of(name));
    assertThat(FileNames.name(Path.of(name))).isEqualTo(name);
  }
}
