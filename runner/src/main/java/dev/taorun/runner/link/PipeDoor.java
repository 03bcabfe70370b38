package dev.taorun.runner.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where the scripts of a rank open pipes. Bash can only make connections, so both ends of a pipe
 * connect to their own runner, on the loopback interface, and send the line {@code TOKEN RANK
 * NAME}. The token keeps out other users of a machine whose network the job shares.
 */
final class PipeDoor {
  private static final Pattern REQUEST = Pattern.compile("(\\w+) (\\d{1,9}) (\\S+)");
  private static final int MAX_REQUEST_BYTES = 256;

  private PipeDoor() {}

  static void open(Sockets sockets, Link.End end, Link.Rank rank) throws IOException {
    String token = HexFormat.of().formatHex(Handshake.challenge());
    int port =
        sockets.listen(
            new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0),
            script -> {
              Matcher request = REQUEST.matcher(firstLineOf(script));
              if (!request.matches()
                  || !MessageDigest.isEqual(
                      token.getBytes(UTF_8), request.group(1).getBytes(UTF_8))) {
                throw new IOException("the caller is not of this job");
              }
              return () ->
                  end.connect(script, Integer.parseInt(request.group(2)), request.group(3));
            });
    rank.offerPipes(port, token);
  }

  /** Reads no further than the line, since what follows belongs to the pipe. */
  private static String firstLineOf(Socket script) throws IOException {
    script.setSoTimeout((int) Handshake.PATIENCE.toMillis());
    InputStream input = script.getInputStream();
    StringBuilder line = new StringBuilder();
    for (int next = input.read();
        next >= 0 && next != '\n' && line.length() < MAX_REQUEST_BYTES;
        next = input.read()) {
      line.append((char) next);
    }
    script.setSoTimeout(0);
    return line.toString();
  }
}
