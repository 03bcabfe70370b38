package dev.taorun.internal.tracking;

import dev.taorun.model.Target;
import dev.taorun.spi.Origin;
import java.util.List;
import java.util.Optional;

/**
 * The jobs that a remote caller can see.
 *
 * @param targets the caller's targets, with their defaults filled in. The first is its default
 * @param owner the owner whose jobs are visible, or empty to include those of every remote caller
 */
public record Scope(List<Target> targets, Optional<String> owner) {
  boolean includes(Target target, Origin origin) {
    return targets.contains(target)
        && origin.owner().isPresent()
        && (owner.isEmpty() || owner.equals(origin.owner()));
  }
}
