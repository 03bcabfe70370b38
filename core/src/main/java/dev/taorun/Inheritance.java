package dev.taorun;

import dev.taorun.internal.host.Admission;
import dev.taorun.internal.jobfile.JobLayers;
import dev.taorun.model.Problem;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Puts under a job file the files that it extends, and under those the user's defaults. */
final class Inheritance {
  private static final String DEFAULTS = "defaults.yaml";

  private Inheritance() {}

  static JobFile of(Admission admission, JobFile file) {
    return admission.caller().isRemote()
        ? refuse(file)
        : apply(file, admission.host().settings().home());
  }

  private static JobFile apply(JobFile file, Path home) {
    JobFile extended = withBases(file, Set.of());
    Path defaults = home.resolve(DEFAULTS);
    return file.isOfEarlierJob() || !Files.exists(defaults)
        ? extended
        : extended.over(withBases(JobFile.readBase(defaults), Set.of()));
  }

  /** A remote caller's job inherits nothing, because the files would be the server's. */
  private static JobFile refuse(JobFile file) {
    if (file.base().isPresent()) {
      throw new NotAllowedException(
          List.of(problem(file, "would use the server's files; send the whole job")));
    }
    return file;
  }

  private static JobFile withBases(JobFile file, Set<Path> above) {
    if (file.base().isEmpty()) {
      return file;
    }
    Path base;
    Set<Path> seen = new HashSet<>(above);
    try {
      base = file.baseDirectory().resolve(Values.text(file.base().get()));
      if (!seen.add(base.toRealPath())) {
        throw new InvalidInputException(
            List.of(problem(file, "leads back to " + base + "; a file cannot extend itself")));
      }
    } catch (IllegalArgumentException e) {
      throw new InvalidInputException(List.of(problem(file, "must be the path of one job file")));
    } catch (IOException e) {
      throw new InvalidInputException(
          List.of(
              problem(
                  file,
                  "cannot read "
                      + IoErrors.describe(e)
                      + "; the path starts at this file's folder")));
    }
    return file.over(withBases(JobFile.readBase(base), seen));
  }

  private static Problem problem(JobFile file, String message) {
    return file.locate(Problem.of(JobLayers.EXTENDS, message));
  }
}
