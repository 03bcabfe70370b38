# The job of docs/day.md, which takes its image from defaults.yaml.
name: line
command: python train.py
workdir: .
outputs: [/results/]
env_vars: {LR: "0.05", EPOCHS: "1000"}
stall_timeout: 10m
