package dev.taorun.internal.groups;

import dev.taorun.InvalidInputException;
import dev.taorun.TaorunException;
import dev.taorun.internal.history.KeptCode;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.internal.text.YamlWriter;
import dev.taorun.internal.tracking.Jobs;
import dev.taorun.model.Location;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.StorageBackend;
import dev.taorun.spi.StoredObject;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns a {@link FrozenFile} back into keys that this machine can submit.
 *
 * @param given the secrets that the caller has at hand
 */
public record Thawer(StoredGroup group, Map<String, String> given) {
  /** A variable with this prefix gives a group a secret without changing the process's own. */
  public static final String PREFIX = "TAORUN_SECRET_";

  public Value.Mapping keys() {
    FrozenFile sealed = group.file();
    Map<String, String> secrets = secretsOf(sealed);
    FrozenFile open =
        sealed.mapScalars((key, scalar) -> filled(scalar, FrozenFile.SECRET, secrets));
    KeptCode code = group.jobs().history().code();
    Map<String, String> workdirs = new HashMap<>();
    Map<String, String> specFiles = new HashMap<>();
    // A remote caller can rewrite what is stored, and must not make the server write files.
    if (group.jobs().scope().isEmpty()) {
      open.named(FrozenFile.WORKDIR)
          .forEach(digest -> workdirs.put(digest, unpack(digest, code).toString()));
      open.named(FrozenFile.SPEC_FILE)
          .forEach(
              name ->
                  specFiles.put(
                      name,
                      code.keepSpecFile(
                              group.record().id(),
                              name,
                              YamlWriter.write(
                                  open.specFiles().get(name).orElse(Value.emptyMapping())))
                          .toString()));
    }
    return open.mapScalars(
            (key, scalar) ->
                filled(
                    filled(scalar, FrozenFile.WORKDIR, workdirs), FrozenFile.SPEC_FILE, specFiles))
        .keys();
  }

  private static Value.Scalar filled(
      Value.Scalar scalar, Pattern token, Map<String, String> values) {
    String text =
        token
            .matcher(scalar.text())
            .replaceAll(
                match ->
                    Matcher.quoteReplacement(values.getOrDefault(match.group(1), match.group())));
    return text.equals(scalar.text()) ? scalar : Value.of(text);
  }

  private Map<String, String> secretsOf(FrozenFile file) {
    Map<String, String> secrets = new HashMap<>();
    List<Problem> missing = new ArrayList<>();
    String fix =
        group.jobs().scope().isPresent()
            ? "give it again in 'secrets'"
            : "set it in your environment";
    for (String name : file.named(FrozenFile.SECRET)) {
      find(name)
          .ifPresentOrElse(
              value -> secrets.put(name, value),
              () ->
                  missing.add(
                      Problem.of(name, "is a secret of the group, and was not stored; " + fix)));
    }
    if (!missing.isEmpty()) {
      throw new InvalidInputException(missing);
    }
    return secrets;
  }

  private Optional<String> find(String name) {
    Jobs jobs = group.jobs();
    Optional<String> atHand = Optional.ofNullable(given.get(name));
    if (jobs.scope().isPresent()) {
      return atHand.or(() -> Optional.ofNullable(group.deposited().get(name)));
    }
    return atHand
        .or(() -> jobs.settings().variable(PREFIX + name))
        .or(() -> jobs.settings().variable(name))
        .or(
            () ->
                Optional.ofNullable(
                    jobs.history().guessedSecrets(group.record().id()).variables().get(name)));
  }

  private Path unpack(String digest, KeptCode code) {
    Location blob = ResultsLayout.blob(group.root(), digest);
    try {
      if (code.unpacked(digest).isEmpty()) {
        StorageBackend.Store store = group.stores().of(blob);
        StoredObject archive =
            store.stat(blob).orElseThrow(() -> new NoSuchFileException(blob.toString()));
        try (InputStream content = store.read(archive, 0, archive.size())) {
          code.add(digest, content);
        }
      }
      return code.unpacked(digest).orElseThrow();
    } catch (IOException e) {
      throw new TaorunException(
          "Cannot get back the workdir of " + group.record().id() + ": " + IoErrors.describe(e), e);
    }
  }

  @Override
  public String toString() {
    return "Thawer" + given.keySet();
  }
}
