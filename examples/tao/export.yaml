# Name the training job with: --set parent=ID
action: dino/export
image_pull_secret: ngc-pull-secret
