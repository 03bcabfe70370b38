"""Saves a folder per step with torch.distributed.checkpoint. Each process writes a shard; the last two folders stay."""

import hashlib
import os
import shutil
import time
from pathlib import Path

import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
from torch.distributed.checkpoint.state_dict import get_state_dict, set_state_dict
from torch.nn.parallel import DistributedDataParallel

EPOCHS = int(os.environ.get("EPOCHS", "20"))
SECONDS_PER_EPOCH = float(os.environ.get("SECONDS_PER_EPOCH", "0"))
WIDTH = int(os.environ.get("WIDTH", "16"))
CHECKPOINTS = Path("/results/checkpoints")


def whole_checkpoints() -> list[Path]:
    """Returns the complete checkpoints, oldest first. PyTorch writes .metadata only after every shard."""
    return sorted(marker.parent for marker in CHECKPOINTS.glob("step_*/.metadata"))


def state_of(model: torch.nn.Module, optimizer: torch.optim.Optimizer, epoch: int) -> dict:
    weights, momentum = get_state_dict(model, optimizer)
    return {"model": weights, "optimizer": momentum, "epoch": epoch}


def main() -> None:
    cuda = torch.cuda.is_available()
    device = torch.device(f"cuda:{os.environ['LOCAL_RANK']}" if cuda else "cpu")
    if cuda:
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if cuda else "gloo")
    rank = dist.get_rank()

    torch.manual_seed(0)
    layers = [torch.nn.Linear(WIDTH, WIDTH) for _ in range(2)]
    model = DistributedDataParallel(torch.nn.Sequential(*layers).to(device))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.02, momentum=0.9)
    done = 0
    if found := whole_checkpoints():
        state = state_of(model, optimizer, done)
        dcp.load(state, checkpoint_id=found[-1])
        set_state_dict(model, optimizer, model_state_dict=state["model"], optim_state_dict=state["optimizer"])
        done = state["epoch"]
    print(f"starting after {done} epochs", flush=True)

    for epoch in range(done + 1, EPOCHS + 1):
        torch.manual_seed(1000 * epoch + rank)
        features = torch.randn(64, WIDTH).to(device)
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(model(features), features.flip(1)).backward()
        optimizer.step()
        dcp.save(state_of(model, optimizer, epoch), checkpoint_id=CHECKPOINTS / f"step_{epoch:04}")
        if rank == 0:
            for old in whole_checkpoints()[:-2]:
                shutil.rmtree(old)
            print(f"epoch {epoch}/{EPOCHS}", flush=True)
        time.sleep(SECONDS_PER_EPOCH)

    weights = torch.nn.utils.parameters_to_vector(model.parameters()).detach().cpu()
    print(f"weights {hashlib.sha256(weights.numpy().tobytes()).hexdigest()[:16]}", flush=True)
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
