import org.jspecify.annotations.NullMarked;

/** The hosted API and its page. It only translates between HTTP and the facade. */
@NullMarked
module dev.taorun.http {
  requires transitive dev.taorun.core;
  requires com.google.guice;
  requires dev.taorun.workflow;
  requires io.javalin;
  requires jdk.net;
  requires jakarta.inject;
  requires java.net.http;
  requires micrometer.core;
  requires micrometer.registry.prometheus;

  // Guice and Micrometer need these, and as automatic modules cannot require them themselves.
  requires com.google.common;
  requires java.logging;
  requires java.management;

  exports dev.taorun.http;

  opens dev.taorun.http.internal to
      com.google.guice;
}
