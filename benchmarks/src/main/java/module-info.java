import org.jspecify.annotations.NullMarked;

/** Compares the packaged product with other tools. {@code benchmarks/run} starts it. */
@NullMarked
module dev.taorun.benchmarks {
  requires dev.taorun.core;
  requires dev.taorun.workflow;
  requires java.net.http;
  requires jdk.httpserver;
}
