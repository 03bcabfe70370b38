package dev.taorun.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.stream.IntStream;

/**
 * Measures a job of 512 ranks and one of 5,120. The test cluster cannot run so many, so a stand-in
 * API server returns copies of a real pod.
 */
record RankScale(Lab lab) {
  private static final int RANKS = 512;
  private static final int CULPRIT = 300;
  private static final String PROGRESS =
      "2026-01-01T00:00:00Z Epoch 3: 120/5000 steps, loss 0.123456\n".repeat(200);

  void run() throws IOException {
    lab.dropKeys();
    String plan =
        "taorun submit --dry-run --image " + Lab.BASE_IMAGE + " --set command=true --nodes ";
    lab.report(
        "planning: %s",
        Cost.of(lab, "", plan + RANKS * 10).growthFrom(Cost.of(lab, "", plan + RANKS)));

    String id = lab.sh("taorun submit --nodes 2 --image " + Lab.BASE_IMAGE + " -- sleep 600");
    lab.sh("until taorun status " + id + " | grep Running; do sleep 1; done");
    lab.sh("kubectl get --raw /apis/batch/v1/namespaces/$NAMESPACE/jobs/" + id + " >job.json");
    String pod =
        lab.sh(
            "kubectl get --raw /api/v1/namespaces/$NAMESPACE/pods/$(kubectl get pods -o jsonpath={.items[0].metadata.name})");
    String job = Files.readString(lab.folder().resolve("job.json"));
    String failed =
        pod.replaceFirst(
                "\"state\":\\{\"running\":\\{(\"startedAt\":(\"[^\"]+\"))",
                "\"state\":{\"terminated\":{\"exitCode\":1,\"finishedAt\":$2,$1")
            .replace("\"Running\"", "\"Failed\"");

    Cost status = costOf("status " + id, job, pod, RANKS * 10, RANKS * 10 + " ranks are running");
    Cost analysis = costOf("explain " + id, job, failed, RANKS * 10, "KeyError");
    lab.report(
        "status: %s",
        status.growthFrom(costOf("status " + id, job, pod, RANKS, RANKS + " ranks are running")));
    lab.report(
        "analysis: %s",
        analysis.growthFrom(costOf("explain " + id, job, failed, RANKS, "KeyError")));
    lab.report("explain / status: %.2f", analysis.seconds() / status.seconds());
  }

  private Cost costOf(String command, String job, String pod, int ranks, String expected)
      throws IOException {
    String pods =
        IntStream.range(0, ranks)
            .mapToObj(
                rank ->
                    pod.replace("completion-index\":\"0", "completion-index\":\"" + rank)
                        .replaceAll("-0-(\\w{5})\"", "-" + rank + "-$1\"")
                        // The wrappers of the other ranks let the culprit fail first.
                        .replaceAll("(\"finishedAt\":\")\\d{4}", rank == CULPRIT ? "$12000" : "$0"))
            .collect(joining(",", "{\"items\":[", "]}"));
    String grown = job.replaceAll("\"(completions|parallelism)\":2", "\"$1\":" + ranks);
    // Without TCP_NODELAY, each small reply waits 40 ms for an acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          String path = exchange.getRequestURI().getPath();
          byte[] body =
              (path.endsWith("/log")
                      ? logOf(path)
                      : path.endsWith("/pods") ? pods : path.contains("/jobs/") ? grown : "{}")
                  .getBytes(UTF_8);
          exchange.sendResponseHeaders(200, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    server.start();
    try {
      lab.write(
          "stand-in",
          "{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}], users: [{name: a, user: {token: a}}],"
              + " clusters: [{name: a, cluster: {server: 'http://127.0.0.1:"
              + server.getAddress().getPort()
              + "'}}]}");
      Cost cost =
          Cost.of(
              lab,
              "rm -rf empty; export KUBECONFIG=stand-in TAORUN_HOME=empty",
              "taorun " + command);
      lab.sh("grep '" + expected + "' output");
      return cost;
    } finally {
      server.stop(0);
    }
  }

  private static String logOf(String path) {
    return PROGRESS
        + "2026-01-01T00:00:01Z "
        + (path.contains("-" + CULPRIT + "-")
            ? "KeyError: 'label'"
            : "RuntimeError: Connection closed by peer")
        + "\n";
  }
}
