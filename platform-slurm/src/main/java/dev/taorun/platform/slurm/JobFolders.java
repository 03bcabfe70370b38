package dev.taorun.platform.slurm;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.taorun.model.JobId;
import dev.taorun.model.Reason;
import dev.taorun.spi.Bash;
import dev.taorun.spi.LogFile;
import dev.taorun.spi.Shell;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The client's access to the folders of the user's jobs. It sends Slurm's controller nothing but a
 * cancel.
 */
record JobFolders(Shell shell) {
  /** The folder in the user's home that has every job's folder, or a link to it. */
  static final String INDEX = ".taorun/jobs";

  private static final String READ = Scripts.resource("read.sh");

  /** An id needs no quotes. */
  static String pathOf(JobId id) {
    return "~/" + INDEX + "/" + id;
  }

  Optional<FolderState> read(JobId id) {
    return read(pathOf(id)).stream().findFirst();
  }

  List<FolderState> readAll() {
    return read("~/" + INDEX + "/*");
  }

  private List<FolderState> read(String folders) {
    return FolderState.parseAll(run("set -- " + folders + "\n" + READ).text());
  }

  /**
   * Records the end of a job whose own script had no chance to. A job of another cluster that
   * shares the home folder is left alone.
   */
  void conclude(JobId id, Reason end) {
    run(
        "cd %s && [[ $(<cluster) == \"$(%s)\" ]] || exit 0\nsource common.sh && _taorun_conclude %s"
            .formatted(
                pathOf(id), Site.CLUSTER_NAME, Bash.words(List.of(end.code(), end.message()))));
  }

  /** Running ranks stop by the mark, since scancel would give them only the site's 30 s. */
  void cancel(JobId id) {
    run(
        """
        cd %s 2>/dev/null && [[ ! -s outcome ]] || exit 0
        date +%%s >>canceled || exit
        for state in PENDING SUSPENDED; do scancel -u "$(id -un)" -n %s -t $state || exit; done
        # A conversion that has begun is of use to the next job. One that cannot begin would block it.
        read -r _ converter _ 2>/dev/null <converted && scancel -t PENDING "$converter" 2>/dev/null
        [[ -e submitted ]] || rm -rf files templates ./*.secrets"""
            .formatted(pathOf(id), id));
  }

  void remove(JobId id) {
    run(
        """
        [[ -d %1$s ]] || exit 0
        [[ -s %1$s/outcome || ! -e %1$s/submitted ]] || scancel -u "$(id -un)" -n %2$s
        remove() { rm -rf "$(readlink -f %1$s)" %1$s; }
        # The job's own script may still be tidying up.
        remove 2>/dev/null || { sleep 2; remove; }"""
            .formatted(pathOf(id), id));
  }

  Optional<LogFile.Piece> readLog(JobId id, int run, int rank, long offset, int length) {
    byte[] reply =
        run("""
        cd %1$s/run-%2$d 2>/dev/null || exit 0
        [[ -s ../outcome || -s loss || $(<%3$d.state) == *$'\\nexit '* ]]
        ended=$? size=$(stat -c %%s - <%3$d.log) || exit
        printf '%%d%%019d' $ended "$size"
        ((size <= %4$d)) || tail -c +$((%4$d + 1)) %3$d.log 2>/dev/null | head -c %5$d"""
                .formatted(pathOf(id), run, rank, offset, length))
            .bytes();
    int header = 20;
    return reply.length < header
        ? Optional.empty()
        : Optional.of(
            new LogFile.Piece(
                ByteBuffer.wrap(Arrays.copyOfRange(reply, header, reply.length)),
                Long.parseLong(new String(reply, 1, header - 1, UTF_8)),
                reply[0] == '1'));
  }

  Optional<Instant> lastOutputAt(JobId id, int run, int rank) {
    return shell
        .run("stat -c %%Y %s/run-%d/%d.log".formatted(pathOf(id), run, rank))
        .text()
        .lines()
        .map(FolderState::time)
        .findFirst();
  }

  private Shell.Reply run(String script) {
    return shell.run(script).orRefuse("A command on the login node failed");
  }
}
