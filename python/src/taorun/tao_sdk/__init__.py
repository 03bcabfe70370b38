"""The calls of NVIDIA's TAO SDK, run by taorun. A script moves over by putting ``taorun.`` before ``tao_sdk``."""

from taorun import CredentialError
from taorun.tao_sdk.models import Job, JobStatus
from taorun.tao_sdk.platforms.kubernetes import KubernetesSDK
from taorun.tao_sdk.script_runner import build_entrypoint
from taorun.tao_sdk.versions import resolve_container_image

__all__ = ["CredentialError", "Job", "JobStatus", "KubernetesSDK", "build_entrypoint", "resolve_container_image"]
