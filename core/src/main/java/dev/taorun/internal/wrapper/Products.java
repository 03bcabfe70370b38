package dev.taorun.internal.wrapper;

import static java.util.stream.Collectors.joining;

import dev.taorun.internal.protocol.ReportCode;
import dev.taorun.internal.tao.Action;
import dev.taorun.internal.tao.SpecOutputs;
import dev.taorun.spi.Bash;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What an action must have written when it exits 0, as steps for {@code wrapper-products.sh}.
 *
 * @param files each of which must exist
 * @param folders of which one must hold a file, if there are any
 */
public record Products(List<File> files, List<Folder> folders, Optional<Beside> beside) {
  public static final Products NONE = new Products(List.of(), List.of(), Optional.empty());

  /**
   * A file.
   *
   * @param maybeDeeper whether it may also lie in any folder below the path's own
   */
  public record File(String key, String path, boolean maybeDeeper) {
    private String folder() {
      return path.substring(0, path.lastIndexOf('/'));
    }

    private String name() {
      return path.substring(path.lastIndexOf('/') + 1);
    }

    private String stem() {
      return name().substring(0, name().length() - SpecOutputs.extensionOf(path).length());
    }

    private String check() {
      // Where the format is unknown, the command may have chosen the extension itself.
      String extension = SpecOutputs.extensionOf(path);
      String ending = extension.equals(Action.Output.UNKNOWN_EXTENSION) ? "" : extension;
      List<String> words =
          maybeDeeper
              ? List.of("_taorun_anywhere", "_taorun_has_product", folder(), name(), stem(), ending)
              : List.of("_taorun_has_product", folder(), name(), stem(), ending);
      return orFail(Bash.words(words), "did not write " + key + ", which is " + name());
    }
  }

  /** An output folder, by its key in the spec. */
  public record Folder(String key, String path) {}

  /**
   * The files that the command writes beside a product, such as an ONNX file's weights and labels.
   *
   * @param inOwnFolder whether nothing but the job's outputs lies in the product's folder
   * @param destination the output folder that gets them
   * @param outputs the paths that are stored anyway
   */
  public record Beside(
      File product, boolean inOwnFolder, String destination, List<String> outputs) {}

  boolean isEmpty() {
    return files.isEmpty() && folders.isEmpty();
  }

  List<String> stepsBeforeCommand() {
    return beside.stream()
        .flatMap(
            files ->
                Stream.of(
                    "_taorun_outputs=(" + Bash.words(files.outputs()) + ")",
                    files.inOwnFolder()
                        ? "_taorun_beside=" + Bash.quote(files.product().folder() + "/")
                        : "_taorun_look_beside "
                            + Bash.words(
                                List.of(files.product().folder(), files.product().stem()))))
        .toList();
  }

  List<String> stepsOnSuccess() {
    List<String> steps = new ArrayList<>();
    beside.ifPresent(
        files ->
            steps.add(
                Bash.words(
                    List.of("_taorun_gather", files.product().path(), files.destination()))));
    files.forEach(file -> steps.add(file.check()));
    if (!folders.isEmpty()) {
      steps.add(
          orFail(
              folders.stream()
                  .map(folder -> "_taorun_anywhere _taorun_has_file " + Bash.quote(folder.path()))
                  .collect(joining(" || ")),
              "wrote nothing to " + folders.stream().map(Folder::key).collect(joining(" or "))));
    }
    return steps;
  }

  private static String orFail(String test, String what) {
    return test
        + " || "
        + Bash.words(
            List.of(
                "_taorun_fail",
                "1",
                ReportCode.PRODUCT_MISSING,
                "the command exited 0, but " + what));
  }
}
