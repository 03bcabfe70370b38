# Usage: JOB/RANK TERMINAL_TYPE COMMAND...
# Runs a command with the variables and in the folder that the job's command started with. The
# wrapper marks that command with TAORUN_COMMAND, and its oldest process shows them unchanged.

_taorun_oldest=
for _taorun_file in /proc/[0-9]*/environ; do
  _taorun_pid=${_taorun_file//[^0-9]/}
  [[ -z $_taorun_oldest ]] || ((_taorun_pid < _taorun_oldest)) || continue
  while IFS= read -r -d '' _taorun_line; do
    [[ $_taorun_line == "TAORUN_COMMAND=$1" ]] && _taorun_oldest=$_taorun_pid && break
  done <"$_taorun_file"
done 2>/dev/null

if [[ $_taorun_oldest ]]; then
  while IFS= read -r -d '' _taorun_line; do export "${_taorun_line?}"; done 2>/dev/null <"/proc/$_taorun_oldest/environ"
  unset TAORUN_COMMAND
  cd "$PWD" || exit
else
  echo "taorun: the job's command is not running, so some of its variables are missing" >&2
fi
[[ -z $2 ]] || export TERM=$2
exec -- "${@:3}"
