package dev.taorun.runner.link;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;

/**
 * The whole state that one end of the link knows, so that nothing is lost with a connection. A
 * follower tells its own, and rank 0 tells that of the job.
 *
 * @param addresses from a follower, rank 0's and its own; from rank 0, those of all ranks once all
 *     are ready
 * @param leaving the first rank that is being stopped
 * @param drained whether no training process is left
 * @param succeeded whether the sender's command has succeeded
 */
public record News(
    List<String> addresses, OptionalInt leaving, boolean drained, boolean succeeded) {
  void writeTo(DataOutputStream output) throws IOException {
    output.writeInt(addresses.size());
    for (String address : addresses) {
      output.writeUTF(address);
    }
    output.writeInt(leaving.orElse(-1));
    output.writeBoolean(drained);
    output.writeBoolean(succeeded);
    output.flush();
  }

  static News readFrom(DataInputStream input) throws IOException {
    List<String> addresses = new ArrayList<>();
    for (int left = input.readInt(); left > 0; left--) {
      addresses.add(input.readUTF());
    }
    int leaving = input.readInt();
    return new News(
        List.copyOf(addresses),
        leaving < 0 ? OptionalInt.empty() : OptionalInt.of(leaving),
        input.readBoolean(),
        input.readBoolean());
  }
}
