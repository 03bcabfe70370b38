# A container's log passes on only whole lines, so a progress bar that writes nothing but carriage
# returns would stay unseen until it ends. Such a line is ended every few seconds. The runner's copy
# of the log does not get these newlines.

# For a job without a runner: copies the output to a nameless file, which is emptied as it goes.
_taorun_copy_output() {
  [[ -d /proc/$$/fd ]] && command -v tee >/dev/null && _taorun_file=$(mktemp) || return
  exec 5>>"$_taorun_file" 8>&1
  rm -f "$_taorun_file"
  _taorun_recent=/proc/$$/fd/5
  exec > >(trap '' TERM INT; exec tee -a "$_taorun_recent")
  _taorun_tee_process=$!
}

# The wait is limited, since a process that left the command's group may hold the pipe for ever.
_taorun_drain_output() {
  [[ $_taorun_tee_process ]] || return
  _taorun_end_children
  exec >&8
  _taorun_patience=200
  while kill -0 "$_taorun_tee_process" && ((_taorun_patience-- > 0)); do _taorun_pause 0.01; done
}

# A line is ended only at the second look, so that one which is merely in passing stays whole.
_taorun_break_bars() {
  _taorun_looks=0 _taorun_shown=
  while _taorun_pause 2; do
    _taorun_line=$(tail -c 2048 "$_taorun_recent"; echo .)
    if [[ ${_taorun_line##*$'\n'} != *$'\r'* || $_taorun_line == "$_taorun_shown" ]]; then
      _taorun_looks=0
    elif ((_taorun_looks++ == 0)); then
      continue
    else
      echo
      _taorun_shown=$_taorun_line
    fi
    [[ $_taorun_tee_process ]] && : >"$_taorun_recent"
  done
}
