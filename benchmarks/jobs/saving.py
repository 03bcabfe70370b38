"""Trains on one core for two minutes, saves 1 GiB in each, and prints the mean seconds of a step."""

import os
import time
from pathlib import Path

import torch

torch.set_num_threads(1)
model = torch.nn.Sequential(*(torch.nn.Linear(512, 512) for _ in range(4)))
batch = torch.randn(256, 512)
folder = Path("/results")
folder.mkdir(exist_ok=True)
steps = 0
for minute in range(2):
    (folder / f"epoch_{minute}.pt").write_bytes(os.urandom(1 << 20) * 1024)
    end = time.monotonic() + 60
    while time.monotonic() < end:
        model(batch).sum().backward()
        steps += 1
print("step", 120 / steps)
