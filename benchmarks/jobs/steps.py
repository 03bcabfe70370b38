"""Steps in unison for ever, and says when the first step ended. Its argument names a checkpoint to keep."""

import os
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist

dist.init_process_group("gloo")
for checkpoint in map(Path, sys.argv[1:]):
    if checkpoint.exists():
        print("restored", checkpoint.stat().st_size, flush=True)
    elif dist.get_rank() == 0:
        checkpoint.write_bytes(os.urandom(1 << 20) * 1024)
dist.all_reduce(torch.ones(1))
print("stepped", time.time(), flush=True)
while True:
    time.sleep(0.1)
    dist.all_reduce(torch.ones(1))
