package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Api;
import dev.taorun.it.harness.Child;
import dev.taorun.it.harness.Docs;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Run;
import dev.taorun.it.harness.Server;
import dev.taorun.it.harness.User;
import dev.taorun.it.harness.WithServer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ApiCallersIT extends WithServer {
  @Test
  void theManualsCurlSessionWorksOverTls() {
    Child.run(
            user.shell(
                List.of(
                    "sh",
                    "-c",
                    "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=me -addext subjectAltName=IP:127.0.0.1 -keyout made -out crt && openssl pkey -in made -traditional -out key")))
        .ok();
    try (Server server =
        new Server(
            user.without("ACCESS_KEY", "SECRET_KEY"), "--tls-cert", "crt", "--tls-key", "key")) {
      String token = server.process().err().replaceFirst("(?s).*one token: (\\w+).*", "$1");
      User reader =
          user.without("KUBECONFIG")
              .with(
                  Map.of(
                      "URL",
                      server.url().toString(),
                      "TOKEN",
                      token,
                      "IMAGE",
                      base,
                      "CURL_CA_BUNDLE",
                      "crt",
                      "DATA",
                      put(uri("train.csv"), "a\nb\nc\n")));

      Run session =
          Child.run(reader.shell(List.of("bash", "-ec", Docs.blocks("docs/http.md", "sh").get(0))))
              .ok();

      assertThat(server.url()).hasScheme("https");
      assertThat(session.out())
          .contains(
              "[rank 0] 3",
              "[rank 1] 3",
              "\"Complete\"",
              "rank-1/results/rows.txt",
              "\"Canceled\"");
      assertThat(user.home().resolve("rows.txt")).hasContent("3");
      String job = session.out().replaceFirst("(?s).*?\"job_id\": \"([^\"]+)\".*", "/v1/jobs/$1");
      String api = "curl -fsS -H \"Authorization: Bearer $TOKEN\" \"$URL\"" + job + "/results";
      assertThat(reader.bash(api + "?merge").ok().json().findValuesAsText("path"))
          .containsExactly("results/rows.txt");
      assertThat(reader.bash(api + "/results/rows.txt?merge").ok().lines()).containsExactly("3");
    }
  }

  @Test
  void aCallerSeesOnlyItsOwnJobsAndBorrowsNothingAlsoAfterARestart() {
    String job;
    String usersOwn = user.submit(job("command: 'true'"));
    try (Server server = new Server(operator())) {
      job =
          server
              .as("ada")
              .submit(
                  body(
                      "labels: {team: a}\nsecrets: {MINE: adas-secret}\ncommand: env; ls /var/run/secrets; echo listed; sleep 600"));
      Patiently.until(
          () -> assertThat(server.as("ada").get(job + "/logs").is(200).body()).contains("listed"));

      assertThat(server.as("ada").get(job + "/logs").body())
          .contains("MINE=adas-secret")
          .doesNotContain(
              OPERATORS_NGC_KEY, cluster.environment().get("SECRET_KEY"), "kubernetes.io");
      assertInvisible(server.as("bob"), job);
      assertInvisible(server.as("ada"), "/v1/jobs/" + usersOwn);
      assertThat(
              server
                  .process()
                  .out()
                  .lines()
                  .map(line -> new Run(0, line, "").json())
                  .map(
                      line ->
                          line.path("user").asText()
                              + " "
                              + line.path("action").asText()
                              + " "
                              + line.path("status")))
          .containsExactly(
              "ada submit 201",
              "bob cancel 404",
              "bob resume 404",
              "ada cancel 404",
              "ada resume 404");
      assertThat(
              server.as("bob").get("/metrics").is(200).body()
                  + server.process().out()
                  + server.process().err()
                  + user.history())
          .contains("taorun_http_requests_seconds_count")
          .doesNotContain("adas-secret", "ada-token", OPERATORS_NGC_KEY);
    }
    for (User operator : List.of(operator(), operator().elsewhere())) {
      try (Server server = new Server(operator)) {
        assertInvisible(server.as("bob"), job);
        assertThat(
                server
                    .as("ada")
                    .get("/v1/jobs?label=team=a&status=Running")
                    .is(200)
                    .json()
                    .findValuesAsText("job_id"))
            .containsExactly(idOf(job));
        assertThat(server.as("ada").get(job + "/replicas").is(200).json()).hasSize(1);
      }
    }
  }

  private static void assertInvisible(Api stranger, String job) {
    for (String part :
        List.of(
            "",
            "/logs",
            "/logs?follow=true",
            "/replicas",
            "/failure-analysis",
            "/metrics",
            "/results",
            "/results/a")) {
      stranger.get(job + part).is(404);
    }
    stranger.post(job + "/cancel", "").is(404);
    stranger.post(job + "/resume", "").is(404);
    assertThat(stranger.get("/v1/jobs").is(200).body()).doesNotContain(idOf(job));
  }

  @Test
  void noKeyReachesTheServersRightsUnlessItIsAllowed() {
    Map<String, String> fieldByKeys =
        new LinkedHashMap<>(
            Map.of(
                "workdir: .",
                "workdir",
                "spec_file: tokens.yaml",
                "spec_file",
                "secret_env: [NGC_KEY]",
                "secret_env",
                "platform: local",
                "platform",
                "namespace: default",
                "namespace",
                "inputs: {/a: 'file:///etc'}",
                "inputs./a",
                "results_root: FILE:///tmp",
                "results_root",
                "image_pull_secret: ngc",
                "image_pull_secret",
                "labels: {azure.workload.identity/use: 'true'}",
                "labels.azure.workload.identity/use"));
    for (String option :
        List.of(
            "service_account: other",
            "pod_patch: {spec: {hostPID: true}}",
            "annotations: {a: b}",
            "volumes: [{secret: a, mount_path: /a}]",
            "volumes: [{config_map: a, mount_path: /a}]",
            "volumes: [{host_path: /, mount_path: /a}]")) {
      fieldByKeys.put(
          "options: {kubernetes: {" + option + "}}",
          "options.kubernetes." + option.substring(0, option.indexOf(':')));
    }
    user.write(
        "bank/skills/net/references/skill_info.yaml",
        "network_arch: net\ncontainer_image: a/b:1\nactions: {evaluate: {command: 'net -e {config_path}', inputs: {evaluate.checkpoint: {type: file}}}}\nspec_params: {evaluate: {evaluate.checkpoint: parent_model}}");
    try (Server server =
        Server.inThisJvm(
            operator().with("TAO_SKILL_BANK_PATH", user.home().resolve("bank").toString()))) {
      Api ada = server.as("ada");
      fieldByKeys.forEach(
          (keys, field) ->
              assertThat(ada.post("/v1/jobs", body("command: id\n" + keys)).is(403).wrongFields())
                  .as(keys)
                  .containsExactly(field));
      assertThat(ada.post("/v1/jobs", body("command: id\noutputs: [/results/]")).is(403).body())
          .contains("your own S3 keys");
      assertThat(objects()).isEmpty();

      String trusted =
          "command: id\noptions: {kubernetes: {volumes: [{host_path: /tmp, mount_path: /a}], service_account: ";
      server.as("eve").post("/v1/jobs?dry_run=true", body(trusted + "default}}")).is(200);
      server.as("eve").post("/v1/jobs?dry_run=true", body(trusted + "other}}")).is(403);
      String child =
          "action: net/evaluate\nspec: {a: 1}\nparent: "
              + idOf(server.as("bob").submit(body("command: sleep 600")));
      ada.post("/v1/jobs", child).is(404);
      assertThat(server.as("bob").post("/v1/jobs", child).is(400).body()).contains("not Complete");
    }
  }

  @Test
  void resultsAreReadWithTheJobsKeysAndLaterWithTheCallers() {
    try (Server server = Server.inThisJvm(operator())) {
      Api ada = server.as("ada");
      // The job may set any endpoint for itself. The server must keep using the operator's.
      String job =
          ada.submit(
              body(
                  ownKeys()
                      + "env_vars: {S3_ENDPOINT_URL: 'http://127.0.0.1:1'}\noutputs: [/results/]\n"
                      + "command: cd /results; printf weights >'a b+%é.pth'; ln -s a*.pth latest; echo KeyError:1; exit 1"));
      String file = job + "/results/results/a%20b+%25%C3%A9.pth";
      ada.awaitState(job, "Error");

      assertThat(ada.get(job + "/failure-analysis").is(200).json().path("suggestion").asText())
          .contains("KeyError");
      assertThat(ada.get(job + "/results").is(200).json().findValuesAsText("path"))
          .containsExactly("results/a b+%é.pth");
      assertThat(ada.get(file).is(200).body()).isEqualTo("weights");
      assertThat(ada.with("Range", "bytes=2-").get(job + "/results/results/latest").is(206).body())
          .isEqualTo("ights");
      ada.get(job + "/results/.taorun/job.json").is(404);

      deleteJob(idOf(job));
      Patiently.until(() -> assertThat(ada.get(file).is(403).body()).contains("Taorun-Access-Key"));
      Api.Reply savedLog = ada.get(job + "/logs").is(200);
      assertThat(savedLog.body()).contains("KeyError");
      assertThat(savedLog.headers().allValues("Taorun-Notice"))
          .anyMatch(notice -> notice.contains("copy in the history"));
      ada.with("Taorun-Access-Key", cluster.environment().get("ACCESS_KEY"))
          .with("Taorun-Secret-Key", cluster.environment().get("SECRET_KEY"))
          .get(file)
          .is(200);

      assertThat(ada.post(job + "/resume", "").is(403).body()).contains("ACCESS_KEY in 'secrets'");
      String resumed =
          "/v1/jobs/"
              + ada.post(job + "/resume", ownKeys() + "command: cat /results/latest")
                  .is(201)
                  .json()
                  .path("job_id")
                  .asText();
      assertThat(ada.get(resumed + "/logs?follow=true").is(200).body().lines()).contains("weights");
    }
  }
}
