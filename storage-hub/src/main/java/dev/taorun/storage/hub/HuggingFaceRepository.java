package dev.taorun.storage.hub;

import static java.util.Objects.requireNonNullElse;

import dev.taorun.InvalidInputException;
import dev.taorun.model.Location;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a URI says before its path: {@code org/repo[@revision][:format]}. Neither a repository's
 * name nor a git revision can hold a colon.
 *
 * @param revision a slash in it is written as {@code %2F}, as in the Hub's own URLs
 * @param weights the only format of weights that is wanted
 */
record HuggingFaceRepository(
    String scheme, String owner, String name, String revision, Optional<WeightFormat> weights) {
  private static final Pattern FORM =
      Pattern.compile("([\\w.-]+)(?:@([^/:]+))?(?::([^/@]+))?(?:/.*)?", Pattern.DOTALL);

  static HuggingFaceRepository of(Location location) {
    Matcher parts = FORM.matcher(location.path());
    if (!parts.matches()) {
      throw new InvalidInputException(
          "",
          "%s is not of the form %s://org/repo[@revision][:format][/path]"
              .formatted(location, location.scheme()));
    }
    return new HuggingFaceRepository(
        location.scheme(),
        location.authority(),
        parts.group(1),
        requireNonNullElse(parts.group(2), "main"),
        Optional.ofNullable(parts.group(3)).map(format -> WeightFormat.named(format, location)));
  }

  static boolean isCommit(String revision) {
    return revision.matches("[0-9a-f]{40}");
  }

  /** The same repository with the weights of every format. */
  HuggingFaceRepository whole() {
    return new HuggingFaceRepository(scheme, owner, name, revision, Optional.empty());
  }

  /** The place that a location of this repository has in one commit. */
  Location at(String commit, Location location) {
    return new Location(
        scheme, owner, name + "@" + commit + location.path().replaceFirst("^[^/:]*", ""));
  }

  /** The path of an API call about this revision, such as {@code tree}. */
  String apiPath(String call) {
    return "/api/" + (isModel() ? "models/" : "datasets/") + pathOf(call);
  }

  String downloadPath(String file) {
    return (isModel() ? "/" : "/datasets/") + pathOf("resolve") + "/" + HubHttp.encode(file);
  }

  private String pathOf(String call) {
    return String.join("/", HubHttp.encode(owner), name, call, HubHttp.encodeOnce(revision));
  }

  private boolean isModel() {
    return scheme.equals(HuggingFaceBackend.MODELS);
  }
}
