package dev.taorun.runner.link;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/** Rank 0's end of the link. It sums up the ranks' news, and pairs the ends of pipes. */
final class Leader implements Link.End {
  private final Link.Terms terms;
  private final Link.Rank rank;
  private final Sockets sockets;
  private final Map<Integer, NewsLine> lines = new ConcurrentHashMap<>();
  private final NavigableMap<Integer, News> heard = new ConcurrentSkipListMap<>();
  private final Map<PipeEnd, Deque<Socket>> unpaired = new HashMap<>();
  private OptionalInt leaving = OptionalInt.empty();

  private record PipeEnd(int follower, String name, boolean isOnLeader) {
    PipeEnd opposite() {
      return new PipeEnd(follower, name, !isOnLeader);
    }
  }

  private Leader(Link.Terms terms, Link.Rank rank, Sockets sockets) {
    this.terms = terms;
    this.rank = rank;
    this.sockets = sockets;
  }

  static Leader listen(Link.Terms terms, Link.Rank rank, Sockets sockets) throws IOException {
    Leader leader = new Leader(terms, rank, sockets);
    Handshake handshake = new Handshake(terms.secret());
    InetSocketAddress address =
        terms.leader().equals("127.0.0.1")
            ? new InetSocketAddress(terms.leader(), terms.port())
            : new InetSocketAddress(terms.port());
    sockets.listen(
        address,
        socket -> {
          Handshake.Caller caller = handshake.answer(socket);
          return caller.pipe().isEmpty()
              ? () -> leader.follow(caller.rank(), new NewsLine(socket))
              : () -> leader.pair(new PipeEnd(caller.rank(), caller.pipe(), false), socket);
        });
    return leader;
  }

  private void follow(int follower, NewsLine line) throws IOException {
    lines.put(follower, line);
    try {
      line.listen(news -> heard.put(follower, news));
    } finally {
      lines.remove(follower, line);
    }
  }

  @Override
  public void update() {
    if (leaving.isEmpty()) {
      leaving =
          rank.isLeaving()
              ? OptionalInt.of(0)
              : heard.values().stream().flatMapToInt(news -> news.leaving().stream()).findFirst();
    }
    // Nobody waits for a rank whose connection is lost.
    boolean drained =
        rank.isDrained()
            && heard.entrySet().stream()
                .allMatch(last -> last.getValue().drained() || !lines.containsKey(last.getKey()));
    News news = new News(addresses(), leaving, drained, rank.hasSucceeded());
    lines.values().forEach(line -> line.tell(news));
    rank.hear(news);
  }

  private List<String> addresses() {
    if (heard.size() < terms.ranks() - 1) {
      return List.of();
    }
    return heard.isEmpty()
        ? List.of(terms.leader())
        : Stream.concat(
                Stream.of(heard.firstEntry().getValue().addresses().get(0)),
                heard.values().stream().map(news -> news.addresses().get(1)))
            .toList();
  }

  @Override
  public void connect(Socket script, int peer, String name) {
    pair(new PipeEnd(peer, name, true), script);
  }

  /**
   * Whichever end comes first waits for the other. Ends with the same name are paired in the order
   * of their coming.
   */
  private synchronized void pair(PipeEnd end, Socket socket) {
    Deque<Socket> waiting = unpaired.get(end.opposite());
    if (waiting == null) {
      unpaired.computeIfAbsent(end, unused -> new ArrayDeque<>()).add(socket);
      return;
    }
    sockets.splice(waiting.remove(), socket);
    if (waiting.isEmpty()) {
      unpaired.remove(end.opposite());
    }
  }
}
