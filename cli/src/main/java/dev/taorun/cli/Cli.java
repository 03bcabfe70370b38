package dev.taorun.cli;

import dev.taorun.InvalidInputException;
import dev.taorun.Taorun;
import dev.taorun.cli.host.Version;
import dev.taorun.model.Durations;
import dev.taorun.model.JobId;
import dev.taorun.model.JobState;
import java.lang.module.ModuleDescriptor;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.function.Function;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Parses one command line, runs it, and turns its outcome into an exit code. */
record Cli(Terminal terminal, Map<String, String> environment) {
  private static final Map<String, Supplier<Subcommand>> SUBCOMMANDS = subcommands();

  private static Map<String, Supplier<Subcommand>> subcommands() {
    Map<String, Supplier<Subcommand>> all = new LinkedHashMap<>();
    all.put("run", RunCommand::new);
    all.put("submit", SubmitCommand::new);
    all.put("resume", ResumeCommand::new);
    all.put("drive", DriveCommand::new);
    all.put("rerun", RerunCommand::new);
    all.put("status", StatusCommand::new);
    all.put("show", ShowCommand::new);
    all.put("replicas", ReplicasCommand::new);
    all.put("explain", ExplainCommand::new);
    all.put("logs", LogsCommand::new);
    all.put("metrics", MetricsCommand::new);
    all.put("exec", ExecCommand::new);
    all.put("forward", ForwardCommand::new);
    all.put("wait", WaitCommand::new);
    all.put("results", ResultsCommand::new);
    all.put("download", DownloadCommand::new);
    all.put("list", ListCommand::new);
    all.put("cancel", CancelCommand::new);
    all.put("delete", DeleteCommand::new);
    all.put("gpus", GpusCommand::new);
    all.put("actions", ActionsCommand::new);
    all.put("import", ImportCommand::new);
    all.put("serve", ServeCommand::new);
    all.put("doctor", DoctorCommand::new);
    all.put("gpu-host", GpuHostCommand::new);
    all.put("plugins", PluginsCommand::new);
    all.put("schema", SchemaCommand::new);
    all.put("completion", CompletionCommand::new);
    return Collections.unmodifiableMap(all);
  }

  int run(List<String> args) {
    // Everything after -- is the job's command, so the parser must not see it.
    int separator = args.indexOf("--");
    List<String> own = separator < 0 ? args : args.subList(0, separator);
    List<String> jobCommand = separator < 0 ? List.of() : args.subList(separator + 1, args.size());
    CommonOptions options = new CommonOptions();
    try {
      CommandLine parser = parser(options, own);
      ParseResult parsed = parser.parseArgs(own.toArray(String[]::new));
      if (CommandLine.printHelpIfRequested(parsed)) {
        return ExitCodes.SUCCESS;
      }
      if (!parsed.hasSubcommand()) {
        parser.usage(parser.getErr());
        return ExitCodes.BAD_INPUT;
      }
      return execute(
          (Subcommand) parsed.subcommand().commandSpec().userObject(), options, jobCommand);
    } catch (ParameterException e) {
      return misuse(e);
    } catch (Terminal.ClosedException e) {
      return ExitCodes.BROKEN_PIPE;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return ExitCodes.INTERRUPTED;
    } catch (RuntimeException | LinkageError | ServiceConfigurationError e) {
      return ExitCodes.report(e, terminal, options.verbose);
    }
  }

  private int execute(Subcommand subcommand, CommonOptions options, List<String> jobCommand)
      throws InterruptedException {
    if (!jobCommand.isEmpty() && !subcommand.takesJobCommand()) {
      throw new InvalidInputException(
          "--", "only 'run', 'submit', 'resume', 'rerun' and 'exec' take a command");
    }
    if (options.format == CommonOptions.Format.CSV && !subcommand.writesCsv()) {
      throw new InvalidInputException("-o csv", "only 'metrics' writes CSV; use -o json");
    }
    try (Taorun taorun =
        options
            .applyTo(Taorun.builder())
            .environment(environment)
            .notices(subcommand instanceof ServeCommand ? terminal::note : terminal::noteOnce)
            .build()) {
      int exitCode =
          subcommand.run(new Invocation(taorun, terminal, environment, options, jobCommand));
      terminal.flush();
      return exitCode;
    }
  }

  CommandLine parser(CommonOptions options, List<String> args) {
    CommandLine parser = new CommandLine(options);
    // Reading a subcommand's annotations is slow, so add only the one that was named. Help needs
    // them all.
    boolean named = !args.isEmpty() && SUBCOMMANDS.containsKey(args.get(0));
    SUBCOMMANDS.forEach(
        (name, factory) -> {
          if (!named || name.equals(args.get(0))) {
            parser.addSubcommand(name, factory.get());
          }
        });
    parser.getCommandSpec().version("taorun " + version());
    return parser
        .registerConverter(JobId.class, new Converter<>(JobId::new))
        .registerConverter(Duration.class, new Converter<>(Durations::parse))
        .registerConverter(JobState.class, new Converter<>(Cli::state))
        .registerConverter(Version.class, new Converter<>(Version::parse))
        .setExpandAtFiles(false)
        .setOverwrittenOptionsAllowed(true)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOut(terminal.outWriter())
        .setErr(terminal.errWriter());
  }

  private int misuse(ParameterException failure) {
    CommandSpec command = failure.getCommandLine().getCommandSpec();
    String message = String.valueOf(failure.getMessage());
    if (failure instanceof UnmatchedArgumentException unmatched) {
      // Repeat only the first word, without any value, because a mistyped flag may be followed by a
      // secret.
      message = "unexpected '" + unmatched.getUnmatched().get(0).replaceFirst("(?s)=.*", "") + "'";
      message +=
          unmatched.getSuggestions().stream()
              .findFirst()
              .map(nearest -> "; did you mean " + nearest + "?")
              .orElse(".");
      if (command.userObject() instanceof Subcommand subcommand && subcommand.takesJobCommand()) {
        message +=
            (subcommand instanceof ExecCommand ? " The" : " The job's") + " command goes after --.";
      }
    }
    terminal.error("InputError: " + message + "\nSee '" + command.qualifiedName() + " --help'.");
    return ExitCodes.BAD_INPUT;
  }

  private static JobState state(String word) {
    return JobState.named(word)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "must be one of " + Arrays.toString(JobState.values())));
  }

  /**
   * This is no lambda, because one would keep all of picocli's converters out of the class archive.
   */
  private record Converter<T>(Function<String, T> parser) implements CommandLine.ITypeConverter<T> {
    @Override
    public T convert(String text) {
      try {
        return parser.apply(text);
      } catch (IllegalArgumentException e) {
        throw new CommandLine.TypeConversionException(e.getMessage());
      }
    }
  }

  private static String version() {
    return Optional.ofNullable(Cli.class.getPackage().getImplementationVersion())
        .or(
            () ->
                Optional.ofNullable(Cli.class.getModule().getDescriptor())
                    .flatMap(ModuleDescriptor::rawVersion))
        .orElse("(unpackaged)");
  }
}
