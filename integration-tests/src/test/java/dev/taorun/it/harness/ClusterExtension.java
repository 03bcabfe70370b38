package dev.taorun.it.harness;

import java.util.Optional;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Starts one cluster for the whole run, on first need, and stops it at the end. */
public final class ClusterExtension implements BeforeEachCallback {
  private TestCluster cluster;

  /** JUnit closes this when the run ends. */
  private record Attempt(Optional<TestCluster> cluster, String obstacle) implements AutoCloseable {
    @Override
    public void close() {
      cluster.ifPresent(TestCluster::close);
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    Attempt attempt =
        context
            .getRoot()
            .getStore(ExtensionContext.Namespace.GLOBAL)
            .getOrComputeIfAbsent(Attempt.class, key -> start(), Attempt.class);
    if (attempt.cluster().isEmpty() && "true".equals(System.getenv("CI"))) {
      throw new AssertionError(attempt.obstacle());
    }
    cluster = attempt.cluster().orElseGet(() -> Assumptions.abort(attempt.obstacle()));
  }

  TestCluster cluster() {
    return cluster;
  }

  private static Attempt start() {
    if (DockerCluster.isPossible()) {
      return new Attempt(Optional.of(new DockerCluster()), "");
    }
    Optional<String> obstacle = ScriptCluster.obstacle();
    if (obstacle.isEmpty()) {
      return new Attempt(Optional.of(new ScriptCluster()), "");
    }
    String reason =
        "NO CLUSTER TEST CAN RUN: there is no Docker, and "
            + obstacle.get()
            + ". See docs/testing.md.";
    System.err.printf("%n%1$s%n%2$s%n%1$s%n%n", "!".repeat(100), reason);
    return new Attempt(Optional.empty(), reason);
  }
}
