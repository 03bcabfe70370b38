# PyTorch DDP on 2 nodes with 2 GPUs each. The flags are optional: `torchrun train.py` does the same.
name: ddp
image: nvcr.io/nvidia/pytorch:25.09-py3
num_nodes: 2
gpu_count: 2
workdir: ddp
command: >-
  torchrun --nnodes=$NNODES --nproc-per-node=$NPROC_PER_NODE --node-rank=$NODE_RANK
  --master-addr=$MASTER_ADDR --master-port=$MASTER_PORT train.py
