# The DDP example, which here reads its data from S3 and stores its checkpoint there. See docs/data.md.
# To fetch the checkpoint afterwards, run: taorun download ID out
name: ddp-s3
image: nvcr.io/nvidia/pytorch:25.09-py3
num_nodes: 2
gpu_count: 2
workdir: ddp
inputs: {/data/train.csv: s3://my-bucket/train.csv}
outputs: [/results/]
command: torchrun train.py --data /data/train.csv --checkpoint /results/model.pth
