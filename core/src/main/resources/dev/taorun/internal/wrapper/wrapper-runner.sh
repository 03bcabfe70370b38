# For jobs with a runner: the wrapper's side of their exchange. The map in wrapper.sh lists the files
# that it goes through.

_taorun_tee() {
  if command -v tee >/dev/null; then
    tee -a "$1"
  else
    while IFS= read -r _taorun_line || [[ $_taorun_line ]]; do
      printf '%s\n' "$_taorun_line"
      printf '%s\n' "$_taorun_line" >>"$1"
    done
  fi
  : >"$_taorun_control/log-closed"
}

# Prints the files that processes have open for writing, and then the processes; see Census.java.
# Those that were there before the command are left out, since a workstation has many.
_taorun_census() {
  _taorun_open=() _taorun_seen=() _taorun_living=()
  for _taorun_process in /proc/[0-9]*; do
    [[ $_taorun_strangers == *" $_taorun_process "* ]] && continue
    for _taorun_file in "$_taorun_process"/fd/*; do
      [[ -f $_taorun_file ]] && { read -r _ && read -r _ _taorun_flags; } <"$_taorun_process/fdinfo/${_taorun_file##*/}" &&
        [[ $_taorun_flags == *[12] && ! $_taorun_file -ef $_taorun_control/log ]] && _taorun_open+=("$_taorun_file")
    done
    _taorun_seen+=("$_taorun_process")
  done
  ((${#_taorun_open[@]} == 0)) || stat -L -c '%n %d:%i' "${_taorun_open[@]}"
  # This comes last, or a writer that died meanwhile would seem to live and to have closed its file.
  # A dying process loses its program before its descriptors, and before its parent has noticed.
  for _taorun_process in "${_taorun_seen[@]}"; do
    [[ -e $_taorun_process/exe ]] && _taorun_living+=("$_taorun_process/")
  done
  echo "${_taorun_living[*]}"
}

# The pause is a read that times out, since starting sleep 40 times a second would cost too much.
_taorun_answer_censuses() {
  ((BASH_VERSINFO[0] > 3)) && [[ -d /proc/$$/fdinfo ]] && stat -L -c %i / && exec 6<> <(:) || return
  : >"$_taorun_control/census"
  while kill -0 $$; do
    read -r _taorun_wanted <"$_taorun_control/census-wanted"
    if [[ $_taorun_wanted != "$_taorun_answered" ]]; then
      _taorun_answered=$_taorun_wanted
      printf '%s\n%s\n' "$(_taorun_census)" "$_taorun_wanted" >"$_taorun_control/census"
    fi
    read -rt 0.025 <&6
  done
}

# FILE: appends a census to it. That has a time limit, since a dead network mount would block it.
_taorun_note_census() {
  if [[ $_taorun_running && -e $_taorun_control/census ]]; then
    read -r -d '' -t 2 _taorun_line < <(_taorun_census)
  else
    _taorun_line=
  fi
  echo "$_taorun_line" >>"$_taorun_control/$1"
}

_taorun_beat() {
  # Slurm signals every process, and the runner would take the silence for the wrapper's death.
  trap '' TERM INT
  _taorun_answer_censuses &
  while kill -0 $$; do
    echo "$SECONDS" >"$_taorun_control/wrapper-heartbeat"
    [[ -e $_taorun_control/halt || -e $_taorun_control/stalled ]] && kill -XCPU $$
    [[ -e $_taorun_control/running && ! -e $_taorun_control/ended ]] && _taorun_relay >&8
    _taorun_pause 1
  done
}

_taorun_halt() { _taorun_stop halt "$(<"$_taorun_control/halt")"; }

# A job with a stall timeout replaces this; see wrapper-stall.sh.
_taorun_on_alert() { _taorun_halt; }

# From here on, all output is also kept for the runner. Descriptor 8 is the platform's log alone.
_taorun_attach() {
  { : >>"$_taorun_control/messages" && : >"$_taorun_control/started"; } || {
    echo "taorun: cannot write to $_taorun_control"
    exit 1
  }
  exec 7<"$_taorun_control/messages" 8>&1
  _taorun_recent=$_taorun_control/log
  _taorun_metrics=$_taorun_control/metrics
  [[ $_taorun_metrics == /* ]] || _taorun_metrics=$PWD/$_taorun_metrics
  printf -v _taorun_strangers ' %s ' /proc/[0-9]*
  trap _taorun_on_alert XCPU
  _taorun_spawn _taorun_beat >/dev/null
  _taorun_beater=$!
  disown -a
  exec > >(trap '' TERM INT; _taorun_tee "$_taorun_control/log")
}

_taorun_relay() {
  while IFS= read -r _taorun_line <&7; do echo "taorun: $_taorun_line"; done
}

# FILE...: returns once the runner has made one of them, or fails if it has gone silent. A runner
# that was killed is restarted after a back-off, which this outlasts.
_taorun_await_runner() {
  _taorun_heard=$SECONDS _taorun_last=
  while ((SECONDS - _taorun_heard < 120)); do
    for _taorun_file; do
      [[ -e $_taorun_control/$_taorun_file ]] && _taorun_relay && return 0
    done
    _taorun_relay
    read -r _taorun_line <"${_taorun_control%/round-*}/runner-heartbeat"
    [[ $_taorun_line && $_taorun_line != "$_taorun_last" ]] && _taorun_last=$_taorun_line _taorun_heard=$SECONDS
    _taorun_pause 0.05
  done
  return 1
}

# SECONDS MESSAGE FILE: waits for that file, for that long unless 0.
_taorun_await_inputs() {
  _taorun_supervise "$1" _taorun_await_runner "$3" failed
  [[ $_taorun_cause == timeout ]] && _taorun_fail 1 PeerTimeout "$2"
  [[ -z $_taorun_cause ]] || _taorun_exit 143
  if ((_taorun_code != 0)); then
    _taorun_runner_lost=1
    _taorun_fail 74 RunnerLost 'the runner has been silent for 2 minutes, so the inputs did not arrive'
  fi
  [[ -e $_taorun_control/$3 ]] || _taorun_fail 1 InputFailed "$(<"$_taorun_control/failed")"
}

# STEP: calls it with each output file that no mount covers, and the place of its copy.
_taorun_each_copy() {
  for ((_taorun_index = 0; _taorun_index < ${#_taorun_copies[@]}; _taorun_index += 2)); do
    "$1" "${_taorun_copies[@]:_taorun_index:2}"
  done
}

# Tells the runner which file the copy is of; see CopiedOutput.java. Any third word is added.
_taorun_note_source() {
  _taorun_identity=$(stat -L -c %d:%i "$1")
  echo "${_taorun_identity:-unknown} $3" >"$2.taorun-source"
}

# A copy that has not changed is left as it is, so that the runner does not upload it again.
_taorun_take_draft() {
  if cmp -s "$1.taorun-draft" "$1"; then rm -f "$1.taorun-draft"; else mv -f "$1.taorun-draft" "$1"; fi
}

# If the file is being written, its copy is marked as open before it appears, and is made again later.
_taorun_copy_if_changed() {
  [[ -f $1 && $1 -nt $2.taorun-copied ]] || return
  : >"$2.taorun-began"
  _taorun_identity=$(stat -L -c %d:%i "$1")
  cp -pH "$1" "$2.taorun-draft" || return
  if [[ $(_taorun_census) == *" ${_taorun_identity:-unknown}"$'\n'* || $1 -nt $2.taorun-began ]]; then
    _taorun_note_source "$1" "$2" open && _taorun_take_draft "$2"
  else
    _taorun_take_draft "$2" && _taorun_note_source "$1" "$2" && mv -f "$2.taorun-began" "$2.taorun-copied"
  fi
}

_taorun_note_source_of_old_copy() { _taorun_note_source "$1" "$2" open; }

# What the runner has restored takes the place of what an earlier attempt left.
_taorun_copy_back() {
  [[ $_taorun_round ]] && rm -f "$1"
  [[ ! -e $2 ]] || { cp -p "$2" "$1" && : >"$2.taorun-copied"; }
}

_taorun_copy_at_last() {
  rm -rf "$2.taorun-draft"
  if [[ ! -e $1 ]]; then
    # Before the command has run, the copy may be what the runner has restored.
    [[ ! -e $_taorun_control/running ]] || rm -rf "$2"
  elif { cp -pRH "$1" "$2.taorun-draft" && _taorun_take_draft "$2"; } 2>&1; then
    _taorun_note_source "$1" "$2"
  else
    rm -rf "$2.taorun-draft"
    _taorun_blame UploadFailed "the outputs are incomplete: $1 could not be copied for the runner"
  fi
}

# SECONDS
_taorun_keep_copying() {
  while _taorun_pause "$1" && kill -0 $$; do _taorun_each_copy _taorun_copy_if_changed; done
}

# SECONDS
_taorun_watch_outputs() {
  for _taorun_file in "${_taorun_copies[@]}"; do mkdir -p "${_taorun_file%/*}/"; done
  _taorun_each_copy _taorun_copy_back
  _taorun_spawn _taorun_keep_copying "$1" >/dev/null
  _taorun_copier=$!
  disown -a
}

_taorun_on_start() {
  : >"$_taorun_control/running"
  read -r _taorun_line <"$_taorun_control/attempt"
  export TAORUN_ATTEMPT=${_taorun_line:-1}
}

_taorun_on_stop() { _taorun_note_census stopping; }
_taorun_on_kill() { _taorun_note_census killing; }

# Lets a save that outlives the command finish, for as long as a stopped command would have. The
# runner knows which open files are outputs, and answers within 3 s unless it is dead.
_taorun_await_writers() {
  : >"$_taorun_control/reserve"
  if [[ $_taorun_copier ]]; then
    kill -KILL -- "-$_taorun_copier"
    _taorun_each_copy _taorun_note_source_of_old_copy
  fi
  : >"$_taorun_control/ended"
  [[ -e $_taorun_control/census ]] || return
  [[ $_taorun_cause ]] || _taorun_deadline=$((SECONDS + _taorun_kill_after))
  _taorun_heard=$SECONDS _taorun_awaited=
  until [[ -e $_taorun_control/released ]] || ((SECONDS >= _taorun_deadline)); do
    if [[ -z $_taorun_awaited && -e $_taorun_control/awaited ]]; then
      _taorun_awaited=$(<"$_taorun_control/awaited")
      echo "taorun: $_taorun_say_saving$_taorun_awaited. It has $((_taorun_deadline - SECONDS))s to finish"
    fi
    [[ $_taorun_awaited ]] || ((SECONDS - _taorun_heard <= 3)) || break
    _taorun_pause 0.02
  done
}

# EXIT_CODE. Platforms ignore the runner's exit code, so a failed upload must fail the rank itself.
_taorun_exit() {
  trap _taorun_on_signal TERM INT
  trap : XCPU
  _taorun_status=$1
  # If the runner has crashed, whatever was reported since then is only a consequence.
  if [[ -s $_taorun_control/crashed ]]; then
    : >"$_taorun_report"
    _taorun_reported=
  fi
  if [[ $_taorun_copier ]]; then
    kill -KILL -- "-$_taorun_copier"
    _taorun_each_copy _taorun_copy_at_last
  fi
  exec >&8
  # The wait is limited, since a process that left the command's group may hold the pipe for ever.
  _taorun_patience=500
  while [[ ! -e $_taorun_control/log-closed ]] && ((_taorun_patience-- > 0)); do _taorun_pause 0.01; done
  # The runner's last messages follow, so a last line without a newline must be ended.
  [[ $(tail -c 1 "$_taorun_control/log") ]] && echo && echo >>"$_taorun_control/log"
  printf '%s' "$_taorun_reported" >"$_taorun_control/report"
  echo "$_taorun_status ${_taorun_cause:-none} ${_taorun_code:-1}" >"$_taorun_control/exit"
  if [[ $_taorun_runner_lost ]]; then
    :
  elif ! _taorun_await_runner 'done'; then
    _taorun_blame RunnerLost 'the runner has been silent for 2 minutes, so the outputs may not be stored'
  else
    [[ -s $_taorun_control/crashed ]] && _taorun_status=0 && _taorun_blame RunnerFailed "$(<"$_taorun_control/crashed")"
    [[ -s $_taorun_control/done ]] && _taorun_blame UploadFailed "$(<"$_taorun_control/done")"
  fi
  _taorun_conclude
  exit "$_taorun_status"
}

# REASON MESSAGE. Exit code 74 says that the command was not at fault; see ExitRecord.java.
_taorun_blame() {
  _taorun_tell "$1" "$2"
  ((_taorun_status != 0)) || _taorun_status=74
}
