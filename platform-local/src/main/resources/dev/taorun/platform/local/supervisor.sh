# Starts the ranks of a local job and outlives the client. Supervisor.java pipes this text to bash,
# followed by the job's variables and calls of `supervise`, so no secret is ever in a file or in an
# argument. The client and the ranks talk through files alone: see JobFolder.java.

# RANK_FOLDER JOB_FOLDER COMMAND...
_taorun_supervise() {
  cd "$1/work" || exit
  "${@:3}" >>"$1/log" 2>&1 &
  _taorun_rank=$!
  # Only a parent knows that a process id is still its child's, so nobody else sends the signal.
  while kill -0 "$_taorun_rank"; do
    if [[ -e $2/stop || ! -d $2 ]]; then
      : >"$1/stopped"
      kill -TERM "$_taorun_rank"
      break
    fi
    sleep 0.1
  done
  wait "$_taorun_rank"
  _taorun_code=$?
  echo "$_taorun_code" >"$1/exit"
  ((_taorun_code == 0)) || : >"$2/stop"
}

# RANK_FOLDER JOB_FOLDER COMMAND...: in a process group of its own, out of the terminal's reach.
_taorun_start() {
  set -m
  _taorun_supervise "$@" </dev/null >/dev/null 2>&1 &
  set +m
  echo "$!" >"$1/pid"
}

trap '' HUP
