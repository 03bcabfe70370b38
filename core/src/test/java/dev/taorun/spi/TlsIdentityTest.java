package dev.taorun.spi;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.security.Signature;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TlsIdentityTest {
  /**
   * Client keys come in SEC1, PKCS#1 and PKCS#8 form, and a PKCS#8 header does not name the
   * algorithm.
   */
  @ParameterizedTest
  @CsvSource({
    "rsa:2048, -traditional, SHA256withRSA",
    "rsa:2048, '', SHA256withRSA",
    "ec -pkeyopt ec_paramgen_curve:P-256, -traditional, SHA256withECDSA",
    "ec -pkeyopt ec_paramgen_curve:P-384, -traditional, SHA256withECDSA",
    "ec -pkeyopt ec_paramgen_curve:P-256, '', SHA256withECDSA",
    "ed25519, '', Ed25519"
  })
  void everyFormOfKeySignsForItsCertificate(
      String key, String form, String algorithm, @TempDir Path folder) throws Exception {
    String script =
        "openssl req -x509 -newkey %s -nodes -subj /CN=me -keyout made -out crt && openssl pkey -in made %s -out key"
            .formatted(key, form);
    assertThat(new ProcessBuilder("sh", "-c", script).directory(folder.toFile()).start().waitFor())
        .isZero();

    TlsIdentity parsed =
        TlsIdentity.parse(
            Files.readAllBytes(folder.resolve("crt")), Files.readAllBytes(folder.resolve("key")));

    Signature signature = Signature.getInstance(algorithm);
    signature.initSign(parsed.key());
    signature.update((byte) 1);
    byte[] signed = signature.sign();
    signature.initVerify(parsed.chain().get(0).getPublicKey());
    signature.update((byte) 1);
    assertThat(signature.verify(signed)).isTrue();
  }
}
