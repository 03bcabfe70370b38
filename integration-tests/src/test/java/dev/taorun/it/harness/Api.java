package dev.taorun.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;

/** A client of the server. It checks every reply against the server's OpenAPI description. */
public record Api(URI server, Map<String, String> headers) {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final AtomicReference<OpenApi> DESCRIPTION = new AtomicReference<>();

  /** A whole reply. */
  public record Reply(int status, HttpHeaders headers, String body) {
    public Reply is(int expected) {
      assertThat(status).as(body).isEqualTo(expected);
      return this;
    }

    public JsonNode json() {
      return new Run(0, body, "").json();
    }

    /** The path of the job that was created. */
    public String location() {
      return headers.firstValue("Location").orElseThrow();
    }

    public List<String> wrongFields() {
      return json().path("errors").findValuesAsText("field");
    }
  }

  public Api with(String header, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(header, value);
    return new Api(server, more);
  }

  public Reply get(String path) {
    return described("get", path, send(request(path)));
  }

  public Reply post(String path, String body) {
    return described(
        "post", path, send(request(path).POST(HttpRequest.BodyPublishers.ofString(body))));
  }

  public Reply delete(String path) {
    return described("delete", path, send(request(path).DELETE()));
  }

  /** Submits, and returns the job's path. */
  public String submit(String job) {
    return post("/v1/jobs", job).is(201).location();
  }

  public void awaitState(String job, String state) {
    Patiently.until(
        () -> assertThat(get(job).is(200).json().path("status").asText()).isEqualTo(state));
  }

  /** Returns once the headers have come. */
  public HttpResponse<InputStream> open(String path) throws IOException, InterruptedException {
    return CLIENT.send(request(path).build(), HttpResponse.BodyHandlers.ofInputStream());
  }

  public HttpRequest.Builder request(String path) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(server + path)).timeout(Duration.ofMinutes(3));
    headers.forEach(request::header);
    return request;
  }

  public static Reply send(HttpRequest.Builder request) {
    try {
      HttpResponse<String> response =
          CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
      return new Reply(response.statusCode(), response.headers(), response.body());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private Reply described(String method, String path, Reply reply) {
    DESCRIPTION
        .updateAndGet(
            known ->
                known == null ? new OpenApi(send(request("/openapi.json")).is(200).json()) : known)
        .check(method, path, reply);
    return reply;
  }
}
