package dev.taorun.internal.validate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.internal.launch.RunnerPlanner;
import dev.taorun.internal.tao.ActionResolver;
import dev.taorun.internal.tao.SpecWriter;
import dev.taorun.internal.text.Secrets;
import dev.taorun.internal.text.SpecTree;
import dev.taorun.model.Command;
import dev.taorun.model.Durations;
import dev.taorun.model.JobSpec;
import dev.taorun.model.Problem;
import dev.taorun.model.Value;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What every job must satisfy, on any platform. */
public final class JobRules {
  /** Linux refuses to start a program that has a longer argument or variable. */
  private static final int MAX_ARGUMENT_BYTES = 128 * 1024 - 1;

  private static final int MAX_RETRIES = RunnerPlanner.MAX_RETRIES;

  private static final int MAX_NODES = 10_000;
  private static final Duration SHORTEST_STALL = Duration.ofSeconds(1);

  private static final Pattern VARIABLE_NAME = Pattern.compile("[A-Za-z_][A-Za-z0-9_]*");
  private static final Pattern CPU =
      Pattern.compile("\\d{1,9}m|\\d{1,6}(\\.\\d{1,3})?|\\.\\d{1,3}");
  private static final Pattern SIZE = Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?)\\s*([A-Za-z]*)");
  private static final Set<String> SIZE_UNITS =
      Set.of("k", "M", "G", "T", "P", "Ki", "Mi", "Gi", "Ti", "Pi");
  private static final long SMALLEST_BARE_SIZE = 1 << 20;

  private final List<Problem> problems = new ArrayList<>();

  private JobRules() {}

  static List<Problem> check(JobSpec job, int maxSecretBytes) {
    JobRules rules = new JobRules();
    if (job.action().isEmpty() || job.command().isPresent()) {
      rules.checkCommand(job.command());
    }
    rules.checkSpec(job);
    rules.checkResources(job);
    rules.checkRecovery(job);
    rules.checkVariables(job, maxSecretBytes / 16 * 3);
    job.workdir()
        .filter(folder -> !Files.isDirectory(folder))
        .ifPresent(
            folder -> rules.problems.add(Problem.of("workdir", folder + " is not a folder")));
    return rules.problems;
  }

  /** Reports each variable in {@code secret_env} that has no value. */
  public static List<Problem> unsetSecrets(JobSpec job, Map<String, String> environment) {
    return job.secretEnv().stream()
        .filter(JobRules::isVariableName)
        .filter(
            name ->
                Stream.of(environment, job.envVars(), job.secrets())
                    .noneMatch(source -> source.containsKey(name)))
        .map(
            name ->
                Problem.of(
                    "secret_env", name + " is not set; export it, or remove it from the list"))
        .toList();
  }

  private static int byteLength(String text) {
    return text.getBytes(UTF_8).length;
  }

  private void checkCommand(Optional<Command> command) {
    if (command.orElse(null) instanceof Command.Script script && !script.text().isBlank()) {
      requireNoNul("command", script.text());
    } else if (command.orElse(null) instanceof Command.Arguments arguments
        && !arguments.values().isEmpty()) {
      requireNoNul("command", String.join("", arguments.values()));
      require(
          arguments.values().stream()
              .allMatch(argument -> byteLength(argument) <= MAX_ARGUMENT_BYTES),
          "command",
          "has an argument over Linux's limit of 128 KiB; ship the content as a file in the workdir");
    } else {
      problems.add(Problem.of("command", "is required; give it in the job file, or after --"));
    }
  }

  private void checkSpec(JobSpec job) {
    String format = job.specFormat().orElse("yaml");
    require(
        SpecWriter.FORMATS.contains(format),
        "spec_format",
        "must be yaml, toml or json, not '" + format + "'");

    boolean unread =
        job.action().isEmpty()
            && (job.spec().isPresent() || job.specFile().isPresent())
            && job.command().isPresent()
            && !ActionResolver.textOf(job).contains(ActionResolver.CONFIG_PATH);
    require(
        !unread,
        "command",
        "does not read the spec; put " + ActionResolver.CONFIG_PATH + " where its path belongs");
  }

  private void checkRecovery(JobSpec job) {
    require(
        job.retries() >= 0 && job.retries() <= MAX_RETRIES,
        "retries",
        "must be from 0 to " + MAX_RETRIES + ", not " + job.retries());
    if (!job.resumeFrom().isEmpty()) {
      String masked = "held a secret, which was not stored; give it again with --set";
      require(!ActionResolver.textOf(job).contains(Secrets.MASK), "command", masked);
      SpecTree.texts(job.spec().orElse(Value.emptyMapping()))
          .forEach((key, text) -> require(!text.contains(Secrets.MASK), "spec." + key, masked));
    }
  }

  private void checkResources(JobSpec job) {
    require(
        job.numNodes() >= 1 && job.numNodes() <= MAX_NODES,
        "num_nodes",
        "must be from 1 to " + MAX_NODES + ", not " + job.numNodes());
    job.minNodes()
        .ifPresent(
            least ->
                require(
                    least >= 1 && least <= job.numNodes(),
                    "min_nodes",
                    "must be from 1 to num_nodes, which is " + job.numNodes() + ", not " + least));
    require(job.gpuCount() >= 0, "gpu_count", "must be 0 or more, not " + job.gpuCount());
    if (job.timeout().filter(timeout -> timeout.toSeconds() < 1).isPresent()) {
      problems.add(Problem.of("timeout", "must be at least 1s; leave it out for no limit"));
    }
    if (job.stallTimeout().filter(timeout -> timeout.compareTo(SHORTEST_STALL) < 0).isPresent()) {
      problems.add(
          Problem.of(
              "stall_timeout",
              "must be at least "
                  + Durations.format(SHORTEST_STALL)
                  + "; leave it out for no limit"));
    }
    job.cpu().ifPresent(this::checkCpu);
    job.memory().ifPresent(size -> checkSize("memory", size));
    job.disk().ifPresent(size -> checkSize("disk", size));
    job.shmSize().ifPresent(size -> checkSize("shm_size", size));
  }

  private void checkCpu(String cpu) {
    String fix = "must be a number of cores above 0, such as 4, 0.5 or 500m, not '" + cpu + "'";
    require(CPU.matcher(cpu).matches() && !isZero(cpu), "cpu", fix);
  }

  private void checkSize(String field, String size) {
    Matcher parts = SIZE.matcher(size);
    if (!parts.matches() || isZero(size)) {
      problems.add(
          Problem.of(field, "must be a size above 0, such as 512Mi or 16Gi, not '" + size + "'"));
      return;
    }
    String number = parts.group(1);
    String unit = parts.group(2);
    boolean valid =
        unit.isEmpty()
            ? Double.parseDouble(number) >= SMALLEST_BARE_SIZE
            : SIZE_UNITS.contains(unit) && size.equals(number + unit);
    String meant = unit.isEmpty() ? "Gi" : unit.substring(0, 1).toUpperCase(Locale.ROOT) + "i";
    String reading =
        switch (unit) {
          case "" -> "means " + number + " bytes";
          case "m" -> "means thousandths of a byte";
          default -> "is not a valid size";
        };
    require(
        valid,
        field,
        "'%s' %s; did you mean %s%s?"
            .formatted(size, reading, number, SIZE_UNITS.contains(meant) ? meant : "Gi"));
  }

  private static boolean isZero(String quantity) {
    return quantity.chars().noneMatch(digit -> digit >= '1' && digit <= '9');
  }

  private void checkVariables(JobSpec job, int maxBytes) {
    int before = problems.size();
    job.envVars().forEach((name, value) -> checkVariable("env_vars", name, value));
    job.secrets().forEach((name, value) -> checkVariable("secrets", name, value));
    int total =
        Stream.of(job.envVars(), job.secrets())
            .flatMap(map -> map.values().stream())
            .mapToInt(JobRules::byteLength)
            .sum();
    require(
        total <= maxBytes || problems.size() > before,
        "env_vars",
        "the values come to more than "
            + maxBytes / 1024
            + " KiB; ship large content as a file in the workdir");
    // An entry that is not a valid name may be a pasted secret, so the message does not quote it.
    require(
        job.secretEnv().stream().allMatch(JobRules::isVariableName),
        "secret_env",
        "must list variable names only; to give a value, use 'secrets'");
  }

  private static boolean isVariableName(String name) {
    return VARIABLE_NAME.matcher(name).matches();
  }

  private void checkVariable(String key, String name, String value) {
    String field = key + "." + name.replaceFirst("(?s)=.*", "=...");
    require(
        isVariableName(name),
        field,
        "a variable's name has letters, digits and _, and starts with no digit");
    requireNoNul(field, value);
    require(
        byteLength(name + "=" + value) <= MAX_ARGUMENT_BYTES,
        field,
        "is over Linux's limit of 128 KiB for a variable; ship the content as a file in the workdir");
  }

  private void requireNoNul(String field, String text) {
    require(text.indexOf('\0') < 0, field, "holds a NUL character, which no program can be given");
  }

  private void require(boolean satisfied, String field, String message) {
    if (!satisfied) {
      problems.add(Problem.of(field, message));
    }
  }
}
