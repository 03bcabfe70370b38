# TAO's DINO on 2 nodes with 8 GPUs each. TAO starts its own processes, so there is no torchrun.
# The pull secret is described in docs/kubernetes.md.
name: dino-coco
image: nvcr.io/nvidia/tao/tao-toolkit:6.26.3-pyt
image_pull_secret: ngc-pull-secret
num_nodes: 2
gpu_count: 8
memory: 200Gi
timeout: 12h
# TAO rewrites its spec in place. A workdir gives every pod a writable copy.
workdir: tao
command: dino train -e dino.yaml
inputs: {/data/coco: s3://my-bucket/coco}
outputs: [/results/]
labels: {team: vision}
