package dev.taorun.internal.wrapper;

import static java.util.stream.Collectors.joining;

import dev.taorun.internal.bundle.Workdir;
import dev.taorun.internal.outcome.Signatures;
import dev.taorun.internal.protocol.ActionPlan;
import dev.taorun.internal.protocol.Activity;
import dev.taorun.internal.protocol.ReportCode;
import dev.taorun.internal.protocol.RunnerPlan;
import dev.taorun.internal.protocol.StackDump;
import dev.taorun.model.Durations;
import dev.taorun.spi.Bash;
import dev.taorun.spi.Placement;
import dev.taorun.spi.Rendezvous;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Writes the bash script that runs a job's command in every rank. See {@code wrapper.sh}. */
public final class Wrapper {
  private static final String FUNCTIONS =
      String.join("\n", script("wrapper-stop.sh"), script("wrapper-bars.sh"), script("wrapper.sh"));

  private final Placement placement;
  private final List<String> settings = new ArrayList<>();
  private final List<String> steps = new ArrayList<>();
  private boolean retrying;
  private boolean elastic;

  /**
   * Starts a script with no steps.
   *
   * @param linger how long a rank that was told to stop stays after its command has ended
   */
  public Wrapper(Placement placement, int numNodes, Duration linger) {
    this.placement = placement;
    set("report", placement.reportFile().orElse("/dev/null"));
    // The second half of the grace period is kept for what follows the command.
    set("kill_after", placement.gracePeriod().toSeconds() / 2);
    set("linger", linger.toSeconds());
    set("say_stopping", Activity.STOPPING.opening());
    set("say_killing", Activity.KILLING.opening());
    exportRank("TAORUN_RANK");
    steps.add("export TAORUN_NODES=" + numNodes);
  }

  public void join(Rendezvous rendezvous) {
    rendezvous.rankVariables().forEach(this::exportRank);
    rendezvous.awaitedHost().ifPresent(host -> awaitHost(host, rendezvous));
    rendezvous.setup().ifPresent(bash -> steps.add("_taorun_setup() {\n" + bash.strip() + "\n}"));
  }

  /** Has the command's Python processes print their stacks when the rank is stopped. */
  public void dumpStacksOnStop() {
    set("say_stacks", StackDump.BEGIN);
    set("say_stacks_end", StackDump.END);
    steps.add(script("wrapper-stacks.sh"));
  }

  /** Lets the runner end a stall. This must follow {@link #dumpStacksOnStop}. */
  public void answerStalls() {
    steps.add(script("wrapper-stall.sh"));
  }

  /** Sets a variable to the absolute path of a place in the scratch folder. */
  public void exportPlace(String name, String place) {
    steps.add(
        "export %s=\"$(CDPATH='' cd %s && pwd)\"/%s"
            .formatted(name, Bash.quote(placement.scratchDirectory()), Bash.quote(place)));
  }

  public void export(String name, String value) {
    steps.add("export " + Bash.quote(name + "=" + value));
  }

  /**
   * For an elastic job. A rank may be spare for any length of time, so the peer timeout must not
   * run yet.
   */
  public void awaitAttempt() {
    elastic = true;
    call("await_attempt");
  }

  /**
   * For an elastic job, after {@link #awaitInputs}: takes the rank and the size that the attempt
   * has given.
   */
  public void takeSeat(Optional<SpecFiles> spec) {
    call("take_seat", placement.rankVariable());
    spec.ifPresent(
        files ->
            require(
                List.of(
                    Bash.words(
                        List.of("_taorun_resize_spec", files.writable(), SpecFiles.NODES_MARK))),
                "could not write the spec"));
  }

  /** Waits until the runners of all ranks are linked. This must follow {@link #join}. */
  public void link(boolean firstRankDecides) {
    steps.add(script("wrapper-link.sh"));
    call(
        "link",
        placement.hosts().get(0),
        placement.peerTimeout().toSeconds(),
        "gave up after %s: not every rank became ready and reached rank 0's runner"
            .formatted(Durations.format(placement.peerTimeout())));
    if (firstRankDecides) {
      steps.add("((TAORUN_RANK == 0)) || _taorun_begin() { _taorun_follow \"$@\"; }");
    }
  }

  /** Sets a variable to the path of the file in which {@link #link} leaves the ranks' addresses. */
  public void exportLinkedAddresses(String name) {
    steps.add("export " + Bash.quote(name) + "=\"$_taorun_addresses_file\"");
  }

  /**
   * See {@link Rendezvous#trainerMarks}. The launcher's own scripts are in {@code launcherFolder}.
   */
  public void stopTrainersFirst(List<String> marks, String launcherFolder) {
    set("marks", " " + String.join(" ", marks) + " ");
    set("launcher", launcherFolder);
    steps.add(script("wrapper-trainers.sh"));
  }

  public void runOnWorkers(String bash) {
    steps.add("((TAORUN_RANK == 0)) || set -- /bin/bash -c -- " + Bash.quote(bash));
  }

  private void exportRank(String name) {
    steps.add("export %s=\"${%s:-0}\"".formatted(Bash.quote(name), placement.rankVariable()));
  }

  private void awaitHost(String host, Rendezvous rendezvous) {
    String message =
        "gave up after %s: not every rank started, or %s did not resolve. Ranks that do not talk to each other can use 'launcher: none'"
            .formatted(Durations.format(placement.peerTimeout()), host);
    steps.add("_taorun_peer_barrier() {\n" + placement.peerBarrier().orElse(":").strip() + "\n}");
    if (retrying && host.equals(placement.hosts().get(0))) {
      Stream<String> naming =
          rendezvous.variables().entrySet().stream()
              .filter(variable -> variable.getValue().contains(host))
              .map(Map.Entry::getKey);
      steps.add(
          "_taorun_use_address "
              + Bash.words(Stream.concat(Stream.of(host), naming).toList())
              + " ||");
    }
    call("await_host", host, placement.peerTimeout().toSeconds(), message);
  }

  /** This must be the first step, so that the runner gets the whole log. */
  public void attachRunner(boolean withRetries) {
    retrying = withRetries;
    set("say_saving", Activity.SAVING.opening());
    set("control", placement.scratchDirectory() + "/control");
    steps.add(script("wrapper-runner.sh"));
    if (retrying) {
      steps.add(script("wrapper-retry.sh"));
    }
    call("attach");
  }

  /** Waits for the runner's downloads, and then copies these outputs for it now and then. */
  public void awaitInputs(List<RunnerPlan.Upload> copied, Duration syncInterval) {
    if (retrying) {
      call(
          "await_peers",
          placement.peerTimeout().toSeconds(),
          "gave up after "
              + Durations.format(placement.peerTimeout())
              + (elastic ? ": fewer ranks than min_nodes are up" : ": not every rank started"));
    } else {
      call("await_inputs", 0, "", "ready");
    }
    if (!copied.isEmpty()) {
      List<String> pairs =
          copied.stream()
              .flatMap(
                  output ->
                      Stream.of(output.path(), placement.scratchDirectory() + "/" + output.place()))
              .toList();
      steps.add("_taorun_copies=(" + Bash.words(pairs) + ")");
      call("watch_outputs", Math.max(1, syncInterval.toSeconds() / 2));
    }
  }

  /** Says in the log what the rank waits for, which is also how a status comes to know it. */
  public void announceInputs() {
    say(Activity.FETCHING.opening() + "the inputs");
  }

  public void say(String message) {
    steps.add("echo " + Bash.quote("taorun: " + message));
  }

  public void letCulpritsFailFirst() {
    set("secondary", Signatures.secondaryPattern());
    set("noise", Signatures.noisePattern());
    set("exception", Signatures.ownErrorPattern());
    steps.add(script("wrapper-victim.sh"));
  }

  public void enterWorkFolder() {
    String folder = Bash.quote(placement.scratchDirectory() + "/" + RunnerPlan.WORK);
    require(
        List.of("{ [[ -d " + folder + " ]] || mkdir " + folder + "; }", "cd " + folder),
        "could not make the working folder");
  }

  public void copySpec(SpecFiles spec) {
    require(
        List.of(
            "printf '%s\\n' \"$(<"
                + Bash.quote(spec.shipped())
                + ")\" >"
                + Bash.quote(spec.writable())),
        "could not write the spec");
  }

  /**
   * This must follow {@link #awaitInputs}, since the runner looks among the outputs that it
   * restores.
   */
  public void resumeFromOwnCheckpoint(SpecFiles spec) {
    if (spec.resuming().isPresent()) {
      steps.add(script("wrapper-resume.sh"));
      List<String> call =
          List.of(
              "_taorun_resume_spec",
              placement.scratchDirectory() + "/" + ActionPlan.FOUND_CHECKPOINT,
              spec.resuming().get(),
              SpecFiles.CHECKPOINT_MARK,
              spec.writable());
      require(List.of(Bash.words(call)), "could not write the spec");
    }
  }

  /** Fails rank 0 if it exits 0 without these products. The other ranks write none. */
  public void requireProducts(Products products) {
    if (!products.isEmpty()) {
      steps.add(script("wrapper-products.sh"));
      steps.addAll(products.stepsBeforeCommand());
      steps.add("_taorun_on_success() {");
      steps.add("[[ ${%s:-0} == 0 ]] || return".formatted(placement.rankVariable()));
      steps.addAll(products.stepsOnSuccess());
      steps.add("}");
    }
  }

  /** Copies the shipped files of a workdir into the working folder. */
  public void unpack(Workdir workdir, String shippedFolder) {
    List<String> commands = new ArrayList<>(List.of(":"));
    if (!workdir.files().isEmpty()) {
      commands.add(
          "cp -RL " + Bash.quote(placement.filesDirectory() + "/" + shippedFolder + "/.") + " .");
    }
    if (!workdir.bareFolders().isEmpty()) {
      commands.add("mkdir -p -- " + Bash.words(workdir.bareFolders()));
    }
    workdir
        .links()
        .forEach((path, target) -> commands.add("ln -s -- " + Bash.words(List.of(target, path))));
    if (retrying) {
      // A later attempt finds the workdir there.
      steps.add("[[ $_taorun_round ]] ||");
    }
    require(commands, "could not copy the workdir");
  }

  private void require(List<String> commands, String failure) {
    String fail = Bash.words(List.of("_taorun_fail", "1", ReportCode.WORKDIR_FAILED, failure));
    steps.add("{ " + String.join(" && ", commands) + "; } 2>&1 || " + fail);
  }

  /** The whole program: the script, then the command as its arguments. */
  public List<String> around(List<String> command, Optional<Duration> timeout) {
    Duration limit = timeout.orElse(Duration.ZERO);
    String message = "the command ran past its timeout of " + Durations.format(limit);
    String run =
        "_taorun_run %d %s \"$@\""
            .formatted(limit.toSeconds(), Bash.quote(timeout.isPresent() ? message : ""));
    String script =
        Stream.of(settings, List.of(FUNCTIONS), steps, List.of(run))
            .flatMap(List::stream)
            .collect(joining("\n", "", "\n"));
    return Stream.concat(Stream.of("/bin/bash", "-c", script, "taorun"), command.stream()).toList();
  }

  private static String script(String name) {
    return Bash.script(Wrapper.class.getResourceAsStream(name)).strip();
  }

  private void set(String name, Object value) {
    settings.add("_taorun_" + name + "=" + Bash.quote(value.toString()));
  }

  private void call(String function, Object... arguments) {
    steps.add(
        Bash.words(
            Stream.concat(
                    Stream.of("_taorun_" + function), Stream.of(arguments).map(Object::toString))
                .toList()));
  }
}
