# For jobs whose ranks restart together. The runner decides; see Protocol.java. For each new attempt
# this script starts afresh in the same process, so that nothing of the last one is left.

_taorun_round=$TAORUN_ROUND _taorun_command=("$@") _taorun_addresses=()
unset TAORUN_ROUND
_taorun_first_control=$_taorun_control
_taorun_control+=${_taorun_round:+/round-$_taorun_round}

_taorun_on_signal() { : >"$_taorun_first_control/signalled"; }

_taorun_await_staging() {
  [[ -e $_taorun_first_control/signalled ]] && _taorun_stop signal
  : >"$_taorun_control/awaiting"
  _taorun_await_inputs 0 '' staged
}

# The script starts again only when its rank has joined an attempt.
_taorun_await_attempt() {
  [[ $_taorun_round ]] || { _taorun_await_staging && _taorun_await_inputs 0 '' attempt; }
}

# SECONDS MESSAGE
_taorun_await_peers() {
  _taorun_await_staging
  _taorun_await_inputs "$1" "$2" ready
}

# VARIABLE: the platform's own variable for the rank follows too, since later steps read that one.
_taorun_take_seat() {
  read -r TAORUN_RANK TAORUN_NODES <"$_taorun_control/seat"
  export "$1=$TAORUN_RANK"
}

# SPEC MARK
_taorun_resize_spec() {
  local _taorun_spec
  _taorun_spec=$(<"$1") && printf '%s\n' "${_taorun_spec//"$2"/$TAORUN_NODES}" >"$1"
}

# HOST VARIABLE...: puts rank 0's address in place of its name, because DNS keeps giving a replaced
# rank's old address for 30 s. It fails in the first attempt, which has no need of that.
_taorun_use_address() {
  [[ -e $_taorun_control/master ]] || return
  _taorun_line=$(<"$_taorun_control/master")
  for _taorun_name in "${@:2}"; do
    _taorun_word=${!_taorun_name}
    # An IPv6 address needs brackets where a port follows it.
    [[ $_taorun_line == *:* ]] && _taorun_word=${_taorun_word//"$1:"/[$_taorun_line]:}
    _taorun_addresses+=("$_taorun_name=${_taorun_word//"$1"/$_taorun_line}")
  done
}

_taorun_start_again() {
  kill -KILL -- "-$_taorun_beater"
  # torchrun's workers have process groups of their own. As a container's first process, this can end them too.
  (($$ != 1)) || kill -KILL -1
  : >"$_taorun_report"
  TAORUN_ROUND=$((_taorun_round + 1)) exec /bin/bash -c "$BASH_EXECUTION_STRING" taorun "${_taorun_command[@]}" 7<&- 8>&-
}

# A rank may exit 0 only when the whole job is complete, or the platform would not replace it.
_taorun_conclude() {
  _taorun_word=
  { read -r _taorun_word && read -r _taorun_line; } <"$_taorun_control/verdict"
  case $_taorun_word in
    complete) exit 0 ;;
    retry) echo "taorun: $_taorun_line" && _taorun_start_again ;;
    ?*) _taorun_tell "$_taorun_word" "$_taorun_line" ;;
  esac
  ((_taorun_status != 0)) || _taorun_status=143
}
