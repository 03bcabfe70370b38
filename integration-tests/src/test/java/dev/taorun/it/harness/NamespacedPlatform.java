package dev.taorun.it.harness;

import dev.taorun.model.Caller;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Target;
import dev.taorun.spi.Capability;
import dev.taorun.spi.Platform;
import dev.taorun.spi.PlatformContext;
import dev.taorun.testkit.InMemoryPlatform;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A fake with one {@link InMemoryPlatform} for each namespace. Like Kubernetes, it refuses an
 * {@code image_pull_secret} that the caller was not allowed.
 */
public final class NamespacedPlatform implements Platform {
  private final Map<String, InMemoryPlatform> namespaces = new ConcurrentHashMap<>();

  public InMemoryPlatform in(String namespace) {
    return namespaces.computeIfAbsent(namespace, unused -> new InMemoryPlatform());
  }

  @Override
  public String id() {
    return "namespaced";
  }

  @Override
  public Set<Capability> capabilities() {
    return in("default").capabilities();
  }

  @Override
  public List<Problem> vet(JobSpec job, Caller caller) {
    return job.imagePullSecret().stream()
        .filter(name -> !caller.isAllowed("image_pull_secret", name))
        .map(name -> Problem.of("image_pull_secret", "is not allowed"))
        .toList();
  }

  @Override
  public Session open(PlatformContext context) {
    String namespace = context.target().namespace().orElse("default");
    Interposer interposer = new Interposer();
    interposer.on(
        "target", (arguments, real) -> new Target(id(), Optional.empty(), Optional.of(namespace)));
    return interposer.around(in(namespace)).open(context);
  }
}
