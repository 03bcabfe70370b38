"""Trains with DDP, saves after every epoch, and continues from the link model_latest.pth, as TAO does."""

import hashlib
import os
import time
from pathlib import Path

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

EPOCHS = int(os.environ.get("EPOCHS", "20"))
SECONDS_PER_EPOCH = float(os.environ.get("SECONDS_PER_EPOCH", "0"))
LATEST = Path("/results/model_latest.pth")


def save(state: dict) -> None:
    """Writes under a temporary name and renames, so that no name ever refers to a half-written file."""
    draft, checkpoint = Path("/results/draft"), Path(f"/results/model_epoch_{state['epoch']:03}.pth")
    torch.save(state, draft)
    draft.rename(checkpoint)
    draft.symlink_to(checkpoint.name)
    draft.rename(LATEST)


def main() -> None:
    cuda = torch.cuda.is_available()
    device = torch.device(f"cuda:{os.environ['LOCAL_RANK']}" if cuda else "cpu")
    dist.init_process_group("nccl" if cuda else "gloo")
    rank = dist.get_rank()

    torch.manual_seed(0)
    network = torch.nn.Linear(4, 1).to(device)
    optimizer = torch.optim.SGD(network.parameters(), lr=0.02, momentum=0.9)
    done = 0
    if LATEST.exists():
        state = torch.load(LATEST, map_location=device)
        network.load_state_dict(state["network"])
        optimizer.load_state_dict(state["optimizer"])
        done = state["epoch"]
    print(f"starting after {done} epochs", flush=True)
    model = DistributedDataParallel(network)

    for epoch in range(done + 1, EPOCHS + 1):
        torch.manual_seed(1000 * epoch + rank)
        features = torch.randn(64, 4).to(device)
        optimizer.zero_grad()
        torch.nn.functional.mse_loss(model(features), features.sum(dim=1, keepdim=True)).backward()
        optimizer.step()
        if rank == 0:
            save({"epoch": epoch, "network": network.state_dict(), "optimizer": optimizer.state_dict()})
            print(f"epoch {epoch}/{EPOCHS}", flush=True)
        time.sleep(SECONDS_PER_EPOCH)

    weights = torch.nn.utils.parameters_to_vector(network.parameters()).detach().cpu()
    print(f"weights {hashlib.sha256(weights.numpy().tobytes()).hexdigest()[:16]}", flush=True)
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
