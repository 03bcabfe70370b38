action: dino/train
image_pull_secret: ngc-pull-secret
num_nodes: 2
gpu_count: 8
spec:
  num_epochs: 12
  dataset:
    train_data_sources:
      - {image_dir: s3://my-bucket/coco/train2017.tar.gz, json_file: s3://my-bucket/coco/train.json}
    val_data_sources:
      - {image_dir: s3://my-bucket/coco/val2017.tar.gz, json_file: s3://my-bucket/coco/val.json}
