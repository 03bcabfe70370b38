package dev.taorun.internal.launch;

import dev.taorun.internal.jobfile.JobWriter;
import dev.taorun.internal.text.Fields;
import dev.taorun.internal.text.Secrets;
import dev.taorun.model.Target;
import dev.taorun.model.TransferProgress;
import dev.taorun.model.Value;
import dev.taorun.spi.Launch;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Says in a few keys what a planned job would do. It holds no secret. */
public final class JobSummary {
  /**
   * The spec can have hundreds of lines, and the others are of no interest once they are applied.
   */
  private static final Set<String> LEFT_OUT = Set.of("spec", "spec_format", "results_root");

  private JobSummary() {}

  public static Value of(Draft draft, Launch launch, Target target) {
    Secrets secrets = new Secrets(launch.main().secretVariables());
    Map<String, Value> keys =
        new LinkedHashMap<>(JobWriter.concise(JobWriter.write(draft.job(), secrets)).entries());
    keys.keySet().removeAll(LEFT_OUT);
    Optional<String> shipped =
        draft
            .workdir()
            .map(
                folder ->
                    "%s (%d files, %s)"
                        .formatted(
                            folder.root(),
                            folder.files().size(),
                            TransferProgress.formatBytes(folder.size())));
    return Fields.of(new Value.Mapping(keys))
        .putText("workdir", shipped)
        .putText("parent_checkpoint", draft.resolved().parentCheckpoint())
        .put("platform", target.platform())
        .putText("namespace", target.namespace())
        .put(
            "results_dir",
            launch.resultsDir().map(folder -> Value.of(folder.toString())).orElse(Value.ofNull()))
        .toValue();
  }
}
