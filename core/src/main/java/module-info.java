import org.jspecify.annotations.NullMarked;

/** The job model, the service interfaces and the {@code Taorun} facade. */
@NullMarked
module dev.taorun.core {
  requires static transitive org.jspecify;
  requires com.fasterxml.jackson.core;
  requires org.yaml.snakeyaml;
  // This exported module has the option that opens a file with O_DIRECT.
  requires jdk.unsupported;

  exports dev.taorun;
  exports dev.taorun.model;
  exports dev.taorun.spi;
  exports dev.taorun.internal.text to
      dev.taorun.runner;
  exports dev.taorun.internal.loader to
      dev.taorun.runner;
  exports dev.taorun.internal.protocol to
      dev.taorun.runner;
  exports dev.taorun.internal.results to
      dev.taorun.runner;
  exports dev.taorun.internal.transfer to
      dev.taorun.runner;

  uses dev.taorun.internal.protocol.RunnerProgram;
  uses dev.taorun.spi.DistributedLauncher;
  uses dev.taorun.spi.JobPolicy;
  uses dev.taorun.spi.Platform;
  uses dev.taorun.spi.StorageBackend;
}
