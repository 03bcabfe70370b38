"""The status of a sweep and of a pipeline."""

from taorun import Member, _parse
from taorun._html import status_html

TRIAL = {
    "job_id": "tune-1",
    "status": "Complete",
    "message": "Done",
    "metrics": {"loss": 0.25},
    "parameters": {"env_vars.LR": 0.1},
    "value": 0.25,
}


def group(**keys):
    return _parse.status({"job_id": "tune", "status": "Running", "message": "", "driven": True, "later": 1, **keys})


def test_a_sweep_has_trials_and_a_best_one():
    status = group(members=[TRIAL, {**TRIAL, "job_id": "tune-2", "value": None}], best=TRIAL)
    assert status.best == Member("tune-1", "Complete", "Done", {"loss": 0.25}, None, {"env_vars.LR": 0.1}, 0.25)
    assert [member.value for member in status.members] == [0.25, None]
    assert group(members=[], best=None).best is None
    assert "env_vars.LR=0.1" in status_html(status)


def test_a_pipeline_has_steps_and_says_when_it_has_no_driver():
    step = {"job_id": "dino-train", "status": "Pending", "message": "Waiting", "metrics": {}, "step": "train"}
    status = group(members=[step], driven=False)
    assert [(member.step, member.parameters, member.value) for member in status.members] == [("train", {}, None)]
    html = status_html(status)
    assert ">train<" in html
    assert "resume() starts one" in html
    assert "Parameters" not in html


def test_a_notebook_gets_no_markup_from_users():
    markup = "<script>"
    member = {**TRIAL, "step": markup, "message": markup, "metrics": {markup: 1}, "parameters": {markup: markup}}
    html = status_html(group(members=[member], message=markup, labels={markup: markup}, results_dir=markup))
    assert markup not in html
    assert html.count("&lt;script&gt;") == 9
