# The first process of every rank. Its arguments are the user's command. Wrapper.java puts the
# job's settings in front of this text and its steps after it.
#
# It needs nothing but bash, 3.2 or newer. Every name starts with _taorun_, because assigning to a
# name that the job's environment holds would change what the command sees.

# The shell's own chatter about its children is no part of the job's log.
exec 2>/dev/null

if _taorun_sleep=$(command -v sleep); then
  _taorun_pause() { "$_taorun_sleep" "$1"; }
else
  _taorun_pause() { read -rt "$1" <> <(:) || :; }
fi

# A job with a runner replaces these two; see wrapper-runner.sh.
_taorun_exit() { exit "$1"; }
_taorun_on_stop() { :; }

# A job with retries replaces these three; see wrapper-retry.sh.
_taorun_on_signal() { :; }
_taorun_on_beat() { :; }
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

# CAUSE. Always SIGTERM, since TAO takes SIGINT for success.
_taorun_stop() {
  _taorun_woken=1
  [[ $_taorun_cause ]] && return
  _taorun_cause=$1
  [[ $_taorun_group ]] || _taorun_exit 143
  kill -TERM -- "-$_taorun_group"
  _taorun_on_stop
  _taorun_spawn _taorun_after "$_taorun_kill_after" kill -KILL -- "-$_taorun_group"
}

_taorun_end_children() {
  for _taorun_child in $(jobs -p); do kill -KILL -- "-$_taorun_child"; done
  # Or the next child would announce their deaths in the log.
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
  kill -KILL -- "-$_taorun_group"
  _taorun_group=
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

_taorun_exec() { exec -- "$@" 2>&1 7<&- 8>&- 9>&-; }

# SECONDS MESSAGE COMMAND...
_taorun_run() {
  _taorun_before_command
  _taorun_supervise "$1" _taorun_exec "${@:3}"
  _taorun_after_command
  [[ $_taorun_cause == timeout ]] && _taorun_fail 124 Timeout "$2"
  # A stopped rank's log goes with its pod: give a watching client the time to save it.
  [[ $_taorun_cause ]] && _taorun_pause "$_taorun_linger"
  # Or Kubernetes would count an evicted rank that saved and left as having finished its work.
  [[ $_taorun_cause && $_taorun_code == 0 ]] &&
    _taorun_fail 143 Stopped 'the command was told to stop, so its exit code 0 does not count as success'
  ((_taorun_code != 0)) || _taorun_on_success
  _taorun_exit "$_taorun_code"
}

# The client leaves this line out, and knows by its absence that the log's start was rotated away.
echo 'taorun: the log begins'

_taorun_cause= _taorun_group=
trap '_taorun_on_signal; _taorun_stop signal' TERM INT
trap '_taorun_stop timeout' VTALRM
trap _taorun_end_children EXIT
