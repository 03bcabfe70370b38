import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/**
 * Data-parallel linear regression. Each rank has its own share of the data; after every step the
 * ranks average their gradients through rank 0, so that all of them hold the same weights.
 */
public final class Train {
  private static final double[] TRUE_WEIGHTS = {2.0, -3.0, 0.5};
  private static final int SAMPLES_PER_RANK = 256;
  private static final int EPOCHS = 40;
  private static final double LEARNING_RATE = 0.1;
  private static final int CONNECT_ATTEMPTS = 600;

  private record Sample(double[] features, double label) {}

  private Train() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    int rank = Integer.parseInt(System.getenv("NODE_RANK"));
    int nodes = Integer.parseInt(System.getenv("NNODES"));
    InetAddress master = InetAddress.getByName(System.getenv("MASTER_ADDR"));
    int port = Integer.parseInt(System.getenv("MASTER_PORT"));
    List<Socket> peers = rank == 0 ? accept(master, port, nodes - 1) : connect(master, port);

    List<Sample> shard = shard(new Random(rank));
    double[] weights = new double[TRUE_WEIGHTS.length];
    for (int epoch = 1; epoch <= EPOCHS; epoch++) {
      double[] step = gradientAndLoss(weights, shard);
      double[] mean = rank == 0 ? averageForAll(step, peers) : averageAtMaster(step, peers.get(0));
      for (int i = 0; i < weights.length; i++) {
        weights[i] -= LEARNING_RATE * mean[i];
      }
      if (rank == 0 && (epoch == 1 || epoch % 10 == 0)) {
        System.out.printf(
            Locale.ROOT, "epoch %d/%d loss %.4f%n", epoch, EPOCHS, mean[weights.length]);
      }
    }
    System.out.println("weights " + Arrays.toString(weights));
  }

  private static List<Sample> shard(Random random) {
    List<Sample> samples = new ArrayList<>();
    for (int i = 0; i < SAMPLES_PER_RANK; i++) {
      double[] features = new double[TRUE_WEIGHTS.length];
      Arrays.setAll(features, unused -> random.nextGaussian());
      samples.add(new Sample(features, dot(TRUE_WEIGHTS, features) + 0.1 * random.nextGaussian()));
    }
    return samples;
  }

  /** The gradient of the mean squared error, followed by that error. */
  private static double[] gradientAndLoss(double[] weights, List<Sample> samples) {
    double[] result = new double[weights.length + 1];
    for (Sample sample : samples) {
      double error = dot(weights, sample.features()) - sample.label();
      for (int i = 0; i < weights.length; i++) {
        result[i] += 2 * error * sample.features()[i] / samples.size();
      }
      result[weights.length] += error * error / samples.size();
    }
    return result;
  }

  private static double dot(double[] left, double[] right) {
    double sum = 0;
    for (int i = 0; i < left.length; i++) {
      sum += left[i] * right[i];
    }
    return sum;
  }

  private static double[] averageForAll(double[] own, List<Socket> workers) throws IOException {
    double[] mean = own.clone();
    for (Socket worker : workers) {
      double[] theirs = receive(worker, own.length);
      Arrays.setAll(mean, i -> mean[i] + theirs[i]);
    }
    Arrays.setAll(mean, i -> mean[i] / (workers.size() + 1));
    for (Socket worker : workers) {
      send(worker, mean);
    }
    return mean;
  }

  private static double[] averageAtMaster(double[] own, Socket master) throws IOException {
    send(master, own);
    return receive(master, own.length);
  }

  private static void send(Socket peer, double[] values) throws IOException {
    peer.setTcpNoDelay(true);
    DataOutputStream output = new DataOutputStream(peer.getOutputStream());
    for (double value : values) {
      output.writeDouble(value);
    }
  }

  private static double[] receive(Socket peer, int count) throws IOException {
    DataInputStream input = new DataInputStream(peer.getInputStream());
    double[] values = new double[count];
    for (int i = 0; i < count; i++) {
      values[i] = input.readDouble();
    }
    return values;
  }

  private static List<Socket> accept(InetAddress address, int port, int count) throws IOException {
    List<Socket> workers = new ArrayList<>();
    try (ServerSocket server = new ServerSocket(port, count, address)) {
      while (workers.size() < count) {
        workers.add(server.accept());
      }
    }
    return workers;
  }

  /** Rank 0 may not be listening yet. */
  private static List<Socket> connect(InetAddress master, int port)
      throws IOException, InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try {
        return List.of(new Socket(master, port));
      } catch (ConnectException e) {
        if (attempt == CONNECT_ATTEMPTS) {
          throw e;
        }
        Thread.sleep(100);
      }
    }
  }
}
