# For jobs with a stall timeout. The runner decides; see StallWatch.java. Printing its stacks ends a
# process, which would wake its peers with an error. So every rank freezes its command first, and
# the runner writes halt only when all have.

_taorun_on_alert() {
  _taorun_woken=1
  if [[ -e $_taorun_control/stalled && $_taorun_running && -z $_taorun_cause ]]; then
    _taorun_freeze
    [[ -e $_taorun_control/halt ]] && _taorun_end_stall
  elif [[ -e $_taorun_control/halt ]]; then
    _taorun_halt
  fi
}

_taorun_freeze() {
  _taorun_find_family
  # With this set, a stop that comes first lets the processes continue, so that they can act on it.
  _taorun_dumped=1
  kill -STOP "${_taorun_family[@]}"
  : >"$_taorun_control/frozen"
}

_taorun_end_stall() {
  _taorun_cause=stall _taorun_why=$(<"$_taorun_control/stalled") _taorun_deadline=$SECONDS
  echo "taorun: $_taorun_say_killing$_taorun_why"
  _taorun_on_kill
  # The youngest print first, since a child may be set to die with its parent.
  set --
  for _taorun_pid in "${_taorun_family[@]}"; do
    _taorun_can_dump "$_taorun_pid" && set -- "$_taorun_pid" "$@"
  done
  _taorun_dump "$@"
  kill -KILL -- "-$_taorun_group" "${_taorun_family[@]}"
}

# The first rank to fail has the others stopped, so it leaves them time to print.
_taorun_fail_of_stall() {
  ((TAORUN_NODES == 1)) || _taorun_pause 3
  _taorun_fail 124 Stalled "$_taorun_why"
}
