package dev.taorun.runner;

import dev.taorun.internal.protocol.RunnerPlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * An output file that no mount covers reaches the runner as a copy. This is the note that the
 * wrapper leaves beside it.
 *
 * @param identity the original's {@link Stamp#identity}
 * @param wasOpen whether the original was being written when it was copied
 */
record CopiedOutput(String identity, boolean wasOpen) {
  /** By the outputs' names. */
  static Map<String, CopiedOutput> notesOf(RankContext context) {
    Map<String, CopiedOutput> notes = new HashMap<>();
    for (RunnerPlan.Upload output : context.plan().outputs()) {
      Path note = context.pathOf(output.place() + ".taorun-source");
      try {
        if (Files.exists(note)) {
          String[] words = Files.readString(note).strip().split(" ", -1);
          notes.put(output.output().name(), new CopiedOutput(words[0], words.length > 1));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return notes;
  }
}
