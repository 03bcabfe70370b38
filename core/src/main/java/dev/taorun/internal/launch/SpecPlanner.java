package dev.taorun.internal.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.protocol.ActionPlan;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.tao.Action;
import dev.taorun.internal.tao.ActionResolver;
import dev.taorun.internal.tao.Resume;
import dev.taorun.internal.tao.SpecOutputs;
import dev.taorun.internal.tao.SpecWriter;
import dev.taorun.internal.text.Secrets;
import dev.taorun.internal.wrapper.Products;
import dev.taorun.internal.wrapper.SpecFiles;
import dev.taorun.model.Command;
import dev.taorun.model.Value;
import dev.taorun.spi.Launch;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Plans a job's spec: what it needs staged, the files that are shipped, and the command that reads
 * it.
 */
record SpecPlanner(Draft draft, StoreAccess access, Consumer<String> notices, boolean isElastic) {

  /**
   * A planned spec.
   *
   * @param mounts the inputs that the command must find at fixed paths
   * @param files empty if the job has no spec
   */
  record Planned(
      Command command,
      List<RunnerPlan.Input> inputs,
      List<RunnerPlan.Upload> outputs,
      List<Launch.SharedPath> mounts,
      Optional<SpecFiles> files,
      ActionPlan actionPlan,
      Products products) {
    /** Returns the spec's file name and its masked text, to be stored with the results. */
    Optional<Map.Entry<String, String>> kept() {
      return files.map(SpecFiles::kept);
    }
  }

  Planned plan(Secrets secrets) {
    Action action = draft.resolved().action();
    Command command = draft.job().command().orElseThrow();
    if (draft.resolved().spec().isEmpty()) {
      return new Planned(
          command,
          List.of(),
          List.of(),
          List.of(),
          Optional.empty(),
          ActionPlan.NONE,
          Products.NONE);
    }
    Value.Mapping remote = draft.resolved().spec().get();
    SpecStaging inputs = new SpecStaging(draft, access);
    OutputStaging outputs =
        new OutputStaging(draft, access.stores(), new SpecOutputs(action, remote).routes());
    Value.Mapping local = outputs.rewrite(inputs.rewrite(remote));

    Optional<Resume> resume = action.resumeOf(local);
    Value.Mapping spec =
        resume
            .flatMap(how -> how.checkpointIn(local).map(checkpoint -> how.from(checkpoint, local)))
            .orElse(local);
    Optional<Resume> fromOwn = resume.filter(unused -> !outputs.folders().isEmpty());
    SpecFiles files =
        ship(spec, fromOwn.map(how -> how.from(SpecFiles.CHECKPOINT_MARK, local)), secrets);
    Optional<ActionPlan.CheckpointSearch> search =
        fromOwn
            .filter(unused -> files.resuming().isPresent())
            .map(how -> new ActionPlan.CheckpointSearch(outputs.folders(), how.sharded()));
    return new Planned(
        reading(command, files.writable(), spec),
        inputs.inputs(),
        outputs.uploads(),
        inputs.mounts(),
        Optional.of(files),
        new ActionPlan(search, outputs.productPlaces()),
        outputs.products());
  }

  private SpecFiles ship(Value.Mapping spec, Optional<Value.Mapping> resuming, Secrets secrets) {
    String format = draft.job().specFormat().orElse(draft.resolved().action().specFormat());
    String name = "spec." + format;
    String text = SpecWriter.write(spec, format);
    String masked = SpecWriter.write((Value.Mapping) secrets.mask(spec), format);
    boolean secret = !masked.equals(text);
    String shipped = ship(name, isElastic ? withBareMarks(spec, format) : text, secret);
    Optional<String> forResuming =
        resuming
            .map(marked -> withBareMarks(marked, format))
            .filter(marked -> marked.getBytes(UTF_8).length <= draft.roomForFiles())
            .map(marked -> ship("resuming-" + name, marked, secret));
    if (resuming.isPresent() && forResuming.isEmpty()) {
      notices.accept(
          "The spec is over "
              + draft.maxShippedKibibytes() / 2
              + " KiB, so a retry or a resume will not be pointed to the job's own checkpoint. Move the spec's data into an input.");
    }
    // The command gets a writable copy, because TAO rewrites the file in place and falls back to
    // one node if it cannot.
    String writable = draft.placement().scratchDirectory() + "/" + name;
    return new SpecFiles(shipped, forResuming, writable, Map.entry(name, masked));
  }

  /**
   * What replaces a mark has its own quotes or needs none, so those that JSON and TOML add are
   * removed.
   */
  private String withBareMarks(Value.Mapping spec, String format) {
    Value.Mapping marked =
        isElastic
            ? draft.resolved().action().withNodes(spec, Value.of(SpecFiles.NODES_MARK))
            : spec;
    String text = SpecWriter.write(marked, format);
    for (String mark : List.of(SpecFiles.CHECKPOINT_MARK, SpecFiles.NODES_MARK)) {
      text = text.replace('"' + mark + '"', mark);
    }
    return text;
  }

  private String ship(String name, String text, boolean secret) {
    if (text.getBytes(UTF_8).length > draft.roomForFiles()) {
      throw new InvalidInputException(
          "spec",
          "is larger than " + draft.maxShippedKibibytes() + " KiB; move its data into an input");
    }
    return draft.ship(name, text.getBytes(UTF_8), false, secret);
  }

  private Command reading(Command command, String path, Value.Mapping spec) {
    return command instanceof Command.Script script
        ? new Command.Script(
            script.text().replace(ActionResolver.CONFIG_PATH, path)
                + ActionResolver.flags(draft.resolved().action(), spec))
        : new Command.Arguments(
            ((Command.Arguments) command)
                .values().stream()
                    .map(word -> word.replace(ActionResolver.CONFIG_PATH, path))
                    .toList());
  }
}
