# For launchers such as mpirun, which kill all trainers within a second of a SIGTERM, or of the first
# trainer's exit. The "keepers" are all of the command's processes but its trainers. A stop freezes
# them, signals the trainers, and goes on as usual only when the trainers of every rank have ended.
# Wrapper.java sets marks and launcher.

_taorun_wind_down() {
  [[ $_taorun_running ]] || { _taorun_terminate; return; }
  # Every rank has a timer of its own.
  [[ $_taorun_addresses_file && $_taorun_cause != timeout ]] && : >"$_taorun_control/leaving"
  _taorun_spawn _taorun_stop_in_order
}

_taorun_stop_in_order() {
  _taorun_sort_family
  kill -STOP "${_taorun_shells[@]}" "${_taorun_keepers[@]}"
  _taorun_family=("${_taorun_trainers[@]}")
  _taorun_find_shelters
  _taorun_dump_doomed
  # Any thread may take a signal that waits for a frozen process, and Python's main thread then sleeps on.
  kill -CONT "${_taorun_trainers[@]}"
  _taorun_pause 0.2
  for _taorun_pid in "${_taorun_trainers[@]}"; do ((_taorun_shelters[_taorun_pid])) || kill -TERM "$_taorun_pid"; done
  _taorun_signal_spared &
  _taorun_await_trainers
  if [[ $_taorun_addresses_file ]]; then
    : >"$_taorun_control/drained"
    until [[ -e $_taorun_control/all-drained ]]; do _taorun_pause 0.05; done
  fi
  # The keepers pass on the trainers' last lines. The shells stay frozen until their own signal, or
  # the job's script would go on to its next step.
  kill -CONT "${_taorun_keepers[@]}"
  _taorun_pause 1
  _taorun_dumped=1
  _taorun_terminate
  _taorun_kill_if_idle
}

# PID
_taorun_is_trainer() {
  while IFS= read -r -d '' _taorun_line; do
    [[ $_taorun_marks == *" ${_taorun_line%%=*} "* ]] && return 0
  done <"/proc/$1/environ"
  return 1
}

# Sets trainers, and heads to those of them that a keeper has started. The job's own shells are set
# apart from the other keepers. In BusyBox every tool is the same file as sh, so the name counts too.
_taorun_sort_family() {
  _taorun_find_family
  _taorun_trainers=() _taorun_heads=() _taorun_keepers=() _taorun_shells=()
  for _taorun_pid in "${_taorun_family[@]}"; do
    _taorun_file=/proc/$_taorun_pid/exe
    { read -r -d '' _taorun_key && read -r -d '' _taorun_word; } <"/proc/$_taorun_pid/cmdline" || _taorun_word=
    if _taorun_is_trainer "$_taorun_pid"; then
      _taorun_trainers+=("$_taorun_pid")
      _taorun_is_trainer "${_taorun_parents[_taorun_pid]}" || _taorun_heads+=("$_taorun_pid")
    elif [[ ($_taorun_file -ef /proc/$$/exe || $_taorun_file -ef /bin/sh) && $_taorun_key == *sh && $_taorun_word != "$_taorun_launcher"/* ]]; then
      _taorun_shells+=("$_taorun_pid")
    else
      _taorun_keepers+=("$_taorun_pid")
    fi
  done
}

# Sets living to the trainers that have not ended, with their sums ticks and written. They are
# followed by their ids, since one whose parent has died has left the family.
_taorun_measure_trainers() {
  _taorun_living=() _taorun_ticks=0 _taorun_written=0
  for _taorun_pid in "${_taorun_trainers[@]}"; do
    [[ -e /proc/$_taorun_pid/exe ]] || continue
    _taorun_line=$(<"/proc/$_taorun_pid/stat") || continue
    # shellcheck disable=SC2086 # The fields are split on purpose.
    set -- ${_taorun_line##*) }
    _taorun_living+=("$_taorun_pid") _taorun_bytes=0
    { read -r _ && read -r _ _taorun_bytes; } <"/proc/$_taorun_pid/io"
    ((_taorun_ticks += ${12} + ${13} + ${14} + ${15}, _taorun_written += _taorun_bytes))
    [[ $1 == D ]] && ((_taorun_ticks += 100))
  done
}

# A trainer needs its keeper in order to print much, or to leave MPI. So the keepers run for a moment
# whenever the trainers have written nothing for a while, but never once there is a death to notice.
_taorun_thaw_briefly() {
  for _taorun_pid in "${_taorun_heads[@]}"; do [[ -e /proc/$_taorun_pid/exe ]] || return; done
  kill -CONT "${_taorun_keepers[@]}"
  _taorun_pause 0.02
  kill -STOP "${_taorun_keepers[@]}"
}

# Looks twice a second. MPI polls while it waits for peers that have left, so up to a fifth of a core
# counts as doing nothing.
_taorun_await_trainers() {
  _taorun_idle=0 _taorun_count=0
  _taorun_measure_trainers
  while ((${#_taorun_living[@]} > 0)); do
    _taorun_ticks_before=$_taorun_ticks _taorun_written_before=$_taorun_written
    _taorun_pause 0.5
    _taorun_measure_trainers
    ((++_taorun_count % 30)) || _taorun_announce_stop
    ((_taorun_written != _taorun_written_before)) && _taorun_idle=0 && continue
    ((_taorun_ticks - _taorun_ticks_before >= 10 * ${#_taorun_heads[@]})) && _taorun_idle=0
    ((_taorun_count > 2)) && _taorun_thaw_briefly
    ((++_taorun_idle == 30)) && kill -TERM "${!_taorun_shelters[@]}"
    if ((_taorun_idle == 40)); then
      echo "taorun: ${_taorun_say_killing}it has done nothing for 20s"
      _taorun_on_kill
      _taorun_family=("${_taorun_living[@]}")
      _taorun_dump_all
      kill -KILL "${_taorun_living[@]}"
      return
    fi
  done
}

# PID COMMAND...: a trainer prints into a pipe that its frozen keeper does not read, so its stacks
# are taken from there.
_taorun_with_output_of() {
  if [[ -p /proc/$1/fd/2 && ! /proc/$1/fd/2 -ef /proc/$$/fd/1 ]] && _taorun_is_trainer "$1"; then
    {
      "${@:2}"
      while IFS= read -rt 0.1 _taorun_line <&4; do printf '%s\n' "$_taorun_line"; done
    } 4<"/proc/$1/fd/2"
  else
    "${@:2}"
  fi
}
