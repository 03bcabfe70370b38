# The wrapper is the first process of every rank, and its arguments are the user's command. It needs
# nothing but bash 3.2. Every name starts with _taorun_ (left out below), because assigning to a
# variable of the job's environment would change what the command sees. A function whose result
# counts must give "return" a number, because within a trap a bare one has the status from before it.
#
# SCRIPTS. Wrapper.java joins the settings, this file, the parts that the job needs, and its steps.
#   wrapper-stop.sh       Every job has it. It signals the command, and kills it in the end.
#   wrapper-stacks.sh     A job that may hang has its Python processes print their stacks.
#   wrapper-stall.sh      A job with a stall timeout freezes its command, has it print, and kills it.
#   wrapper-bars.sh       Every job has it. It makes progress bars visible in the platform's log.
#   wrapper-runner.sh     A job with a runner hands it the log, and waits for its transfers.
#   wrapper-retry.sh      A job with retries starts the script again for each attempt.
#   wrapper-link.sh       A job whose runners are linked waits for all ranks, and may follow rank 0.
#   wrapper-trainers.sh   A job under mpirun or its like has its trainers stop first.
#   wrapper-victim.sh     A rank that only lost a peer lets the culprit fail first.
#   wrapper-products.sh   An action must have written its product.
#   wrapper-resume.sh     A training action is pointed to its restored checkpoint.
#
# STATES.  waiting --> running --> ended --> reporting --> exit, or waiting again for a retry
#             |           '--> stopping --^      ^
#             '----------------------------------'  after a stop, or when the wait fails
#   waiting     It waits for the inputs and the peers. group is set, and running is not.
#   running     The command runs. group and running are set.
#   stopping    cause is set. The command got SIGTERM, and is killed at deadline or when idle.
#   ended       code is set. A process that still writes an output has until deadline to finish.
#   reporting   status is set. The runner makes its last upload, and may ask for a retry.
#
# SIGNALS. Background jobs cannot set the shell's variables, so they send it signals.
#   TERM INT    The platform stops the rank: cause becomes "signal".
#   VTALRM      The timer of a wait, or of the job's timeout, is up: cause becomes "timeout".
#   XCPU        The heartbeat has found the runner's halt or stalled file: cause becomes "halt",
#               or "stall" once both are there.
#   SYS         The stopped command is idle, or its time is over: it is killed.
#   PROF XFSZ   The log's end only blames a peer (PROF), or it does not (XFSZ).
#
# VARIABLES that more than one script uses.
#   report kill_after control   Settings: the platform's report file, the seconds from SIGTERM to
#                               SIGKILL, and the folder of the files below.
#   group running cause deadline   The state, as above. woken says that a signal has cut a wait short.
#   family parents shelters     The command's processes, and by process id their parents and the
#                               ancestors that they must outlive; see wrapper-stop.sh.
#   dumped recent               Stacks were printed; the file that has the end of the output.
#   code status                 The command's exit code, and the one that the rank will have.
#   reported                    The "Code: message" lines so far; see ReportCode.java.
#   addresses                   The variables that name rank 0, with its address in a retry.
#   why say_killing             Why the command is stopped, and the words that announce its kill.
#   metrics                     The absolute path of the file of that name.
#   addresses_file              The same for that file. It is set only where the runners are linked.
#   round beater                How often the script has started again, and the heartbeat's process.
#   line file pid patience      Scratch values that mean nothing once their function has returned.
#   key spec word count idle living ticks ticks_before written written_before bytes   The same.
#
# FILES in the control folder, through which the wrapper and the runner (Control.java) talk.
#   The wrapper writes:
#     started, running, ended   It has begun; the command has started; the command has ended.
#     log, log-closed           All that the rank has printed; the log is whole.
#     census                    The files that are open for writing, as census-wanted asked.
#     stopping, killing         SIGTERM or SIGKILL was sent. Each holds a census from just before.
#     frozen                    The stalled command has got SIGSTOP.
#     metrics                   The command's own lines, since TAORUN_METRICS names this file.
#     report, exit              Its report, and "RANK_CODE CAUSE COMMAND_CODE".
#   The runner writes:
#     messages                  Lines for the job's log.
#     ready, failed             The command may start (it holds the length of messages); or why not.
#     attempt                   The number of the attempt.
#     stalled                   Why the command counts as stalled. halt follows when all ranks are frozen.
#     halt, crashed             Why the command must stop; the runner's own unexpected failure.
#     awaited, released         An output is still being written after the command's end; none is.
#     done                      The last upload is over. It is empty, or says why that failed.
#     progressed                An output that the command wrote is stored. Only platforms read this.
#     reserve                   Room on the disk, which the wrapper frees for its last files.
#   Both rewrite wrapper-heartbeat or runner-heartbeat every second.
#   With retries, each later start has a folder round-N of its own, and there are also:
#     awaiting, signalled       From the wrapper: it waits for its peers; the rank got SIGTERM.
#     staged, master            From the runner: the inputs are in place; rank 0's address.
#     verdict                   From the runner: "retry", "complete" or a code, and a line on why.
#                               It is written before done. signalled is always in the first folder.
#     seat                      From the runner of an elastic job: "RANK NODES" in this attempt.
#   Where the runners are linked, there are also:
#     link                      From the wrapper: the rank is ready. It holds rank 0's host.
#     leaving, drained          From the wrapper: the others must stop too; its trainers have ended.
#     pipes, addresses          From the runner: "PORT TOKEN" for pipes; all ranks are ready, at these.
#     all-drained, dismissed    From the runner: every rank is drained; rank 0's command has succeeded.
#
# DESCRIPTORS. 4 reads a trainer's stacks, 5 holds the file of wrapper-bars.sh, 7 reads the runner's
# messages, 8 is the platform's log alone, and 9 is the log without the reader of wrapper-victim.sh.

# Bash's own messages about its children do not belong in the job's log.
exec 2>/dev/null
# The file that BASH_ENV names may have set these.
set +eu

if _taorun_sleep=$(command -v sleep); then
  _taorun_pause() { "$_taorun_sleep" "$1"; }
else
  _taorun_pause() { read -rt "$1" <> <(:) || :; }
fi

# A cluster may choose a user id that the image has no account for, as OpenShift does. The runtime
# then makes up a home that the user cannot write to, and PyTorch needs a home and a user name.
if [[ ! -w $HOME && ($HOME == / || $HOME == "$PWD") ]]; then
  export HOME=/tmp USER=${USER:-taorun}
fi

# A job with a runner replaces these five; see wrapper-runner.sh.
_taorun_exit() { _taorun_drain_output; exit "$1"; }
_taorun_on_start() { :; }
_taorun_on_stop() { :; }
_taorun_on_kill() { :; }
_taorun_await_writers() { :; }

# A job that may hang replaces these two; see wrapper-stacks.sh.
_taorun_dump_doomed() { :; }
_taorun_dump_all() { :; }

# A rank that follows rank 0 replaces this; see wrapper-link.sh.
_taorun_begin() { _taorun_exec "$@"; }

# A launcher may replace this. It runs in the command's own process, and gets the command.
_taorun_setup() { :; }

# A job with retries replaces these two; see wrapper-retry.sh.
_taorun_on_signal() { :; }
_taorun_conclude() { :; }

# A job on several nodes may replace these two; see wrapper-victim.sh.
_taorun_before_command() { :; }
_taorun_after_command() { :; }

# Called when the command has exited 0 of its own accord. A job may replace it with a check.
_taorun_on_success() { :; }

# REASON MESSAGE
_taorun_tell() {
  echo "taorun: $2"
  echo "$1: $2" >>"$_taorun_report"
  _taorun_reported+="$1: $2"$'\n'
}

# EXIT_CODE REASON MESSAGE
_taorun_fail() {
  _taorun_tell "$2" "$3"
  _taorun_exit "$1"
}

# COMMAND...: starts it as a process group of its own, whose id is then $!.
_taorun_spawn() {
  set -m
  "$@" &
  set +m
}

# SECONDS COMMAND...
_taorun_after() {
  _taorun_pause "$1"
  "${@:2}"
}

_taorun_end_children() {
  for _taorun_child in $(jobs -p); do kill -KILL -- "-$_taorun_child"; done
  # Otherwise bash would announce their deaths in the log when the next child starts.
  disown -a
}

# SECONDS COMMAND...: runs it to its end, or for that long unless 0. Sets _taorun_code.
_taorun_supervise() {
  _taorun_spawn "${@:2}"
  _taorun_group=$!
  (($1 == 0)) || _taorun_spawn _taorun_after "$1" kill -VTALRM $$
  while _taorun_woken=; wait "$_taorun_group"; _taorun_code=$?; [[ $_taorun_woken ]]; do :; done
  # A shell dies of SIGTERM at once, while its children may still be writing a checkpoint. After a
  # normal end, what is left gets a second to flush.
  _taorun_patience=20
  [[ $_taorun_cause ]] && _taorun_patience=$((_taorun_kill_after * 20))
  while kill -0 -- "-$_taorun_group" && ((_taorun_patience-- > 0)); do _taorun_pause 0.05; done
  [[ $_taorun_running ]] && _taorun_await_writers
  kill -0 -- "-$_taorun_group" && _taorun_on_kill
  kill -KILL -- "-$_taorun_group"
  _taorun_group='' _taorun_running=''
  _taorun_end_children
}

# HOST. Opening a UDP socket looks the name up and sends nothing.
_taorun_find_host() {
  _taorun_peer_barrier
  until (: >"/dev/udp/$1/9"); do _taorun_pause 0.5; done
}

# HOST SECONDS MESSAGE
_taorun_await_host() {
  _taorun_spawn _taorun_after 10 echo "taorun: waiting for every rank to start and for $1 to resolve"
  _taorun_supervise "$2" _taorun_find_host "$1"
  [[ $_taorun_cause == timeout ]] && _taorun_fail 1 PeerTimeout "$3"
  [[ -z $_taorun_cause ]] || _taorun_exit 143
}

_taorun_exec() {
  ((${#_taorun_addresses[@]} == 0)) || export "${_taorun_addresses[@]}"
  # Otherwise Python holds its output back, loses it when it is stopped, and crashes in silence.
  export PYTHONUNBUFFERED=${PYTHONUNBUFFERED-1} PYTHONFAULTHANDLER=${PYTHONFAULTHANDLER-1}
  # The first is how visit.sh finds the command. Without a runner, nothing would read the second.
  export TAORUN_COMMAND=$TAO_JOB_ID/$TAORUN_RANK TAORUN_METRICS=/dev/null
  [[ $_taorun_control ]] && TAORUN_METRICS=$_taorun_metrics
  _taorun_setup "$@"
  exec -- "$@" 2>&1 5>&- 7<&- 8>&- 9>&-
}

# SECONDS MESSAGE COMMAND...
_taorun_run() {
  [[ $_taorun_recent ]] || _taorun_copy_output
  _taorun_before_command
  _taorun_on_start
  _taorun_running=1
  [[ $_taorun_recent ]] && _taorun_spawn _taorun_break_bars >&8
  _taorun_supervise "$1" _taorun_begin "${@:3}"
  _taorun_after_command
  # The dump's SIGABRT has only taken the place of SIGTERM.
  [[ $_taorun_dumped && $_taorun_code == 134 ]] && _taorun_code=143
  [[ $_taorun_cause == timeout ]] && _taorun_fail 124 Timeout "$2"
  [[ $_taorun_cause == stall ]] && _taorun_fail_of_stall
  # The platform removes a stopped rank's log, so a watching client needs time to save it.
  [[ $_taorun_cause ]] && _taorun_pause "$_taorun_linger"
  # An evicted rank may save and exit 0, which the platform must not take for finished work.
  [[ $_taorun_cause && $_taorun_code == 0 ]] &&
    _taorun_fail 143 Stopped 'the command was told to stop, so its exit code 0 does not count as success'
  ((_taorun_code != 0)) || _taorun_on_success
  _taorun_exit "$_taorun_code"
}

# The client leaves this line out, and knows by its absence that the log's start was rotated away.
echo 'taorun: the log begins'

# A platform that starts the whole job again gives a line for each earlier attempt.
_taorun_line=${TAORUN_LOSSES//[!$'\n']/}
export TAORUN_ATTEMPT=$((1 + ${#_taorun_line}))
unset TAORUN_LOSSES
_taorun_cause='' _taorun_group='' _taorun_running=''
trap '_taorun_on_signal; _taorun_stop signal "the rank was told to stop, as by a cancel, an eviction or a failed peer"' TERM INT
trap '_taorun_stop timeout "it ran past its timeout"' VTALRM
trap _taorun_kill SYS
trap _taorun_end_children EXIT
