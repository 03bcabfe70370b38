"""Reads a Job and its pods with the client under NVIDIA's SDK."""

import os
import sys

from kubernetes import client, config

config.load_kube_config()
name, namespace = sys.argv[1], os.environ["NAMESPACE"]
job = client.BatchV1Api().read_namespaced_job(name, namespace)
pods = client.CoreV1Api().list_namespaced_pod(namespace, label_selector=f"job-name={name}")
print(job.status.active, [pod.status.phase for pod in pods.items])
