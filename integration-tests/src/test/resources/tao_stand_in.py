"""Stands in for TAO's PyTorch entrypoint: `NETWORK ACTION -e SPEC`.

Like TAO, it looks the master up once, rewrites the spec in place, only warns if either fails, takes
its node count from the spec, and writes status.json and a _latest.pth link from rank 0. An epoch
ends in TAO's three lines: the validation's figures, its number, and the training's figures.
"""

import json
import os
import socket
import sys
from pathlib import Path

import torch
import torch.distributed as dist
import yaml


def override_counts(spec_path: Path) -> None:
    spec = yaml.safe_load(spec_path.read_text())
    socket.gethostbyname(os.environ["MASTER_ADDR"])
    counts = {"num_nodes": int(os.environ["WORLD_SIZE"]), "num_gpus": int(os.environ["NUM_GPU_PER_NODE"])}
    spec["train"].update({key: count for key, count in counts.items() if key in spec["train"]})
    spec_path.write_text(yaml.safe_dump(spec))


def report(folder: Path, **fields: object) -> None:
    with open(folder / "status.json", "a") as status:
        status.write(json.dumps({"status": "RUNNING", **fields}) + "\n")


def samples(source: dict) -> torch.Tensor:
    names = json.loads(Path(source["json_file"]).read_text())["images"]
    return torch.tensor([[float(Path(source["image_dir"], name).read_text())] for name in names])


def train(spec: dict, folder: Path) -> None:
    settings = spec["train"]
    assert isinstance(settings["lr"], float), settings["lr"]
    rank, world = int(os.environ["NODE_RANK"]), settings.get("num_nodes", 1)
    dist.init_process_group("gloo", rank=rank, world_size=world)
    data = torch.cat([samples(source) for source in spec["dataset"]["sources"]])[rank::world]
    network = torch.nn.Linear(1, 1, bias=False)
    model = torch.nn.parallel.DistributedDataParallel(network)
    optimizer = torch.optim.SGD(model.parameters(), lr=settings["lr"])
    for epoch in range(settings["num_epochs"]):
        optimizer.zero_grad()
        loss = torch.nn.functional.mse_loss(model(data), 3 * data)
        loss.backward()
        optimizer.step()
        if rank == 0:
            checkpoint = folder / f"model_epoch_{epoch:03d}_step_{epoch:05d}.pth"
            torch.save(network.state_dict(), checkpoint)
            (folder / "birdnet_latest.pth").unlink(missing_ok=True)
            (folder / "birdnet_latest.pth").symlink_to(checkpoint)
            kpi = {"val_mAP": str(epoch / 48), "world": world, "broken": float("nan")}
            report(folder, message="Eval metrics generated.", kpi=kpi)
            progress = {"epoch": epoch, "max_epoch": settings["num_epochs"] - 1, "eta": "0:00:01.5"}
            report(folder, message="Training loop in progress", kpi=kpi, **progress)
            report(folder, message="Train metrics generated.", kpi={"train_loss": loss.item()})
    dist.barrier()


def main(action: str, spec_path: Path) -> None:
    try:
        override_counts(spec_path)
    except Exception as failure:
        print(f"[Multinode] Error overriding configs: {failure}\n[Multinode] Using default configs.")
    spec = yaml.safe_load(spec_path.read_text())
    folder = Path(spec["results_dir"], action)
    folder.mkdir(parents=True, exist_ok=True)
    if action == "train":
        train(spec, folder)
        return
    weight = torch.load(spec[action]["checkpoint"])["weight"].item()
    if action == "evaluate":
        report(folder, kpi={"weight": weight})
    else:
        with open(spec["export"]["onnx_file"], "x") as exported:
            exported.write(f"{weight:.2f}")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[3]))
