package dev.taorun.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A certificate chain and its private key. */
public record TlsIdentity(List<X509Certificate> chain, PrivateKey key) {
  private static final Pattern KEY_BLOCK =
      Pattern.compile("-----BEGIN ([A-Z ]*)PRIVATE KEY-----([^-]+)-----END");
  private static final int SEQUENCE = 0x30;
  private static final int OCTET_STRING = 0x04;
  private static final byte[] VERSION_ZERO = {0x02, 0x01, 0x00};

  /**
   * Reads a key in PKCS#8, PKCS#1 or SEC1 form. The algorithm is taken from the certificate,
   * because a PEM header may not name it. BouncyCastle could do this too, but loading it would add
   * half a second to every run.
   */
  public static TlsIdentity parse(byte[] certificatePem, byte[] keyPem) throws IOException {
    List<X509Certificate> chain = certificates(certificatePem);
    Matcher block = KEY_BLOCK.matcher(new String(keyPem, UTF_8));
    if (!block.find() || block.group(1).startsWith("ENCRYPTED")) {
      throw new IOException("the key is not an unencrypted PEM private key");
    }
    PublicKey publicKey = chain.get(0).getPublicKey();
    try {
      byte[] der = Base64.getMimeDecoder().decode(block.group(2));
      KeyFactory keys = KeyFactory.getInstance(publicKey.getAlgorithm());
      return new TlsIdentity(
          chain,
          keys.generatePrivate(
              new PKCS8EncodedKeySpec(isPkcs8(der) ? der : asPkcs8(der, publicKey))));
    } catch (GeneralSecurityException | IllegalArgumentException | IndexOutOfBoundsException e) {
      throw new IOException(
          "the key is damaged, or is not the certificate's " + publicKey.getAlgorithm() + " key",
          e);
    }
  }

  public static List<X509Certificate> certificates(byte[] pem) throws IOException {
    try {
      List<X509Certificate> found =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(pem))
              .stream()
              .map(X509Certificate.class::cast)
              .toList();
      if (found.isEmpty()) {
        throw new IOException("a certificate is empty");
      }
      return found;
    } catch (CertificateException e) {
      throw new IOException("a certificate is not in PEM form", e);
    }
  }

  /**
   * PKCS#8 is the only form in which the version is followed by a sequence, which names the
   * algorithm.
   */
  private static boolean isPkcs8(byte[] der) {
    return der[contentStart(der, 0) + VERSION_ZERO.length] == SEQUENCE;
  }

  private static byte[] asPkcs8(byte[] bareKey, PublicKey publicKey) {
    byte[] keyInfo = publicKey.getEncoded();
    int start = contentStart(keyInfo, 0);
    // An algorithm identifier is short enough for its length to be one byte.
    byte[] algorithm = Arrays.copyOfRange(keyInfo, start, start + 2 + keyInfo[start + 1]);
    return element(SEQUENCE, VERSION_ZERO, algorithm, element(OCTET_STRING, bareKey));
  }

  private static int contentStart(byte[] der, int element) {
    int length = der[element + 1] & 0xFF;
    return element + 2 + (length < 0x80 ? 0 : length - 0x80);
  }

  private static byte[] element(int tag, byte[]... parts) {
    int length = Stream.of(parts).mapToInt(part -> part.length).sum();
    ByteArrayOutputStream der = new ByteArrayOutputStream();
    der.write(tag);
    if (length > 0xFF) {
      der.write(0x82);
      der.write(length >> 8);
    } else if (length >= 0x80) {
      der.write(0x81);
    }
    der.write(length);
    Stream.of(parts).forEach(der::writeBytes);
    return der.toByteArray();
  }

  @Override
  public String toString() {
    return "TlsIdentity[" + chain.get(0).getSubjectX500Principal() + "]";
  }
}
