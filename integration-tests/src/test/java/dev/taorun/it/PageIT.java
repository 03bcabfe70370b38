package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Download;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Product;
import dev.taorun.it.harness.Server;
import dev.taorun.it.harness.WithServer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Drives the server's page by keyboard in a real Chromium. Screenshots are left in {@code
 * target/screenshots}.
 */
class PageIT extends WithServer {
  private static final Path SCREENSHOTS =
      Product.PROJECT.resolve("integration-tests/target/screenshots");
  private static final String HTML = "<img src=x onerror=alert(1)>";

  /** Writes TAO's status file, with invented figures. */
  private static final String TRAINING =
      """
      name: dino-coco
      num_nodes: 2
      labels: {team: vision}
      outputs: [/results/]
      sync_interval: 1s
      command: |
        for epoch in $(seq 0 11); do
          loss=$(awk "BEGIN {printf \\"%.3f\\", 0.4 + 9 / ($epoch + 2)}") map=$(awk "BEGIN {printf \\"%.3f\\", 0.52 - 1.4 / ($epoch + 3)}")
          echo "{\\"epoch\\": $epoch, \\"max_epoch\\": 23, \\"kpi\\": {\\"train_loss\\": $loss, \\"val_mAP\\": $map}}" >>/results/status.json
          [ $epoch -lt 8 ] || echo "Epoch $epoch: train_loss $loss on shard $NODE_RANK"
        done
        echo weights >/results/model_epoch_011.pth; sleep 600
      """;

  private final List<String> incidents = new CopyOnWriteArrayList<>();
  private Server server;
  private Playwright playwright;
  private Page page;

  @BeforeEach
  void signIn() {
    String chromium = Child.run("sh", "-c", "command -v chromium").out().strip();
    assumeTrue(
        !chromium.isEmpty() || "true".equals(System.getenv("CI")), "needs chromium on the PATH");
    server = Server.inThisJvm(operator());
    playwright =
        Playwright.create(
            new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    PlaywrightAssertions.setDefaultAssertionTimeout(180_000);
    page =
        playwright
            .chromium()
            .launch(
                new BrowserType.LaunchOptions()
                    .setExecutablePath(Path.of(chromium))
                    .setArgs(
                        List.of(
                            "--disable-gpu",
                            "--disable-quic",
                            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")))
            .newPage(new Browser.NewPageOptions().setViewportSize(1100, 720));
    page.setDefaultTimeout(180_000);
    page.onPageError(incidents::add);
    page.onConsoleMessage(
        message ->
            Stream.of(message.text())
                .filter(text -> !text.startsWith("Failed to load resource"))
                .forEach(incidents::add));
    page.onRequest(
        request ->
            Stream.of(request.url())
                .filter(url -> !url.contains(server.url().toString()))
                .forEach(incidents::add));
    page.onDialog(
        dialog -> {
          if (!dialog.type().equals("confirm")) {
            incidents.add(dialog.message());
          }
          dialog.accept();
        });
    assertThat(page.navigate(server.url().toString()).headerValue("Content-Security-Policy"))
        .contains("default-src 'none'")
        .doesNotContain("unsafe");
    for (String token : List.of("wrong", "ada-token")) {
      page.keyboard().type(token + "\n");
      shows(page.locator("main"), token.equals("wrong") ? "does not know that token" : "No jobs");
    }
  }

  @AfterEach
  void nothingRanOrWasFetchedUnasked() {
    Stream.ofNullable(playwright).forEach(Playwright::close);
    Stream.ofNullable(server).forEach(Server::close);
    assertThat(incidents).isEmpty();
  }

  @Test
  void aRunningJobShowsItsMetricsLogAndResultsAndCanBeCanceled() {
    String id = idOf(server.as("ada").submit(body(TRAINING + ownKeys())));
    press(page.getByText(id));

    shows(section("Metrics"), "val_mAP: 0.42 at epoch 11");
    shows(section("Log"), "[rank 1] Epoch 11");
    shows(section("Ranks"), "Running");
    shows(page.locator("dl"), "epoch 11/23");
    screenshot("job", false);
    section("Log").locator("select").selectOption("1");
    PlaywrightAssertions.assertThat(section("Log")).not().containsText("shard 0");
    shows(section("Log"), "shard 1");
    Download download =
        page.waitForDownload(
            () ->
                press(
                    page.getByText(
                        "results/model_epoch_011.pth",
                        new Page.GetByTextOptions().setExact(true))));
    assertThat(download.path()).hasContent("weights");

    page.setViewportSize(360, 720);
    screenshot("narrow", true);
    assertThat(page.evaluate("document.documentElement.scrollWidth <= innerWidth")).isEqualTo(true);
    press(page.getByText("Cancel job"));
    shows(page.getByRole(AriaRole.STATUS), "Canceled");
    Patiently.until(() -> assertThat(jobNames()).isEmpty());
    page.reload();
    page.getByLabel("Access key").fill(cluster.environment().get("ACCESS_KEY"));
    page.getByLabel("Secret key").fill(cluster.environment().get("SECRET_KEY"));
    page.keyboard().press("Enter");
    shows(section("Results"), "rank-1/results/status.json");
  }

  @Test
  void whatAJobWritesStaysText() {
    press(page.getByText("Submit"));
    page.getByLabel("Name").fill(HTML + "\033[31m");
    page.getByLabel("Image").fill(base);
    page.getByLabel("Command")
        .fill(
            "printf 'KeyError: "
                + HTML
                + " \\033]0;title\\007\\033[31mred\\n'; echo >'/results/"
                + HTML
                + "'; exit 1");
    page.getByLabel("Other keys").fill("labels: {team: '" + HTML + "'}");
    press(page.getByText("Submit job"));
    shows(page.getByRole(AriaRole.ALERT), "labels.team: a label's value has");
    shows(page.getByRole(AriaRole.ALERT), HTML);
    screenshot("submit", true);

    page.getByLabel("Other keys").fill(ownKeys() + "labels: {team: vision}\noutputs: [/results/]");
    press(page.getByText("Submit job"));

    shows(page.locator("h1"), "img-src-x-onerror-alert-1-31m-");
    shows(section("Why"), "The program raised KeyError: " + HTML);
    shows(section("Log"), HTML + " \\u001b]0;title\\u0007\\u001b[31mred");
    shows(section("Results"), "results/" + HTML);
    assertThat(page.locator("img").count()).isZero();
    screenshot("failed", true);

    press(page.getByText("Jobs", new Page.GetByTextOptions().setExact(true)));
    shows(section("Jobs"), "team=vision");
    screenshot("list", false);
    page.getByLabel("Labels").fill("team=audio");
    page.keyboard().press("Enter");
    shows(section("Jobs"), "No jobs");
  }

  /** Reaches the control with Tab alone, and presses Enter. */
  private void press(Locator control) {
    control.waitFor();
    for (int tabs = 0;
        !Boolean.TRUE.equals(control.evaluate("element => element === document.activeElement"));
        tabs++) {
      assertThat(tabs).as("presses of Tab").isLessThan(50);
      page.keyboard().press("Tab");
    }
    page.keyboard().press("Enter");
  }

  private Locator section(String name) {
    return page.locator("section[aria-label='" + name + "']");
  }

  private static void shows(Locator part, String text) {
    PlaywrightAssertions.assertThat(part).containsText(text);
  }

  private void screenshot(String name, boolean whole) {
    page.screenshot(
        new Page.ScreenshotOptions()
            .setPath(SCREENSHOTS.resolve(name + ".png"))
            .setFullPage(whole));
  }
}
