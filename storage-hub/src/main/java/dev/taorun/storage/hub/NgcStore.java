package dev.taorun.storage.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.CredentialException;
import dev.taorun.InvalidInputException;
import dev.taorun.StorageException;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.RunnerSite;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import dev.taorun.spi.Variables;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads NGC's model registry, with the same HTTP calls as NVIDIA's {@code ngc} command. */
final class NgcStore extends RepositoryStore {
  private static final Pattern MODEL =
      Pattern.compile("((?:([\\w.-]+)/)?([\\w.-]+):([\\w.+-]+))(?:/.*)?", Pattern.DOTALL);
  private static final int PAGE_SIZE = 1000;
  private static final String UPLOADED = "UPLOAD_COMPLETE";

  /** This is shorter than a token's life, which leaves time for a slow download to start. */
  private static final Duration TOKEN_REUSE = Duration.ofMinutes(2);

  private final StorageContext context;
  private final String key;
  private final HubHttp http;
  private final Map<Location, Token> tokens = new ConcurrentHashMap<>();

  private record Token(String authorization, Deadline staleAt) {}

  NgcStore(StorageContext context) {
    this.context = context;
    this.http =
        new HubHttp(
            "NGC",
            "It refused NGC_KEY: check the key, and that it may read this organisation's models.",
            context);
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

  /** Each page names the next one. NGC's page numbers are not used for this listing. */
  @Override
  List<StoredObject> fetchListing(Location model) {
    String first = filesUrl(model, "/versions/") + "?page-size=" + PAGE_SIZE;
    List<StoredObject> files = new ArrayList<>();
    Set<String> visited = new HashSet<>();
    Optional<Value> page = call(model, first);
    page.ifPresent(reply -> requireUploaded(model, reply));
    while (page.isPresent()) {
      items(page.get(), "modelFiles").forEach(file -> files.add(describe(model, file)));
      page =
          text(page.get(), "paginationInfo", "nextPage")
              .filter(reference -> !reference.isEmpty() && visited.add(reference))
              .map(reference -> first + "&page-reference=" + HubHttp.encodeOnce(reference))
              .map(next -> call(model, next).orElseThrow(() -> lostPage(model)));
    }
    return files;
  }

  /** Has a URL signed for each range, so that none expires during a long download. */
  @Override
  InputStream fetch(Location file, long offset, long length) {
    Location model = repositoryOf(file);
    String request =
        filesUrl(model, "/") + "?path=" + URLEncoder.encode(model.relativize(file), UTF_8);
    String signed =
        call(model, request)
            .flatMap(reply -> items(reply, "urls").stream().findFirst())
            .flatMap(url -> text(url))
            .orElseThrow(() -> HubHttp.gone(file));
    try {
      return http.readSigned(file, new URI(signed.strip().replace(" ", "%20")), offset, length);
    } catch (URISyntaxException e) {
      // The cause is left out, because it quotes the signed URL.
      throw StorageException.refused("Cannot read " + file + ": NGC gave a malformed URL", null);
    }
  }

  @Override
  public Variables runnerVariables(RunnerSite site) {
    return new Variables(
        variables(context, "NGC_API_ENDPOINT", "NGC_AUTH_ENDPOINT"), variables(context, "NGC_KEY"));
  }

  private Optional<Value> call(Location model, String url) {
    return http.get(model, URI.create(url), authorization(model)).map(HubHttp.Reply::json);
  }

  /** A version is listed as soon as its upload starts, with the files that have arrived so far. */
  private static void requireUploaded(Location model, Value listing) {
    String status = text(listing, "modelVersion", "status").orElse(UPLOADED);
    if (!status.equals(UPLOADED)) {
      throw StorageException.refused(
          "%s is in the state %s, so files may be missing. Finish its upload, or use another version."
              .formatted(model, status),
          null);
    }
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
    String organisation = "&scope=" + URLEncoder.encode("group/ngc:" + model.authority(), UTF_8);
    URI uri =
        URI.create(
            endpoint("NGC_AUTH_ENDPOINT", "https://authn.nvidia.com")
                + "/token?service=ngc"
                + organisation
                + teamOf(model).map(team -> organisation + "%2F" + team).orElse(""));
    String login =
        "Basic " + Base64.getEncoder().encodeToString(("$oauthtoken:" + key).getBytes(UTF_8));
    return http.get(model, uri, Optional.of(login))
        .flatMap(reply -> text(reply.json(), "token"))
        .map(token -> new Token("Bearer " + token, Deadline.after(TOKEN_REUSE)))
        .orElseThrow(
            () -> new CredentialException("NGC gave no token for NGC_KEY; check the key."));
  }

  private String endpoint(String variable, String standard) {
    return context.variable(variable).orElse(standard).replaceFirst("/+$", "");
  }

  /**
   * The routes that list files and that sign their URLs differ only in what precedes the version.
   */
  private String filesUrl(Location model, String beforeVersion) {
    Matcher parts = partsOf(model);
    return endpoint("NGC_API_ENDPOINT", "https://api.ngc.nvidia.com")
        + "/v2/org/"
        + HubHttp.encode(model.authority())
        + teamOf(model).map(team -> "/team/" + team).orElse("")
        + "/models/"
        + parts.group(3)
        + beforeVersion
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
