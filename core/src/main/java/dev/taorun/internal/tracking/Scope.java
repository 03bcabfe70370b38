package dev.taorun.internal.tracking;

import dev.taorun.model.Target;
import dev.taorun.spi.Origin;
import java.util.List;
import java.util.Optional;

/**
 * The jobs that a remote caller can see.
 *
 * @param targets with their defaults filled in; the first is the caller's default
 * @param owner empty for the jobs of every remote caller
 */
public record Scope(List<Target> targets, Optional<String> owner) {
  boolean includes(Target target, Origin origin) {
    return targets.contains(target)
        && origin.owner().isPresent()
        && (owner.isEmpty() || owner.equals(origin.owner()));
  }
}
