"""Training that overwrites its only checkpoint: a folder of shards, or with "plain" one file."""

import hashlib
import os
import sys
import time
from pathlib import Path

import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from torch.distributed.checkpoint.state_dict import get_state_dict, set_state_dict
from torch.nn.parallel import DistributedDataParallel

EPOCHS = int(os.environ["EPOCHS"])
WIDTH = int(os.environ["WIDTH"])
PLAIN = sys.argv[1] == "plain"
FOLDER, FILE = Path("/results/ckpt"), Path("/results/last.pt")

dist.init_process_group("gloo")
rank = dist.get_rank()
torch.manual_seed(0)
model = DistributedDataParallel(torch.nn.Sequential(*[torch.nn.Linear(WIDTH, WIDTH) for _ in range(2)]))
optimizer = torch.optim.SGD(model.parameters(), lr=0.02, momentum=0.9)


def state_at(epoch):
    weights, momentum = get_state_dict(model, optimizer)
    return {"model": weights, "optimizer": momentum, "epoch": epoch}


done = 0
if FILE.exists() or FOLDER.exists():
    state = torch.load(FILE) if PLAIN else state_at(0)
    if not PLAIN:
        dcp.load(state, checkpoint_id=FOLDER)
    set_state_dict(model, optimizer, model_state_dict=state["model"], optim_state_dict=state["optimizer"])
    done = state["epoch"]
print(f"starting after {done} epochs", flush=True)

for epoch in range(done + 1, EPOCHS + 1):
    torch.manual_seed(1000 * epoch + rank)
    features = torch.randn(64, WIDTH)
    optimizer.zero_grad()
    torch.nn.functional.mse_loss(model(features), features.flip(1)).backward()
    optimizer.step()
    if not PLAIN:
        dcp.save(state_at(epoch), checkpoint_id=FOLDER)
    elif rank == 0:
        torch.save(state_at(epoch), FILE)
    if rank == 0:
        print(f"epoch {epoch}/{EPOCHS}", flush=True)
    time.sleep(float(os.environ["SECONDS_PER_EPOCH"]))

weights = torch.nn.utils.parameters_to_vector(model.parameters()).detach()
print(f"weights {hashlib.sha256(weights.numpy().tobytes()).hexdigest()[:16]}", flush=True)
dist.barrier()
dist.destroy_process_group()
