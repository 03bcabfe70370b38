# Tunes a model, evaluates and exports the best one, and writes a report, all on this machine.
name: fit
platform: local
gpu_count: 0
workdir: fit
outputs: [results/]
steps:
  train:
    command: awk -f train.awk
    env_vars: {MOMENTUM: 0.5}
    sweep:
      metric: {name: loss, goal: min}
      parameters:
        env_vars.LR: [0.01, 0.1]
  evaluate:
    parent: train
    command: awk '{print "f(10) = " 10 * $1 + $2}' "$TAORUN_PARENT_CHECKPOINT" >results/score.txt
  export:
    parent: train
    command: awk '{print "y = " $1 " x + " $2}' "$TAORUN_PARENT_CHECKPOINT" >results/formula.txt
  report:
    inputs: {scores: "step://evaluate/results", exported: "step://export/results"}
    command: cat scores/score.txt exported/formula.txt | tee results/report.txt
