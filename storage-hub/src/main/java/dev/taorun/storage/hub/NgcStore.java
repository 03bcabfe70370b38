package dev.taorun.storage.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.CredentialException;
import dev.taorun.InvalidInputException;
import dev.taorun.StorageException;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.Network;
import dev.taorun.spi.RunnerSite;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import dev.taorun.spi.Variables;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** NGC's model registry, through version 2 of its API. */
final class NgcStore extends RepositoryStore {
  private static final Pattern MODEL =
      Pattern.compile("((?:([\\w.-]+)/)?([\\w.-]+):([\\w.+-]+))(?:/.*)?", Pattern.DOTALL);
  private static final int PAGE_SIZE = 1000;

  /** This is shorter than a token's life, which leaves time for a slow download to start. */
  private static final Duration TOKEN_REUSE = Duration.ofMinutes(2);

  private final StorageContext context;
  private final String key;
  private final HubHttp http;
  private final Map<Location, Token> tokens = new ConcurrentHashMap<>();

  /** NGC lists the files of older models as signed URLs, which are fetched without credentials. */
  private final Map<Location, URI> signedUrls = new ConcurrentHashMap<>();

  private record Token(String authorization, Deadline staleAt) {}

  NgcStore(StorageContext context) {
    this.context = context;
    this.http =
        new HubHttp(
            "NGC",
            "It refused NGC_KEY: check the key, and that it may read this organisation's models.",
            Network.of(context.environment()));
    this.key =
        context
            .variable("NGC_KEY")
            .map(String::strip)
            .orElseThrow(
                () ->
                    new CredentialException(
                        "This job reads ngc://, which needs a key even for public models. Set NGC_KEY."));
  }

  @Override
  Location repositoryOf(Location location) {
    return new Location(location.scheme(), location.authority(), partsOf(location).group(1));
  }

  @Override
  List<StoredObject> fetchListing(Location model) {
    List<StoredObject> files = new ArrayList<>();
    for (int page = 1, pages = 1; page <= pages; page++) {
      URI uri = URI.create(filesUrl(model) + "?page-size=" + PAGE_SIZE + "&page-number=" + page);
      Optional<Value> reply =
          http.get(model, uri, authorization(model), Optional.empty()).map(HubHttp.Reply::json);
      if (reply.isEmpty()) {
        return List.of();
      }
      files.addAll(filesIn(model, reply.get()));
      pages = text(reply.get(), "paginationInfo", "totalPages").map(Integer::valueOf).orElse(1);
    }
    return files;
  }

  @Override
  public InputStream read(StoredObject object, long offset, long length) {
    Location model = repositoryOf(object.location());
    // Make sure that the listing has been fetched, because any signed URL comes from it.
    stat(object.location());
    URI signed = signedUrls.get(object.location());
    return signed != null
        ? http.read(object.location(), signed, Optional.empty(), offset, length)
        : http.read(
            object.location(),
            URI.create(filesUrl(model) + "/" + HubHttp.encode(model.relativize(object.location()))),
            authorization(model),
            offset,
            length);
  }

  @Override
  public Variables runnerVariables(RunnerSite site) {
    return new Variables(
        variables(context, "NGC_API_ENDPOINT", "NGC_AUTH_ENDPOINT"), variables(context, "NGC_KEY"));
  }

  private List<StoredObject> filesIn(Location model, Value reply) {
    if (!items(reply, "modelFiles").isEmpty()) {
      return items(reply, "modelFiles").stream().map(file -> describe(model, file)).toList();
    }
    List<Value> urls = items(reply, "urls");
    List<Value> paths = items(reply, "filepath");
    return IntStream.range(0, Math.min(urls.size(), paths.size()))
        .mapToObj(
            index ->
                signedFile(
                    model.resolve(text(paths.get(index)).orElse("")),
                    URI.create(text(urls.get(index)).orElse(""))))
        .toList();
  }

  private static StoredObject describe(Location model, Value file) {
    StoredObject.Builder object =
        StoredObject.builder(
            model.resolve(text(file, "path").orElse("")),
            Long.parseLong(text(file, "sizeInBytes").orElse("0")));
    text(file, "sha256_base64")
        .map(digest -> SHA256 + HexFormat.of().formatHex(Base64.getDecoder().decode(digest)))
        .ifPresent(object::version);
    return object.build();
  }

  /**
   * Gets the file's size from the headers of a GET. A listing of signed URLs has no sizes, and a
   * URL that is signed for GET refuses HEAD.
   */
  private StoredObject signedFile(Location location, URI url) {
    signedUrls.put(location, url);
    HttpURLConnection headers =
        http.get(location, url, Optional.empty(), Optional.empty())
            .orElseThrow(() -> StorageException.refused(location + " is listed, and missing", null))
            .connection();
    long size = headers.getContentLengthLong();
    headers.disconnect();
    if (size < 0) {
      throw StorageException.refused("NGC does not tell the size of " + location, null);
    }
    return StoredObject.builder(location, size).build();
  }

  /**
   * A personal key can be used as a token directly. An older kind of key must be exchanged for a
   * token that is scoped to the model's organisation or team.
   */
  private Optional<String> authorization(Location model) {
    if (key.startsWith("nvapi-")) {
      return Optional.of("Bearer " + key);
    }
    Token token =
        tokens.compute(
            model,
            (unused, old) -> old != null && !old.staleAt().hasPassed() ? old : exchange(model));
    return Optional.of(token.authorization());
  }

  private Token exchange(Location model) {
    String scope =
        "group/ngc:" + model.authority() + teamOf(model).map(team -> "/" + team).orElse("");
    URI uri =
        URI.create(
            context.variable("NGC_AUTH_ENDPOINT").orElse("https://authn.nvidia.com")
                + "/token?service=ngc&scope="
                + URLEncoder.encode(scope, UTF_8));
    String login =
        "Basic " + Base64.getEncoder().encodeToString(("$oauthtoken:" + key).getBytes(UTF_8));
    return http.get(model, uri, Optional.of(login), Optional.empty())
        .flatMap(reply -> text(reply.json(), "token"))
        .map(token -> new Token("Bearer " + token, Deadline.after(TOKEN_REUSE)))
        .orElseThrow(
            () -> new CredentialException("NGC gave no token for NGC_KEY; check the key."));
  }

  private String filesUrl(Location model) {
    Matcher parts = partsOf(model);
    return context.variable("NGC_API_ENDPOINT").orElse("https://api.ngc.nvidia.com")
        + "/v2/org/"
        + HubHttp.encode(model.authority())
        + teamOf(model).map(team -> "/team/" + team).orElse("")
        + "/models/"
        + parts.group(3)
        + "/versions/"
        + HubHttp.encode(parts.group(4))
        + "/files";
  }

  private static Optional<String> teamOf(Location model) {
    return Optional.ofNullable(partsOf(model).group(2));
  }

  private static Matcher partsOf(Location location) {
    Matcher parts = MODEL.matcher(location.path());
    if (!parts.matches()) {
      throw new InvalidInputException(
          "",
          location + " is not of the form ngc://org/team/model:version or ngc://org/model:version");
    }
    return parts;
  }
}
