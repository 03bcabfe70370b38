name: every-key
image: registry.example/train:1
command: train -e {config_path}
spec_file: spec.yaml
spec: {train: {num_epochs: 12}}
spec_format: toml
gpu_count: 8
num_nodes: 4
cpu: 32
memory: 200Gi
disk: 500Gi
shm_size: 16Gi
timeout: 12h
retries: 2
resume_from: s3://bucket/runs/earlier
env_vars: {NCCL_DEBUG: INFO}
secret_env: [NGC_KEY]
secrets: {WANDB_API_KEY: made-up}
workdir: .
inputs: {/data/train.json: s3://bucket/coco/train.json}
outputs: [/results/]
results_root: s3://bucket/runs
input_cache: file:///mnt/data/cache
keep_logs: true
sync_interval: 10s
labels: {team: vision}
namespace: tao-jobs
image_pull_secret: pull
node_selector: {gpu-type: h100}
platform: kubernetes
launcher: torchrun
options:
  kubernetes:
    volumes:
      - {pvc: datasets, mount_path: /mnt/data, sub_path: coco, read_only: false}
      - {nfs: {server: nfs.example, path: /a}, mount_path: /mnt/nfs}
      - {host_path: /scratch, mount_path: /mnt/host}
      - {config_map: settings, mount_path: /mnt/settings}
      - {secret: keys, mount_path: /mnt/keys}
    ngc_pull_secret: nvcr.io
    queue: vision
    gang: {scheduler: volcano, queue: default}
    check_capacity: false
    pod_patch: {spec: {hostIPC: true}}
    run_as_user: 1000
    grace_period: 200s
    peer_timeout: 10m
    tolerations: [{key: spot, operator: Exists, effect: NoSchedule}]
    service_account: trainer
    priority_class: high
    runtime_class: nvidia
    avoid_nodes: [node-7]
    annotations: {note: text}
    resources: {rdma/hca: 1}
    ttl: 2h
