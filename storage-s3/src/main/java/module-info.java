import org.jspecify.annotations.NullMarked;

/** The storage backend for {@code s3://}. */
@NullMarked
module dev.taorun.storage.s3 {
  requires dev.taorun.core;
  requires org.apache.httpcomponents.client5.httpclient5;
  requires org.apache.httpcomponents.core5.httpcore5;
  requires software.amazon.awssdk.auth;
  requires software.amazon.awssdk.awscore;
  requires software.amazon.awssdk.checksums;
  requires software.amazon.awssdk.checksums.spi;
  requires software.amazon.awssdk.core;
  requires software.amazon.awssdk.http;
  requires software.amazon.awssdk.http.apache5;
  requires software.amazon.awssdk.identity.spi;
  requires software.amazon.awssdk.profiles;
  requires software.amazon.awssdk.regions;
  requires software.amazon.awssdk.services.s3;
  requires software.amazon.awssdk.services.sts;
  requires software.amazon.awssdk.utils;
  // The SDK needs these, and its automatic modules cannot require them themselves.
  requires java.naming;
  requires java.xml;
  requires jdk.net;
  requires org.slf4j;

  provides dev.taorun.spi.StorageBackend with
      dev.taorun.storage.s3.S3Backend;
}
