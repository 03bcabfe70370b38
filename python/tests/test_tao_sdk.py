"""NVIDIA's calls. PythonIT runs them on a cluster."""

import queue

import pytest

from taorun import InputError, UnsupportedError
from taorun.tao_sdk import CredentialError, KubernetesSDK, build_entrypoint
from taorun.tao_sdk._entrypoint import unpack


@pytest.fixture(scope="module")
def sdk(command):
    return KubernetesSDK(poll_interval=0.5, epoch_milestone_interval=2, client=command)


def keys_of(**arguments):
    return unpack(build_entrypoint(**arguments)["command"])


def test_a_job_with_data_completes_and_calls_its_hooks(sdk, tmp_path):
    (tmp_path / "data.txt").write_text("rows")
    uri = (tmp_path / "data.txt").as_uri()
    assert sdk.check_path(uri)
    assert not sdk.check_path(uri + ".missing")

    events = queue.Queue()
    entrypoint = build_entrypoint(
        command="""cp data/in.txt results/model.pth; echo '{"epoch": 5, "max_epoch": 9}' >results/status.json""",
        inputs={"/data/in.txt": uri},
        outputs=["/results/"],
    )
    hooks = {
        "on_epoch_milestone": lambda job, epoch, total: events.put((epoch, total)) or 1 / 0,
        "on_complete": lambda job: events.put(job.status),
        "on_error": lambda job: events.put(job.status),
    }
    job = sdk.create_job("image", entrypoint["command"], gpu_count=0, hooks=hooks)

    assert [events.get(timeout=60) for _ in range(3)] == [(2, 9), (4, 9), "Complete"]
    assert sdk.get_checkpoints(job.id) == [job.results_dir + "/results/model.pth"]
    assert sdk.list_jobs(status="Complete") == [job.to_dict()]
    assert sdk.delete_job_artifacts(job.id)
    assert sdk.get_job_status(job.id).status == "Unknown"


def test_logs_are_joined_without_labels(sdk, command):
    job = sdk.create_job("image", 'echo "a$NODE_RANK"; echo "b$NODE_RANK"', num_nodes=2)
    command.job(job.id).wait(check=True)
    assert [line for line in sdk.get_job_logs(job.id).splitlines() if len(line) == 2] == ["a0", "b0", "a1", "b1"]
    assert sdk.cancel_job(job.id)


def test_no_cluster_is_a_credential_error(product, tmp_path, monkeypatch):
    monkeypatch.setenv("TAORUN_HOME", str(tmp_path))
    with pytest.raises(CredentialError):
        KubernetesSDK()


def test_outputs_in_a_spec_are_routed():
    specs = {"data": "s3://b/data", "logs": "s3://b/logs", "cache": "/cache", "export": {"onnx_file": "m.onnx"}}
    outputs = {"results_dir": {}, "logs": {}, "cache": {}, "export.onnx_file": {"type": "file"}, "more[1].dir": None}
    assert keys_of(
        command="train {config_path}", specs=specs, inputs={"data": {"type": "folder"}}, outputs=outputs
    ) == {
        "command": "train {config_path}",
        "spec_format": "toml",
        "spec": {
            "data": "s3://b/data",
            "results_dir": "/outputs/results_dir",
            "logs": "/outputs/logs",
            "cache": "/cache",
            "export": {"onnx_file": "/outputs/export_onnx_file/m.onnx"},
            "more": [None, {"dir": "/outputs/more[1]_dir"}],
        },
        "outputs": {
            "/outputs/results_dir/": None,
            "/outputs/logs/": "s3://b/logs",
            "/outputs/export_onnx_file/": None,
            "/outputs/more[1]_dir/": None,
        },
    }
    assert specs["export"] == {"onnx_file": "m.onnx"}


def test_arguments_are_quoted_and_routed():
    keys = keys_of(
        command="split",
        args={"in-list": "s3://b/list.txt", "title": "it's", "out": "s3://b/splits/one.json"},
        flags=["fast"],
        inputs={"in-list": {"type": "file"}},
        outputs={"out": {"type": "file"}},
        upload_excludes=["inputs/"],
    )
    assert keys == {
        "command": """split --in-list /inputs/in_list/list.txt --title 'it'"'"'s' --out /outputs/out/one.json --fast""",
        "inputs": {"/inputs/in_list/list.txt": "s3://b/list.txt"},
        "outputs": {"/outputs/out/": "s3://b/splits"},
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"specs": {}, "args": {}}, "not both"),
        ({"flags": ["fast"]}, "flags"),
        ({"mount_path": "/mnt"}, "mount_path"),
        ({"upload_excludes": ["*.tmp"]}, "upload_excludes"),
        ({"specs": {}, "inputs": {"videos": {"selective": {"annotation": "list"}}}}, "selective"),
        ({"specs": {}, "inputs": {"/data": "s3://b/data"}}, "takes settings"),
        ({"inputs": {"/data/images.tar.gz": "s3://b/images.tar.gz"}}, "unpacked"),
    ],
)
def test_an_entrypoint_that_cannot_be_honoured_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        build_entrypoint(command="true", **arguments)


def test_a_call_that_cannot_be_honoured_is_refused(sdk):
    entrypoint = build_entrypoint(command="true", outputs=["/results/"])["command"]
    with pytest.raises(UnsupportedError, match="nothing can be added"):
        sdk.create_job("image", "pip install x && " + entrypoint)
    with pytest.raises(InputError, match="not to both"):
        sdk.create_job("image", entrypoint, outputs=["/other/"])
    with pytest.raises(UnsupportedError, match="on_start"):
        sdk.create_job("image", "true", hooks={"on_start": print})
    with pytest.raises(UnsupportedError, match="state_file"):
        KubernetesSDK(state_file="state.json")
    with pytest.raises(UnsupportedError, match="list_path"):
        sdk.list_path("s3://b/data")
