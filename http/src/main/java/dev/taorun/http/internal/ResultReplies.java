package dev.taorun.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.taorun.Json;
import dev.taorun.model.Result;
import dev.taorun.spi.Content;
import io.javalin.http.HttpStatus;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Lists a job's results, and streams one file, or a range of it, from the store to the caller. */
@Singleton
final class ResultReplies {
  /** Other forms of range are answered with the whole file, as HTTP allows. */
  private static final Pattern RANGE = Pattern.compile("bytes=(\\d{1,18})-(\\d{0,18})");

  private final Streams streams;

  @Inject
  ResultReplies(Streams streams) {
    this.streams = streams;
  }

  void list(Call call) {
    Query query = queryOf(call);
    Optional<ResultPage> asked = ResultPage.askedFor(query);
    List<Result> all =
        query.flag("merge")
            ? call.taorun().mergedResults(call.jobId()).list()
            : call.taorun().results(call.jobId());
    asked.ifPresentOrElse(page -> page.send(call, all), () -> call.json(Json.results(all)));
  }

  /** Ignores unknown parameters, because released versions accept them on these routes. */
  private static Query queryOf(Call call) {
    Map<String, List<String>> given = call.context().queryParamMap();
    return new Query(given, List.copyOf(given.keySet()));
  }

  @SuppressWarnings("try") // The slot is only held.
  void download(Call call) throws IOException {
    String path = call.context().pathParam("path");
    try (Streams.Slot slot = streams.open(call)) {
      Content content =
          (queryOf(call).flag("merge")
                  ? call.taorun().mergedResults(call.jobId()).content(path)
                  : call.taorun().result(call.jobId(), path))
              .orElseThrow(
                  () ->
                      new Refusal(
                          HttpStatus.NOT_FOUND,
                          "The job has no such result. GET /v1/jobs/"
                              + call.jobId()
                              + "/results lists them."));
      Matcher range = RANGE.matcher(requireNonNullElse(call.context().header("Range"), ""));
      long start = range.matches() ? Long.parseLong(range.group(1)) : 0;
      long end =
          range.matches() && !range.group(2).isEmpty()
              ? Math.min(content.size(), Long.parseLong(range.group(2)) + 1)
              : content.size();
      if (range.matches() && start >= end) {
        throw new Refusal(
            HttpStatus.RANGE_NOT_SATISFIABLE,
            "The result has " + content.size() + " bytes.",
            Map.of("Content-Range", "bytes */" + content.size()));
      }
      try (InputStream bytes = content.open(start, end - start)) {
        if (range.matches()) {
          call.context()
              .status(HttpStatus.PARTIAL_CONTENT)
              .header("Content-Range", "bytes " + start + "-" + (end - 1) + "/" + content.size());
        }
        String name =
            URLEncoder.encode(path.substring(path.lastIndexOf('/') + 1), UTF_8)
                .replace("+", "%20")
                .replace("*", "%2A");
        call.context()
            .contentType("application/octet-stream")
            .header("Accept-Ranges", "bytes")
            .header("Content-Disposition", "attachment; filename*=UTF-8''" + name);
        call.context().res().setContentLengthLong(end - start);
        bytes.transferTo(call.context().res().getOutputStream());
      }
    }
  }
}
