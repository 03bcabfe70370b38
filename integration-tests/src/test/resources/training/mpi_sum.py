"""Sums the ranks over MPI. With --stay it then goes on, and takes 5 s to save when it is stopped."""

import os
import signal
import sys
import time
from pathlib import Path

from mpi4py import MPI

world = MPI.COMM_WORLD
checkpoint = Path(f"/results/rank-{world.rank}.pth")


def save(*_: object) -> None:
    with checkpoint.open("w") as file:
        for _second in range(5):
            print("x", end="", file=file, flush=True)
            time.sleep(1)
    print(f"process {world.rank} saved")
    sys.exit(0)


# SAVERS names the processes that save. The others die of SIGTERM at once.
if str(world.rank) in os.environ.get("SAVERS", "").split():
    signal.signal(signal.SIGTERM, save)
total = world.allreduce(world.rank + 1)
sys.stdout.write(
    f"attempt {os.environ['TAORUN_ATTEMPT']}: process {world.rank} of {world.size}"
    f" on node {os.environ['TAORUN_RANK']} has {total}\n"
)
if "--stay" in sys.argv and os.environ["TAORUN_ATTEMPT"] == "1":
    time.sleep(600)
