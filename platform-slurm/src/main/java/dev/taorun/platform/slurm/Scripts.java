package dev.taorun.platform.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.InvalidInputException;
import dev.taorun.model.JobSpec;
import dev.taorun.spi.Bash;
import dev.taorun.spi.JobDescription;
import dev.taorun.spi.Launch;
import dev.taorun.spi.Programs;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes the files of a job's folder. {@code common.sh} lists them. */
record Scripts(Launch launch, Layout layout, Map<String, String> environment) {
  /** A file, by its path in the job's folder. */
  record JobFile(String path, ByteBuffer content, String mode) {
    static JobFile of(String path, String text) {
      return new JobFile(path, ByteBuffer.wrap(text.getBytes(UTF_8)), "644");
    }

    static JobFile ofSecrets(String name, Map<String, String> variables) {
      return new JobFile(name + ".secrets", ByteBuffer.wrap(Programs.secrets(variables)), "600");
    }
  }

  static String resource(String name) {
    return Bash.script(Scripts.class.getResourceAsStream(name));
  }

  static String array(String name, Stream<String> items) {
    return name + "=(" + Bash.words(items.toList()) + ")\n";
  }

  static String variable(String name, Object value) {
    return name + "=" + Bash.quote(value.toString()) + "\n";
  }

  List<JobFile> files() {
    String start =
        "#!/bin/bash\nsource " + Bash.quote(layout.folder() + "/common.sh") + " || exit\n";
    List<JobFile> files =
        new ArrayList<>(
            List.of(
                JobFile.of("job.properties", JobDescription.write(launch, true)),
                JobFile.of("canceled", ""),
                JobFile.of("outcome", ""),
                JobFile.of("run", ""),
                JobFile.of("cluster", layout.site().cluster() + "\n"),
                JobFile.of(
                    "common.sh", settings() + Programs.sidecarKeeper() + resource("common.sh"))));
    Stream.of("batch.sh", "rank.sh", "enter.sh", "convert.sh")
        .forEach(name -> files.add(JobFile.of(name, start + resource(name))));
    files.add(JobFile.ofSecrets("image", registryLogin()));
    // Apptainer is told to leave the node's variables out, and this is the one that the rank needs.
    files.addAll(
        program(
            "main",
            "echo $$ >\"$1/rank-$2/pid\"\n[[ $3 ]] && export CUDA_VISIBLE_DEVICES=$3\n",
            launch.main()));
    launch
        .runner()
        .ifPresent(
            runner ->
                files.addAll(program("runner", layout.options().chooseJava(), runner.program())));
    for (Launch.ShippedFile shipped : launch.files()) {
      String mode = shipped.isExecutable() ? "755" : "644";
      files.add(new JobFile("files/" + shipped.path(), ByteBuffer.wrap(shipped.content()), mode));
      if (namesNodes(shipped)) {
        files.add(
            new JobFile("templates/" + shipped.path(), ByteBuffer.wrap(shipped.content()), mode));
      }
    }
    return files;
  }

  private List<JobFile> program(String name, String first, Launch.Program program) {
    return List.of(
        JobFile.of(
            name + ".sh",
            resource("program.sh")
                + first
                + Programs.withSecretsFrom(layout.folder() + "/" + name + ".secrets", program)),
        JobFile.ofSecrets(name, program.secretVariables()));
  }

  private Map<String, String> registryLogin() {
    Map<String, String> variables = new HashMap<>(environment);
    variables.putAll(launch.main().secretVariables());
    return layout.image().map(image -> image.login(variables)).orElse(Map.of());
  }

  private boolean namesNodes(Launch.ShippedFile file) {
    return new String(file.content(), UTF_8).contains(layout.hostMark());
  }

  private String settings() {
    JobSpec job = launch.job();
    List<Launch.SharedPath> shared =
        launch.runner().map(Launch.Sidecar::sharedPaths).orElse(List.of());
    return variable("_taorun_job", layout.folder())
        + variable("_taorun_nodes", job.numNodes())
        + variable("_taorun_gpus", job.gpuCount() > 0 ? job.gpuCount() : "")
        + variable("_taorun_retries", job.retries())
        + variable("_taorun_grace", layout.gracePeriod().toSeconds())
        + variable("_taorun_mark", layout.hostMark())
        + variable("_taorun_runtime", layout.runtime().word())
        + variable(
            "_taorun_image", layout.image().map(image -> image.fileIn(layout.workDir())).orElse(""))
        + variable("_taorun_source", layout.image().map(Image::source).orElse(""))
        + array(
            "_taorun_step",
            Stream.concat(
                Stream.of("--cpu-bind=none", "--mpi=none", "--export=ALL"),
                new Requests(launch, layout).cores()))
        + array("_taorun_mounts", layout.options().mounts().stream())
        + array("_taorun_shared", shared.stream().map(Scripts::bind))
        + array(
            "_taorun_folders",
            shared.stream()
                .map(
                    path ->
                        path.folder() ? path.place() : path.place().replaceFirst("/[^/]*$", "")))
        + array(
            "_taorun_files",
            shared.stream().filter(path -> !path.folder()).map(Launch.SharedPath::place))
        + array(
            "_taorun_templates",
            launch.files().stream().filter(this::namesNodes).map(Launch.ShippedFile::path))
        + "_taorun_setup() { eval "
        + Bash.quote(layout.options().setup().orElse(":"))
        + "; }\n"
        + "_taorun_log_in() {\n"
        + Programs.importOf(layout.folder() + "/image.secrets")
        + "}\n";
  }

  private static String bind(Launch.SharedPath shared) {
    if (shared.path().matches("(?s).*[:,].*")) {
      throw new InvalidInputException(
          "",
          "'"
              + shared.path()
              + "' cannot be mounted on Slurm, since it holds a colon or a comma. Choose another path.");
    }
    return shared.place() + ":" + shared.path();
  }
}
