import org.jspecify.annotations.NullMarked;

/** Runs ranks as processes on this machine. */
@NullMarked
module dev.taorun.platform.local {
  requires dev.taorun.core;

  provides dev.taorun.spi.Platform with
      dev.taorun.platform.local.LocalPlatform;
}
