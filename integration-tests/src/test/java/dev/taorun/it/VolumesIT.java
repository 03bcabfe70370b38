package dev.taorun.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.ProductImage;
import dev.taorun.it.harness.WithBucket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class VolumesIT extends WithBucket {
  private static final String CLAIM = "{pvc: data, mount_path: /mnt/data}";

  /**
   * Creates a claim that is bound to a folder of one node, because this cluster provisions no
   * volumes.
   */
  @BeforeEach
  void createClaim() {
    assumeScriptCluster();
    create(
        """
        {apiVersion: v1, kind: PersistentVolume, metadata: {name: %1$s}, spec: {
          capacity: {storage: 1Gi}, accessModes: [ReadWriteMany], storageClassName: %1$s,
          hostPath: {path: /var/lib/%1$s, type: DirectoryOrCreate},
          nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node0]}]}]}}}}
        """
            .formatted(namespace));
    create(
        "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteMany], storageClassName: "
            + namespace
            + ", resources: {requests: {storage: 1Gi}}}}");
  }

  @AfterEach
  void deleteVolume() {
    if (cluster != null) {
      kubectl("delete", "persistentvolume", namespace, "--wait=false");
    }
  }

  private String mounting(String volumes, String keys) {
    return job("options: {kubernetes: {volumes: [" + volumes + "]}}\n" + keys);
  }

  @Tag("slow")
  @Test
  void resultsAndInputsOnAVolumeNeedNoS3AndCanBeRetriedAndResumed() {
    String noS3 =
        "inputs: {/in/a.txt: 'file:///mnt/data/a.txt'}\noutputs: [/results/]\nresults_root: file:///mnt/data/runs\nretries: 1\n";
    user = user.without("ACCESS_KEY", "SECRET_KEY", "S3_BUCKET_NAME", "S3_ENDPOINT_URL");
    assertThat(
            user.without("TAORUN_RUNNER_IMAGE")
                .taorun("submit", mounting(CLAIM, noS3 + "command: 'true'"))
                .exits(2)
                .err())
        .contains("an image that holds it");
    assertThat(user.taorun("submit", mounting("", noS3 + "command: 'true'")).exits(2).err())
        .contains("none of the job's volumes");
    user = user.with("TAORUN_RUNNER_IMAGE", ProductImage.name());
    user.taorun("run", mounting(CLAIM, "command: echo cat >/mnt/data/a.txt")).ok();

    String id =
        user.submit(
            mounting(CLAIM, noS3),
            "--",
            "cat /in/a.txt >>/results/seen; echo training; [ $(wc -l </results/seen) -gt 1 ] || sleep 600");
    user.awaitLog(id, "training");
    evict(id, 0);
    user.taorun("wait", id).ok();
    String resumed = user.taorun("resume", id).ok().out().strip();
    user.taorun("wait", resumed).ok();

    assertThat(user.packaged().taorun("download", id, "out").exits(3).err())
        .contains("on a volume", "/mnt/data/runs/" + id);
    kubectl("create", "secret", "generic", "keys", "--from-literal", "name=dog").ok();
    String others =
        "{host_path: /var/lib/"
            + namespace
            + "/runs, mount_path: /runs, read_only: true}, {secret: keys, mount_path: /keys}";
    assertThat(
            user.taorun(
                    "run",
                    mounting(others, "node_selector: {kubernetes.io/hostname: node0}"),
                    "--",
                    "cd /runs/"
                        + resumed
                        + "; echo $(cat results/seen /keys/name) $(ls .taorun/job.json) $(touch x 2>/dev/null || echo read-only)")
                .ok()
                .commandLines())
        .containsExactly("cat cat cat dog .taorun/job.json read-only");
  }

  @Tag("slow")
  @Test
  void aSecondJobTakesItsInputsFromTheCacheUntilTheyChange() {
    put(uri("set/a.txt"), "cat");
    put(uri("set/b.txt"), "dog");
    String file =
        mounting(
            CLAIM,
            "inputs: {/data: '"
                + uri("set")
                + "'}\ninput_cache: file:///mnt/data/cache\ncommand: echo $(cat /data/*); echo spoilt >/data/a.txt");

    assertThat(user.taorun("run", file, "--nodes", "2").ok().out())
        .contains("[rank 0] catdog", "[rank 1] catdog");
    // Only a job that reads the cache, and not the bucket, can see this.
    user.taorun("run", mounting(CLAIM, "command: sed -i s/dog/hit/ /mnt/data/cache/v1/*/*")).ok();
    assertThat(user.taorun("run", file).ok().out())
        .contains("2 of 2 files from the cache", "cathit");

    put(uri("set/b.txt"), "cow");
    assertThat(user.taorun("run", file).ok().out())
        .contains("1 of 2 files from the cache", "catcow");
  }
}
