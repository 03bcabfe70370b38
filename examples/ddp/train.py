"""Trains a small network with DistributedDataParallel: over NCCL on GPUs, else over gloo."""

import hashlib
import os

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

EPOCHS = 30


def say(text: str) -> None:
    # One write per line, since the processes of a node share their output.
    print(text + "\n", end="", flush=True)


def main() -> None:
    cuda = torch.cuda.is_available()
    device = torch.device(f"cuda:{os.environ['LOCAL_RANK']}" if cuda else "cpu")
    if cuda:
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if cuda else "gloo")
    rank, world = dist.get_rank(), dist.get_world_size()

    # Each process has other data and other first weights. Only DDP can bring them together.
    torch.manual_seed(rank)
    features = torch.randn(256, 4, device=device)
    labels = features.sum(dim=1, keepdim=True)
    network = torch.nn.Sequential(torch.nn.Linear(4, 16), torch.nn.ReLU(), torch.nn.Linear(16, 1))
    model = DistributedDataParallel(network.to(device))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.05)

    for epoch in range(1, EPOCHS + 1):
        optimizer.zero_grad()
        loss = torch.nn.functional.mse_loss(model(features), labels)
        loss.backward()
        optimizer.step()
        if rank == 0 and (epoch == 1 or epoch % 10 == 0):
            say(f"epoch {epoch}/{EPOCHS} loss {loss.item():.4f}")

    weights = torch.nn.utils.parameters_to_vector(model.parameters()).detach().cpu()
    say(f"process {rank} of {world}: weights {hashlib.sha256(weights.numpy().tobytes()).hexdigest()[:16]}")
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
