import org.jspecify.annotations.NullMarked;

/** Runs ranks as containers of one Docker daemon. */
@NullMarked
module dev.taorun.platform.docker {
  requires dev.taorun.core;
  requires org.apache.commons.compress;

  provides dev.taorun.spi.Platform with
      dev.taorun.platform.docker.DockerPlatform;
}
