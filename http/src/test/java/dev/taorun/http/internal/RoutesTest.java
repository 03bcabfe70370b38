package dev.taorun.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.inject.Guice;
import com.google.inject.Injector;
import dev.taorun.Json;
import dev.taorun.Monitor;
import dev.taorun.Taorun;
import dev.taorun.model.Value;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RoutesTest {
  @Test
  void theDescriptionHasExactlyTheRoutesOfTheApiAndSaysWhichNeedAToken(@TempDir Path home)
      throws IOException {
    ServerSettings settings =
        new ServerSettings(
            "127.0.0.1", 0, Optional.empty(), Optional.empty(), 1, 1, line -> {}, line -> {});
    Set<String> described = new HashSet<>();
    try (InputStream yaml = Routes.class.getResourceAsStream("openapi.yaml")) {
      Value paths = entries(Json.parseYaml(new String(yaml.readAllBytes(), UTF_8))).get("paths");
      entries(paths)
          .forEach(
              (path, item) ->
                  entries(item)
                      .forEach(
                          (method, operation) -> {
                            if (!method.equals("parameters")) {
                              described.add(
                                  method.toUpperCase(Locale.ROOT)
                                      + " "
                                      + path
                                      + (entries(operation).containsKey("security")
                                          ? " open"
                                          : ""));
                            }
                          }));
    }

    try (Taorun taorun =
        Taorun.builder().environment(Map.of("TAORUN_HOME", home.toString())).build()) {
      Injector server = Guice.createInjector(new ServerModule(taorun, new Tokens(), settings));
      List<Route> routes = server.getInstance(Routes.class).all();
      server.getInstance(Monitor.class).close();
      server.getInstance(Streams.class).close();

      assertThat(
              routes.stream()
                  .filter(route -> !route.path().matches("/|/page/.*"))
                  .map(
                      route ->
                          route.method().name()
                              + " "
                              + route.path().replace('<', '{').replace('>', '}')
                              + (route.target() instanceof Route.Open ? " open" : "")))
          .containsExactlyInAnyOrderElementsOf(described);
    }
  }

  @Test
  void everyFileOfThePageIsServed(@TempDir Path home) throws IOException {
    try (Taorun taorun =
            Taorun.builder().environment(Map.of("TAORUN_HOME", home.toString())).build();
        Stream<Path> files =
            Files.list(Path.of("src/main/resources/dev/taorun/http/internal/page"))) {
      assertThat(new Documents(taorun).routes())
          .map(Route::path)
          .containsAll(
              files
                  .map(file -> ("/page/" + file.getFileName()).replace("/page/index.html", "/"))
                  .toList());
    }
  }

  private static Map<String, Value> entries(Value mapping) {
    return ((Value.Mapping) mapping).entries();
  }
}
