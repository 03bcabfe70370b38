"""A script for NVIDIA's SDK. Only its imports differ: each has "taorun." in front."""

import json
import sys
import time

from taorun.tao_sdk.platforms.kubernetes import KubernetesSDK
from taorun.tao_sdk.script_runner import build_entrypoint

image, data = sys.argv[1:]
sdk = KubernetesSDK()


def run(command):
    entrypoint = build_entrypoint(command=command, inputs={"/data/rows.txt": data}, outputs=["/results/"])
    job = sdk.create_job(image=image, command=entrypoint["command"], gpu_count=1, num_nodes=2)
    while (status := sdk.get_job_status(job.id)).status in ("Pending", "Running"):
        time.sleep(1)
    return {
        "status": status.status,
        "logs": sdk.get_job_logs(job.id),
        "replicas": sdk.get_job_replicas(job.id),
        "analysis": sdk.get_failure_analysis(job.id),
        "results_dir": sdk.get_job_results_dir(job.id),
    }


good = run('echo "node $NODE_RANK of $WORLD_SIZE read $(cat /data/rows.txt)"; cp /data/rows.txt /results/model.pth')
bad = run("[ $NODE_RANK = 0 ] && sleep 600; echo 'torch.OutOfMemoryError: CUDA out of memory.'; exit 1")
print(json.dumps({"good": good, "bad": bad}))
