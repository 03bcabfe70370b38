package dev.taorun.storage.hub;

import dev.taorun.StorageException;
import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.Network;
import dev.taorun.spi.RunnerSite;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import dev.taorun.spi.Variables;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the Hugging Face Hub, with the same HTTP calls as the Hub's own client. */
final class HuggingFaceStore extends RepositoryStore {
  private static final Pattern NEXT_PAGE = Pattern.compile("<([^>]+)>;\\s*rel=\"?next");

  private final StorageContext context;
  private final String endpoint;
  private final Optional<String> authorization;
  private final HubHttp http;

  HuggingFaceStore(StorageContext context) {
    this.context = context;
    this.endpoint =
        context.variable("HF_ENDPOINT").orElse("https://huggingface.co").replaceFirst("/+$", "");
    this.authorization = context.variable("HF_TOKEN").map(token -> "Bearer " + token.strip());
    // The Hub answers 401 for a repository that does not exist, too.
    String refusal =
        authorization.isPresent()
            ? "It refused HF_TOKEN: check the token and the name, and accept a gated repository's licence."
            : "The repository is private, gated or misspelt; for the first two, set HF_TOKEN.";
    this.http = new HubHttp("Hugging Face", refusal, Network.of(context.environment()));
  }

  @Override
  Location repositoryOf(Location location) {
    return new Location(
        location.scheme(), location.authority(), location.path().replaceFirst("(?s)/.*", ""));
  }

  @Override
  List<StoredObject> fetchListing(Location repository) {
    URI first =
        URI.create(
            endpoint
                + "/api/"
                + (isModel(repository) ? "models/" : "datasets/")
                + nameOf(repository)
                + "/tree/"
                + revisionOf(repository)
                + "?recursive=true");
    List<StoredObject> files = new ArrayList<>();
    Optional<HubHttp.Reply> page = http.get(repository, first, authorization, Optional.empty());
    while (page.isPresent()) {
      HubHttp.Reply reply = page.get();
      items(reply.json()).stream()
          .filter(entry -> text(entry, "type").equals(Optional.of("file")))
          .forEach(entry -> files.add(describe(repository, entry)));
      Matcher link = NEXT_PAGE.matcher(reply.header("Link").orElse(""));
      if (!link.find()) {
        break;
      }
      URI next = reply.uri().resolve(link.group(1));
      Optional<String> login = authorization.filter(unused -> HubHttp.isSameOrigin(first, next));
      page = http.get(repository, next, login, Optional.empty());
      if (page.isEmpty()) {
        throw StorageException.unreachable(
            "Cannot list " + repository + ": a page of the listing is gone", null);
      }
    }
    return files;
  }

  @Override
  public InputStream read(StoredObject object, long offset, long length) {
    Location repository = repositoryOf(object.location());
    String file =
        nameOf(repository)
            + "/resolve/"
            + revisionOf(repository)
            + "/"
            + HubHttp.encode(repository.relativize(object.location()));
    return http.read(
        object.location(),
        URI.create(endpoint + (isModel(repository) ? "/" : "/datasets/") + file),
        authorization,
        offset,
        length);
  }

  @Override
  public Variables runnerVariables(RunnerSite site) {
    return new Variables(variables(context, "HF_ENDPOINT"), variables(context, "HF_TOKEN"));
  }

  private static StoredObject describe(Location repository, Value entry) {
    StoredObject.Builder file =
        StoredObject.builder(
            repository.resolve(text(entry, "path").orElse("")),
            Long.parseLong(text(entry, "size").orElse("0")));
    // For a file in Git LFS, the top-level oid is that of the pointer file and not of the content.
    Optional<String> digest =
        field(entry, "lfs").isPresent()
            ? text(entry, "lfs", "oid")
                .filter(oid -> oid.matches("\\p{XDigit}{64}"))
                .map(oid -> SHA256 + oid)
            : text(entry, "oid").map(oid -> GIT_BLOB + oid);
    digest.ifPresent(file::version);
    return file.build();
  }

  private static boolean isModel(Location repository) {
    return repository.scheme().equals(HuggingFaceBackend.MODELS);
  }

  private static String nameOf(Location repository) {
    return HubHttp.encode(
        repository.authority()
            + (repository.path().isEmpty() ? "" : "/" + repository.path().replaceFirst("@.*", "")));
  }

  /** A slash in a revision is written as {@code %2F}, as in the Hub's own URLs. */
  private static String revisionOf(Location repository) {
    int at = repository.path().indexOf('@');
    return at < 0
        ? "main"
        : HubHttp.encode(repository.path().substring(at + 1)).replace("%252F", "%2F");
  }
}
