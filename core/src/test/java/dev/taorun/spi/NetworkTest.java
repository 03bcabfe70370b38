package dev.taorun.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.taorun.InvalidInputException;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.CertificateEncodingException;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NetworkTest {
  private static final String PROXY = "http://proxy.test:3128";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "https://s3.corp.test      | other.test         | true",
        "https://s3.corp.test      | .corp.test         | false",
        "https://s3.corp.test      | a.test, CORP.test  | false",
        "https://s3.corp.test      | *.corp.test        | false",
        "https://s3.corp.test      | *                  | false",
        "https://s3.notcorp.test   | corp.test          | true",
        "https://s3.corp.test:9000 | corp.test:9000     | false",
        "https://s3.corp.test      | corp.test:9000     | true",
        "http://s3.corp.test       | corp.test:80       | false",
        "https://10.1.2.3:9000     | 10.0.0.0/8         | false",
        "https://11.1.2.3:9000     | 10.0.0.0/8         | true",
        "https://10.1.2.3          | 10.0.0.0/33        | true",
        "https://10.1.2.3          | ::/0               | true",
        "https://[fd00::1]:9000    | fd00::/8           | false",
        "https://[fe00::1]:9000    | fd00::/8           | true",
        "https://[fd00::1]         | fd00:0::1          | false",
        "https://[fd00::1]:9000    | [fd00::1]:9000     | false",
        "https://cafe              | face, 0.0.0.0/0    | true",
        "https://localhost:9000    | other.test         | false",
        "https://127.corp.test     | other.test         | true",
      })
  void theExceptionsAreReadAsKubectlReadsThem(URI server, String exceptions, boolean proxied) {
    Network network =
        Network.of(Map.of("https_proxy", PROXY, "HTTP_PROXY", PROXY, "no_proxy", exceptions));

    assertThat(network.proxyFor(server).isPresent()).isEqualTo(proxied);
  }

  @Test
  void aPasswordIsPercentDecoded() throws IOException {
    assertThat(Proxies.loginOf(Proxies.parse("me:p%40ss:+@proxy.test")).orElseThrow().getPassword())
        .containsExactly("p@ss:+".toCharArray());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://me:hunter2 @proxy.test",
        "http://me:hunter2@x@proxy.test",
        "socks5://me:hunter2@proxy.test",
        "ftp://me:hunter2@proxy.test"
      })
  void anUnusableProxyIsNamedByItsVariableAndNeverQuoted(String url) {
    Network network = Network.of(Map.of("HTTPS_PROXY", url));

    assertThatThrownBy(() -> network.proxyFor(URI.create("https://store.test")))
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContainingAll("HTTPS_PROXY", "http://HOST:PORT")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  @Test
  void theAuthoritiesAreReadFromAmongOtherText(@TempDir Path folder)
      throws IOException, CertificateEncodingException {
    X509Certificate known = Authorities.only(List.of()).getAcceptedIssuers()[0];
    String block =
        "-----BEGIN CERTIFICATE-----\r\n%s\r\n-----END CERTIFICATE-----\r\n"
            .formatted(Base64.getMimeEncoder().encodeToString(known.getEncoded()));
    Path file = folder.resolve("bundle.pem");
    Network network = Network.of(Map.of("SSL_CERT_FILE", file.toString()));

    assertThatThrownBy(network::authorities).hasMessageContainingAll("SSL_CERT_FILE", "be read");
    Files.writeString(file, "no certificate");
    assertThatThrownBy(network::authorities).hasMessageContaining("holds no certificate");
    Files.writeString(file, "# Főtanúsítvány\n" + block + "-----BEGIN X509 CRL-----\nAAAA\n");
    assertThat(network.authorities()).containsExactly(known);
    Files.writeString(file, block + block.replace("MII", "AAA"));
    assertThatThrownBy(network::authorities).hasMessageContaining("certificate 2 in");
  }
}
