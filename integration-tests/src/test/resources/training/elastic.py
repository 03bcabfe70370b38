"""Trains with DDP on any number of nodes, until it has done so on PHASES different sizes in a row."""

import os
import time
from pathlib import Path

import torch
import torch.distributed as dist

dist.init_process_group("gloo")
rank, size = dist.get_rank(), dist.get_world_size()
checkpoint = Path("/results/last.pth")
model = torch.nn.Linear(1, 1)
state = {"step": 0, "sizes": [], "model": model.state_dict()}
if checkpoint.exists():
    state = torch.load(checkpoint)
model.load_state_dict(state["model"])
if state["sizes"][-1:] != [size]:
    state["sizes"].append(size)
parallel = torch.nn.parallel.DistributedDataParallel(model)
optimizer = torch.optim.SGD(parallel.parameters(), lr=0.1)
print(f"process {rank} of {size} starts at step {state['step']}")

first = state["step"]
is_last = len(state["sizes"]) >= int(os.environ["PHASES"])
while not is_last or state["step"] < first + 10:
    inputs = torch.rand(8, 1)
    optimizer.zero_grad()
    torch.nn.functional.mse_loss(parallel(inputs), 2 * inputs).backward()
    optimizer.step()
    state.update(step=state["step"] + 1, model=model.state_dict())
    if rank == 0:
        torch.save(state, "/results/last.tmp")
        os.replace("/results/last.tmp", checkpoint)
    if state["step"] == first + 20:
        print(f"process {rank} of {size} is under way")
    time.sleep(0.5)
print(f"trained on {state['sizes']}")
dist.destroy_process_group()
