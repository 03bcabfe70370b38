package dev.taorun.platform.kubernetes.inside;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.PlatformException;
import dev.taorun.model.RankProcess;
import dev.taorun.model.StandardStreams;
import dev.taorun.platform.kubernetes.client.KubeClient;
import dev.taorun.platform.kubernetes.client.PodSocket;
import dev.taorun.platform.kubernetes.json.KubeJson;
import dev.taorun.platform.kubernetes.manifest.Marks;
import dev.taorun.spi.IoErrors;
import dev.taorun.spi.Parallel;
import io.kubernetes.client.openapi.models.V1Status;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A command in a pod's main container, run through the API server as {@code kubectl exec} does. */
public final class PodProcess implements RankProcess {
  private static final int STDIN = 0;
  private static final int STDOUT = 1;
  private static final int STATUS = 3;
  private static final int RESIZE = 4;

  /** The exit code of a program whose reader has left, as {@code head} does. */
  private static final int BROKEN_PIPE = 141;

  private final StandardStreams streams;
  private final ByteArrayOutputStream status = new ByteArrayOutputStream();
  private final PodSocket socket;

  private PodProcess(KubeClient client, String pod, List<String> command, StandardStreams streams) {
    this.streams = streams;
    Stream<Map.Entry<String, String>> wanted =
        Stream.of("stdin", "stdout", streams.terminal().isPresent() ? "tty" : "stderr")
            .map(name -> Map.entry(name, "true"));
    List<Map.Entry<String, String>> parameters =
        Stream.of(
                Stream.of(Map.entry("container", Marks.MAIN_CONTAINER)),
                wanted,
                command.stream().map(word -> Map.entry("command", word)))
            .flatMap(some -> some)
            .toList();
    this.socket =
        client.connect(
            pod, "exec", parameters, List.of(PodSocket.WITH_CLOSE, PodSocket.PLAIN), this::receive);
  }

  public static PodProcess start(
      KubeClient client,
      String pod,
      List<String> command,
      StandardStreams streams,
      Consumer<String> notices) {
    PodProcess process = new PodProcess(client, pod, command, streams);
    streams.terminal().ifPresent(process::resize);
    Parallel.daemon("taorun-exec-in", () -> process.sendInput(notices));
    return process;
  }

  @Override
  public boolean hasOwnTerminal() {
    return streams.terminal().isPresent();
  }

  @Override
  public void resize(StandardStreams.TerminalSize size) {
    if (hasOwnTerminal()) {
      byte[] json =
          ("{\"Width\":" + size.columns() + ",\"Height\":" + size.rows() + "}\n").getBytes(UTF_8);
      socket.send(RESIZE, json, json.length);
    }
  }

  @Override
  public int waitFor() throws InterruptedException {
    Optional<Throwable> failure = socket.awaitEnd();
    if (status.size() > 0) {
      return exitCodeIn(KubeJson.parse(status.toString(UTF_8), V1Status.class));
    }
    if (failure.filter(UncheckedIOException.class::isInstance).isPresent()) {
      return BROKEN_PIPE;
    }
    throw PlatformException.unanswered(
        "The connection to the pod ended before the command's exit code came. The command may still run.",
        failure.orElse(null));
  }

  @Override
  public void close() {
    socket.close();
  }

  private void receive(int channel, byte[] data) throws IOException {
    OutputStream target =
        switch (channel) {
          case STDOUT -> streams.out();
          case STATUS -> status;
          default -> streams.err();
        };
    target.write(data);
    target.flush();
  }

  private void sendInput(Consumer<String> notices) {
    try {
      socket.sendAll(STDIN, streams.in());
    } catch (IOException e) {
      notices.accept("The command gets no more input: " + IoErrors.describe(e));
    }
    if (!socket.closeChannel(STDIN)) {
      notices.accept(
          "Before Kubernetes 1.30 a command is not told that its input has ended, so one that reads to the end will wait.");
    }
  }

  private static int exitCodeIn(@Nullable V1Status status) {
    Optional<V1Status> end = Optional.ofNullable(status);
    if (end.map(V1Status::getStatus).filter("Success"::equals).isPresent()) {
      return 0;
    }
    return end.map(V1Status::getDetails).stream()
        .flatMap(details -> KubeJson.list(details.getCauses()).stream())
        .filter(cause -> "ExitCode".equals(cause.getReason()))
        .map(cause -> Integer.valueOf(String.valueOf(cause.getMessage())))
        .findFirst()
        .orElseThrow(
            () ->
                PlatformException.refused(
                    "Kubernetes could not run the command: "
                        + end.map(V1Status::getMessage).orElse("it gave no reason")));
  }
}
