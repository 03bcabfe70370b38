package dev.taorun.internal.results;

import static java.util.Objects.requireNonNull;

import dev.taorun.InvalidInputException;
import dev.taorun.internal.protocol.Entry;
import dev.taorun.internal.protocol.ModelFiles;
import dev.taorun.internal.protocol.OutputPaths;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.transfer.FileNames;
import dev.taorun.internal.transfer.SafeFolder;
import dev.taorun.model.DownloadQuery;
import java.nio.file.FileSystems;
import java.nio.file.PathMatcher;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.PatternSyntaxException;

/** Picks the results that a download asks for. */
record ResultChoice(StoredJob job, DownloadQuery query) {
  ResultTree tree() {
    ResultTree chosen =
        query.merged() ? ResultTree.merged(job) : ResultTree.byRank(job).withoutClashes();
    if (!query.globs().isEmpty()) {
      chosen = matching(chosen);
    }
    return query.latest() ? latestIn(chosen) : chosen;
  }

  private ResultTree matching(ResultTree all) {
    Set<String> wanted = new HashSet<>();
    for (String glob : query.globs()) {
      PathMatcher matcher = matcherOf(glob);
      List<String> paths =
          all.tree().keySet().stream()
              .filter(SafeFolder::isSafe)
              .filter(
                  path -> OutputPaths.upFrom(path).map(FileNames::path).anyMatch(matcher::matches))
              .toList();
      if (paths.isEmpty()) {
        throw new InvalidInputException(
            "--only", "'" + glob + "' matches no stored file; 'taorun results' lists them");
      }
      wanted.addAll(paths);
    }
    // A link is of no use without the file that it names.
    for (String path : List.copyOf(wanted)) {
      if (requireNonNull(all.tree().get(path)).entry().body() instanceof Entry.Link link
          && SafeFolder.staysInside(path, link.target())) {
        String target = OutputPaths.resolveLink(path, link.target());
        wanted.add(target);
        wanted.addAll(all.tree().subMap(target + "/", target + "0").keySet());
      }
    }
    return all.only(wanted::contains);
  }

  private static PathMatcher matcherOf(String glob) {
    String plain = glob.replaceFirst("^(\\./|/|\\*\\*/)+", "").replaceFirst("/+$", "");
    try {
      return FileSystems.getDefault().getPathMatcher("glob:{,**/}" + plain);
    } catch (PatternSyntaxException e) {
      throw new InvalidInputException(
          "--only", "'" + glob + "' is not a pattern: " + e.getDescription());
    }
  }

  private ResultTree latestIn(ResultTree results) {
    ModelFiles files = ModelFiles.ofFirstRank(results.results(), job.links());
    String latest =
        files
            .latest()
            .orElseThrow(
                () ->
                    new InvalidInputException(
                        "--latest", "no stored file is a checkpoint; 'taorun results' lists them"));
    // The shards of a folder are of use only together, whichever ranks wrote them.
    boolean hasShardsElsewhere =
        results.tree().keySet().stream()
            .anyMatch(
                path ->
                    ResultsLayout.isOfLaterRank(path)
                        && path.replaceFirst("^[^/]+/", "").startsWith(latest + "/"));
    return (hasShardsElsewhere ? ResultTree.merged(job) : results)
        .only(path -> OutputPaths.isWithin(path, latest));
  }
}
