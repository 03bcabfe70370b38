results_dir: /results
train:
  # TAO overwrites these three with the job's counts, but only if they are present.
  num_nodes: 1
  num_gpus: 1
  gpu_ids: [0]
  num_epochs: 12
model:
  backbone: resnet_50
dataset:
  num_classes: 91
  batch_size: 4
  train_data_sources:
    - image_dir: /data/coco/train2017
      json_file: /data/coco/annotations/instances_train2017.json
  val_data_sources:
    - image_dir: /data/coco/val2017
      json_file: /data/coco/annotations/instances_val2017.json
