"""Fits a line until it has run EPOCHS epochs, or until a file named stop appears."""

import os
import time
from pathlib import Path

import torch
from torch.utils.tensorboard import SummaryWriter


def main() -> None:
    model = torch.nn.Linear(1, 1)
    optimizer = torch.optim.SGD(model.parameters(), lr=float(os.environ["LR"]))
    inputs = torch.linspace(-1, 1, 100).unsqueeze(1)
    with SummaryWriter("/results/logs", flush_secs=1) as writer:
        for epoch in range(int(os.environ["EPOCHS"])):
            loss = torch.nn.functional.mse_loss(model(inputs), 2 * inputs + 1)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            writer.add_scalar("loss", loss.item(), epoch)
            torch.save(model.state_dict(), f"/results/epoch_{epoch}.pth")
            print(f"epoch {epoch} loss {loss.item():.4f}")
            if Path("stop").exists():
                break
            time.sleep(1)


if __name__ == "__main__":
    main()
