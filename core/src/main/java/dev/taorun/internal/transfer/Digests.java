package dev.taorun.internal.transfer;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Computes the SHA-256 digests by which content that jobs share is named. */
public final class Digests {
  private Digests() {}

  public static String sha256(Path file) throws IOException {
    try (DigestInputStream input = new DigestInputStream(Files.newInputStream(file), newDigest())) {
      input.transferTo(OutputStream.nullOutputStream());
      return HexFormat.of().formatHex(input.getMessageDigest().digest());
    }
  }

  public static String sha256(String text) {
    return HexFormat.of().formatHex(newDigest().digest(text.getBytes(UTF_8)));
  }

  private static MessageDigest newDigest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every Java has SHA-256", e);
    }
  }
}
