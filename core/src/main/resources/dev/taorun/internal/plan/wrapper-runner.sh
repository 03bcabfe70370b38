# The wrapper's side of the talk with the runner, for jobs that have one. It goes through the files
# in $_taorun_control, which Control.java describes.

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

_taorun_beat() {
  while kill -0 $$; do
    echo "$SECONDS" >"$_taorun_control/wrapper-heartbeat"
    _taorun_on_beat
    _taorun_pause 1
  done
}

# From here on, all output is also kept for the runner. Descriptor 8 is the platform's log alone.
_taorun_attach() {
  : >>"$_taorun_control/messages" && : >"$_taorun_control/started" || {
    echo "taorun: cannot write to $_taorun_control"
    exit 1
  }
  _taorun_spawn _taorun_beat >/dev/null
  _taorun_beater=$!
  disown -a
  exec 7<"$_taorun_control/messages" 8>&1 > >(trap '' TERM INT; _taorun_tee "$_taorun_control/log")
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
      [[ -e $_taorun_control/$_taorun_file ]] && _taorun_relay && return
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

# A copy counts only if the file did not change while it was made.
_taorun_copy_if_changed() {
  [[ -f $1 && $1 -nt $2.taorun-copied ]] || return
  : >"$2.taorun-began"
  cp -pH "$1" "$2.taorun-draft" && [[ ! $1 -nt $2.taorun-began ]] &&
    mv -f "$2.taorun-draft" "$2" && mv -f "$2.taorun-began" "$2.taorun-copied"
}

# What the runner has restored takes the place of what an earlier attempt left.
_taorun_copy_back() {
  [[ $_taorun_round ]] && rm -f "$1"
  [[ ! -e $2 ]] || { cp -p "$2" "$1" && : >"$2.taorun-copied"; }
}

_taorun_copy_at_last() {
  [[ ! -e $1 ]] || { cp -pRH "$1" "$2.taorun-last" && mv -f "$2.taorun-last" "$2"; } 2>&1 ||
    _taorun_blame UploadFailed "the output $1 could not be copied for the runner"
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

_taorun_on_stop() { : >"$_taorun_control/stopping"; }

# EXIT_CODE. Kubernetes ignores a sidecar's exit code, so a failed upload must fail this container.
_taorun_exit() {
  trap _taorun_on_signal TERM INT
  trap : XCPU
  _taorun_status=$1
  if [[ $_taorun_copier ]]; then
    kill -KILL -- "-$_taorun_copier"
    _taorun_each_copy _taorun_copy_at_last
  fi
  exec >&8
  # Bounded, since a process that left the command's group may hold the pipe for ever.
  _taorun_patience=500
  while [[ ! -e $_taorun_control/log-closed ]] && ((_taorun_patience-- > 0)); do _taorun_pause 0.01; done
  # The runner's last messages follow, and need a line of their own.
  [[ $(tail -c 1 "$_taorun_control/log") ]] && echo && echo >>"$_taorun_control/log"
  printf '%s' "$_taorun_reported" >"$_taorun_control/report"
  echo "$_taorun_status ${_taorun_cause:-none} ${_taorun_code:-1}" >"$_taorun_control/exit"
  if [[ $_taorun_runner_lost ]]; then
    :
  elif ! _taorun_await_runner 'done'; then
    _taorun_blame RunnerLost 'the runner has been silent for 2 minutes, so the outputs may not be stored'
  elif [[ -s $_taorun_control/done ]]; then
    _taorun_blame UploadFailed "$(<"$_taorun_control/done")"
  fi
  _taorun_conclude
  exit "$_taorun_status"
}

# REASON MESSAGE. Exit code 74 says that the command was not at fault; see ExitRecord.java.
_taorun_blame() {
  _taorun_tell "$1" "$2"
  ((_taorun_status != 0)) || _taorun_status=74
}
