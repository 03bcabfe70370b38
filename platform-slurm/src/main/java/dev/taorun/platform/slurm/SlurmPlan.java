package dev.taorun.platform.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.InvalidInputException;
import dev.taorun.PlatformException;
import dev.taorun.model.Value;
import dev.taorun.spi.Bash;
import dev.taorun.spi.Content;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Platform;
import dev.taorun.spi.Programs;
import dev.taorun.spi.Shell;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Creates a job's folder, and then hands the job to Slurm. */
record SlurmPlan(Launch launch, Layout layout, List<Scripts.JobFile> files, Shell shell)
    implements Platform.Plan {
  private static final int OLDEST_JAVA = 17;

  @Override
  public List<Value> resources() {
    Requests requests = new Requests(launch, layout);
    Stream<Value> conversion =
        imageToConvert().stream()
            .map(
                image ->
                    Value.emptyMapping()
                        .with("kind", Value.of("SlurmImageConversion"))
                        .with("source", Value.of(image.source()))
                        .with("file", Value.of(image.fileIn(layout.workDir())))
                        .with("sbatch", Value.ofTexts(requests.ofConversion(image))));
    Value job =
        Value.emptyMapping()
            .with("kind", Value.of("SlurmJob"))
            .with("folder", Value.of(layout.folder()))
            .with("sbatch", Value.ofTexts(requests.ofJob()))
            .with("container", Value.of(layout.runtime().word()))
            .with("files", Value.ofTexts(files.stream().map(Scripts.JobFile::path).toList()))
            .with("env", Programs.maskedVariables(launch.main()))
            .with("command", Value.ofTexts(launch.main().command()));
    return Stream.concat(conversion, Stream.of(job)).toList();
  }

  @Override
  public void submit() {
    submitUnless(() -> false);
  }

  /** A cancel can reach the job as soon as its folder exists. */
  @Override
  public boolean submitUnless(BooleanSupplier canceled) {
    if (launch.runner().isPresent() && !hasJava(shell, layout.options())) {
      throw new InvalidInputException(
          "options.slurm.java",
          "the job needs Java "
              + OLDEST_JAVA
              + " or later to move its data, and the login node has none. Give its path here, or load it in 'setup'");
    }
    createFolder();
    if (canceled.getAsBoolean()) {
      return false;
    }
    Requests requests = new Requests(launch, layout);
    Shell.Reply reply =
        shell.run(
            Scripts.variable("job", layout.folder())
                + Scripts.variable("id", launch.id())
                + Scripts.variable("repeatable", launch.isRepeatable() ? "1" : "")
                + Scripts.variable(
                    "image",
                    imageToConvert().map(image -> image.fileIn(layout.workDir())).orElse(""))
                + Scripts.array("flags", requests.ofJob().stream())
                + Scripts.array(
                    "conversion",
                    imageToConvert().stream()
                        .flatMap(image -> requests.ofConversion(image).stream()))
                + Scripts.resource("submit.sh"));
    if (reply.exitCode() != 0) {
      new JobFolders(shell).remove(launch.id());
      String why = "Slurm refused the job: " + reply.errors().replace("sbatch: error: ", "");
      // A sweep waits for such a limit.
      throw why.matches("(?s).*MaxSubmitJob.*")
          ? PlatformException.full(why)
          : PlatformException.refused(why);
    }
    return true;
  }

  /**
   * The user's setup is meant for the nodes, so it runs here only if there is no Java without it.
   */
  static boolean hasJava(Shell shell, SlurmOptions options) {
    String ask =
        options.chooseJava() + "\"${JAVA_HOME:+$JAVA_HOME/bin/}java\" -Xmx32m -version 2>&1";
    return Stream.concat(
            Stream.of(ask),
            options.setup().map(setup -> "eval " + Bash.quote(setup) + "\n" + ask).stream())
        .flatMap(
            script ->
                Pattern.compile("version \"(\\d+)").matcher(shell.run(script).text()).results())
        .anyMatch(version -> Integer.parseInt(version.group(1)) >= OLDEST_JAVA);
  }

  /**
   * The folder is private from the start, and appears whole. The braces keep a script that was cut
   * off from running.
   */
  private void createFolder() {
    StringBuilder script =
        new StringBuilder("{\nset -e\n")
            .append(Scripts.variable("job", layout.folder()))
            .append(
                """
        mkdir -p "${job%%/*}" ~/%s
        draft=$(mktemp -d "${job%%/*}/.draft-XXXXXX")
        trap 'rm -rf "$draft"' EXIT
        cd "$draft"
        put() { [[ -d ${1%%/*} ]] || mkdir -p "${1%%/*}"; printf %%s "$3" | base64 -d >"$1"; [[ $2 == 644 ]] || chmod "$2" "$1"; }
        """
                    .formatted(JobFolders.INDEX));
    files.forEach(
        file ->
            script
                .append(
                    Bash.words(
                        List.of(
                            "put",
                            "./" + file.path(),
                            file.mode(),
                            Base64.getEncoder().encodeToString(file.content().array()))))
                .append('\n'));
    script.append(
        "[[ -e $job ]] || mv -T \"$draft\" \"$job\"\n[[ -e %1$s ]] || ln -sn \"$job\" %1$s\n}\n"
            .formatted(JobFolders.pathOf(launch.id())));
    try {
      shell
          .run("eval \"$(cat)\"", Content.of(script.toString().getBytes(UTF_8)))
          .orRefuse("Cannot create the job's folder; check options.slurm.work_dir");
    } catch (PlatformException e) {
      // Slurm knows nothing of the job yet.
      throw e.mayHaveActed() ? PlatformException.unreachable(String.valueOf(e.getMessage()), e) : e;
    }
  }

  private Optional<Image> imageToConvert() {
    return layout.image().filter(image -> !image.isFile());
  }

  @Override
  public String toString() {
    return "SlurmPlan[" + launch.id() + "]";
  }
}
