# A DDP job that survives evictions and dead nodes. It needs a results root. See docs/retries.md.
name: resumable
image: nvcr.io/nvidia/pytorch:25.09-py3
num_nodes: 2
gpu_count: 1
retries: 2
workdir: resumable
outputs: [/results/]
command: torchrun train.py
