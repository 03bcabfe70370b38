# Runs on each of several nodes, just before the command. Its arguments are the command.

# An attempt of an elastic job may have fewer nodes than the job wants.
WORLD_SIZE=$TAORUN_NODES NNODES=$TAORUN_NODES PET_NNODES=$TAORUN_NODES

# The last attempt's port stays in TIME_WAIT for a minute, which TAO takes for a conflict. So each
# attempt has a port of its own, on which all ranks agree because they share the attempt's number.
((MASTER_PORT += (MASTER_PORT > 65435 ? -1 : 1) * ((TAORUN_ATTEMPT - 1) % 100)))
PET_MASTER_PORT=$MASTER_PORT

# With one process on a node, "accelerate launch" starts the script directly, and the script needs
# RANK and LOCAL_RANK. Lightning and TAO would misread them, so only Accelerate gets them. With
# several processes it goes through torchrun, which replaces them.
_taorun_accelerate() {
  if [[ $1 == launch ]]; then
    export RANK=${RANK-$NODE_RANK} LOCAL_RANK=${LOCAL_RANK-0} LOCAL_WORLD_SIZE=${LOCAL_WORLD_SIZE-1}
    # Without this flag, newer versions let each node of a job without GPUs train alone.
    [[ $NUM_GPU_PER_NODE != 0 || " $*" =~ \ --(cpu|tpu|multi.gpu|use.|config.file) ]] || set -- launch --cpu "${@:2}"
  fi
  while IFS= read -r real <&3; do
    [[ $real -ef $0 ]] || exec "$real" "$@" 3<&-
  done 3< <(type -ap accelerate)
  echo 'accelerate: command not found' >&2
  exit 127
}

# The stand-in is first on the PATH. It is a function too, which outlasts a "conda activate".
if [[ $(type -p accelerate) || $* == *'accelerate launch'* ]] && _taorun_folder=$(mktemp -d); then
  printf '#!/bin/bash\n%s\n_taorun_accelerate "$@"\n' "$(declare -f _taorun_accelerate)" >"$_taorun_folder/accelerate"
  chmod +x "$_taorun_folder/accelerate"
  # A temporary folder may be mounted so that nothing in it can be run.
  if [[ -x $_taorun_folder/accelerate ]]; then
    PATH=$_taorun_folder:$PATH
    eval "accelerate() { $(printf %q "$_taorun_folder/accelerate") \"\$@\"; }"
    export -f accelerate
  fi
fi
