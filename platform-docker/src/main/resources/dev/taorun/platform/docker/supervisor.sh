# The first process of a rank's container, and of its runner's. Containers.java adds the function
# _taorun_program, and calls one of the last two functions. The containers share /taorun/job/state:
#   stop           Some rank has failed, so the others must stop.
#   RANK.beat      Changes while the rank's container lives.
#   RANK.stopped   The rank was told to stop.
#   RANK.report    The wrapper's report.
#   RANK.exit      The rank has ended.

_taorun_state=/taorun/job/state
_taorun_own=$_taorun_state/$JOB_COMPLETION_INDEX

# It starts no process, since the image may have no sleep.
exec {_taorun_nothing}<> <(:)
_taorun_pause() { read -rt "$1" -u "$_taorun_nothing" || :; }

# RANK LOOKS: whether its container was killed, and so could not say that it has ended. It counts looks
# and not seconds, since the whole machine may have slept. One that has not started yet gets longer.
_taorun_is_dead() {
  _taorun_beat=
  [[ -e $_taorun_state/$1.exit ]] && return 1
  read -r _taorun_beat <"$_taorun_state/$1.beat"
  [[ $_taorun_beat == "${_taorun_beats[$1]}" ]] || _taorun_beats[$1]=$_taorun_beat _taorun_looks[$1]=0
  ((++_taorun_looks[$1] > $2 * (${#_taorun_beat} ? 1 : 15)))
} 2>/dev/null

_taorun_watch_peers() {
  while _taorun_pause 0.2; do
    echo "$SECONDS" 1<>"$_taorun_own.beat"
    for ((_taorun_peer = 0; _taorun_peer < _taorun_nodes; _taorun_peer++)); do
      _taorun_is_dead $_taorun_peer 100 && : >"$_taorun_state/stop"
    done
    [[ -e $_taorun_state/stop && ! -e $_taorun_own.stopped ]] && kill -TERM $$
  done
}

_taorun_rank() {
  # Otherwise the command would ignore SIGINT.
  set -m
  _taorun_program {_taorun_nothing}<&- &
  set +m
  _taorun_main=$!
  trap ': >"$_taorun_own.stopped"; kill -TERM "$_taorun_main"' TERM INT
  _taorun_watch_peers &
  while wait "$_taorun_main"; _taorun_code=$?; kill -0 "$_taorun_main"; do :; done
  [[ -s /taorun/scratch/report ]] && printf '%s\n' "$(</taorun/scratch/report)" >"$_taorun_own.report"
  ((_taorun_code == 0)) || : >"$_taorun_state/stop"
  : >"$_taorun_own.exit"
  exit "$_taorun_code"
} 2>/dev/null

# The scratch folder stays if the last upload failed, since it then has the only copy.
_taorun_runner() {
  _taorun_keep "$_taorun_grace" _taorun_program &
  _taorun_keeper=$!
  until [[ -e $_taorun_own.exit ]] || _taorun_is_dead "$JOB_COMPLETION_INDEX" 400; do _taorun_pause 0.05; done
  kill -TERM "$_taorun_keeper"
  wait "$_taorun_keeper"
  [[ -e $_taorun_own.exit && -e /taorun/scratch/control/done && ! -s /taorun/scratch/control/done ]] && rm -rf /taorun/scratch/*
  exit 0
}
