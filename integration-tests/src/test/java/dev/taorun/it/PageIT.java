package dev.taorun.it;

import static dev.taorun.it.harness.Tab.lacks;
import static dev.taorun.it.harness.Tab.shows;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.Chromium;
import dev.taorun.it.harness.Patiently;
import dev.taorun.it.harness.Relay;
import dev.taorun.it.harness.Server;
import dev.taorun.it.harness.Tab;
import dev.taorun.it.harness.TestCluster;
import dev.taorun.it.harness.TlsProxy;
import dev.taorun.it.harness.Window;
import dev.taorun.it.harness.WithServer;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Drives the server's page in a real Chromium, with jobs on the cluster. {@link PageRulesIT} has
 * what needs no cluster.
 */
class PageIT extends WithServer {
  /** Reports invented figures, in TAO's status file and in the file for any framework. */
  private static final String TRAINING =
      """
      name: dino-coco
      num_nodes: 2
      labels: {team: vision}
      outputs: [/results/]
      sync_interval: 1s
      command: |
        for epoch in $(seq 0 11); do
          loss=$(awk "BEGIN {printf \\"%.3f\\", 0.4 + 9 / ($epoch + 2)}") map=$(awk "BEGIN {printf \\"%.3f\\", 0.52 - 1.4 / ($epoch + 3)}")
          echo "{\\"epoch\\": $epoch, \\"max_epoch\\": 23, \\"kpi\\": {\\"train_loss\\": $loss, \\"val_mAP\\": $map}}" >>/results/status.json
          echo "{\\"step\\": $((epoch * 500)), \\"lr\\": $((12 - epoch))e-5}" >>"$TAORUN_METRICS"
          [ $epoch -lt 8 ] || echo "Epoch $epoch: train_loss $loss on shard $NODE_RANK"
        done
        echo weights >/results/model_epoch_011.pth
        until [ -e /tmp/go ]; do sleep 0.2; done; echo "went on"; sleep 600
      """;

  private static final String REPORTING =
      """
      step=0
      for loss in $LOSSES; do echo "{\\"step\\": $((step += 100)), \\"loss\\": $loss}" >>"$TAORUN_METRICS"; done
      echo weights >/results/model.pth""";

  /** Gives each of Lightning's two loggers a metric of its own, so that neither hides the other. */
  private static final String FRAMEWORKS =
      """
      name: frameworks
      launcher: none
      gpu_count: 0
      outputs: [/results/]
      command: |
        python - <<END
        from lightning.pytorch.loggers import CSVLogger, TensorBoardLogger
        from torch.utils.tensorboard import SummaryWriter
        events, table = TensorBoardLogger("/results/events"), CSVLogger("/results/table")
        with SummaryWriter("/results/plain") as writer:
            for step in range(4):
                events.log_metrics({"train_loss": 1 / 2 ** step}, step)
                table.log_metrics({"val_acc": step / 4}, step)
                writer.add_scalar("plain/lr", 8 - step, step)
        events.finalize("success")
        table.finalize("success")
        END
      """;

  private Chromium chromium;

  @BeforeEach
  void startBrowser() {
    chromium = new Chromium();
  }

  @AfterEach
  void closeBrowser() {
    Stream.ofNullable(chromium).forEach(Chromium::close);
  }

  @Test
  void eightTabsOnRunningJobsStayLiveAndOneOfThemCancels() {
    try (Server server = Server.inThisJvm(operator());
        Window window = chromium.windowOn(server.url())) {
      String training = idOf(server.as("ada").submit(body(TRAINING + ownKeys())));
      String other =
          idOf(
              server
                  .as("ada")
                  .submit(
                      body(
                          "command: until [ -e /tmp/go ]; do sleep 0.2; done; echo went on; sleep 600")));
      Tab first = window.signIn();
      first.press(training);
      shows(first.chart("val_mAP"), "0.42 at epoch 11");
      shows(first.chart("lr"), "1e-5 at step 5,500");
      shows(first.section("Log"), "on shard 0", "on shard 1");
      shows(first.main(), "epoch 11/23");
      first.press("results/");
      assertThat(first.downloadBy(() -> first.press("model_epoch_011.pth"))).hasContent("weights");
      first.screenshot("job");

      List<Tab> tabs = new ArrayList<>(List.of(first));
      while (tabs.size() < 8) {
        tabs.add(window.open("#/jobs/" + (tabs.size() < 4 ? training : other)));
      }
      tabs.forEach(tab -> shows(tab.section("Ranks"), "Running"));
      kubectl("exec", pod(training, 0), "-c", "main", "--", "touch", "/tmp/go").ok();
      inContainer(other, "touch /tmp/go");
      tabs.forEach(tab -> shows(tab.section("Log"), "went on"));
      tabs.get(3).press("Cancel job");
      tabs.subList(0, 4).forEach(tab -> shows(tab.state(), "Canceled"));
      tabs.subList(4, 8).forEach(tab -> shows(tab.state(), "Running"));
      tabs.subList(1, 8).forEach(tab -> tab.page().close());

      Patiently.until(() -> assertThat(jobNames()).containsExactly(other));
      first.page().reload();
      first.giveKeys(key("ACCESS_KEY"), key("SECRET_KEY"));
      shows(first.section("Results"), "rank-1/");
      shows(first.section("Log"), "went on");
    }
  }

  @Test
  @Tag("slow")
  void aJobIsSubmittedRunAgainComparedAndDeletedThroughATlsProxyWithTwoServers()
      throws IOException, GeneralSecurityException {
    try (Server one = Server.inThisJvm(operator());
        Server two = Server.inThisJvm(operator());
        TlsProxy proxy = new TlsProxy(user.home(), one.url(), two.url());
        Window window = chromium.windowOn(proxy.url())) {
      Tab tab = window.signIn();
      tab.press("Submit");
      tab.fill("Name", "diverges");
      tab.fill("Image", base);
      tab.fill("Command", REPORTING);
      tab.fill("GPUs per node", "0");
      tab.fill("Other keys", ownKeys() + "outputs: [/results/]\nenv_vars: {LOSSES: 0.9 0.4 NaN}");
      tab.press("Submit job");
      shows(tab.section("Submitted"), "LOSSES: 0.9 0.4 NaN");
      String diverged = tab.page().locator("h1").textContent();

      tab.press("Run again");
      tab.fill("Name", "converges");
      tab.fill("ACCESS_KEY", key("ACCESS_KEY"));
      tab.fill("SECRET_KEY", key("SECRET_KEY"));
      tab.fill("Other keys", "env_vars: {LOSSES: 0.8 0.5 0.3 0.25}");
      tab.screenshot("rerun");
      tab.press("Submit job");
      shows(tab.state(), "Complete");
      String converged = tab.page().locator("h1").textContent();

      tab.press("Jobs");
      shows(tab.section("Jobs"), "0.25", "NaN");
      List.of(diverged, converged).forEach(id -> tab.page().getByLabel("Choose " + id).check());
      tab.press("Compare");
      shows(tab.chart("loss"), converged + ": 0.25 at step 400", "infinite, first at step 300");
      assertThat(tab.chart("loss").locator(".curve").count()).isEqualTo(2);
      assertThat(tab.chart("loss").locator(".not-finite").count()).isOne();
      tab.screenshot("compare");

      tab.press(diverged);
      tab.press("Delete");
      tab.page().getByLabel("Also delete").check();
      shows(tab.dialog(), "stored files", "results/" + diverged);
      tab.screenshot("delete");
      tab.press("Delete for good");
      shows(tab.page().locator("h1"), "Jobs");
      shows(tab.section("Jobs"), converged);

      assertThat(sizes(result(diverged, ""))).isEmpty();
      assertThat(get(result(converged, "results/model.pth"))).isEqualTo("weights\n");
      assertThat(jobNames()).containsExactly(converged);
      for (Server server : List.of(one, two)) {
        assertThat(server.as("ada").get("/v1/jobs").json().findValuesAsText("job_id"))
            .containsExactly(converged);
      }
      assertThat(proxy.answered()).allMatch(count -> count > 20);
    }
  }

  @Test
  @Tag("slow")
  void curvesFromLightningAndTensorBoardAreListedAndPlotted() {
    String image = "image: " + cluster.image(TestCluster.Image.TORCH) + "\n";
    try (Server server = Server.inThisJvm(operator());
        Window window = chromium.windowOn(server.url())) {
      String id = idOf(server.as("ada").submit(image + FRAMEWORKS + ownKeys()));
      Tab tab = window.signIn();
      shows(tab.section("Jobs"), "Complete", "train_loss", "0.125", "val_acc", "0.75", "plain/lr");

      tab.press(id);
      shows(tab.chart("train_loss"), "0.125 at step 3");
      shows(tab.chart("val_acc"), "0.75 at step 3");
      shows(tab.chart("plain/lr"), "5 at step 3");
      assertThat(tab.section("Metrics").locator(".curve").all())
          .hasSize(3)
          .allSatisfy(curve -> assertThat(curve.getAttribute("d").split("L")).hasSize(4));
      tab.screenshot("frameworks");
    }
  }

  /** Only the server's way to the store is cut, so the job is submitted through another server. */
  @Test
  @Tag("slow")
  void thePageSaysWhatItLacksWhileTheStoreIsDownAndThenRecovers() throws IOException {
    try (Relay relay = new Relay(URI.create(key("S3_ENDPOINT_URL")), false);
        Server direct = Server.inThisJvm(operator());
        Server relayed =
            Server.inThisJvm(
                operator().with("S3_ENDPOINT_URL", "http://127.0.0.1:" + relay.port()));
        Window window = chromium.windowOn(relayed.url())) {
      String id = idOf(direct.as("ada").submit(body(TRAINING + ownKeys())));
      Tab list = window.signIn();
      Tab job = window.open("#/jobs/" + id);
      shows(job.chart("val_mAP"), "0.42 at epoch 11");
      shows(job.section("Results"), "results/");

      relay.cutOff();
      shows(job.section("Metrics"), "could not be reached", "What is shown is from", "0.42");
      shows(job.section("Results"), "could not be reached", "results/");
      shows(list.main(), "The store cannot be reached", "Running");
      kubectl("exec", pod(id, 0), "-c", "main", "--", "touch", "/tmp/go").ok();
      shows(job.section("Log"), "went on");
      job.screenshot("outage");

      relay.reconnect();
      lacks(job.main(), "could not be reached");
      shows(list.section("Jobs"), "0.42");
      lacks(list.main(), "cannot be reached");

      relay.cutOff();
      shows(job.section("Metrics"), "could not be reached");
      job.press("Cancel job");
      shows(job.state(), "Canceled");
    }
  }

  private String key(String variable) {
    return cluster.environment().get(variable);
  }
}
