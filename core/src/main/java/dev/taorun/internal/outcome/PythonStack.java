package dev.taorun.internal.outcome;

import dev.taorun.model.LogLine;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The stack of one thread, as Python's faulthandler prints it.
 *
 * @param frames the innermost first, and at least one
 */
record PythonStack(List<Frame> frames) {
  private static final int MAX_FRAMES_SHOWN = 20;
  private static final Pattern FRAME = Pattern.compile("File \"(.+)\", line (\\d+) in (.+)");
  private static final Pattern LIBRARY = Pattern.compile("-packages/|/lib/python3|^<frozen");

  /** A thread that has one of these frames is a launcher, a helper or a background thread. */
  private static final Pattern NOT_A_WORKER =
      Pattern.compile(
          String.join(
              "|",
              "/threading\\.py in _bootstrap",
              "torch/distributed/(run|launch|launcher/api|elastic/agent/.*)\\.py",
              "torch/multiprocessing/spawn\\.py in join",
              "deepspeed/launcher/|accelerate/commands/",
              "nvidia_tao_\\w+/.*entrypoint.* in launch",
              "torch/utils/data/_utils/worker\\.py",
              "multiprocessing/resource_tracker\\.py|multiprocessing/pool\\.py in worker",
              "concurrent/futures/process\\.py in _process_worker",
              "_inductor/compile_worker/|wandb/sdk/service/"));

  /**
   * Where a thread stands while it waits for its peers. NCCL's collectives return at once, so the
   * wait may come later, in the backward pass or in a call that waits for the GPU.
   */
  private static final Pattern WAITS_FOR_PEERS =
      Pattern.compile("torch/(distributed|autograd|cuda)/|torch/nn/parallel/|deepspeed/comm/");

  record Frame(String file, String line, String function) {
    boolean matches(Pattern pattern) {
      return pattern.matcher(file + " in " + function).find();
    }

    String place() {
      return "%s (%s, line %s)".formatted(function, file, line);
    }
  }

  /** The main threads of the processes that train. */
  static List<PythonStack> ofWorkers(List<String> dump) {
    List<List<Frame>> threads = new ArrayList<>();
    for (String line : dump) {
      Matcher frame = FRAME.matcher(line);
      if (line.contains("(most recent call first)")) {
        threads.add(new ArrayList<>());
      } else if (!threads.isEmpty() && frame.find()) {
        threads
            .get(threads.size() - 1)
            .add(new Frame(frame.group(1), frame.group(2), frame.group(3)));
      }
    }
    return threads.stream()
        .filter(frames -> !frames.isEmpty())
        .filter(frames -> frames.stream().noneMatch(frame -> frame.matches(NOT_A_WORKER)))
        .map(PythonStack::new)
        .toList();
  }

  boolean waitsForPeers() {
    return frames.get(0).matches(WAITS_FOR_PEERS);
  }

  /**
   * Equal for stacks in the same place. Folders are left out, since each rank may have the code in
   * one of its own.
   */
  String spot() {
    return place().replaceAll("\\([^(]*/", "(");
  }

  /** Such as {@code in select (selectors.py, line 415), called from main (train.py, line 19)}. */
  String place() {
    Frame innermost = frames.get(0);
    Optional<Frame> ofUser = frames.stream().filter(frame -> !frame.matches(LIBRARY)).findFirst();
    boolean loading = frames.stream().anyMatch(frame -> frame.file().endsWith("/dataloader.py"));
    return (loading ? "in its data loader, " : "")
        + "in "
        + innermost.place()
        + ofUser
            .filter(frame -> !frame.equals(innermost))
            .map(frame -> ", called from " + frame.place())
            .orElse("");
  }

  List<LogLine> evidence(int rank) {
    return frames.stream()
        .limit(MAX_FRAMES_SHOWN)
        .map(at -> "  File \"%s\", line %s in %s".formatted(at.file(), at.line(), at.function()))
        .map(text -> LogLine.of(rank, text))
        .toList();
  }
}
