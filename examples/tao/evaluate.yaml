# Name the training job with: --set parent=ID
action: dino/evaluate
image_pull_secret: ngc-pull-secret
spec:
  dataset:
    test_data_sources: {image_dir: s3://my-bucket/coco/val2017.tar.gz, json_file: s3://my-bucket/coco/val.json}
