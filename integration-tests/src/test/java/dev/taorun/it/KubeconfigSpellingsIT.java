package dev.taorun.it;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.taorun.it.harness.OnCluster;
import dev.taorun.it.harness.Run;
import io.kubernetes.client.openapi.JSON;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each spelling must mean to taorun what it means to the real kubectl. */
class KubeconfigSpellingsIT extends OnCluster {
  private static final String PLAIN =
      """
      current-context: lab
      contexts:
      - name: lab
        context:
          cluster: lab
          user: me
          namespace: $NAMESPACE
      clusters:
      - name: lab
        cluster:
          server: $SERVER
          certificate-authority-data: $CA
      users:
      - name: me
        user:
          token: $TOKEN
      """;

  private static final String JSON =
      """
      {
      \t"current-context":\t"lab",
      \t"contexts": [{"name": "lab", "context": {"cluster": "l\\u0061b", "user": "me", "namespace": "$NAMESPACE"}}],
      \t"clusters": [{"name": "lab", "cluster": {"server": "$SERVER", "certificate-authority-data": "$CA"}}],
      \t"users": [{"name":"me","user":{"token":"$TOKEN","exec":null}}]
      }
      """;

  private record Spelling(String name, String text, Charset encoding) {
    Spelling(String name, String text) {
      this(name, text, UTF_8);
    }

    static Spelling of(String name, String plain, String changed) {
      assertThat(PLAIN).contains(plain);
      return new Spelling(name, PLAIN.replace(plain, changed));
    }
  }

  private static List<Spelling> spellings() {
    String authority = "certificate-authority-data: $CA";
    String namespace = "namespace: $NAMESPACE";
    return List.of(
        new Spelling("JSON with tabs", JSON),
        new Spelling("PowerShell's redirect", "\uFEFF" + PLAIN.replace("\n", "\r\n"), UTF_16LE),
        new Spelling("a byte order mark", "\uFEFF" + PLAIN),
        new Spelling("a second document", "%YAML 1.1\n---\n" + PLAIN + "---\ncurrent-context: x"),
        new Spelling("a repeated key", "current-context: old\n" + PLAIN),
        new Spelling("unknown tags", "extra: !!python/tuple [1]\n" + PLAIN),
        new Spelling("a date as a name", PLAIN.replace(": me", ": 2024-01-01")),
        new Spelling(
            "a merge below a key",
            "base: &base {"
                + namespace
                + "}\n"
                + PLAIN.replace(namespace, "namespace: x\n    <<: *base")),
        Spelling.of("tabs", "server: $SERVER", "server:\t$SERVER\t# the lab"),
        Spelling.of("needless escapes", ": me", ": \"it\\'s\\\tme\""),
        Spelling.of("YAML 1.1's true", authority, "insecure-skip-tls-verify: yes"),
        Spelling.of("an empty flag", authority, authority + "\n    insecure-skip-tls-verify:"),
        Spelling.of("a block of base64", "$CA", "|\n      $CA"),
        Spelling.of("Python's bytes", "$CA", "!!binary |\n      $BINARY"),
        Spelling.of("a list of bytes", "$CA", "$BYTES"),
        Spelling.of("empty values", "token:", "tokenFile: ''\n    as-groups: null\n    token:"),
        Spelling.of("a lost token file", "token:", "tokenFile: absent\n    token:"));
  }

  @Test
  void everySpellingReachesTheNamespace() throws IOException {
    String token = tokenWithRole("edit");
    String id = user.submit(job("command: 'true'"));
    String authority = admin("cluster", "certificate-authority-data");

    for (Spelling spelling : spellings()) {
      String text =
          spelling
              .text()
              .replace("$NAMESPACE", namespace)
              .replace("$SERVER", admin("cluster", "server"))
              .replace("$CA", authority)
              .replace("$BINARY", Base64.getEncoder().encodeToString(authority.getBytes(UTF_8)))
              .replace("$BYTES", Arrays.toString(Base64.getDecoder().decode(authority)))
              .replace("$TOKEN", token);
      String file =
          Files.writeString(user.home().resolve("config"), text, spelling.encoding()).toString();

      assertThat(
              kubectl(
                      "--kubeconfig",
                      file,
                      "config",
                      "view",
                      "-o",
                      "jsonpath={.contexts[0].context.namespace} {.clusters[0].cluster.server}")
                  .out())
          .as("kubectl with " + spelling.name())
          .isEqualTo(namespace + " " + admin("cluster", "server"));
      Run list =
          user.elsewhere().with("TAO_K8S_NAMESPACE", "").with("KUBECONFIG", file).taorun("list");
      assertThat(list.out()).as("%s: %s", spelling.name(), list.err()).contains(id);
    }
  }

  @Test
  void aWrongValueIsNamedByItsKeyAndNotShown() {
    assertThat(withKubeconfig(realCluster(), "token: [hunter2]").taorun("list").exits(3).err())
        .contains("users[0].user.token has the wrong kind of value")
        .doesNotContain("hunter2");
  }

  /** To ignore the groups would give the user more rights than they asked for. */
  @Test
  void groupsToActAsNeedAUserToActAs() {
    assertThat(
            withKubeconfig(realCluster(), "token: t, as-groups: [a]").taorun("list").exits(3).err())
        .contains("add 'as'");
  }
}
