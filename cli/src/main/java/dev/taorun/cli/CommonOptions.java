package dev.taorun.cli;

import dev.taorun.JobFile;
import dev.taorun.Taorun;
import dev.taorun.model.Value;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The top command, and the flags that every subcommand takes. */
@Command(
    name = "taorun",
    description = "Runs NVIDIA TAO and PyTorch training containers as plain Kubernetes Jobs.",
    synopsisSubcommandLabel = "COMMAND",
    footer =
        "%nExit codes: 0 success; 1 the job failed or was canceled; 2 bad input;%n3 refused or unreachable; 4 no such job; 124 a wait ran out.")
final class CommonOptions {
  enum Format {
    TEXT,
    JSON,
    CSV
  }

  @Option(
      names = {"-n", "--namespace"},
      scope = ScopeType.INHERIT,
      paramLabel = "NAME",
      description = "Default: TAO_K8S_NAMESPACE, else the context's.")
  @Nullable String namespace;

  @Option(
      names = "--context",
      scope = ScopeType.INHERIT,
      paramLabel = "NAME",
      description =
          "A kubeconfig's context, Slurm's login node or Docker's context. Default: the current one.")
  @Nullable String context;

  @Option(
      names = "--platform",
      scope = ScopeType.INHERIT,
      paramLabel = "ID",
      description =
          "kubernetes, slurm, docker or local. Default: TAORUN_PLATFORM, else kubernetes.")
  @Nullable String platform;

  @Option(
      names = {"-o", "--output"},
      scope = ScopeType.INHERIT,
      paramLabel = "FORMAT",
      description = "text (the default) or json; for metrics, also csv.")
  Format format = Format.TEXT;

  @Option(
      names = "--verbose",
      scope = ScopeType.INHERIT,
      description = "Show the stack trace of an error.")
  boolean verbose;

  @Option(
      names = {"-h", "--help"},
      scope = ScopeType.INHERIT,
      usageHelp = true,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  boolean wantsJson() {
    return format == Format.JSON;
  }

  /** Applies --namespace and --platform to a job file, whose own values they override. */
  JobFile applyTo(JobFile file) {
    JobFile placed = namespace == null ? file : file.with("namespace", Value.of(namespace));
    return platform == null ? placed : placed.with("platform", Value.of(platform));
  }

  Taorun.Builder applyTo(Taorun.Builder builder) {
    Optional.ofNullable(namespace).ifPresent(builder::namespace);
    Optional.ofNullable(context).ifPresent(builder::context);
    Optional.ofNullable(platform).ifPresent(builder::defaultPlatform);
    return builder;
  }
}
