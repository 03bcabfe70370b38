package dev.taorun.benchmarks;

import dev.taorun.spi.Deadline;
import dev.taorun.spi.Parallel;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Makes a nearby server seem as far away, and each connection to it as narrow, as Amazon's S3. */
public final class Relay {
  private static final Duration ROUND_TRIP = Duration.ofMillis(20);
  private static final long BYTES_PER_SECOND = 80_000_000;
  private static final int CHUNK_BYTES = 256 << 10;

  /** These hold several times what is under way at full speed. */
  private static final int CHUNKS_UNDER_WAY = 16;

  private static final int BACKLOG = 1024;

  /** Bytes that were read, and when they reach the other end. No bytes mean the end. */
  private record Chunk(ByteBuffer bytes, long dueNanos) {}

  private Relay() {}

  /** The arguments are the address of both sides, the port to listen on, and the server's port. */
  public static void main(String[] args) throws IOException {
    InetSocketAddress server = new InetSocketAddress(args[0], Integer.parseInt(args[2]));
    try (ServerSocketChannel door = ServerSocketChannel.open()) {
      door.bind(new InetSocketAddress(args[0], Integer.parseInt(args[1])), BACKLOG);
      while (door.isOpen()) {
        SocketChannel client = door.accept();
        Parallel.daemon("connection", () -> serve(client, server));
      }
    }
  }

  private static void serve(SocketChannel client, InetSocketAddress address) {
    // TCP's own handshake takes one round trip.
    Deadline.sleep(ROUND_TRIP);
    try (client;
        SocketChannel server = SocketChannel.open(address)) {
      client.setOption(StandardSocketOptions.TCP_NODELAY, true);
      server.setOption(StandardSocketOptions.TCP_NODELAY, true);
      Parallel.forEach(
          List.of(List.of(client, server), List.of(server, client)),
          2,
          ends -> carry(ends.get(0), ends.get(1)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void carry(SocketChannel from, SocketChannel to) {
    BlockingQueue<Chunk> underWay = new LinkedBlockingQueue<>(CHUNKS_UNDER_WAY);
    BlockingQueue<ByteBuffer> spare = new LinkedBlockingQueue<>();
    Thread reader = Parallel.daemon("reader", () -> read(from, underWay, spare));
    try {
      for (Chunk chunk = underWay.take(); chunk.bytes().hasRemaining(); chunk = underWay.take()) {
        while (System.nanoTime() < chunk.dueNanos()) {
          LockSupport.parkNanos(chunk.dueNanos() - System.nanoTime());
        }
        to.write(chunk.bytes());
        spare.add(chunk.bytes().clear());
      }
      to.shutdownOutput();
    } catch (IOException | InterruptedException e) {
      // One side has hung up. Interrupting the reader closes the other.
      reader.interrupt();
    }
  }

  private static void read(
      SocketChannel from, BlockingQueue<Chunk> underWay, BlockingQueue<ByteBuffer> spare) {
    long lineIsFree = System.nanoTime();
    try {
      int count;
      do {
        ByteBuffer bytes =
            Optional.ofNullable(spare.poll())
                .orElseGet(() -> ByteBuffer.allocateDirect(CHUNK_BYTES));
        count = readSome(from, bytes);
        lineIsFree =
            Math.max(lineIsFree, System.nanoTime())
                + TimeUnit.SECONDS.toNanos(count) / BYTES_PER_SECOND;
        underWay.put(new Chunk(bytes.flip(), lineIsFree + ROUND_TRIP.toNanos() / 2));
      } while (count > 0);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns 0 once the connection has ended, in whatever way. */
  private static int readSome(SocketChannel from, ByteBuffer bytes) {
    try {
      return Math.max(0, from.read(bytes));
    } catch (IOException e) {
      return 0;
    }
  }
}
