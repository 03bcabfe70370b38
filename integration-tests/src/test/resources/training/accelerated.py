"""Fits a line with Accelerate. Each process has other data, so equal weights show that they talked."""

import torch
from accelerate import Accelerator

accelerator = Accelerator()
torch.manual_seed(accelerator.process_index)
model = torch.nn.Linear(1, 1)
model, optimizer = accelerator.prepare(model, torch.optim.SGD(model.parameters(), lr=0.1))
for _ in range(100):
    x = torch.randn(16, 1)
    optimizer.zero_grad()
    accelerator.backward(((model(x) - 3 * x) ** 2).mean())
    optimizer.step()
weight = accelerator.unwrap_model(model).weight.item()
print(f"process {accelerator.process_index} of {accelerator.num_processes}: {weight:.2f} {weight.hex()}")
accelerator.end_training()
