"""Trains with Lightning on several nodes. It keeps its two newest checkpoints, and continues from the last."""

import hashlib
import os
import time

import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from torch.utils.data import DataLoader, TensorDataset

EPOCHS = int(os.environ.get("EPOCHS", "20"))
SECONDS_PER_EPOCH = float(os.environ.get("SECONDS_PER_EPOCH", "0"))
WIDTH = int(os.environ.get("WIDTH", "16"))


class Regression(lightning.LightningModule):
    def __init__(self) -> None:
        super().__init__()
        self.network = torch.nn.Linear(WIDTH, WIDTH)

    def on_train_start(self) -> None:
        print(f"starting after {self.current_epoch} epochs", flush=True)

    def training_step(self, batch: list[torch.Tensor]) -> torch.Tensor:
        (features,) = batch
        return torch.nn.functional.mse_loss(self.network(features), features.flip(1))

    def on_train_epoch_end(self) -> None:
        self.print(f"epoch {self.current_epoch + 1}/{EPOCHS}", flush=True)
        time.sleep(SECONDS_PER_EPOCH)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.SGD(self.parameters(), lr=0.02, momentum=0.9)


def main() -> None:
    lightning.seed_everything(0)
    model = Regression()
    data = DataLoader(TensorDataset(torch.randn(128, WIDTH)), batch_size=32, shuffle=True)
    # Without a dirpath, each start would look in a new version_N folder, and find nothing.
    checkpoints = ModelCheckpoint(
        dirpath="/results/checkpoints", monitor="step", mode="max", save_top_k=2, save_last="link"
    )
    trainer = lightning.Trainer(
        strategy="ddp",
        num_nodes=int(os.environ["NNODES"]),
        devices=int(os.environ["NPROC_PER_NODE"]),
        max_epochs=EPOCHS,
        callbacks=[checkpoints],
        default_root_dir="/results",
        enable_progress_bar=False,
    )
    trainer.fit(model, data, ckpt_path="last")

    weights = torch.nn.utils.parameters_to_vector(model.parameters()).detach().cpu()
    print(f"weights {hashlib.sha256(weights.numpy().tobytes()).hexdigest()[:16]}", flush=True)


if __name__ == "__main__":
    main()
