# Starts the runner, usually as the first process of its container. Its arguments are the runner's main class, the plan
# and the scratch folder. RunnerProcess.java sets contained, options, installed and bootstrap.

# The job may run as any user, and must be able to change whatever the runner creates.
[[ $contained ]] && umask 0
mkdir -p "$3/control" "$3/work" "$3/runner"

# The wrapper reads these files as soon as they exist; see wrapper.sh. Exiting would only get this container restarted.
give_up() {
  echo "$1" | tee "$2/control/failed.draft"
  mv "$2/control/failed.draft" "$2/control/failed"
  : >"$2/control/done"
  trap exit TERM
  while :; do sleep 1; done
}

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
command -v "$java" >/dev/null || {
  [[ $contained ]] || give_up "the node $HOSTNAME has no java for the runner" "$3"
  give_up "the runner's image has no java; check TAORUN_RUNNER_IMAGE" "$3"
}
options+=("-Djava.io.tmpdir=$3/runner")
# Linux ignores the low priority of the transfers' threads without these. Outside a container of its own, it would make
# them yield to the training too.
[[ $contained ]] && options+=(-XX:ThreadPriorityPolicy=1 -XX:JavaPriority1_To_OSPriority=10 -XX:-PrintWarnings)
# Of two settings, Java takes the later. The rest of the memory is for threads and unwritten pages.
((${TAORUN_RUNNER_MEBIBYTES:-0} > 512)) && options+=("-Xmx$((TAORUN_RUNNER_MEBIBYTES > 4096 ? 2560 : TAORUN_RUNNER_MEBIBYTES * 5 / 8))m")
((${TAORUN_RUNNER_CORES:-0} > 2)) && options+=("-XX:ActiveProcessorCount=$((TAORUN_RUNNER_CORES > 8 ? 8 : TAORUN_RUNNER_CORES))")
[[ -d $installed ]] && exec "$java" "${options[@]}" -cp "$installed/*" "$@"
[[ $TAORUN_BUNDLE_URL$TAORUN_BUNDLE_FILE ]] || give_up "the image in TAORUN_RUNNER_IMAGE has no runner in $installed, and the job has no results root to fetch one from" "$3"
exec "$java" "${options[@]}" "${bootstrap[@]}" "$@"
