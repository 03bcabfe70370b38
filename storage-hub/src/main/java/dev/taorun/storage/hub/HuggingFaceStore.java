package dev.taorun.storage.hub;

import dev.taorun.model.Location;
import dev.taorun.model.Value;
import dev.taorun.spi.RunnerSite;
import dev.taorun.spi.StorageContext;
import dev.taorun.spi.StoredObject;
import dev.taorun.spi.Variables;
import java.io.InputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the Hugging Face Hub, with the same HTTP calls as the Hub's own client. */
final class HuggingFaceStore extends RepositoryStore {
  private static final Pattern NEXT_PAGE = Pattern.compile("<([^>]+)>;\\s*rel=\"?next");

  private final StorageContext context;
  private final String endpoint;
  private final Optional<HuggingFaceToken> token;
  private final Optional<String> authorization;
  private final HubHttp http;

  HuggingFaceStore(StorageContext context) {
    this.context = context;
    this.endpoint =
        context.variable("HF_ENDPOINT").orElse("https://huggingface.co").replaceFirst("/+$", "");
    this.token = HuggingFaceToken.find(context);
    this.authorization = token.map(found -> "Bearer " + found.value());
    // The Hub answers 401 for a repository that does not exist, too.
    String refusal =
        token.isPresent()
            ? "It refused %s: check the token and the name, and accept a gated repository's licence."
                .formatted(token.get().source())
            : "The repository is private, gated or misspelt; for the first two, set HF_TOKEN or run 'hf auth login'.";
    this.http = new HubHttp("Hugging Face", refusal, context);
  }

  /** Asks once for each revision, so that the files of one repository come from one commit. */
  @Override
  public Map<Location, Location> pin(Set<Location> inputs) {
    Map<HuggingFaceRepository, Optional<String>> commits = new HashMap<>();
    Map<Location, Location> pinned = new HashMap<>();
    for (Location input : inputs) {
      HuggingFaceRepository repository = HuggingFaceRepository.of(input).whole();
      if (!HuggingFaceRepository.isCommit(repository.revision())) {
        commits
            .computeIfAbsent(repository, unused -> commitOf(repository, input))
            .ifPresent(commit -> pinned.put(input, repository.at(commit, input)));
      }
    }
    return pinned;
  }

  private Optional<String> commitOf(HuggingFaceRepository repository, Location input) {
    URI uri = URI.create(endpoint + repository.apiPath("revision") + "?expand=sha");
    Optional<String> commit =
        http.get(input, uri, authorization)
            .flatMap(reply -> text(reply.json(), "sha"))
            .filter(HuggingFaceRepository::isCommit);
    if (commit.isEmpty() && list(repositoryOf(input)).findAny().isPresent()) {
      context.notice(
          "HF_ENDPOINT does not tell the commit of %s, so ranks may get different files if it changes. Name a commit after an @."
              .formatted(input));
    }
    return commit;
  }

  @Override
  Location repositoryOf(Location location) {
    return new Location(
        location.scheme(), location.authority(), location.path().replaceFirst("(?s)/.*", ""));
  }

  @Override
  List<StoredObject> fetchListing(Location repository) {
    HuggingFaceRepository parts = HuggingFaceRepository.of(repository);
    URI first = URI.create(endpoint + parts.apiPath("tree") + "?recursive=true");
    List<StoredObject> files = new ArrayList<>();
    Optional<HubHttp.Reply> page = http.get(repository, first, authorization);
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
      page = Optional.of(http.get(repository, next, login).orElseThrow(() -> lostPage(repository)));
    }
    return parts.weights().map(format -> format.select(repository, files)).orElse(files);
  }

  @Override
  InputStream fetch(Location file, long offset, long length) {
    String path = HuggingFaceRepository.of(file).downloadPath(repositoryOf(file).relativize(file));
    return http.read(file, URI.create(endpoint + path), authorization, offset, length);
  }

  @Override
  public Variables runnerVariables(RunnerSite site) {
    return new Variables(
        variables(context, "HF_ENDPOINT"),
        token.map(found -> Map.of(HuggingFaceToken.VARIABLE, found.value())).orElse(Map.of()));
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
}
