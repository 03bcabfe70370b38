# For jobs whose runners are linked: each is connected to rank 0's. See Link.java.

# HOST SECONDS MESSAGE: says where rank 0 is, and waits until every rank has done so.
_taorun_link() {
  _taorun_line=$1
  [[ -e $_taorun_control/master ]] && _taorun_line=$(<"$_taorun_control/master")
  echo "$_taorun_line" >"$_taorun_control/link"
  _taorun_await_inputs "$2" "$3" addresses
  _taorun_addresses_file=${_taorun_metrics%/*}/addresses
  export TAORUN_PIPES=${_taorun_metrics%/*}/pipes
}

# COMMAND...: runs it until rank 0's command has succeeded. It may end earlier, but must not fail.
_taorun_follow() {
  _taorun_exec "$@" &
  _taorun_own=$!
  until [[ -e $_taorun_control/dismissed ]]; do
    if [[ $_taorun_own ]] && ! kill -0 "$_taorun_own"; then
      wait "$_taorun_own" || exit
      _taorun_own=
    fi
    _taorun_pause 0.25
  done
  kill -TERM "$_taorun_own"
  exit 0
}
