package dev.taorun.platform.docker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.model.JobId;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;

/**
 * One of a job's containers, as {@code docker inspect} shows it.
 *
 * @param status {@code created}, {@code running}, {@code exited} or the like
 * @param description the job's, which only rank 0's container has
 * @param gpus the ids of its devices
 */
record Container(
    String id,
    String name,
    String job,
    String role,
    String status,
    int exitCode,
    boolean outOfMemory,
    Instant createdAt,
    Instant startedAt,
    Instant finishedAt,
    String description,
    List<String> gpus) {
  static final String JOB_LABEL = "dev.taorun.job";
  static final String ROLE_LABEL = "dev.taorun.role";
  static final String DESCRIPTION_LABEL = "dev.taorun.description";

  /** A label cannot be changed, so a cancel adds this to the name of rank 0's container. */
  static final String CANCELED = "-canceled";

  private static final String FORMAT =
      String.join(
          "|",
          "{{.Id}}",
          "{{.Name}}",
          label(JOB_LABEL),
          label(ROLE_LABEL),
          "{{.State.Status}}",
          "{{.State.ExitCode}}",
          "{{.State.OOMKilled}}",
          "{{.Created}}",
          "{{.State.StartedAt}}",
          "{{.State.FinishedAt}}",
          label(DESCRIPTION_LABEL),
          "{{range .HostConfig.DeviceRequests}}{{range .DeviceIDs}}{{.}} {{end}}{{end}}");

  static String rankRole(int rank) {
    return Integer.toString(rank);
  }

  static String runnerRole(int rank) {
    return rank + "-runner";
  }

  /** Finds the containers that pass these filters of {@code docker ps}. */
  static List<Container> find(Docker docker, String... filters) {
    List<String> ids =
        docker
            .run(
                Stream.concat(
                        Stream.of("ps", "--all", "--quiet"),
                        Stream.of(filters).map("--filter="::concat))
                    .toList())
            .lines()
            .toList();
    return ids.isEmpty()
        ? List.of()
        : docker
            .runOnPresent(
                Stream.concat(Stream.of("container", "inspect", "--format=" + FORMAT), ids.stream())
                    .toList())
            .lines()
            .filter(line -> !line.isBlank())
            .map(Container::parse)
            .toList();
  }

  static List<Container> of(Docker docker, JobId job) {
    return find(docker, filterFor(job));
  }

  static String filterFor(JobId job) {
    return "label=" + JOB_LABEL + "=" + job;
  }

  boolean hasStarted() {
    return !status.equals("created");
  }

  boolean isRunning() {
    return status.equals("running") || status.equals("paused");
  }

  boolean isRank() {
    return role.matches("\\d+");
  }

  private static Container parse(String line) {
    String[] fields = line.split("\\|", -1);
    return new Container(
        fields[0],
        fields[1].replaceFirst("^/", ""),
        fields[2],
        fields[3],
        fields[4],
        Integer.parseInt(fields[5]),
        Boolean.parseBoolean(fields[6]),
        Instant.parse(fields[7]),
        Instant.parse(fields[8]),
        Instant.parse(fields[9]),
        new String(Base64.getDecoder().decode(fields[10]), UTF_8),
        fields[11].strip().replace(' ', '\n').lines().toList());
  }

  private static String label(String name) {
    return "{{with index .Config.Labels \"" + name + "\"}}{{.}}{{end}}";
  }
}
