package dev.taorun.runner.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Lets both ends of a new connection prove that they hold the job's secret, without sending it.
 * Each signs the other's random challenge, so a recorded exchange is of no use, and neither is
 * taking over a lost rank's address.
 */
final class Handshake {
  static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final String ALGORITHM = "HmacSHA256";
  private static final int CHALLENGE_BYTES = 16;
  private static final int PROOF_BYTES = 32;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final SecretKeySpec key;

  /**
   * Who calls rank 0, and for what.
   *
   * @param pipe the name of a pipe, or nothing for the {@link NewsLine}
   */
  record Caller(int rank, String pipe) {}

  Handshake(String secret) {
    this.key = new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM);
  }

  /** The follower's part. */
  void call(Socket socket, Caller caller) throws IOException {
    socket.setSoTimeout((int) PATIENCE.toMillis());
    DataInputStream input = new DataInputStream(socket.getInputStream());
    byte[] theirs = input.readNBytes(CHALLENGE_BYTES);
    byte[] ours = challenge();
    DataOutputStream output =
        new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    output.write(ours);
    output.writeInt(caller.rank());
    output.writeUTF(caller.pipe());
    output.write(proof("follower", theirs, ours, caller));
    output.flush();
    require(input, proof("leader", theirs, ours, caller));
    socket.setSoTimeout(0);
  }

  /** Rank 0's part. */
  Caller answer(Socket socket) throws IOException {
    socket.setSoTimeout((int) PATIENCE.toMillis());
    byte[] ours = challenge();
    socket.getOutputStream().write(ours);
    DataInputStream input = new DataInputStream(socket.getInputStream());
    byte[] theirs = input.readNBytes(CHALLENGE_BYTES);
    Caller caller = new Caller(input.readInt(), input.readUTF());
    require(input, proof("follower", ours, theirs, caller));
    socket.getOutputStream().write(proof("leader", ours, theirs, caller));
    socket.setSoTimeout(0);
    return caller;
  }

  static byte[] challenge() {
    byte[] challenge = new byte[CHALLENGE_BYTES];
    RANDOM.nextBytes(challenge);
    return challenge;
  }

  private static void require(InputStream input, byte[] proof) throws IOException {
    if (!MessageDigest.isEqual(proof, input.readNBytes(PROOF_BYTES))) {
      throw new IOException("the other end does not belong to this attempt of this job");
    }
  }

  private byte[] proof(String role, byte[] ofLeader, byte[] ofFollower, Caller caller) {
    HexFormat hex = HexFormat.of();
    String signed =
        String.join(
            " ",
            role,
            hex.formatHex(ofLeader),
            hex.formatHex(ofFollower),
            Integer.toString(caller.rank()),
            caller.pipe());
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      return mac.doFinal(signed.getBytes(UTF_8));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has " + ALGORITHM, e);
    }
  }
}
