package dev.taorun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import java.nio.file.Path;

/** One tab on the server's page, which a test works by keyboard. */
public record Tab(Page page) {
  private static final Path SCREENSHOTS =
      Product.PROJECT.resolve("integration-tests/target/screenshots");
  private static final int MAX_PRESSES_OF_TAB = 50;

  /** Waits until the part has all of these texts. */
  public static void shows(Locator part, String... texts) {
    for (String text : texts) {
      PlaywrightAssertions.assertThat(part).containsText(text);
    }
  }

  /** Waits until the part no longer has this text. */
  public static void lacks(Locator part, String text) {
    PlaywrightAssertions.assertThat(part).not().containsText(text);
  }

  /** Goes to another view without loading the page again. */
  public void go(String view) {
    page.evaluate("view => location.hash = view", view);
  }

  public void goToJob(Object id) {
    go("#/jobs/" + id);
    shows(page.locator("h1"), id.toString());
  }

  public Locator main() {
    return page.locator("main");
  }

  public Locator section(String name) {
    return page.locator("section[aria-label='" + name + "']");
  }

  public Locator chart(String metric) {
    return page.locator("figure[aria-label='" + metric + "']");
  }

  public Locator dialog() {
    return page.locator("dialog");
  }

  /** The state next to a job's title. */
  public Locator state() {
    return page.getByRole(AriaRole.STATUS);
  }

  public Locator focused() {
    return page.locator(":focus");
  }

  /** The enabled button or the link with exactly this name. */
  public Locator control(String name) {
    return page.getByRole(
            AriaRole.BUTTON,
            new Page.GetByRoleOptions().setName(name).setExact(true).setDisabled(false))
        .or(
            page.getByRole(
                AriaRole.LINK, new Page.GetByRoleOptions().setName(name).setExact(true)));
  }

  /** Reaches the control with Tab alone, and presses Enter. */
  public void press(String name) {
    Locator control = control(name);
    for (int presses = 0;
        !Boolean.TRUE.equals(control.evaluate("element => element === document.activeElement"));
        presses++) {
      assertThat(presses).as("presses of Tab to reach %s", name).isLessThan(MAX_PRESSES_OF_TAB);
      page.keyboard().press("Tab");
    }
    page.keyboard().press("Enter");
  }

  public void fill(String label, String text) {
    page.getByLabel(label).fill(text);
  }

  public void giveKeys(String accessKey, String secretKey) {
    fill("Access key", accessKey);
    fill("Secret key", secretKey);
    page.keyboard().press("Enter");
  }

  /** Runs the action, and returns the file that it makes the browser save. */
  public Path downloadBy(Runnable action) {
    return page.waitForDownload(action).path();
  }

  /** Leaves a picture of the whole page in {@code target/screenshots}. */
  public void screenshot(String name) {
    page.screenshot(
        new Page.ScreenshotOptions().setPath(SCREENSHOTS.resolve(name + ".png")).setFullPage(true));
  }
}
