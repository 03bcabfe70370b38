package dev.taorun.it.harness;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** A real system that joins the script's cluster, and goes down with it. */
public enum Guest {
  SLURM,
  DOCKER;

  private final AtomicBoolean isUp = new AtomicBoolean();

  /** The name under which a guest's hosts can pull one of the cluster's images. */
  public static String image(String inCluster) {
    return inCluster.replace("images.test/", "images.test:5000/");
  }

  public Run script(String... arguments) {
    String script =
        Product.PROJECT
            .resolve("integration-tests/cluster/" + name().toLowerCase(Locale.ROOT))
            .toString();
    return Child.run(
        Stream.concat(Stream.of("bash", script), Stream.of(arguments)).toArray(String[]::new));
  }

  /** Starts it if need be, and gives the user the variables that this verb of its script prints. */
  public User admit(User user, String verb) {
    // Both scripts use apt, which only one process can.
    synchronized (Guest.class) {
      if (!isUp.get()) {
        script("up").ok();
        isUp.set(true);
      }
    }
    Map<String, String> variables = new HashMap<>();
    for (String line :
        Child.run(user.shell(List.of("bash", "-c", script(verb).ok().out() + "env")))
            .ok()
            .lines()) {
      String[] parts = line.split("=", 2);
      if (parts[0].matches("PATH|DOCKER_HOST|TAORUN_\\w+")) {
        variables.put(parts[0], parts[1]);
      }
    }
    return user.with(variables)
        .with("S3_BUCKET_NAME", "")
        .with("TAORUN_PLATFORM", name().toLowerCase(Locale.ROOT));
  }
}
