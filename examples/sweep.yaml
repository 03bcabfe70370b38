# Searches for a learning rate and a momentum on this machine. It needs no cluster, GPU or Python.
name: tune
platform: local
gpu_count: 0
workdir: fit
command: awk -f train.awk
outputs: [results/]
sync_interval: 1s
sweep:
  method: random
  trials: 8
  parallel: 4
  seed: 1
  metric: {name: loss, goal: min}
  early_stop: {min_epochs: 2, factor: 3}
  parameters:
    env_vars.LR: {log_uniform: [1e-3, 1e-1]}
    env_vars.MOMENTUM: [0, 0.5]
