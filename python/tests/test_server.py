"""What only a server does."""

import subprocess
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

from taorun import Client, CredentialError, InputError, PlatformError, StoreKeys, TaorunError, UnsupportedError
from taorun._http import Http
from taorun._server import ServerTransport

SECRET = "s3cr3t-value"


def test_a_wrong_token_is_refused_and_never_shown(server):
    keys = StoreKeys(SECRET, SECRET, SECRET)
    client = Client(server.url, SECRET, store_keys=keys)
    with pytest.raises(CredentialError) as refusal:
        client.list()
    assert SECRET not in repr([client, client.job("any"), keys, refusal.value])


@pytest.mark.parametrize(
    ("url", "token"), [(f"http://ada:{SECRET}@localhost", "t"), ("http://localhost", f"{SECRET}\nx")]
)
def test_a_malformed_login_is_refused_and_never_shown(url, token):
    with pytest.raises(InputError) as refusal:
        Client(url, token)
    assert SECRET not in "".join(traceback.format_exception(refusal.type, refusal.value, refusal.tb))


def test_what_a_server_cannot_do_is_an_input_error(server, tmp_path):
    with pytest.raises(InputError, match="workdir"):
        server.client.submit(command="true", workdir=".")
    with pytest.raises(UnsupportedError, match="not both"):
        server.client.submit(tmp_path / "job.yaml", num_nodes=2)
    with pytest.raises(UnsupportedError, match="latest"):
        server.client.job("any").download(tmp_path, latest=True)
    with pytest.raises(UnsupportedError, match="namespace"):
        Client(server.url, "token", namespace="vision")


def test_a_list_is_read_through_all_its_pages(server, anywhere):
    ids = {server.client.submit(**anywhere, command="true", labels={"paged": "yes"}).id for _ in range(3)}
    pages = Http(server.url, {"Authorization": "Bearer ada-token"}).pages("/v1/jobs?limit=2&label=paged%3Dyes")
    assert {entry["job_id"] for entry in pages} == ids


@pytest.mark.parametrize("path", ["../escaped", "link/escaped", "results/.."])
def test_a_download_stays_in_its_folder(path, tmp_path):
    class Listing:
        def json(self, method, route):
            return [{"path": path, "uri": "", "size": 1, "checkpoint": False, "deleted": False}]

    (tmp_path / "out").mkdir()
    (tmp_path / "out/link").symlink_to(tmp_path)
    with pytest.raises(TaorunError, match="would be written outside"):
        ServerTransport(Listing()).download("job", tmp_path / "out", (), latest=False, merge=False)


def test_a_restart_breaks_a_followed_log_but_not_a_wait(start_server, cluster, anywhere, tmp_path):
    first = start_server(tmp_path)
    job = first.client.submit(**anywhere, command="echo started; until [ -e /tmp/go ]; do sleep 0.2; done")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(job.wait, 120)
        lines = job.follow()
        assert next(lines) == "started"
        first.stop()
        with pytest.raises(PlatformError, match="not complete"):
            next(lines)
        with pytest.raises(PlatformError, match="Could not reach"):
            job.status()
        kubectl = ["kubectl", "-n", cluster["TAO_K8S_NAMESPACE"]]
        subprocess.run([*kubectl, "exec", f"job/{job.id}", "--", "touch", "/tmp/go"], env=cluster, check=True)
        start_server(tmp_path, first.port)
        assert waiting.result().status == "Complete"
