package dev.taorun.storage.hub;

import static java.util.stream.Collectors.toSet;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Location;
import dev.taorun.spi.StoredObject;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The formats in which one model's repository may hold the same weights several times. The names
 * are those that Transformers, Diffusers and their exporters write, because {@code .bin} and {@code
 * .pt} are also used for files that exist only once, such as {@code training_args.bin}.
 */
enum WeightFormat {
  SAFETENSORS(".*\\.safetensors"),
  PYTORCH("(.*pytorch_model|adapter_model)([.-].*)?\\.bin|(model|consolidated)([.-].*)?\\.pth?"),
  TENSORFLOW("tf_model.*\\.h5"),
  FLAX(".*flax_model.*\\.msgpack"),
  ONNX(".*\\.onnx([._]data(_\\d+)?)?"),
  OPENVINO("openvino_.*model.*\\.(bin|xml)"),
  GGUF(".*\\.gguf"),
  TFLITE(".*\\.tflite"),
  RUST("rust_model\\.ot");

  /** Folders that hold the model of their parent folder again. */
  private static final Pattern EXPORT_FOLDER =
      Pattern.compile("(?<=^|/)(onnx|openvino|original)/$");

  /** A shard index belongs to the format of its shards. */
  private static final Pattern INDEX = Pattern.compile("\\.index(\\.\\w+)?\\.json$");

  private static final Pattern PICKLE = Pattern.compile("\\.(bin|ckpt|pth?)$");

  private final String fileName;

  WeightFormat(String fileName) {
    this.fileName = fileName;
  }

  static WeightFormat named(String name, Location about) {
    return Stream.of(values())
        .filter(format -> format.toString().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "",
                    "%s names the format '%s'; the formats are %s, and a revision follows an @"
                        .formatted(about, name, List.of(values()))));
  }

  /**
   * Leaves out the weights of other formats, wherever this format has weights too. A part of a
   * model that exists only in another format is therefore kept.
   */
  List<StoredObject> select(Location repository, List<StoredObject> files) {
    Set<String> paths =
        files.stream().map(file -> repository.relativize(file.location())).collect(toSet());
    Set<String> served =
        paths.stream()
            .filter(path -> of(path, paths).equals(Optional.of(this)))
            .map(WeightFormat::modelFolderOf)
            .collect(toSet());
    if (served.isEmpty() && !files.isEmpty()) {
      throw new InvalidInputException(
          "",
          "%s has no weights in the format %s; its formats are %s"
              .formatted(
                  repository,
                  this,
                  paths.stream()
                      .flatMap(path -> of(path, paths).stream())
                      .distinct()
                      .sorted()
                      .toList()));
    }
    return files.stream()
        .filter(
            file -> {
              String path = repository.relativize(file.location());
              return of(path, paths).orElse(this) == this || !served.contains(modelFolderOf(path));
            })
        .toList();
  }

  private static Optional<WeightFormat> of(String path, Set<String> all) {
    Matcher pickle = PICKLE.matcher(path);
    if (pickle.find() && all.contains(pickle.replaceFirst(".safetensors"))) {
      return Optional.of(PYTORCH);
    }
    String name = INDEX.matcher(path.substring(path.lastIndexOf('/') + 1)).replaceFirst("");
    return Stream.of(values()).filter(format -> name.matches(format.fileName)).findFirst();
  }

  private static String modelFolderOf(String path) {
    return EXPORT_FOLDER.matcher(path.substring(0, path.lastIndexOf('/') + 1)).replaceFirst("");
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
