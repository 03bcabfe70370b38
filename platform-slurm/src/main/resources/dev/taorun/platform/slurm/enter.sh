# RUN RANK NODE TERMINAL BASE64_OF_COMMAND. Runs a command where a rank runs. It is called on the
# login node, and then calls itself on the rank's node, with no NODE.

_taorun_scratch=$_taorun_job/run-$1/rank-$2
if [[ $3 != - ]]; then
  read -r _ _ _taorun_slurm_id <"$_taorun_job/run"
  exec srun "--jobid=$_taorun_slurm_id" --overlap --quiet --nodes=1 --ntasks=1 "--nodelist=$3" "${_taorun_step[@]}" "$4" \
    "--chdir=$_taorun_scratch/work" /bin/bash "$_taorun_job/enter.sh" "$1" "$2" - "$4" "$5"
fi

eval "set -- $(printf %s "$5" | base64 -d)"
unset "${!SLURM_@}" "${!PMI_@}" "${!PMIX_@}"
read -r _taorun_pid <"$_taorun_scratch/pid" || exit
[[ $_taorun_runtime == none ]] && exec "$@"
[[ /proc/$_taorun_pid/ns/user -ef /proc/self/ns/user ]] || exec nsenter --preserve-credentials -U -m -r -w -t "$_taorun_pid" "$@"
# Only root could enter a container that a setuid Apptainer has made. A second one has the same mounts.
_taorun_setup >&2
_taorun_contain "$@"
