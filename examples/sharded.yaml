# A job that saves sharded checkpoints with no shared disk. It needs a results root. See docs/frameworks.md.
name: sharded
image: nvcr.io/nvidia/pytorch:25.09-py3
num_nodes: 2
gpu_count: 1
retries: 2
workdir: sharded
outputs: [/results/]
command: torchrun train.py
