import org.jspecify.annotations.NullMarked;

/** Turns the manifests of Kubeflow's jobs and of plain Jobs into job files. */
@NullMarked
module dev.taorun.kubeflow {
  requires transitive dev.taorun.core;
  requires org.yaml.snakeyaml;

  exports dev.taorun.kubeflow;
}
