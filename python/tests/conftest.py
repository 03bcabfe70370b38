"""The packaged taorun, on the local platform, as a command and as a server."""

import os
import re
import subprocess
import time
from pathlib import Path

import pytest

from taorun import Client

PROJECT = Path(__file__).parents[2]
TOKEN = "ada-token"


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
    def __init__(self, folder, port=0):
        tokens = folder / "tokens.yaml"
        tokens.write_text(f"- {{user: ada, token: {TOKEN}}}")
        log = folder / "server.log"
        variables = {
            "TAORUN_API_TOKENS": str(tokens),
            "TAORUN_HOME": str(folder / "home"),
            "TAORUN_JAVA_OPTS": "-XX:TieredStopAtLevel=1",
        }
        with log.open("w") as out:
            command = ["taorun", "serve", "--platform=local", f"--port={port}"]
            self.process = subprocess.Popen(command, env={**os.environ, **variables}, stdout=out, stderr=out)
        while not (listening := re.search(r"listening on (\S+:(\d+))\S*\s", log.read_text())):
            assert self.process.poll() is None, log.read_text()
            time.sleep(0.1)
        self.url, self.port = listening.groups()
        self.client = Client(self.url, TOKEN)

    def stop(self):
        self.process.terminate()
        self.process.wait()


@pytest.fixture(scope="session")
def start_server(product):
    started = []

    def start(folder, port=0):
        started.append(Server(folder, port))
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
