"""Lists the nodes, and creates the objects of a dry run under a new name: one call for each."""

import json
import os
import sys
import uuid

from kubernetes import client, config

config.load_kube_config()
namespace, name = os.environ["NAMESPACE"], f"peer-{uuid.uuid4().hex[:8]}"
with open(sys.argv[1], encoding="utf-8") as file:
    planned = file.read()
job, *dependents = json.loads(planned.replace(json.loads(planned)[0]["metadata"]["name"], name))
job["spec"]["suspend"] = False

core = client.CoreV1Api()
assert any("nvidia.com/gpu" in node.status.allocatable for node in core.list_node().items)
uid = client.BatchV1Api().create_namespaced_job(namespace, job).metadata.uid
for dependent in dependents:
    dependent["metadata"]["ownerReferences"][0]["uid"] = uid
    {"Service": core.create_namespaced_service, "Secret": core.create_namespaced_secret}[dependent["kind"]](
        namespace, dependent
    )
print(name)
