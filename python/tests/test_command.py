"""What only the command does."""

import os
import re
from pathlib import Path

import pytest

from taorun import Client, CredentialError, InputError, TaorunError
from taorun._flags import flags_for
from taorun._keys import anchored

SECRET = "s3cr3t-value"


def test_paths_are_relative_to_the_file_or_the_folder_that_names_them(command, tmp_path, monkeypatch, caplog):
    (tmp_path / "jobs/code").mkdir(parents=True)
    (tmp_path / "jobs/code/run.sh").write_text('echo "$A $B $(cat "$1")"')
    (tmp_path / "jobs/code/link").symlink_to(tmp_path)
    (tmp_path / "jobs/job.yaml").write_text(
        "{workdir: code, command: 'sh run.sh {config_path}', env_vars: {A: 1, B: 1}}"
    )
    (tmp_path / "spec.yaml").write_text("epochs: 3")
    monkeypatch.chdir(tmp_path)

    job = command.submit("jobs/job.yaml", env_vars={"B": 2}, spec_file=Path("spec.yaml"))
    assert "1 2 epochs: 3" in list(job.follow())
    assert "link" in caplog.text
    assert "run.sh" in list(command.submit(workdir="jobs/code", command="ls").follow())


def test_the_paths_of_steps_are_anchored_too():
    keys = anchored({"steps": {"train": {"workdir": "code", "command": "ls"}}})
    assert keys == {"steps": {"train": {"workdir": os.path.abspath("code"), "command": "ls"}}}


def test_secrets_reach_the_job_but_no_command_line_and_no_record(product, tmp_path):
    recorder = tmp_path / "taorun"
    recorder.write_text(f'#!/bin/sh\necho "$@" >>{tmp_path}/arguments\nexec {product}/bin/taorun "$@"\n')
    recorder.chmod(0o755)
    client = Client(platform="local", executable=recorder)

    job = client.submit(command='echo "${#ONE} ${#TWO}" | tee out/n', outputs=["out/"], secrets={"ONE": SECRET})
    job.wait(check=True)
    resumed = job.resume(secrets={"ONE": SECRET, "TWO": SECRET + "!"})

    assert "12 13" in list(resumed.follow())
    assert SECRET not in (tmp_path / "arguments").read_text()
    assert [
        file for file in Path.home().glob(".taorun/history/*") if file.is_file() and SECRET in file.read_text()
    ] == []


@pytest.mark.parametrize(
    "changes",
    [
        {"env_vars": {"WANDB_API_KEY": "other-value"}},
        {"env_vars": {"DATABASE": "postgres://ada:other-value@db"}},
        {"spec": {"model": [{"encryption_key": "other-value"}]}},
        {"command": ["login", SECRET]},
    ],
)
def test_a_resume_refuses_to_show_a_secret(changes):
    with pytest.raises(InputError, match="looks like a secret") as refusal:
        flags_for(changes, [SECRET])
    assert "-value" not in str(refusal.value)


def test_the_guess_at_a_secret_is_that_of_taorun():
    from taorun._flags import _SECRET_NAME

    source = next(Path(__file__).parents[2].glob("core/src/main/**/SecretVariables.java")).read_text()
    pattern = re.search(r'SECRET_NAME =\s*Pattern.compile\(\s*"(.*)"', source)[1]
    assert _SECRET_NAME.pattern == "(?i)" + pattern.replace("\\\\", "\\")


def test_changes_keep_their_types():
    changes = {
        "spec": {"train.lr": 1e-05, "model": {"name": "1", "head": None}},
        "labels": {"example.com/team": "a"},
        "options": {"kubernetes": {"avoid_nodes": ["n7"], "resources": {"example.com/nic": 1}}},
        "timeout": None,
    }
    assert flags_for(changes, []) == [
        "--set=spec.train.lr=1e-05",
        '--set=spec.model.name="1"',
        "--set=spec.model.head=null",
        "--set=labels.example.com/team=a",
        '--set=options.kubernetes.avoid_nodes=["n7"]',
        '--set=options.kubernetes.resources={"example.com/nic": 1}',
        "--set=timeout=",
    ]


def test_no_cluster_is_a_credential_error(product):
    with pytest.raises(CredentialError, match=r"^Could not authenticate to a Kubernetes cluster"):
        Client().submit(image="image", command="true")


def test_a_missing_command_or_java_is_named(command, tmp_path, monkeypatch):
    with pytest.raises(TaorunError, match="Put taorun on the PATH"):
        Client(executable=tmp_path / "taorun").list()
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    with pytest.raises(TaorunError, match="Java 17 or newer is needed"):
        command.list()
