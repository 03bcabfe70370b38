# GRACE_SECONDS COMMAND...: keeps the runner running, and stops it as a kubelet would.
_taorun_keep() {
  _taorun_ending=
  trap _taorun_ending=1 TERM
  until [[ $_taorun_ending ]]; do
    "${@:2}" &
    _taorun_kept=$!
    [[ $_taorun_ending ]] || wait "$_taorun_kept"
    [[ $_taorun_ending ]] || sleep 1
  done
  kill -TERM "$_taorun_kept"
  _taorun_deadline=$((SECONDS + $1))
  while kill -0 "$_taorun_kept"; do
    ((SECONDS <= _taorun_deadline)) || kill -KILL "$_taorun_kept"
    sleep 0.02
  done 2>/dev/null
}
