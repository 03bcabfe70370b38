"""Trains a small network with DistributedDataParallel: it uses NCCL if there are GPUs, and gloo otherwise."""

import argparse
import hashlib
import os

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel

EPOCHS = 30


def say(text: str) -> None:
    # Write each line in one call, because the processes of a node share their output.
    print(text + "\n", end="", flush=True)


def load_share(csv_path: str | None, rank: int, world: int) -> torch.Tensor:
    """This process's rows, each with four features and a label."""
    if csv_path is None:
        features = torch.randn(256, 4)
        return torch.cat([features, features.sum(dim=1, keepdim=True)], dim=1)
    with open(csv_path) as lines:
        return torch.tensor([[float(cell) for cell in line.split(",")] for line in lines])[rank::world]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", help="a CSV file of four features and a label; default: random data")
    parser.add_argument("--checkpoint", help="where to save the weights")
    args = parser.parse_args()
    cuda = torch.cuda.is_available()
    device = torch.device(f"cuda:{os.environ['LOCAL_RANK']}" if cuda else "cpu")
    if cuda:
        torch.cuda.set_device(device)
    dist.init_process_group("nccl" if cuda else "gloo")
    rank, world = dist.get_rank(), dist.get_world_size()

    # Each process starts with different data and weights, so they end with equal weights only if DDP works.
    torch.manual_seed(rank)
    features, labels = load_share(args.data, rank, world).to(device).split([4, 1], dim=1)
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
    if rank == 0 and args.checkpoint:
        torch.save(network.state_dict(), args.checkpoint)
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
