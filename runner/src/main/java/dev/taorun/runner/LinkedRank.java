package dev.taorun.runner;

import static java.util.Objects.requireNonNull;

import dev.taorun.TaorunException;
import dev.taorun.internal.protocol.RunnerProgram;
import dev.taorun.runner.link.Link;
import dev.taorun.runner.link.News;
import dev.taorun.spi.Deadline;
import dev.taorun.spi.IoErrors;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Joins a {@link Link} to the wrapper's files; see {@code wrapper-link.sh}. */
final class LinkedRank implements Link.Rank, AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(10);

  private final RankContext context;
  private final Control control;
  private final Attempts attempts;
  private Optional<Link> link = Optional.empty();
  private boolean knowsOfLeaving;
  private boolean closed;

  LinkedRank(RankContext context, Attempts attempts) {
    this.context = context;
    this.control = context.control();
    this.attempts = attempts;
  }

  /**
   * Opens the link once the wrapper asks for it. Rank 0's name is not looked up earlier, since DNS
   * would remember a miss.
   */
  void openWhenReady(int port) {
    while (!control.read("link").endsWith("\n")) {
      if (!Deadline.sleep(POLL)) {
        return;
      }
    }
    // A rank that still lives in a lost attempt must not join the next one.
    int attempt = context.plan().group().isPresent() ? control.attempt().orElseThrow() : 0;
    RankContext seated = context.seated();
    String secret =
        requireNonNull(System.getenv(RunnerProgram.LINK_SECRET_VARIABLE)) + "/" + attempt;
    open(
        new Link.Terms(
            seated.rank(),
            seated.outputRules().ranks(),
            control.read("link").strip(),
            port,
            secret));
  }

  private synchronized void open(Link.Terms terms) {
    try {
      link = closed ? Optional.empty() : Optional.of(new Link(terms, this));
    } catch (IOException e) {
      control.crash(
          new TaorunException(
              "cannot listen on port "
                  + terms.port()
                  + " for the other ranks: "
                  + IoErrors.describe(e)));
    }
  }

  @Override
  public boolean isLeaving() {
    return control.exists("leaving");
  }

  @Override
  public boolean isDrained() {
    return control.exists("drained") || control.hasEnded();
  }

  @Override
  public boolean hasSucceeded() {
    return control.exit().filter(exit -> exit.code() == 0).isPresent();
  }

  @Override
  public void offerPipes(int port, String token) {
    control.publish("pipes", port + " " + token + "\n");
  }

  /**
   * The lock holds the news back until the link is fully open, so that no command starts without
   * its pipes.
   */
  @Override
  public synchronized void hear(News news) {
    if (!news.addresses().isEmpty()) {
      publishOnce("addresses", String.join("\n", news.addresses()) + "\n");
    }
    if (news.leaving().isPresent() && !knowsOfLeaving) {
      knowsOfLeaving = true;
      attempts.peerIsStopping("rank " + news.leaving().getAsInt() + " was told to stop");
    }
    if (news.drained()) {
      publishOnce("all-drained", "");
    }
    if (news.succeeded()) {
      publishOnce("dismissed", "");
    }
  }

  @Override
  public void loseLeader(String why) {
    if (control.isRunning() && !control.exists("dismissed")) {
      control.halt(why);
    }
  }

  private void publishOnce(String name, String text) {
    if (!control.exists(name)) {
      control.publish(name, text);
    }
  }

  @Override
  public void close() {
    detach().ifPresent(Link::close);
  }

  /** The link is closed outside the lock, since its threads may be waiting for that. */
  private synchronized Optional<Link> detach() {
    closed = true;
    return link;
  }
}
