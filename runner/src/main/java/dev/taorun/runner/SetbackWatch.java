package dev.taorun.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.internal.protocol.Inventory;
import dev.taorun.internal.protocol.LostAttemptRecord;
import dev.taorun.internal.protocol.ResultsLayout;
import dev.taorun.model.Location;
import dev.taorun.model.LostAttempt;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.Optional;

/**
 * Warns the user when a retry or a resume trains from the start again. The warning goes to the log,
 * and to a record that the job's status shows.
 */
final class SetbackWatch {
  private static final int LOG_HEAD_BYTES = 256 << 10;

  private final RankContext context;
  private final ResultsLayout layout;
  private Optional<Setbacks> setbacks = Optional.empty();
  private boolean told;

  SetbackWatch(RankContext context, ResultsLayout layout) {
    this.context = context;
    this.layout = layout;
  }

  void check(Inventory stored) {
    if (told || (layout.attempt() == 1 && context.plan().resumeFrom().isEmpty())) {
      return;
    }
    if (setbacks.isEmpty()) {
      setbacks = Optional.of(new Setbacks(context.control().restored(), firstLog()));
    }
    setbacks
        .get()
        .in(stored, ownLog())
        .ifPresent(
            why -> {
              context
                  .stores()
                  .write(
                      layout.setback(),
                      LostAttemptRecord.encode(new LostAttempt(layout.attempt(), why)));
              context.say(why);
              told = true;
            });
  }

  /**
   * Returns the start of the log of the very first attempt, which belongs to the oldest job if this
   * job resumes others.
   */
  private String firstLog() {
    Location segment =
        context.plan().resumeFrom().stream()
            .findFirst()
            .map(ResultsLayout::new)
            .orElse(layout.inAttempt(1))
            .logSegment(0, 0);
    return context
        .stores()
        .of(segment)
        .stat(segment)
        .map(object -> new String(context.stores().readUpTo(object, LOG_HEAD_BYTES), UTF_8))
        .orElse("");
  }

  private String ownLog() {
    try (InputStream log = Files.newInputStream(context.control().log())) {
      return new String(log.readNBytes(LOG_HEAD_BYTES), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
