import org.jspecify.annotations.NullMarked;

/** The {@code taorun} command. It only translates between a terminal and the facade. */
@NullMarked
module dev.taorun.cli {
  requires de.siegmar.fastcsv;
  requires dev.taorun.core;
  requires dev.taorun.http;
  requires dev.taorun.kubeflow;
  requires dev.taorun.workflow;
  requires info.picocli;
  requires org.jline.terminal;

  opens dev.taorun.cli to
      info.picocli;
}
