# For jobs on several nodes or with a timeout, where a rank that is stopped may have hung. With
# PYTHONFAULTHANDLER, SIGABRT makes Python print its stacks, and that needs no tool in the image. But
# the process then dies. So it is asked only when it has nothing left to lose: at the stop if SIGTERM
# would end it anyway, and otherwise just before SIGKILL.

# PID
_taorun_can_dump() {
  read -r -d '' _taorun_line <"/proc/$1/cmdline"
  [[ ${_taorun_line##*/} == python* ]] && _taorun_catches "$1" 6
}

# PID...: has them print one after the other. The other processes are frozen first, or a launcher
# would report the deaths as failures, and end the rest before their turn.
_taorun_dump() {
  (($# > 0)) || return
  _taorun_dumped=1
  kill -STOP "${_taorun_family[@]}"
  printf '\n%s\n' "$_taorun_say_stacks"
  for _taorun_pid; do _taorun_with_output_of "$_taorun_pid" _taorun_abort "$_taorun_pid"; done
  echo "$_taorun_say_stacks_end"
}

# PID COMMAND...: a job whose trainers stop first replaces this; see wrapper-trainers.sh.
_taorun_with_output_of() { "${@:2}"; }

# PID
_taorun_abort() {
  # A trainer's core file would take minutes to write, and might land among the outputs.
  echo 0 >"/proc/$1/coredump_filter"
  prlimit --core=0 --pid "$1"
  kill -ABRT "$1" && kill -CONT "$1"
  _taorun_polls=50
  while [[ -e /proc/$1/exe ]] && ((_taorun_polls-- > 0)); do _taorun_pause 0.02; done
}

_taorun_dump_doomed() {
  set --
  for _taorun_pid in "${_taorun_family[@]}"; do
    ((!_taorun_shelters[_taorun_pid])) && _taorun_can_dump "$_taorun_pid" && ! _taorun_catches "$_taorun_pid" 15 &&
      set -- "$@" "$_taorun_pid"
  done
  _taorun_dump "$@"
}

# Launchers and data loaders are left out, since their stacks would only bury the trainer's.
_taorun_dump_all() {
  set --
  for _taorun_pid in "${_taorun_family[@]}"; do
    _taorun_can_dump "$_taorun_pid" && ! _taorun_is_launcher "$_taorun_pid" && ! _taorun_is_loader "$_taorun_pid" &&
      set -- "$@" "$_taorun_pid"
  done
  _taorun_dump "$@"
}

# PID. PyTorch gives its data loaders this name.
_taorun_is_loader() { [[ $(<"/proc/$1/comm") == pt_data_worker ]]; }
