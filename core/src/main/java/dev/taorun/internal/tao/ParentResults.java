package dev.taorun.internal.tao;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.protocol.ModelFiles;
import dev.taorun.internal.protocol.ModelKind;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.model.JobId;
import dev.taorun.model.Location;
import dev.taorun.model.Result;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Picks, from the listing of a parent's results, the files that its child must fetch. It does no
 * I/O.
 */
final class ParentResults {
  private final JobId parent;
  private final List<Result> kept;
  private final ModelFiles files;
  private final Consumer<String> notices;

  /**
   * What to fetch.
   *
   * @param mainFile the file that the spec names, if its whole folder is fetched for the sake of
   *     companion files
   */
  record Model(Location source, Optional<String> mainFile) {}

  ParentResults(
      JobId parent, List<Result> results, Map<String, String> links, Consumer<String> notices) {
    this.parent = parent;
    this.kept = results.stream().filter(result -> !result.deleted()).toList();
    this.files = ModelFiles.ofFirstRank(results, links);
    this.notices = notices;
  }

  Optional<Model> find(ModelKind kind) {
    return files.pick(kind).map(path -> kind.isFolder() ? folder(path, kind) : file(path, kind));
  }

  Optional<Location> latest() {
    return files
        .latest()
        .map(
            path ->
                files.isFile(path)
                    ? file(path, ModelKind.CHECKPOINT)
                    : folder(path, ModelKind.TRAINING_FOLDER))
        .map(Model::source);
  }

  private Model file(String path, ModelKind kind) {
    Location uri =
        kept.stream().filter(result -> result.path().equals(path)).findAny().orElseThrow().uri();
    boolean exported = kind == ModelKind.ONNX || kind == ModelKind.ENGINE;
    return exported && files.hasCompanions(path)
        ? new Model(above(uri), Optional.of(path.substring(path.lastIndexOf('/') + 1)))
        : new Model(uri, Optional.empty());
  }

  private Model folder(String path, ModelKind kind) {
    List<String> rankZeros = namesIn(path, false);
    if (!rankZeros.containsAll(namesIn(path, true))) {
      throw new InvalidInputException(
          "parent",
          "%s wrote %s in shards on several nodes, which no one URI names. Continue it with 'taorun resume %s', or join them with 'taorun download --merge'"
              .formatted(parent, path, parent));
    }
    if (kind == ModelKind.MODEL_FOLDER && !files.isMarkedBest(path)) {
      notices.accept(
          "No 'best' link of %s leads to a model, so its newest is taken: %s."
              .formatted(parent, path));
    }
    Result member =
        kept.stream()
            .filter(result -> result.path().startsWith(path + "/"))
            .filter(result -> result.path().lastIndexOf('/') == path.length())
            .findAny()
            .orElseThrow();
    return new Model(above(member.uri()), Optional.empty());
  }

  /** The files below a folder, by the paths that they had in the job. */
  private List<String> namesIn(String folder, boolean ofLaterRanks) {
    return kept.stream()
        .map(Result::path)
        .filter(path -> ResultsLayout.isOfLaterRank(path) == ofLaterRanks)
        .map(path -> ofLaterRanks ? path.substring(path.indexOf('/') + 1) : path)
        .filter(path -> path.startsWith(folder + "/"))
        .toList();
  }

  private static Location above(Location file) {
    return new Location(
        file.scheme(),
        file.authority(),
        file.path().substring(0, file.path().lastIndexOf('/') + 1));
  }
}
