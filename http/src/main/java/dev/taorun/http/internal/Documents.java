package dev.taorun.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.taorun.Json;
import dev.taorun.Taorun;
import dev.taorun.model.Value;
import dev.taorun.workflow.Workflows;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Serves the static content: the web page's files and the OpenAPI description. */
@Singleton
final class Documents {
  /**
   * Resources cannot be listed on every kind of path, so a test checks these names against the
   * folder.
   */
  private static final List<String> PAGE_FILES =
      List.of(
          """
          api.js app.js charts.js compare.js delete.js dom.js downloads.js format.js icon.svg
          group.js job-facts.js job-file.js job-form.js job-table.js job-text.js job.js keys-panel.js
          keys.js list.js log-pane.js log.js plot.js poll.js results.js scale.js session.js
          sign-in.js style.css submit.js terminal.js
          """
              .split("\\s+"));

  private static final Map<String, String> TYPES =
      Map.of("css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

  private final Value jobSchema;

  @Inject
  Documents(Taorun taorun) {
    this.jobSchema = new Workflows(taorun).jobSchema();
  }

  List<Route> routes() {
    List<Route> routes = new ArrayList<>();
    routes.add(fixed("/", "text/html", resource("page/index.html")));
    routes.add(fixed("/openapi.json", "application/json", openApi()));
    for (String name : PAGE_FILES) {
      String type = requireNonNull(TYPES.get(name.substring(name.indexOf('.') + 1)));
      routes.add(fixed("/page/" + name, type, resource("page/" + name)));
    }
    return routes;
  }

  private String openApi() {
    Value.Mapping api = (Value.Mapping) Json.parseYaml(resource("openapi.yaml"));
    Value.Mapping components = child(api, "components");
    return Json.write(
            api.with(
                "components",
                components.with("schemas", child(components, "schemas").with("Job", jobSchema))))
        + "\n";
  }

  private static Value.Mapping child(Value.Mapping parent, String key) {
    return (Value.Mapping) parent.get(key).orElseThrow();
  }

  private static Route fixed(String path, String type, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return Route.open(path, context -> context.contentType(type + "; charset=utf-8").result(bytes));
  }

  private static String resource(String name) {
    try (InputStream input = requireNonNull(Documents.class.getResourceAsStream(name), name)) {
      return new String(input.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
