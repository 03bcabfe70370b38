import org.jspecify.annotations.NullMarked;

/** Builds, submits and observes Kubernetes Jobs. */
@NullMarked
module dev.taorun.platform.kubernetes {
  requires dev.taorun.core;
  requires com.google.gson;
  requires io.kubernetes.client.java;
  requires io.kubernetes.client.java.api;
  requires okhttp3;
  requires okio;
  requires org.yaml.snakeyaml;
  // client-java needs these, and as an automatic module cannot require them itself.
  requires java.sql;
  requires org.apache.commons.lang3;

  opens dev.taorun.platform.kubernetes.config to
      com.google.gson;
  opens dev.taorun.platform.kubernetes.manifest to
      com.google.gson;
  opens dev.taorun.platform.kubernetes.observe to
      com.google.gson;

  provides dev.taorun.spi.Platform with
      dev.taorun.platform.kubernetes.KubernetesPlatform;
}
