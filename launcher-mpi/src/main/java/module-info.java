import org.jspecify.annotations.NullMarked;

/** Open MPI and MPICH across a job, with no sshd. */
@NullMarked
module dev.taorun.launcher.mpi {
  requires dev.taorun.core;

  provides dev.taorun.spi.DistributedLauncher with
      dev.taorun.launcher.mpi.MpiLauncher;
}
