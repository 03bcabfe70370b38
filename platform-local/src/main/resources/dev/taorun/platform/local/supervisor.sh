# Starts the ranks of a local job and outlives the client. Supervisor.java pipes this text to bash,
# followed by the job's programs and calls of _taorun_start, so no secret is ever in a file or in an
# argument. The client and the ranks talk through files alone: see JobFolder.java.

# Usage: _taorun_end_strays RANK_FOLDER
# Ends the processes that left the rank's process group, as with setsid. They are known
# by a variable that they have inherited. It looks again, since one may have forked meanwhile.
_taorun_end_strays() {
  for _ in 1 2 3 4 5; do
    _taorun_found=$(printf '%s\n' /proc/[0-9]*/environ | xargs grep -lszxF "TAORUN_LOCAL_RANK_FOLDER=$1")
    [[ $_taorun_found ]] || return
    for _taorun_file in $_taorun_found; do kill -KILL "${_taorun_file//[^0-9]/}"; done
  done
}

# Usage: _taorun_supervise RANK_FOLDER JOB_FOLDER
_taorun_supervise() {
  cd "$1/work" || exit
  # A job that was canceled while it was being submitted never runs its command.
  if [[ -e $2/canceled ]]; then
    : >"$1/stopped"
    echo 143 >"$1/exit"
    return
  fi
  TAORUN_LOCAL_RANK_FOLDER=$1 _taorun_main >>"$1/log" 2>&1 &
  _taorun_rank=$!
  if [[ $_taorun_has_runner ]]; then
    _taorun_keep "$_taorun_grace" _taorun_runner >>"$1/runner-log" 2>&1 &
    _taorun_keeper=$!
  fi
  # The supervisor sends the signal, because only the parent knows that the pid was not reused.
  while kill -0 "$_taorun_rank"; do
    if [[ -z $_taorun_signalled ]] && [[ -e $2/stop || ! -d $2 ]]; then
      _taorun_signalled=1
      : >"$1/stopped"
      kill -TERM "$_taorun_rank"
    fi
    sleep 0.1
  done
  wait "$_taorun_rank"
  _taorun_code=$?
  _taorun_end_strays "$1"
  ((_taorun_code == 0)) || : >"$2/stop"
  [[ $_taorun_keeper ]] && kill -TERM "$_taorun_keeper" && wait "$_taorun_keeper"
  echo "$_taorun_code" >"$1/exit"
}

# Usage: _taorun_start RANK_FOLDER JOB_FOLDER
# Starts a supervisor in its own process group, so that the terminal's signals do not reach it.
_taorun_start() {
  set -m
  _taorun_supervise "$@" </dev/null >/dev/null 2>&1 &
  set +m
  echo "$!" >"$1/pid"
}

trap '' HUP
