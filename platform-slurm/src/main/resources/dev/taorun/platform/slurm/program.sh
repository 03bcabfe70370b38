# RUN_FOLDER RANK. The start of main.sh and of runner.sh, whose own variables follow.

export JOB_COMPLETION_INDEX=$2
IFS= read -r -d '' TAORUN_LOSSES <"$1/losses"
export TAORUN_LOSSES

# Lightning and TAO would take one task on each node for the whole world, and MPI would start its
# processes with srun. An Enroot hook of some sites sets the last three.
unset "${!SLURM_@}" "${!PMI_@}" "${!PMIX_@}" {,I_MPI_}HYDRA_BOOTSTRAP HYDRA_LAUNCHER_EXTRA_ARGS RANK LOCAL_RANK WORLD_SIZE
