# How the wrapper stops the command: SIGTERM first, and SIGKILL when it is idle or out of time.

# Finds the command's processes, with those that it started in groups of their own, as torchrun
# does. Sets _taorun_family, and the sums _taorun_ticks of processor time and _taorun_written of bytes.
_taorun_find_family() {
  _taorun_family=() _taorun_parents=() _taorun_groups=() _taorun_times=() _taorun_ticks=0 _taorun_written=0
  for _taorun_file in /proc/[0-9]*/stat; do
    _taorun_line=
    read -r -d '' _taorun_line <"$_taorun_file"
    [[ $_taorun_line ]] || continue
    _taorun_pid=${_taorun_line%% *}
    # shellcheck disable=SC2086 # The fields are split on purpose.
    set -- ${_taorun_line##*) }
    _taorun_parents[_taorun_pid]=$2 _taorun_groups[_taorun_pid]=$3 _taorun_times[_taorun_pid]=$((${12} + ${13} + ${14} + ${15}))
    # A process that waits for a disk counts as busy.
    [[ $1 == D ]] && ((_taorun_times[_taorun_pid] += 100))
  done
  for _taorun_pid in "${!_taorun_parents[@]}"; do
    _taorun_above=$_taorun_pid
    while ((_taorun_above > 1 && _taorun_groups[_taorun_above] != _taorun_group)); do
      _taorun_above=${_taorun_parents[_taorun_above]}
    done
    ((_taorun_above > 1)) || continue
    _taorun_family+=("$_taorun_pid") _taorun_bytes=0
    { read -r _ && read -r _ _taorun_bytes; } <"/proc/$_taorun_pid/io"
    ((_taorun_ticks += _taorun_times[_taorun_pid], _taorun_written += _taorun_bytes))
  done
}

# This runs in the main shell, since a background job would be ended as soon as the command dies.
_taorun_kill() {
  _taorun_woken=1 _taorun_why='it has done nothing for 20s'
  [[ $_taorun_group ]] || return
  ((SECONDS < _taorun_deadline)) || _taorun_why='its time to stop is over'
  [[ $_taorun_running ]] && echo "taorun: $_taorun_say_killing$_taorun_why"
  _taorun_on_kill
  _taorun_find_family
  [[ $_taorun_running ]] && _taorun_dump_all
  kill -KILL -- "-$_taorun_group" "${_taorun_family[@]}"
}

# The client finds this line in the log's tail, and shows it in the status.
_taorun_announce_stop() {
  _taorun_at=$(export TZ=UTC0; printf -v _taorun_at '%(%s)T' -1 && printf ' at %(%T)T UTC' $((_taorun_at + _taorun_deadline - SECONDS)))
  echo "taorun: $_taorun_say_stopping$_taorun_why. It is killed$_taorun_at (in $((_taorun_deadline - SECONDS))s), or once it has done nothing for 20s"
}

# A handler of SIGTERM can deadlock, as Lightning's does, and would keep the GPUs idle to the end.
# So the command is killed after 20 s in which it used under 5% of a core and wrote nothing. Where
# there is no /proc to tell that, it gets its whole grace period.
_taorun_kill_if_idle() {
  _taorun_idle=0 _taorun_count=0
  _taorun_find_family
  while ((_taorun_idle++ < 20)); do
    _taorun_ticks_before=$_taorun_ticks _taorun_written_before=$_taorun_written
    _taorun_pause 1
    _taorun_find_family
    ((${#_taorun_family[@]} == 0 || _taorun_ticks - _taorun_ticks_before >= 5 || _taorun_written != _taorun_written_before)) && _taorun_idle=0
    # A parent that does nothing may be waiting for the children that were spared.
    ((_taorun_idle == 15 && ${#_taorun_shelters[@]} > 0)) && kill -TERM "${!_taorun_shelters[@]}"
    ((++_taorun_count % 15)) || _taorun_announce_stop
  done
  kill -SYS $$
}

# PID SIGNAL_NUMBER: whether the process has a handler for a signal up to 16.
_taorun_catches() {
  while read -r _taorun_key _taorun_line; do
    [[ $_taorun_key == SigCgt: ]] && return $((!(16#${_taorun_line: -4} >> ($2 - 1) & 1)))
  done <"/proc/$1/status"
  return 1
}

# PID: whether it is a program whose children are the trainers, such as torchrun.
_taorun_is_launcher() {
  { read -r -d '' _ && read -r -d '' _taorun_key && read -r -d '' _taorun_line; } <"/proc/$1/cmdline"
  [[ $_taorun_key == -m ]] && _taorun_key=$_taorun_line
  [[ ${_taorun_key##*/} =~ ^(torchrun|accelerate.*|deepspeed.*|torch\.distributed\..*)$ ]]
}

# A trainer's data loaders run the same program as the trainer, and their death would abort its save.
# So a process is spared for now if an ancestor runs the same program and handles SIGTERM, unless
# that is a shell or a launcher. Sets _taorun_shelters to that ancestor, by the process's id.
_taorun_find_shelters() {
  _taorun_shelters=()
  for _taorun_pid in "${_taorun_family[@]}"; do
    _taorun_file=/proc/$_taorun_pid/exe _taorun_above=$_taorun_pid
    [[ $_taorun_file -ef /proc/$$/exe || $_taorun_file -ef /bin/sh ]] && continue
    while ((_taorun_above != _taorun_group && _taorun_above > 1)); do
      _taorun_above=${_taorun_parents[_taorun_above]}
      [[ $_taorun_file -ef /proc/$_taorun_above/exe && " ${_taorun_family[*]} " == *" $_taorun_above "* ]] &&
        _taorun_catches "$_taorun_above" 15 && ! _taorun_is_launcher "$_taorun_above" &&
        _taorun_shelters[_taorun_pid]=$_taorun_above
    done
  done
}

# Signals each spared process once its ancestor has ended, or half of the time to stop is over.
_taorun_signal_spared() {
  while ((${#_taorun_shelters[@]} > 0)) && _taorun_pause 0.1; do
    for _taorun_pid in "${!_taorun_shelters[@]}"; do
      [[ -e /proc/${_taorun_shelters[_taorun_pid]}/exe ]] && ((_taorun_deadline - SECONDS > _taorun_kill_after / 2)) && continue
      kill -TERM "$_taorun_pid"
      unset '_taorun_shelters[_taorun_pid]'
    done
  done
}

# Sends SIGTERM to the command's process group, except for the processes that are spared.
_taorun_terminate() {
  if [[ $_taorun_running ]]; then
    _taorun_find_family
    _taorun_find_shelters
    _taorun_dump_doomed
  fi
  if ((${#_taorun_shelters[@]} == 0)); then
    kill -TERM -- "-$_taorun_group"
  else
    for _taorun_pid in "${_taorun_family[@]}"; do
      ((_taorun_groups[_taorun_pid] == _taorun_group && !_taorun_shelters[_taorun_pid])) && kill -TERM "$_taorun_pid"
    done
    _taorun_spawn _taorun_signal_spared
  fi
  [[ $_taorun_dumped ]] && kill -CONT "${_taorun_family[@]}"
}

# CAUSE WHY: stops the command. The signal is always SIGTERM, since TAO exits 0 on SIGINT.
_taorun_stop() {
  _taorun_woken=1
  [[ $_taorun_cause ]] && return 0
  _taorun_cause=$1 _taorun_why=$2 _taorun_deadline=$((SECONDS + _taorun_kill_after))
  [[ $_taorun_group ]] || _taorun_exit 143
  [[ $_taorun_running ]] && _taorun_announce_stop
  _taorun_on_stop
  _taorun_wind_down
  _taorun_spawn _taorun_after "$_taorun_kill_after" kill -SYS $$
}

# A job whose trainers stop first replaces this; see wrapper-trainers.sh.
_taorun_wind_down() {
  _taorun_terminate
  [[ $_taorun_running ]] && _taorun_spawn _taorun_kill_if_idle
}
