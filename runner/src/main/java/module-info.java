import org.jspecify.annotations.NullMarked;

/** Moves a job's data, beside the job, through any storage backend. */
@NullMarked
module dev.taorun.runner {
  requires com.google.protobuf;
  requires de.siegmar.fastcsv;
  requires dev.taorun.core;
  requires org.apache.commons.compress;

  uses dev.taorun.spi.StorageBackend;

  provides dev.taorun.internal.protocol.RunnerProgram with
      dev.taorun.runner.RunnerProvider;
}
