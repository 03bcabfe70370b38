package dev.taorun.platform.kubernetes.manifest;

import dev.taorun.model.JobId;
import dev.taorun.spi.Bash;
import io.kubernetes.client.openapi.models.V1Service;
import io.kubernetes.client.openapi.models.V1ServicePort;
import io.kubernetes.client.openapi.models.V1ServiceSpec;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The Service that gives each rank a DNS name, and the wait until those names exist. */
final class HeadlessService {
  /** Nothing listens on these ports. Their names are for {@code peer-barrier.sh} to look up. */
  private static final int PROBE_PORTS = 32;

  private static final int FIRST_PROBE_PORT = 47000;

  private static final String BARRIER =
      Bash.script(HeadlessService.class.getResourceAsStream("peer-barrier.sh"));

  private HeadlessService() {}

  static V1Service of(JobId id) {
    List<V1ServicePort> ports =
        IntStream.range(0, PROBE_PORTS)
            .mapToObj(n -> new V1ServicePort().name("p" + n).port(FIRST_PROBE_PORT + n))
            .toList();
    V1ServiceSpec spec =
        new V1ServiceSpec()
            .clusterIP("None")
            .publishNotReadyAddresses(true)
            .selector(Map.of(Marks.JOB_NAME_LABEL, id.value()))
            .ports(ports);
    return new V1Service().apiVersion("v1").kind("Service").spec(spec);
  }

  static String peerBarrier(JobId id, int nodes) {
    return "service=" + id + " ports=" + PROBE_PORTS + " nodes=" + nodes + "\n" + BARRIER;
  }
}
