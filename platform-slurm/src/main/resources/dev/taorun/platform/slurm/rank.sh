# RUN. Runs on each node: the user's setup, and then the rank with its runner beside it.

_taorun_run=$_taorun_job/run-$1
_taorun_rank=$SLURM_NODEID
_taorun_state=$_taorun_run/$_taorun_rank.state _taorun_scratch=$_taorun_run/rank-$_taorun_rank

_taorun_await_stop() {
  until read -r _ <"$_taorun_run/stop" || read -r _ <"$_taorun_job/canceled"; do sleep 0.5; done
  echo stopped >>"$_taorun_state"
  # A container's runtime may answer SIGTERM with SIGKILL, so it gets one only if it is still starting.
  [[ -s $_taorun_scratch/pid ]] && _taorun_main=$(<"$_taorun_scratch/pid")
  kill -TERM "$_taorun_main"
}

# EXIT_CODE. The runner makes its last upload before the rank counts as ended.
# shellcheck disable=SC2317 # A trap calls it.
_taorun_end() {
  set +eu
  exec 2>/dev/null
  (($1 == 0)) || echo failure >>"$_taorun_run/stop"
  kill "$_taorun_watcher"
  kill -TERM "$_taorun_keeper" && while kill -0 "$_taorun_keeper"; do wait "$_taorun_keeper"; done
  { sed 's/^/report /' "$_taorun_scratch/report"; echo "exit $(date +%s) $1"; } >>"$_taorun_state"
  exit 0
}

exec >>"$_taorun_run/$_taorun_rank.log" 2>&1
trap 'echo signalled >>"$_taorun_state"' TERM
trap '_taorun_end $?' EXIT
echo "started $(date +%s) $SLURMD_NODENAME" >>"$_taorun_state"
mkdir -p "$_taorun_scratch"/{work,control} && cd "$_taorun_scratch" && mkdir -p -- . "${_taorun_folders[@]}" && touch -- . "${_taorun_files[@]}" || exit

echo 'SetupFailed: options.slurm.setup failed' >report
cd work && _taorun_setup || exit
set +eu
cd "$_taorun_scratch/work" && : >../report || exit

if [[ -e $_taorun_job/runner.sh ]]; then
  _taorun_keep "$_taorun_grace" /bin/bash "$_taorun_job/runner.sh" "$_taorun_run" "$_taorun_rank" >>"$_taorun_run/$_taorun_rank.runner-log" 2>&1 &
  _taorun_keeper=$!
fi
_taorun_contain /bin/bash "$_taorun_run/main.sh" "$_taorun_run" "$_taorun_rank" "$CUDA_VISIBLE_DEVICES" &
_taorun_main=$!
_taorun_await_stop &
_taorun_watcher=$!
while wait "$_taorun_main"; _taorun_code=$?; kill -0 "$_taorun_main"; do :; done 2>/dev/null
exit "$_taorun_code"
