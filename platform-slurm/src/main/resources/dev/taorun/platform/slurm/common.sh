# The start of every script in a job's folder, after the settings that Scripts.java writes. Names
# start with _taorun_, because the user's setup runs in the same shell.
#
# FILES in the job's folder. All nodes and the client share them. Those that another machine waits
# for are created empty in advance, since NFS may remember for a minute that a file was missing.
#   job.properties      The job's description.
#   submitted           Slurm has accepted the job. Until then, it does not exist for the client.
#   cluster             The cluster's name, since several may share one home folder.
#   converted           "JOB_NAME SLURM_ID IMAGE", if a job was submitted to convert the image.
#   *.sh, *.secrets     The scripts, and the variables that must be in none of them.
#   files, templates    What was shipped; those of the files that name the ranks' nodes.
#   canceled            "TIME" once the job is canceled.
#   outcome             "TIME CODE MESSAGE" once it has ended. The first line counts.
#   run                 "NUMBER RESTART_COUNT SLURM_ID" of the newest run. Each requeue begins one.
#   run-N/stop          Why the ranks must stop: "time" or "failure". The first line counts.
#   run-N/loss          "KIND PROGRESS MESSAGE", if the run did not end the job.
#   run-N/RANK.log      What the rank has printed.
#   run-N/RANK.state    Lines: "started TIME NODE", "stopped" (by us), "signalled" (by Slurm),
#                       "report LINE", "exit TIME CODE", and "oom".
#   run-N/rank-RANK     The rank's scratch folder.

# CODE MESSAGE
_taorun_conclude() {
  echo "$(date +%s) $1 ${2//$'\n'/ }" >>"$_taorun_job/outcome"
  rm -rf "$_taorun_job"/{files,templates,*.secrets}
}

# COMMAND...: becomes the command, in a container if the job has one. It needs _taorun_scratch.
_taorun_contain() {
  local binds=("$_taorun_job:$_taorun_job" "$_taorun_scratch:/taorun/scratch" "${_taorun_mounts[@]}") bind name
  for bind in "${_taorun_shared[@]}"; do binds+=("$_taorun_scratch/$bind"); done
  printf -v bind %s, "${binds[@]}"
  case $_taorun_runtime in
    none) exec "$@" ;;
    apptainer)
      mkdir -p "$_taorun_scratch/home"
      exec apptainer --quiet exec --cleanenv --no-eval --writable-tmpfs ${_taorun_gpus:+--nv} --bind "${bind%,}" \
        --home "$_taorun_scratch/home" --pwd /taorun/scratch/work "$_taorun_image" "$@"
      ;;
    pyxis)
      # Pyxis starts containers only as steps, and the variables of this step would shape that one.
      for name in "${!SLURM_@}"; do [[ $name =~ ^SLURM_(JOB_ID|CONF.*)$ ]] || unset "$name"; done
      exec srun --overlap --nodes=1 --ntasks=1 "--nodelist=$SLURMD_NODENAME" "${_taorun_step[@]}" --unbuffered \
        "--container-image=$_taorun_image" "--container-mounts=${bind%,}" --container-writable --no-container-mount-home "$@"
      ;;
  esac
}
