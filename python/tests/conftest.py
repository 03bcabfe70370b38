"""The packaged taorun, as a command on the local platform and as a server on the test cluster."""

import os
import re
import subprocess
import time
import uuid
from pathlib import Path

import pytest

from taorun import Client, StoreKeys

PROJECT = Path(__file__).parents[2]
TOKEN = "ada-token"
ORIGINAL_VARIABLES = dict(os.environ)


def run_cluster(*arguments, check=True):
    command = [PROJECT / "integration-tests/cluster/cluster", *arguments]
    return subprocess.run(command, env=ORIGINAL_VARIABLES, stdout=subprocess.PIPE, text=True, check=check)


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """The variables that lead to a new namespace. A server's callers cannot use the local platform."""
    if run_cluster("check", check=False).returncode != 0 and ORIGINAL_VARIABLES.get("CI") != "true":
        pytest.skip("this machine cannot run the test cluster")
    was_up = run_cluster("status", check=False).returncode == 0
    try:
        run_cluster("up")
        script = run_cluster("env").stdout + "env"
        lines = subprocess.check_output(["bash", "-c", script], env={"PATH": os.environ["PATH"]}, text=True)
        variables = dict(line.split("=", 1) for line in lines.splitlines())
        variables["HOME"] = str(tmp_path_factory.mktemp("operator"))
        namespace = f"python-{uuid.uuid4().hex[:8]}"
        subprocess.run(["kubectl", "create", "namespace", namespace], env=variables, check=True)
        yield {**variables, "TAO_K8S_NAMESPACE": namespace, "TAORUN_RUNNER_IMAGE": "images.test/jre:1"}
        subprocess.run(["kubectl", "delete", "namespace", namespace, "--wait=false"], env=variables, check=True)
    finally:
        if not was_up:
            run_cluster("down")


@pytest.fixture(scope="session")
def anywhere(cluster):
    """The keys with which a job runs on both platforms."""
    secrets = {name: cluster[name] for name in ("ACCESS_KEY", "SECRET_KEY")}
    return {"image": "images.test/base:1", "gpu_count": 0, "secrets": secrets}


@pytest.fixture(scope="session")
def product(tmp_path_factory):
    """Puts the archive's command on the PATH, and hides the variables and the home of whoever runs the tests."""
    folder = tmp_path_factory.mktemp("product")
    archives = sorted(PROJECT.glob("cli/target/taorun-*.tar.gz"))
    assert archives, "Build the archive first, with: mvn -Dquick -DskipTests package"
    subprocess.run(["tar", "-xzf", archives[-1], "-C", folder, "--strip-components=1"], check=True)
    with pytest.MonkeyPatch.context() as patch:
        for name in set(os.environ) - {"PATH", "JAVA_HOME"}:
            patch.delenv(name)
        patch.setenv("PATH", str(folder / "bin"), prepend=os.pathsep)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield folder


class Server:
    def __init__(self, cluster, folder, port=0):
        tokens = folder / "tokens.yaml"
        tokens.write_text(f"- {{user: ada, token: {TOKEN}}}")
        log = folder / "server.log"
        variables = {
            **cluster,
            "PATH": os.environ["PATH"],
            "TAORUN_API_TOKENS": str(tokens),
            "TAORUN_HOME": str(folder / "home"),
            "TAORUN_JAVA_OPTS": "-XX:TieredStopAtLevel=1",
        }
        with log.open("w") as out:
            command = ["taorun", "serve", f"--port={port}"]
            self.process = subprocess.Popen(command, env={**os.environ, **variables}, stdout=out, stderr=out)
        while not (listening := re.search(r"listening on (\S+:(\d+))\S*\s", log.read_text())):
            assert self.process.poll() is None, log.read_text()
            time.sleep(0.1)
        self.url, self.port = listening.groups()
        self.client = Client(self.url, TOKEN, store_keys=StoreKeys(cluster["ACCESS_KEY"], cluster["SECRET_KEY"]))

    def stop(self):
        self.process.terminate()
        self.process.wait()


@pytest.fixture(scope="session")
def start_server(product, cluster):
    started = []

    def start(folder, port=0):
        started.append(Server(cluster, folder, port))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture(scope="session")
def server(start_server, tmp_path_factory):
    return start_server(tmp_path_factory.mktemp("server"))


@pytest.fixture(scope="session")
def command(product):
    return Client(platform="local")


@pytest.fixture(scope="session", params=["command", "server"])
def client(request):
    return (
        request.getfixturevalue("command") if request.param == "command" else request.getfixturevalue("server").client
    )
