package example.embed;

import dev.taorun.Taorun;
import dev.taorun.model.JobId;
import dev.taorun.model.JobSpec;
import dev.taorun.model.JobStatus;
import dev.taorun.model.LogQuery;

/** Runs a command on two nodes, prints its log, and says why it failed if it did. */
public final class Main {
  private Main() {}

  /** The arguments are the image and the command. */
  public static void main(String[] args) throws InterruptedException {
    if (args.length != 2) {
      throw new IllegalArgumentException("give an image and a command");
    }
    try (Taorun taorun = Taorun.builder().build()) {
      JobId id =
          taorun.submit(
              JobSpec.builder()
                  .name("embedded")
                  .image(args[0])
                  .command(args[1])
                  .numNodes(2)
                  .build());
      JobStatus end = taorun.follow(id, LogQuery.all(), System.out::println, status -> {});
      System.out.println(end);
      taorun.failureAnalysis(id).ifPresent(System.out::println);
    }
  }
}
