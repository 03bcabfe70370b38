import org.jspecify.annotations.NullMarked;

/** Measures the packaged product beside its peers. {@code benchmarks/run} starts it. */
@NullMarked
module dev.taorun.benchmarks {
  requires dev.taorun.core;
  requires java.net.http;
  requires jdk.httpserver;
}
