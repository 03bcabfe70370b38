# Trains TAO's DINO on 2 nodes with 8 GPUs each, without the skill bank. TAO starts its own processes, so the
# command does not use torchrun. The files in tao/ do the same with named actions; see docs/tao-guide.md.
name: dino-coco
image: nvcr.io/nvidia/tao/tao-toolkit:6.26.3-pyt
image_pull_secret: ngc-pull-secret
num_nodes: 2
gpu_count: 8
memory: 200Gi
timeout: 12h
command: dino train -e {config_path}
outputs: [/results/]
spec:
  results_dir: /results
  train: {num_gpus: 8, num_epochs: 12}
  dataset:
    num_classes: 91
    train_data_sources:
      - {image_dir: s3://my-bucket/coco/train2017, json_file: s3://my-bucket/coco/train.json}
    val_data_sources:
      - {image_dir: s3://my-bucket/coco/val2017, json_file: s3://my-bucket/coco/val.json}
