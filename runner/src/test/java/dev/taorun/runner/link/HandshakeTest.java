package dev.taorun.runner.link;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HandshakeTest {
  private static final Handshake.Caller CALLER = new Handshake.Caller(3, "call");

  private Socket follower;
  private Socket leader;

  @BeforeEach
  void connect() throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      follower = new Socket(listener.getInetAddress(), listener.getLocalPort());
      leader = listener.accept();
    }
  }

  @AfterEach
  void close() throws IOException {
    follower.close();
    leader.close();
  }

  private Future<Handshake.Caller> answerWith(String secret) {
    FutureTask<Handshake.Caller> answer =
        new FutureTask<>(
            () -> {
              try (Socket socket = leader) {
                return new Handshake(secret).answer(socket);
              }
            });
    new Thread(answer).start();
    return answer;
  }

  @Test
  void ranksWithOneSecretKnowEachOther() throws Exception {
    Future<Handshake.Caller> answer = answerWith("ours");

    new Handshake("ours").call(follower, CALLER);

    assertThat(answer.get()).isEqualTo(CALLER);
  }

  @Test
  void withDifferentSecretsBothEndsRefuse() {
    Future<Handshake.Caller> answer = answerWith("ours");

    assertThatThrownBy(() -> new Handshake("theirs").call(follower, CALLER))
        .hasMessageContaining("does not belong");
    assertThatThrownBy(answer::get).hasMessageContaining("does not belong");
  }
}
