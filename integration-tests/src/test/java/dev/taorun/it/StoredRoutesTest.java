package dev.taorun.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.taorun.it.harness.Api;
import dev.taorun.it.harness.WithFakeServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Tests the routes that read a job's results and metrics, on the in-memory platform and store. */
class StoredRoutesTest extends WithFakeServer {
  private static final List<String> FILES =
      List.of("results/a&b,c+.txt", "results/images/1.png", "results/images/x/2.png", "results/z");

  private String job;

  @BeforeEach
  void storeFiles() {
    job = ada.submit(STORING_JOB);
    FILES.forEach(path -> store(job, path, "12345"));
  }

  @Test
  void resultsArePagedOnlyWithALimit() {
    assertThat(pagesOf("?folder=results&unknown=1")).containsExactly(FILES);
    assertThat(pagesOf("?limit=4")).containsExactly(FILES);
    assertThat(pagesOf("?limit=3")).containsExactly(FILES.subList(0, 3), FILES.subList(3, 4));
    assertThat(ada.get(job + "/results?limit=0").is(400).wrongFields()).containsExactly("limit");
  }

  @Test
  void aFolderListsItsSubfoldersAndThenItsFiles() {
    assertThat(pagesOf("?limit=9&folder=/")).containsExactly(List.of("results/"));
    assertThat(pagesOf("?limit=1&folder=results"))
        .containsExactly(
            List.of("results/images/"), List.of("results/a&b,c+.txt"), List.of("results/z"));
    assertThat(pagesOf("?limit=9&folder=results/im")).containsExactly(List.of());
    assertThat(ada.get(job + "/results?limit=1&folder=/results/").json().get(0))
        .hasToString("{\"path\":\"results/images/\",\"files\":2,\"size\":10}");
  }

  @Test
  void aSeriesIsThinnedOnlyOnRequestAndKeepsItsNan() {
    String epochs =
        IntStream.range(0, 100)
            .mapToObj(
                epoch ->
                    "{'epoch': %d, 'metrics': {'loss': %s}}"
                        .formatted(epoch, epoch == 41 ? null : epoch))
            .collect(joining(", "));
    storeRecord(job, "metrics.json", "'epochs': [" + epochs + "]");

    JsonNode whole = ada.get(job + "/series").is(200).json().get(0);
    JsonNode thinned = ada.get(job + "/series?points=10").is(200).json().get(0);

    assertThat(whole.path("points")).hasSize(100);
    assertThat(whole.path("thinned").asBoolean()).isFalse();
    assertThat(thinned.path("points"))
        .hasSizeLessThanOrEqualTo(10)
        .contains(whole.at("/points/0"), whole.at("/points/41"), whole.at("/points/99"));
    assertThat(thinned.path("thinned").asBoolean()).isTrue();
    assertThat(whole.at("/points/41/value").isNull()).isTrue();
    assertThat(ada.get(job + "/series?points=9").is(400).wrongFields()).containsExactly("points");
  }

  @Test
  void aRecordThatTheJobReplacesDuringTheReadIsReadAgain() {
    storage.replaceAtNextRead(
        storeRecord(job, "metrics.json", "'epochs': []"),
        recordOf("'epochs': [{'epoch': 0, 'metrics': {'loss': 1}}]"));
    assertThat(ada.get(job + "/metrics").is(200).json()).hasSize(1);

    storage.replaceAtNextRead(
        storeRecord(job, "links/rank-0.json", "'links': {}"),
        recordOf("'links': {'results/latest': 'z'}"));
    assertThat(ada.get(job + "/results/results/latest").is(200).body()).isEqualTo("12345");
  }

  /** The paths on each page, found by following the links. */
  private List<List<String>> pagesOf(String query) {
    List<List<String>> pages = new ArrayList<>();
    for (Optional<String> url = Optional.of(job + "/results" + query); url.isPresent(); ) {
      Api.Reply page = ada.get(url.get()).is(200);
      pages.add(page.json().findValuesAsText("path"));
      url = page.headers().firstValue("Link").map(link -> link.replaceAll("^<|>.*", ""));
    }
    return pages;
  }
}
