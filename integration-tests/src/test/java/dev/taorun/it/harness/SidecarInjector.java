package dev.taorun.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Base64;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/**
 * An admission webhook that puts a container in front of the others in every pod of a test's
 * namespace, as a service mesh does. The container never exits, and ignores SIGTERM.
 */
public final class SidecarInjector implements AutoCloseable {
  private static final String PASSWORD = "unimportant";

  private final OnCluster test;
  private final HttpsServer server;

  /** Returns once the API server calls the webhook. */
  SidecarInjector(OnCluster test) throws IOException, GeneralSecurityException {
    this.test = test;
    KeyStore identity = newIdentity(test.user.home().resolve("injector.p12"));
    server = HttpsServer.create(new InetSocketAddress(ScriptCluster.TESTS_ADDRESS, 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(presenting(identity)));
    server.createContext("/", this::inject);
    server.start();
    register(identity.getCertificate("injector").getEncoded());
  }

  @Override
  public void close() {
    test.kubectl("delete", "mutatingwebhookconfiguration", test.namespace);
    server.stop(0);
  }

  private void register(byte[] certificate) {
    String pem =
        "-----BEGIN CERTIFICATE-----\n%s\n-----END CERTIFICATE-----\n"
            .formatted(Base64.getMimeEncoder().encodeToString(certificate));
    test.create(
        """
        apiVersion: admissionregistration.k8s.io/v1
        kind: MutatingWebhookConfiguration
        metadata: {name: %1$s}
        webhooks:
          - name: injector.taorun.test
            admissionReviewVersions: [v1]
            sideEffects: None
            timeoutSeconds: 30
            namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %1$s}}
            clientConfig: {url: 'https://%2$s:%3$d', caBundle: %4$s}
            rules: [{apiGroups: [''], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
        """
            .formatted(
                test.namespace,
                ScriptCluster.TESTS_ADDRESS,
                server.getAddress().getPort(),
                base64(pem)));
    Patiently.until(
        () ->
            assertThat(
                    test.kubectl("run", "trial", "--image", test.base, "--dry-run=server", "-oyaml")
                        .ok()
                        .out())
                .contains("name: guest"));
  }

  private void inject(HttpExchange exchange) throws IOException {
    try (exchange) {
      String patch =
          """
          [{"op": "add", "path": "/spec/containers/0", "value": {"name": "guest", "image": "%s",
            "command": ["sleep", "86400"], "resources": {"limits": {"cpu": "100m", "memory": "32Mi"}}}}]"""
              .formatted(test.base);
      String reply =
          """
          {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
           "response": {"uid": %s, "allowed": true, "patchType": "JSONPatch", "patch": "%s"}}"""
              .formatted(
                  new ObjectMapper().readTree(exchange.getRequestBody()).at("/request/uid"),
                  base64(patch));
      exchange.getResponseHeaders().set("Content-Type", "application/json");
      exchange.sendResponseHeaders(200, 0);
      exchange.getResponseBody().write(reply.getBytes(UTF_8));
    }
  }

  private static KeyStore newIdentity(Path file) throws IOException, GeneralSecurityException {
    Child.run(
            Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
            "-genkeypair",
            "-alias",
            "injector",
            "-keyalg",
            "EC",
            "-dname",
            "CN=injector",
            "-ext",
            "san=ip:" + ScriptCluster.TESTS_ADDRESS,
            "-keystore",
            file.toString(),
            "-storepass",
            PASSWORD)
        .ok();
    return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
  }

  private static SSLContext presenting(KeyStore identity) throws GeneralSecurityException {
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(identity, PASSWORD.toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), null, null);
    return context;
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
