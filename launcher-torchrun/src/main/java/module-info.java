import org.jspecify.annotations.NullMarked;

/** The torchrun and TAO rendezvous. */
@NullMarked
module dev.taorun.launcher.torchrun {
  requires dev.taorun.core;

  provides dev.taorun.spi.DistributedLauncher with
      dev.taorun.launcher.torchrun.TorchrunLauncher;
}
