package dev.taorun.it.harness;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A real browser that can reach only this machine. Only one thread may use it. */
public final class Chromium implements AutoCloseable {
  static final int PATIENCE_MILLIS = Integer.getInteger("page.patience", 180_000);

  private final Playwright playwright;
  private final Browser browser;

  /** Skips the test if there is no Chromium, except in CI. */
  public Chromium() {
    String program = Child.run("sh", "-c", "command -v chromium").out().strip();
    assumeTrue(
        !program.isEmpty() || "true".equals(System.getenv("CI")), "needs chromium on the PATH");
    PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MILLIS);
    playwright =
        Playwright.create(
            new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    browser =
        playwright
            .chromium()
            .launch(
                new BrowserType.LaunchOptions()
                    .setExecutablePath(Path.of(program))
                    .setArgs(
                        List.of(
                            "--disable-gpu",
                            "--disable-quic",
                            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")));
  }

  /** Opens a window with nothing stored. It accepts a test's self-signed certificate. */
  public Window windowOn(URI site) {
    return new Window(
        browser.newContext(
            new Browser.NewContextOptions().setViewportSize(1100, 720).setIgnoreHTTPSErrors(true)),
        site);
  }

  @Override
  public void close() {
    playwright.close();
  }
}
