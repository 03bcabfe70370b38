package dev.taorun.it;

import static dev.taorun.it.harness.Tab.lacks;
import static dev.taorun.it.harness.Tab.shows;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import dev.taorun.it.harness.Chromium;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Tab;
import dev.taorun.it.harness.Window;
import dev.taorun.it.harness.WithFakeServer;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Drives the server's page in a real Chromium, on the in-memory platform and store. The tests share
 * one browser, because starting it takes longer than most of them.
 */
@Execution(ExecutionMode.SAME_THREAD)
class PageRulesIT extends WithFakeServer {
  private static final String HTML = "<img src=x onerror=alert(1)>";

  private static Chromium chromium;
  private Window window;
  private Tab tab;

  @BeforeAll
  static void startBrowser() {
    chromium = new Chromium();
  }

  @AfterAll
  static void closeBrowser() {
    Stream.ofNullable(chromium).forEach(Chromium::close);
  }

  @BeforeEach
  void signIn() {
    window = chromium.windowOn(server.url());
    tab = window.signIn();
  }

  @AfterEach
  void closeWindow() {
    window.close();
  }

  @Test
  void tabsShareOneSignInAndNothingOfItIsKeptForGood() {
    Tab second = window.open("#/jobs/unknown");
    shows(second.page().locator("nav"), "Signed in as ada");
    shows(second.main(), "You have no job with this id");
    assertThat(second.main().locator("section, button").count()).isZero();
    assertThat(second.page().evaluate("localStorage.length + document.cookie")).isEqualTo("0");

    second.press("Sign out");
    shows(tab.main(), "Sign in");
    tab.page().keyboard().type("wrong\n");
    shows(tab.main(), "does not know that token");
    assertThat(tab.page().reload().headerValue("Content-Security-Policy"))
        .contains("default-src 'none'")
        .doesNotContain("unsafe");
  }

  @Test
  void whatAJobWritesStaysTextAndItsColoursGo() {
    String job = ada.submit(STORING_JOB.replace("train", "echo '" + HTML + "'"));
    store(job, HTML + "\033[31m", "");
    storeRecord(job, "progress.json", "'metrics': {'" + HTML + "': 0.8312}");
    jobAt(job)
        .print(0, "10%\r\033[1;32m100%\033[0m\033]0;title\007 done")
        .print(0, "KeyError: " + HTML)
        .exit(0, 1);

    tab.goToJob(idOf(job));

    shows(tab.section("Why"), "The program raised KeyError: " + HTML);
    shows(tab.section("Log"), HTML);
    assertThat(tab.section("Log").locator("pre").textContent()).startsWith("100% done\n");
    shows(tab.section("Results"), HTML + "\\u001b[31m");
    shows(tab.section("Submitted"), "echo '" + HTML + "'");
    shows(tab.chart(HTML), "0.8312");
    assertThat(tab.page().locator("img").count()).isZero();
    tab.screenshot("failed");
    tab.page().setViewportSize(360, 720);
    assertThat(tab.page().evaluate("document.documentElement.scrollWidth <= innerWidth"))
        .isEqualTo(true);
    tab.screenshot("narrow");
  }

  @Test
  void aMetricSortsEveryJobWithValuesThatDiffer() {
    for (String value : List.of("0.91214", "null", "0.9119", "0.91212")) {
      String job = ada.submit(STORING_JOB + "labels: {commit: " + "9f86d081".repeat(5) + "}");
      storeRecord(job, "progress.json", "'metrics': {'val_acc': " + value + "}");
      jobAt(job).start();
    }
    tab.page().reload();
    Locator values = tab.page().locator("td.number");

    tab.press("val_acc");
    hasTexts(values, "0.91214", "0.91212", "0.9119", "NaN");
    assertThat(tab.page().locator("td a").first().boundingBox().height).isLessThan(30);
    tab.screenshot("list");
    tab.page().keyboard().press("Enter");
    hasTexts(values, "0.9119", "0.91212", "0.91214", "NaN");

    IntStream.range(0, 100).forEach(unused -> ada.submit(JOB + "name: a"));
    tab.page().reload();
    shows(tab.section("Jobs"), "These are the first 100 jobs");
    shows(values.first(), "0.9119");
    tab.control("Show more").click();
    PlaywrightAssertions.assertThat(values).hasCount(104);
  }

  @Test
  void aFilterKeepsTheFocusAndABadOneShowsOnlyItsError() {
    String id = idOf(ada.submit(JOB + "labels: {team: a}")).value();

    filterBy("team=a");
    shows(tab.section("Jobs"), id);
    assertThat(tab.focused().inputValue()).isEqualTo("team=a");
    filterBy("team=b, team=a");
    shows(tab.main(), "gives 'team' two values");
    assertThat(tab.section("Jobs").textContent()).isEmpty();
    filterBy("team=b");
    shows(tab.section("Jobs"), "No jobs");
    lacks(tab.main(), "two values");
  }

  @Test
  void chartsHaveWholeLabelsAndShowGapsAndNan() {
    String job = ada.submit(STORING_JOB);
    storeRecord(
        job,
        "metrics.json",
        """
        'epochs': [
          {'epoch': 0, 'metrics': {'loss': 0.9, 'lr': 0.0000123, 'tokens': 1250000, 'once': 7, 'vast': -1e308}},
          {'epoch': 1, 'metrics': {'loss': 0.4, 'lr': 0.0000124, 'tokens': 2500000, 'vast': 1.7e308}},
          {'epoch': 2, 'metrics': {'loss': null, 'lr': 0.0000125, 'tokens': 3750000, 'never': null}}]""");

    tab.goToJob(idOf(job));

    shows(tab.chart("loss"), "NaN at epoch 2", "NaN or infinite, first at epoch 2");
    assertThat(tab.chart("loss").locator(".not-finite").count()).isOne();
    shows(tab.chart("lr").locator("svg"), "1.23e-5", "1.25e-5");
    shows(tab.chart("tokens"), "4000000", "3750000 at epoch 2");
    shows(tab.chart("once"), "7 at epoch 0");
    assertThat(tab.chart("once").locator(".curve").getAttribute("d")).doesNotContain("L");
    assertThat(
            tab.page()
                .locator("svg text")
                .evaluateAll(
                    """
                    labels => labels.filter((label) => {
                      const {x, width} = label.getBBox();
                      return x < 0 || x + width > label.ownerSVGElement.viewBox.baseVal.width;
                    }).map((label) => label.textContent)"""))
        .as("clipped labels")
        .isEqualTo(List.of());
    tab.screenshot("charts");
  }

  @Test
  void comparedJobsShareAChartAndOneThatIsGoneHidesNoOther() {
    List<String> ids = new ArrayList<>();
    for (String loss : List.of("0.91214", "0.91212")) {
      String job = ada.submit(STORING_JOB);
      storeRecord(
          job, "metrics.json", "'epochs': [{'epoch': 0, 'metrics': {'loss': " + loss + "}}]");
      ids.add(idOf(job).value());
    }

    tab.go("#/compare/gone," + String.join(",", ids));

    shows(tab.chart("loss"), ids.get(0) + ": 0.91214", ids.get(1) + ": 0.91212");
    assertThat(tab.chart("loss").locator(".dots").count()).isEqualTo(2);
    shows(tab.section("Jobs").locator(".error").first(), "gone");
  }

  @Test
  void aLogIsWholeOrSaysThatItIsNotAndEveryAttemptCanBeDownloaded() throws IOException {
    String job = ada.submit(STORING_JOB);
    String earlier = linesUpTo(40_000);
    store(job, ".taorun/attempt-1/logs/rank-0/000000.log", earlier);
    storeRecord(job, "lost/attempt-1.json", "'attempt': 1, 'message': 'Rank 0 was evicted'");
    store(job, ".taorun/attempt-2/logs/rank-0/000000.log", linesUpTo(3000));
    storeRecord(
        job,
        "attempt-2/exits/rank-0.json",
        """
        'rank': 0, 'exit_code': 0, 'stopped': false, 'report': '',
        'started_at': '2026-01-01T00:00:00Z', 'finished_at': '2026-01-01T00:01:00Z'""");
    storeRecord(
        job,
        "job.json",
        """
        'job_id': '%s', 'num_nodes': 1, 'created_at': '2026-01-01T00:00:00Z', 'outputs': [], 'spec': {}"""
            .formatted(idOf(job)));
    platform.remove(idOf(job));
    Patiently.until(() -> ada.get(job + "/results").is(403));
    Locator log = tab.section("Log");

    tab.goToJob(idOf(job));
    shows(tab.state(), "Unknown");
    shows(log, "needs your S3 keys");
    tab.giveKeys(ADAS_KEY, "any");
    shows(tab.state(), "Complete");
    shows(log, "line 3000");
    assertThat(log.locator("pre").textContent()).isEqualTo(linesUpTo(3000));
    assertThat(log.locator(".warning").count()).isZero();

    log.getByLabel("Attempt").selectOption("1");
    shows(log, "line 40000", "at most its last 1,000 lines");
    assertThat(Files.readString(tab.downloadBy(() -> tab.press("Download the log of rank 0"))))
        .isEqualTo(earlier);
  }

  @Test
  void wrongKeysHarmNoOtherJobAndTheSavedTailSaysThatItIsCut() {
    String gone = ada.submit(STORING_JOB);
    String live = ada.submit(STORING_JOB);
    List.of(gone, live).forEach(job -> store(job, "model.pth", "weights"));
    linesUpTo(3000).lines().forEach(line -> jobAt(gone).print(0, line));
    jobAt(gone).complete();
    expire(gone);

    tab.goToJob(idOf(gone));
    shows(tab.section("Log"), "line 3000", "cut to its last 200 lines");
    shows(tab.section("Submitted"), "ACCESS_KEY");
    tab.giveKeys("wrong", "wrong");
    shows(tab.section("S3 keys"), "The store rejected those keys");
    // Only the job file may name a secret. Anywhere else, it would be advice for the API's callers.
    assertThat(tab.main().textContent().replace(tab.section("Submitted").textContent(), ""))
        .doesNotContain("Taorun-", "ACCESS_KEY");
    tab.screenshot("keys");
    tab.goToJob(idOf(live));
    shows(tab.section("Results"), "model.pth");
    assertThat(tab.section("S3 keys").count()).isZero();

    tab.goToJob(idOf(gone));
    tab.giveKeys(ADAS_KEY, "any");
    shows(tab.section("Results"), "model.pth");
    shows(tab.focused(), "Forget them");
  }

  @Test
  void everyResultCanBeReachedByItsFolder() {
    String job = ada.submit(STORING_JOB);
    IntStream.range(0, 520).forEach(n -> store(job, "results/%03d.png".formatted(n), "image"));
    store(job, "results/model.pth", "weights");
    store(job, "results/a b#%/deep.txt", "deep");
    tab.goToJob(idOf(job));
    shows(tab.section("Results"), "522 files");

    tab.press("results/");
    tab.press("a b#%/");
    assertThat(tab.downloadBy(() -> tab.press("deep.txt"))).hasContent("deep");
    tab.press("results");
    for (String shown : List.of("200", "400")) {
      shows(tab.section("Results"), "These are the first " + shown);
      tab.control("Show more").click();
    }

    assertThat(tab.downloadBy(tab.control("model.pth")::click)).hasContent("weights");
    assertThat(tab.section("Results").locator("tbody tr").count()).isEqualTo(522);
  }

  @Test
  void aDownloadShowsItsProgressAndOneThatBreaksOffIsNotSaved() {
    String job = ada.submit(STORING_JOB);
    store(job, "model.pth", "w".repeat(4 << 20));
    CompletableFuture<Void> breakOff = new CompletableFuture<>();
    storage.readThrough(content -> breakingOffAfter(1 << 20, content, breakOff));
    List<String> saved = new ArrayList<>();
    tab.page().onDownload(file -> saved.add(file.suggestedFilename()));
    Locator tray = tab.page().getByLabel("Downloads");
    tab.goToJob(idOf(job));

    tab.press("model.pth");
    try {
      shows(tray, "of 4.0 MiB");
      assertThat(tray.locator("progress").getAttribute("value")).startsWith("0.");
    } finally {
      breakOff.complete(null);
    }

    shows(tray, "Nothing was saved");
    assertThat(saved).isEmpty();
  }

  @Test
  void failuresStayOnThePageAndSayHowOldTheRestIs() {
    String job = ada.submit(STORING_JOB);
    storeRecord(job, "progress.json", "'metrics': {'mAP': 0.42}");
    jobAt(job).start();
    tab.page().route("**/cancel", call -> call.fulfill(new Route.FulfillOptions().setStatus(503)));
    tab.goToJob(idOf(job));
    shows(tab.chart("mAP"), "0.42");

    tab.press("Cancel job");
    shows(tab.main(), "The cancel failed");
    storage.setDown(true);
    shows(tab.section("Metrics"), "could not be reached. What is shown is from", "0.42");
    jobAt(job).print(0, "still training");
    shows(tab.section("Log"), "still training");
    shows(tab.main(), "The cancel failed");
    tab.press("Jobs");
    shows(tab.main(), "running jobs lack their metrics");
    storage.setDown(false);
    lacks(tab.main(), "lack their metrics");

    server.close();
    shows(tab.main(), "The server cannot be reached", idOf(job).value());
  }

  @Test
  void theFormKeepsItsDraftAndTakesJsonAndIndentedYaml() {
    tab.press("Submit");
    tab.fill("Image", "any");
    tab.fill("Command", "train");
    tab.press("Jobs");
    shows(tab.section("Jobs"), "No jobs");
    tab.page().goBack();

    Map.of(
            "retries: 1\ngpus: 2",
            "Line 2: gpus: unknown key",
            "retries: 1\n\ttimeout: 1h",
            "Line 2: a tab is used to indent",
            "{\n\"retries\": 1,\n\"gpus\": 2}",
            "Line 3: gpus: unknown key",
            "{\n\t\"env_vars\": {\"A\": 1.10}\n}",
            "\"A\": \"1.10\"",
            "# mine\n---\n    env_vars:\n      A: indented",
            "\"A\": \"indented\"",
            "{env_vars: {A: flow}}",
            "\"A\": \"flow\"",
            "'" + HTML + "': 1",
            "Line 1: " + HTML + ": unknown key")
        .forEach(
            (text, answer) -> {
              tab.fill("Other keys", text);
              tab.control("Dry run").click();
              shows(tab.main(), answer);
            });
    tab.fill("Other keys", "{}");
    tab.press("Submit job");
    shows(tab.section("Submitted"), "image: any", "command: train");
    tab.press("Submit");
    assertThat(tab.page().getByLabel("Image").inputValue()).isEmpty();
  }

  @Test
  void aFailedJobRunsAgainWithOnlyItsChangesAndBothAreDeletedAfterAsking() {
    String job = ada.submit("name: first\nimage: any\ncommand: [echo, two words]\nnum_nodes: 2");
    jobAt(job).exit(0, 1);
    tab.goToJob(idOf(job));

    tab.press("Run again");
    assertThat(tab.page().getByLabel("Command").inputValue()).isEqualTo("echo 'two words'");
    tab.fill("Name", "");
    tab.fill("GPUs per node", "4");
    tab.press("Submit job");
    shows(tab.state(), "Pending");
    JobId again = new JobId(tab.page().locator("h1").textContent());
    JobSpec repeated = platform.job(again).launch().job();
    assertThat(repeated.command()).isEqualTo(jobAt(job).launch().job().command());
    assertThat(List.of(repeated.numNodes(), repeated.gpuCount())).containsExactly(2, 4);
    assertThat(repeated.name()).isEmpty();

    tab.press("Jobs");
    List.of(idOf(job), again).forEach(id -> tab.page().getByLabel("Choose " + id).check());
    tab.press("Delete");
    shows(tab.dialog(), "Delete 2 jobs?", again + " is Pending");
    assertThat(tab.control("Delete for good").count()).isZero();
    tab.press("Keep");
    platform.job(again).complete();
    ada.awaitState("/v1/jobs/" + again, "Complete");
    ada.get(job).is(200);
    tab.press("Delete");
    tab.press("Delete for good");
    shows(tab.section("Jobs"), "No jobs");
  }

  private void filterBy(String labels) {
    tab.fill("Labels", labels);
    tab.page().keyboard().press("Enter");
  }

  private static void hasTexts(Locator parts, String... texts) {
    PlaywrightAssertions.assertThat(parts).hasText(texts);
  }

  private static String linesUpTo(int last) {
    return IntStream.rangeClosed(1, last).mapToObj(n -> "line " + n + "\n").collect(joining());
  }

  /** Gives so many bytes of the content, waits for the signal, and then fails. */
  private static InputStream breakingOffAfter(
      int bytes, InputStream content, CompletableFuture<Void> signal) {
    return new FilterInputStream(content) {
      private int left = bytes;

      @Override
      public int read(byte[] buffer, int offset, int length) throws IOException {
        if (left <= 0) {
          signal.join();
          throw new IOException("the connection was reset");
        }
        int count = super.read(buffer, offset, length);
        left -= Math.max(0, count);
        return count;
      }
    };
  }
}
