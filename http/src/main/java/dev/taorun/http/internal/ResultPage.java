package dev.taorun.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.taorun.Json;
import dev.taorun.model.Result;
import dev.taorun.model.Value;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/**
 * One page of a job's results, or of one folder of them. The next page starts after the last path
 * of this one, so files that are stored in the meantime do not shift the pages.
 *
 * @param folder the folder to list, which ends with a slash, or is "" for the top one
 */
record ResultPage(Query query, int limit, Optional<String> folder) {
  private static final Comparator<String> FOLDERS_FIRST =
      comparing((String path) -> !isFolder(path)).thenComparing(naturalOrder());

  /** Returns the page that the query asks for. Without a {@code limit}, it asks for none. */
  static Optional<ResultPage> askedFor(Query query) {
    Optional<String> folder = query.text("folder").map(ResultPage::asPrefix);
    return query.limit().map(limit -> new ResultPage(query, limit, folder));
  }

  void send(Call call, List<Result> all) {
    NavigableMap<String, List<Result>> entries =
        all.stream()
            .filter(file -> file.path().startsWith(folder.orElse("")))
            .collect(groupingBy(this::entryOf, () -> new TreeMap<>(FOLDERS_FIRST), toList()));
    NavigableMap<String, List<Result>> rest =
        query.text("after").map(last -> entries.tailMap(last, false)).orElse(entries);
    List<Map.Entry<String, List<Result>>> page = rest.entrySet().stream().limit(limit).toList();
    if (rest.size() > limit) {
      call.linkToNext(
          "/v1/jobs/%s/results?limit=%d&after=%s%s"
              .formatted(
                  call.jobId(),
                  limit,
                  URLEncoder.encode(page.get(limit - 1).getKey(), UTF_8),
                  query.repeat("folder", "merge")));
    }
    call.json(Json.write(new Value.Sequence(page.stream().map(ResultPage::encode).toList())));
  }

  /** The path under which a file is listed: its own, or that of the subfolder that holds it. */
  private String entryOf(Result file) {
    int slash = folder.map(prefix -> file.path().indexOf('/', prefix.length())).orElse(-1);
    return slash < 0 ? file.path() : file.path().substring(0, slash + 1);
  }

  private static Value encode(Map.Entry<String, List<Result>> entry) {
    List<Result> files = entry.getValue();
    if (!isFolder(entry.getKey())) {
      return ((Value.Sequence) Json.parse(Json.results(files))).items().get(0);
    }
    return Value.emptyMapping()
        .with("path", Value.of(entry.getKey()))
        .with("files", Value.of(files.size()))
        .with("size", Value.of(files.stream().mapToLong(Result::size).sum()));
  }

  private static String asPrefix(String folder) {
    return (isFolder(folder) ? folder : folder + "/").replaceFirst("^/", "");
  }

  private static boolean isFolder(String path) {
    return path.endsWith("/");
  }
}
