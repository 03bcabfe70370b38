package dev.taorun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.Page;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;

/**
 * Tabs on the server's page, which share the browser's connections. Closing it fails the test if a
 * script has failed, or if the page has run or fetched anything that is not its own.
 */
public final class Window implements AutoCloseable {
  private final BrowserContext context;
  private final URI site;
  private final List<String> incidents = new ArrayList<>();

  Window(BrowserContext context, URI site) {
    this.context = context;
    this.site = site;
    context.setDefaultTimeout(Chromium.PATIENCE_MILLIS);
    context.onWebError(error -> incidents.add(error.error()));
    context.onConsoleMessage(
        message ->
            noteUnless(message.text().startsWith("Failed to load resource"), message.text()));
    context.onRequest(
        request -> noteUnless(request.url().contains(site.getAuthority()), request.url()));
    context.onDialog(
        dialog -> {
          noteUnless(dialog.type().equals("confirm"), dialog.message());
          dialog.accept();
        });
  }

  /** Opens a new tab on a view, such as {@code #/submit}. */
  public Tab open(String view) {
    Page page = context.newPage();
    page.navigate(site + "/" + view);
    return new Tab(page);
  }

  /** Opens a new tab, and signs in as ada. */
  public Tab signIn() {
    Tab tab = open("");
    tab.page().getByLabel("Token").waitFor();
    tab.page().keyboard().type("ada-token\n");
    Tab.shows(tab.page().locator("nav"), "Signed in as ada");
    return tab;
  }

  @Override
  public void close() {
    context.close();
    assertThat(incidents).isEmpty();
  }

  private void noteUnless(boolean isExpected, String incident) {
    if (!isExpected) {
      incidents.add(incident);
    }
  }
}
