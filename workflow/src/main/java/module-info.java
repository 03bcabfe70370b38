import org.jspecify.annotations.NullMarked;

/** Sweeps and pipelines, on core's exported API alone. */
@NullMarked
module dev.taorun.workflow {
  requires transitive dev.taorun.core;

  exports dev.taorun.workflow;
  exports dev.taorun.workflow.search to
      dev.taorun.benchmarks;
}
