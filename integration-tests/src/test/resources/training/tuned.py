"""Trains a small network at the rate LR, or evaluates or exports the checkpoint of its parent."""

import json
import os
import sys
import time

import torch

torch.manual_seed(0)
inputs = torch.rand(256, 2)
targets = (inputs[:, :1] - inputs[:, 1:]).abs()
model = torch.nn.Sequential(torch.nn.Linear(2, 16), torch.nn.ReLU(), torch.nn.Linear(16, 1))


def loss() -> torch.Tensor:
    return torch.nn.functional.mse_loss(model(inputs), targets)


if sys.argv[1] == "train":
    optimizer = torch.optim.SGD(model.parameters(), lr=float(os.environ["LR"]))
    for epoch in range(12):
        for _ in range(20):
            optimizer.zero_grad()
            loss().backward()
            optimizer.step()
        with open(os.environ["TAORUN_METRICS"], "a") as file:
            print(json.dumps({"epoch": epoch, "loss": loss().item()}), file=file)
        time.sleep(1)
    torch.save(model.state_dict(), "/results/model.pth")
else:
    model.load_state_dict(torch.load(os.environ["TAORUN_PARENT_CHECKPOINT"]))
    print(f"loss {loss().item()}")
    if sys.argv[1] == "export":
        torch.jit.script(model).save("/results/scripted.pt")
