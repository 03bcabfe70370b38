"""Runs Optuna's TPE in the unit cube. It prints each point, and reads back its value."""

import sys

import optuna

dimensions, seeds, trials = map(int, sys.argv[1:])
optuna.logging.set_verbosity(optuna.logging.WARNING)


def ask(trial: optuna.Trial) -> float:
    print(*(trial.suggest_float(f"x{axis}", 0, 1) for axis in range(dimensions)))
    return float(input())


for seed in range(seeds):
    optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed)).optimize(ask, trials)
