package dev.taorun.model;

import static java.util.stream.Collectors.joining;

import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where jobs run.
 *
 * @param platform a platform's id
 * @param context which of the platform's clusters; empty for its default, or if it has only one
 * @param namespace which part of that cluster; empty for its default, or if it has no parts
 */
public record Target(String platform, Optional<String> context, Optional<String> namespace) {
  public static Target of(String platform) {
    return new Target(platform, Optional.empty(), Optional.empty());
  }

  // This is written out because linking a record's generated equals would add about 20 ms to every
  // command.
  @Override
  public boolean equals(Object other) {
    return other instanceof Target that
        && platform.equals(that.platform)
        && context.equals(that.context)
        && namespace.equals(that.namespace);
  }

  @Override
  public int hashCode() {
    return Objects.hash(platform, context, namespace);
  }

  @Override
  public String toString() {
    String detail =
        Stream.of(
                context.map(name -> "context " + name), namespace.map(name -> "namespace " + name))
            .flatMap(Optional::stream)
            .collect(joining(", "));
    return detail.isEmpty() ? platform : platform + " (" + detail + ")";
  }
}
