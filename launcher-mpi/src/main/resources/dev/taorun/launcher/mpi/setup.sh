# Runs on every node, just before its command. MpiLauncher.java sets slots, scripts and scratch.

# shellcheck disable=SC2168 # The wrapper runs this inside a function.
local _taorun_host _taorun_hosts=() _taorun_counts=() _taorun_last=-1
# Ranks that share a host, as on the local platform, get one line, since Open MPI refuses a second.
while read -r _taorun_host; do
  [[ $_taorun_last -ge 0 && $_taorun_host == "${_taorun_hosts[_taorun_last]}" ]] || _taorun_hosts[++_taorun_last]=$_taorun_host
  ((_taorun_counts[_taorun_last] += _taorun_slots))
done <"$TAORUN_ADDRESSES"

_taorun_scratch=$(CDPATH='' cd "$_taorun_scratch" && pwd)
export TAORUN_HOSTFILE=$_taorun_scratch/hostfile HYDRA_HOST_FILE=$_taorun_scratch/hostfile.hydra
for _taorun_last in "${!_taorun_hosts[@]}"; do
  echo "${_taorun_hosts[_taorun_last]} slots=${_taorun_counts[_taorun_last]}"
  echo "${_taorun_hosts[_taorun_last]}:${_taorun_counts[_taorun_last]}" >&3
done >"$TAORUN_HOSTFILE" 3>"$HYDRA_HOST_FILE"

# PyTorch's process groups need this, also under mpirun.
export MASTER_ADDR=${MASTER_ADDR-${_taorun_hosts[0]}}
export PATH=$_taorun_scripts/bin:$PATH HYDRA_LAUNCHER_EXEC=$_taorun_scripts/hydra
export OMPI_MCA_orte_default_hostfile=$TAORUN_HOSTFILE OMPI_MCA_plm_rsh_agent=$_taorun_scripts/bin/taorun-relay
# Open MPI would split such a path, but it also searches the PATH.
if [[ $_taorun_scripts == *[\ :]* ]]; then OMPI_MCA_plm_rsh_agent=taorun-relay; fi
export PRTE_MCA_prte_default_hostfile=$TAORUN_HOSTFILE PRTE_MCA_plm_ssh_agent=$OMPI_MCA_plm_rsh_agent
