package dev.taorun.http.internal;

import io.javalin.http.Context;
import io.javalin.http.HandlerType;
import java.io.IOException;
import java.util.Optional;

/**
 * One method and path, and what serves it.
 *
 * @param change the name under which it is audited, if it changes anything
 */
record Route(HandlerType method, String path, Optional<String> change, Target target) {
  /** What serves a route. Only an {@link Open} one is served without a token. */
  sealed interface Target {}

  @FunctionalInterface
  non-sealed interface Open extends Target {
    void serve(Context context);
  }

  @FunctionalInterface
  non-sealed interface ForCaller extends Target {
    void serve(Call call) throws IOException;
  }

  static Route open(String path, Open target) {
    return new Route(HandlerType.GET, path, Optional.empty(), target);
  }

  static Route read(String path, ForCaller target) {
    return new Route(HandlerType.GET, path, Optional.empty(), target);
  }

  static Route change(String path, String name, ForCaller target) {
    return new Route(HandlerType.POST, path, Optional.of(name), target);
  }

  static Route delete(String path, ForCaller target) {
    return new Route(HandlerType.DELETE, path, Optional.of("delete"), target);
  }
}
