package dev.taorun.cli;

import dev.taorun.InvalidInputException;
import dev.taorun.http.ApiServer;
import dev.taorun.model.Caller;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Serve the HTTP API and its page. TAORUN_API_TOKENS names the file of callers.")
final class ServeCommand implements Subcommand {
  private static final int TOKEN_BYTES = 24;

  @Option(names = "--host", paramLabel = "ADDRESS", description = "Default 127.0.0.1.")
  @Nullable String host;

  @Option(names = "--port", paramLabel = "PORT", description = "Default 8080; 0 takes a free one.")
  @Nullable Integer port;

  @Option(
      names = "--tls-cert",
      paramLabel = "FILE",
      description = "A PEM certificate chain, for HTTPS.")
  @Nullable Path certificate;

  @Option(names = "--tls-key", paramLabel = "FILE", description = "Its PEM key.")
  @Nullable Path key;

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "Requests a second for each caller. Default 50.")
  @Nullable Integer rate;

  @Option(
      names = "--streams",
      paramLabel = "N",
      description = "Open logs and downloads for each caller. Default 16.")
  @Nullable Integer streams;

  @Override
  public int run(Invocation call) throws InterruptedException {
    Terminal terminal = call.terminal();
    ApiServer.Builder builder =
        ApiServer.builder(call.taorun())
            .notices(terminal::note)
            .audit(
                line -> {
                  terminal.print(line);
                  terminal.flush();
                });
    applyFlags(builder);
    variable(call, "TAORUN_WEBHOOK_URL").ifPresent(builder::webhook);
    Optional<String> file = variable(call, "TAORUN_API_TOKENS");
    String freshToken = freshToken();
    file.ifPresentOrElse(
        path -> builder.tokens(Path.of(path)),
        () -> builder.token(freshToken, Caller.builder("local").build()));
    try (ApiServer server = builder.start()) {
      Runtime.getRuntime().addShutdownHook(new Thread(server::close));
      if (file.isEmpty()) {
        terminal.note("TAORUN_API_TOKENS is not set, so this run has one token: " + freshToken);
      }
      terminal.note("listening on " + server.url());
      server.awaitClose();
    }
    return ExitCodes.SUCCESS;
  }

  private void applyFlags(ApiServer.Builder builder) {
    Optional.ofNullable(host).ifPresent(builder::host);
    Optional.ofNullable(port).ifPresent(builder::port);
    Optional.ofNullable(rate).ifPresent(builder::requestsPerSecond);
    Optional.ofNullable(streams).ifPresent(builder::streams);
    if (certificate != null && key != null) {
      builder.tls(certificate, key);
    } else if (certificate != null || key != null) {
      throw new InvalidInputException("--tls-cert", "and --tls-key go together; give both");
    }
  }

  private static Optional<String> variable(Invocation call, String name) {
    return Optional.ofNullable(call.environment().get(name)).filter(value -> !value.isEmpty());
  }

  private static String freshToken() {
    byte[] bytes = new byte[TOKEN_BYTES];
    new SecureRandom().nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
