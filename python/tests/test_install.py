"""Installing with pip, and running the manual's first example with what was installed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]


def run(*command, **keywords):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **keywords).stdout


def wheel(repository):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", repository / "dist", repository / "python")
    return next(repository.glob("dist/*.whl"))


def git_url(repository):
    run("git", "init", "-q", cwd=repository)
    run("git", "add", ".", cwd=repository)
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "All", cwd=repository)
    return f"git+{repository.as_uri()}#subdirectory=python"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_installed_package_runs_the_first_example(source, product, tmp_path):
    shutil.copytree(PROJECT / "python", tmp_path / "repository/python")
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-build-isolation", "--target", site]
    run(*pip, source(tmp_path / "repository"))

    assert (site / "taorun/py.typed").exists()
    assert (site / f"taorun-{run('taorun', '--version').split()[1]}.dist-info").exists()
    example = re.search(r"(?ms)^```python\n(.*?)^```", (PROJECT / "docs/python.md").read_text())[1]
    script = "import taorun.tao_sdk\n" + example
    printed = run(sys.executable, "-S", "-c", script, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(site)})
    assert "[rank 1] hello from 1" in printed
    assert printed.endswith("Complete\n")
