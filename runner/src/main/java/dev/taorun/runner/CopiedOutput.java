package dev.taorun.runner;

import dev.taorun.internal.protocol.RunnerPlan;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/**
 * The note that the wrapper leaves beside a copied output. An output file that is not on a shared
 * mount is invisible to the runner, so the wrapper copies it into the scratch folder.
 *
 * @param identity the original's {@link Stamp#identity}
 * @param wasOpen whether the original was being written when it was copied
 */
record CopiedOutput(String identity, boolean wasOpen) {
  /** Reads the notes of all copied outputs, and returns them by output name. */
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
