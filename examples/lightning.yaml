# A Lightning job that continues after an eviction or a dead node. It needs a results root. See docs/frameworks.md.
name: lightning
image: nvcr.io/nvidia/pytorch:25.09-py3
num_nodes: 2
gpu_count: 1
retries: 2
workdir: lightning
outputs: [/results/]
command: python -c 'import lightning' || pip install lightning; torchrun train.py
