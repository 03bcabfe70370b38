# The batch script. Slurm runs it from the top after every requeue. It starts rank.sh on each node,
# and then decides whether the job has ended or goes back into the queue.

# A scratch folder stays if its last upload did not finish, since it has the only copy. It may be
# large, so it goes once a later run has stored something.
free_scratch() {
  for control in "$run"/rank-*/control; do
    [[ -e $control/progressed ]] && for ((count = 1; count < number; count++)); do rm -rf "run-$count"/rank-*; done
    [[ -e $control/done && ! -s $control/done ]] && rm -rf "${control%/*}"
  done
}

# CODE [MESSAGE]
finish() {
  _taorun_conclude "$1" "$2"
  free_scratch
  [[ $1 == Complete ]] && exit 0
  # Slurm may just have requeued the job for a node that it has lost.
  scancel -t PENDING "$SLURM_JOB_ID" 2>/dev/null
  exit 1
}

is_complete() { (($(cat "$run"/*.state 2>/dev/null | grep -c '^exit [0-9]* 0$') == _taorun_nodes)); }

# Prints the nodes whose rank has ended without a word. Slurm's own SIGKILL follows a SIGTERM.
silent_nodes() {
  for state in "$run"/*.state; do grep -Eq '^(exit|signalled)' "$state" || sed -n 's/^started [0-9]* //p' "$state"; done
}

# KIND MESSAGE: records how this run was lost, and ends the job if that was once too often.
lose() {
  local progress=0 dead=0 fruitless=0 kind message count
  for control in "$run"/rank-*/control; do [[ -e $control/progressed ]] && progress=1; done
  [[ -s $run/loss ]] || echo "$1 $progress $2" >"$run/loss"
  losses=
  for ((count = 1; count <= number; count++)); do
    read -r kind progress message <"$_taorun_job/run-$count/loss"
    losses+=$message$'\n' fruitless=$((progress ? 0 : fruitless + 1))
    [[ $kind == node ]] && ((dead++))
  done
  ((dead <= _taorun_retries)) || finish NodeLost "$message, and the job has no retry left"
  ((fruitless < 3)) || finish NoProgress "3 attempts in a row stored no new output. In the last, $message"
  ((number <= 100)) || finish RequeuesUsedUp "the job was requeued 100 times. In the last attempt, $message"
}

# If Slurm has requeued or canceled the job already, a requeue would fail, or bring it back to life.
leave_if_slurm_has_decided() {
  [[ $(squeue -h -j "$SLURM_JOB_ID" -o %T) =~ ^(RUNNING)?$ ]] || exit 143
}

# KIND MESSAGE
requeue() {
  lose "$@"
  for pause in 1 2 4 0; do
    leave_if_slurm_has_decided
    # Slurm then ends this script. If it ended first, Slurm could take the job for finished.
    why=$(scontrol requeue "$SLURM_JOB_ID" 2>&1) && { sleep 60; exit 1; }
    sleep $pause
  done
  finish RequeueFailed "$2, and Slurm refused to requeue it: $why"
}

# [DAYS-][HOURS:]MINUTES:SECONDS
seconds_in() {
  [[ $1 =~ ^(([0-9]+)-)?(([0-9]+):)?([0-9]+):([0-9]+)$ ]]
  set -- "${BASH_REMATCH[@]}"
  echo $((((10#0$3 * 24 + 10#0$5) * 60 + 10#0$6) * 60 + 10#0$7))
}

# Slurm's own warning may come a minute early. The limit is read again, since it may have been raised.
watch_clock() {
  local limit left margin pause=10
  while sleep $pause; do
    read -r limit left < <(squeue -h -j "$SLURM_JOB_ID" -o '%l %L') || { pause=5; continue; }
    [[ $limit == *:* ]] || return
    left=$(seconds_in "$left") margin=$(($(seconds_in "$limit") / 4))
    pause=$((left - (margin < _taorun_grace ? margin : _taorun_grace)))
    ((pause > 0)) && continue
    echo time >>"$run/stop"
    # A job that reaches its limit is over for good, so slow ranks are left to the requeue's signals.
    sleep $((left > 5 ? left - 5 : 0))
    kill -USR1 $$
    return
  done
}

# A rank may hang in the user's setup, or before its step has started.
enforce_cancel() {
  until read -r _ <canceled; do sleep 5; done
  sleep $((_taorun_grace + 10))
  kill -USR1 $$
}

# TEMPLATE TARGET: puts the nodes' names in place of their marks.
render() {
  cp -p "$1" "$2" && awk -v "mark=$_taorun_mark" 'NR == FNR { node[NR - 1] = $0; next } {
    while (match($0, mark "[0-9]+"))
      $0 = substr($0, 1, RSTART - 1) node[substr($0, RSTART + length(mark), RLENGTH - length(mark))] substr($0, RSTART + RLENGTH)
    print
  }' "$run/nodes" "$1" >"$2"
}

# Slurm may have requeued the job without giving the last run the time to say why.
close_last_run() {
  is_complete && finish Complete
  nodes=$(silent_nodes | paste -sd,)
  if [[ $nodes ]]; then
    lose node "its node $nodes was lost"
  else
    lose preemption 'Slurm requeued it, as when another job preempts it'
  fi
  free_scratch
}

begin_run() {
  run=$_taorun_job/run-$((++number))
  mkdir -p "$run" && : >"$run/stop" && : >"$run/loss" && printf %s "$losses" >"$run/losses" || return
  for ((rank = 0; rank < _taorun_nodes; rank++)); do : >"$run/$rank.state" && : >"$run/$rank.log" || return; done
  scontrol show hostnames "$SLURM_JOB_NODELIST" >"$run/nodes" && render main.sh "$run/main.sh" || return
  for file in "${_taorun_templates[@]}"; do render "templates/$file" "files/$file" || return; done
  echo "$number ${SLURM_RESTART_COUNT:-0} $SLURM_JOB_ID" >run.new && mv run.new run
}

judge_run() {
  is_complete && finish Complete
  [[ -s canceled ]] && finish Canceled
  sed -En 's/^srun: error: .*: task ([0-9]+): Out Of Memory$/\1/p' "$run/srun.log" | while read -r rank; do
    echo oom >>"$run/$rank.state"
  done
  grep -q ^oom "$run"/*.state && finish Failed
  # Ranks that are too slow for the time limit have not ended yet, and are not lost.
  [[ $(head -1 "$run/stop") == time && ! $signalled ]] && requeue time 'it reached its time limit'
  # Once srun has lost one node, it kills the ranks on the others, and this node is alive.
  nodes=$(silent_nodes | grep -Fvx "$SLURMD_NODENAME" | paste -sd,)
  [[ $nodes ]] && requeue node "its node $nodes was lost"
  if [[ $signalled ]] || grep -q ^signalled "$run"/*.state; then
    leave_if_slurm_has_decided
    # A preemption with a grace time signals only the ranks.
    requeue preemption 'Slurm stopped it, as when another job preempts it'
  fi
  grep -q 'Task launch for .* failed on node' "$run/srun.log" && requeue launch 'one of its nodes did not answer'
  grep -q ^exit "$run"/*.state && finish Failed
  finish StepFailed "$(tail -3 "$run/srun.log")"
}

cd "$_taorun_job" || exit
: >>submitted
[[ -s outcome ]] && exit 1
signalled='' losses='' number=0
trap signalled=1 TERM
trap : USR1
[[ -s run ]] && read -r number _ <run
run=$_taorun_job/run-$number
[[ -s canceled ]] && finish Canceled
((number == 0)) || close_last_run
begin_run 2>begin.log || finish StepFailed "$(<begin.log)"

watch_clock &
enforce_cancel &
srun "--nodes=$_taorun_nodes" "--ntasks=$_taorun_nodes" --ntasks-per-node=1 "${_taorun_step[@]}" --kill-on-bad-exit=0 --wait=0 \
  /bin/bash rank.sh "$number" >"$run/srun.log" 2>&1 &
step=$!
wait "$step"
# The ranks have until Slurm's SIGKILL to save.
[[ $signalled ]] && wait "$step"
judge_run
