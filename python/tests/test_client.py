"""What the command and a server have in common."""

from datetime import datetime, timedelta, timezone

import pytest

from taorun import InputError, JobFailedError, NotFoundError, Point, WaitTimeoutError

TRAINING = """
echo "hello from $TAORUN_RANK: $GREETING"
echo "$TAORUN_RANK" >>'results/the model.pth'
echo '{"step": 1, "loss": 0.5}' >>"$TAORUN_METRICS"
echo '{"step": 2, "loss": NaN}' >>"$TAORUN_METRICS"
"""


@pytest.fixture(scope="module")
def trained(client, anywhere):
    job = client.submit(
        **anywhere,
        command=TRAINING,
        num_nodes=2,
        env_vars={"GREETING": "grüß 😀"},
        labels={"team": "vision"},
        outputs=["results/"],
        timeout=timedelta(minutes=2),
    )
    job.wait(120, check=True)
    return job


def test_a_job_is_found_by_its_id_and_by_its_label(client, trained):
    status = client.job(trained.id).status()
    assert (status.status, status.labels, status.members) == ("Complete", {"team": "vision"}, ())
    assert abs(datetime.now(timezone.utc) - status.finished_at) < timedelta(minutes=10)
    assert trained.id in [found.job_id for found in client.list(labels={"team": "vision"}, status="Complete")]
    assert client.list(labels={"team": "vision"}, status=["Error", "Running"]) == []


def test_logs_and_replicas_tell_the_ranks_apart(trained):
    assert "[rank 0] hello from 0: grüß 😀\n" in trained.logs()
    assert [line for line in trained.follow(rank=1) if "hello" in line] == ["hello from 1: grüß 😀"]
    assert [(replica.rank, replica.phase) for replica in trained.replicas()] == [(0, "Succeeded"), (1, "Succeeded")]
    assert trained.explain() is None


def test_results_and_metrics_come_back(trained, tmp_path):
    files = [(result.path, result.size, result.checkpoint) for result in trained.results()]
    assert files == [("rank-1/results/the model.pth", 2, True), ("results/the model.pth", 2, True)]
    assert [(tmp_path / result.path).read_text() for result in trained.download(tmp_path)] == ["1\n", "0\n"]
    assert trained.metrics() == {"loss": [Point(1, None, 0.5), Point(2, None, None)]}


def test_a_resumed_job_starts_from_the_outputs_and_keeps_the_other_keys(trained, anywhere):
    resumed = trained.resume(
        command='echo "$GREETING $MORE $(cat results/*.pth) ${#API_TOKEN}"',
        env_vars={"MORE": "[and more]"},
        secrets={**anywhere["secrets"], "API_TOKEN": "12345678"},
    )
    assert resumed.id != trained.id
    assert "grüß 😀 [and more] 0 8" in list(resumed.follow(rank=0))


def test_a_failure_is_a_status_with_an_explanation(client, anywhere):
    job = client.submit(**anywhere, command=["bash", "-c", "echo '<b>KeyError</b>'; exit 5"])
    with pytest.raises(JobFailedError, match=f"Job {job.id} ended as Error: Rank 0 exited with code 5"):
        job.wait(check=True)
    analysis = job.explain()
    assert (analysis.err_class, analysis.job_failure_by_node_event[0].node_event_name) == ("ERR_PROGRAM", "exit-5")
    assert "Rank 0 exited with code 5" in job._repr_html_()
    job.delete()
    assert f"No job {job.id}" in job._repr_html_()


def test_a_running_job_outlives_a_wait_and_a_reader_until_it_is_canceled(client, anywhere):
    job = client.submit(**anywhere, command="echo started; sleep 120")
    try:
        lines = job.follow()
        assert next(lines) == "started"
        lines.close()
        with pytest.raises(WaitTimeoutError, match=f"^Job {job.id} is still Running"):
            job.wait(0)
    finally:
        assert job.cancel().status == "Canceled"
    assert job.wait().status == "Canceled"


def test_errors_carry_the_message_of_taorun(client):
    with pytest.raises(InputError, match="gpus: unknown key; did you mean 'gpu_count'") as refusal:
        client.submit(command="true", gpus=2, secrets={"API_TOKEN": "s3cr3t-value"})
    assert "s3cr3t-value" not in repr(refusal.value)
    assert "/dev/stdin" not in str(refusal.value)
    with pytest.raises(NotFoundError, match=r"^No job nothing"):
        client.job("nothing").logs()
    with pytest.raises(NotFoundError, match="not a job id"):
        client.job("--help")
    with pytest.raises(InputError, match="has a value of the type set"):
        client.submit(command={"true"})


def test_a_job_file_is_submitted(client, tmp_path):
    (tmp_path / "job.yaml").write_text("name: filed\nimage: images.test/base:1\ncommand: 'true'\n")
    assert client.submit(tmp_path / "job.yaml").id.startswith("filed-")
