import org.jspecify.annotations.NullMarked;

/** Runs jobs on a Slurm cluster, over ssh or on a login node. */
@NullMarked
module dev.taorun.platform.slurm {
  requires dev.taorun.core;

  provides dev.taorun.spi.Platform with
      dev.taorun.platform.slurm.SlurmPlatform;
}
