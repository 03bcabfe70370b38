package dev.taorun.spi;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.taorun.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/**
 * Reads the certificates of authorities, and makes TLS clients trust them.
 *
 * @since 0.2.0
 */
public final class Authorities {
  private static final Pattern CERTIFICATE =
      Pattern.compile("-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----");

  private Authorities() {}

  /**
   * Reads the certificates in a PEM file, and passes over whatever else it holds.
   *
   * @param setting the variable or key that names the file, which an error quotes
   */
  public static List<X509Certificate> read(String setting, String file) {
    List<X509Certificate> found = new ArrayList<>();
    try {
      CertificateFactory factory = CertificateFactory.getInstance("X.509");
      Matcher block = CERTIFICATE.matcher(Files.readString(Path.of(file), ISO_8859_1));
      while (block.find()) {
        byte[] pem = block.group().getBytes(ISO_8859_1);
        found.add((X509Certificate) factory.generateCertificate(new ByteArrayInputStream(pem)));
      }
    } catch (IOException | InvalidPathException e) {
      throw unusable(setting, file + " is not a file that can be read");
    } catch (CertificateException e) {
      throw unusable(setting, "certificate " + (found.size() + 1) + " in " + file + " is damaged");
    }
    if (found.isEmpty()) {
      throw unusable(setting, file + " holds no certificate in PEM form");
    }
    return List.copyOf(found);
  }

  /** Trusts only these authorities, or those that Java trusts if there are none. */
  public static X509TrustManager only(List<X509Certificate> authorities) {
    try {
      KeyStore store = null;
      if (!authorities.isEmpty()) {
        store = KeyStore.getInstance("JKS");
        store.load(null, null);
        for (X509Certificate authority : authorities) {
          store.setCertificateEntry("authority-" + store.size(), authority);
        }
      }
      TrustManagerFactory factory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(store);
      return (X509TrustManager) factory.getTrustManagers()[0];
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalStateException("this Java cannot check certificates", e);
    }
  }

  /** Trusts these authorities, and those that Java trusts. */
  public static X509TrustManager besideJavas(List<X509Certificate> authorities) {
    return only(
        Stream.concat(Stream.of(only(List.of()).getAcceptedIssuers()), authorities.stream())
            .toList());
  }

  private static InvalidInputException unusable(String setting, String fault) {
    return new InvalidInputException(
        setting, fault + "; name a PEM file with the certificates of the authorities to trust");
  }
}
