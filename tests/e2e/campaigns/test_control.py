"""Pause, cancel, retry, extend and delete, on campaigns that a test holds at a gate."""

from pathlib import Path

from harness import alive, lines, wait_until

GATED = {"command": "echo $$ >> started; until test -e gate; do sleep 0.02; done; echo {{repetition}} >> done",
         "repetitions": 3}


def start_gated(daemon, **more):
    campaign = daemon.submit(GATED | more)
    wait_until(lambda: lines(daemon.home / "started") and daemon.status(campaign)["state"] == "running")
    return campaign


def finish(daemon):
    (daemon.home / "gate").touch()
    daemon.ctl("wait", "last")
    return lines(daemon.home / "done")


def test_pause_finishes_the_run_and_releases_the_job(daemon):
    start_gated(daemon)
    assert daemon.json("pause", "last")["state"] == "paused"
    daemon.await_control("stop")
    (daemon.home / "gate").touch()
    wait_until(lambda: not daemon.status()["jobs"])
    assert (daemon.status()["state"], lines(daemon.home / "done")) == ("paused", ["1"])
    daemon.ctl("resume", "last")
    assert finish(daemon) == ["1", "2", "3"]


def test_a_pause_that_is_taken_back_keeps_the_job(local):
    start_gated(local)
    local.ctl("pause", "last")
    local.await_control("stop")
    assert local.json("resume", "last")["state"] == "running"
    local.await_control('"run"')
    assert finish(local) == ["1", "2", "3"] and len(local.jobs()) == 1


def test_cancel_ends_the_run_and_retry_takes_it_up(daemon):
    start_gated(daemon)
    assert daemon.json("cancel", "last")["state"] == "cancelled"
    wait_until(lambda: not daemon.status()["jobs"])
    assert not alive(lines(daemon.home / "started")[0])
    assert {entry["state"] for entry in daemon.status()["configurations"]} == {"cancelled"}
    daemon.ctl("wait", "last", status=1)
    daemon.ctl("retry", "last")
    assert finish(daemon) == ["1", "2", "3"]
    assert [(run["repetition"], run["attempt"], run["outcome"]) for run in daemon.runs()][:2] == [
        (1, 1, "interrupted"), (1, 2, "ok")]


def test_extend_reaches_a_running_job_and_reopens_an_ended_campaign(daemon):
    start_gated(daemon)
    daemon.ctl("extend", "last", "--by", "2")
    daemon.await_control('"runs":5')
    assert finish(daemon) == list("12345") and len(daemon.jobs()) == 1
    assert "add no run" in daemon.ctl("extend", "last", "--repetitions", "4", status=5).stderr
    daemon.ctl("extend", "last", "--repetitions", "6")
    assert finish(daemon) == list("123456")


def test_retry_runs_only_what_failed(local):
    local.submit({"command": "test -e {{x}} && echo {{x}} >> done", "parameters": {"x": ["state", "later"]},
                  "repetitions": 2}, "--wait", status=1)
    (local.home / "later").touch()
    local.ctl("retry", "last")
    assert finish(local) == ["state", "state", "later", "later"]
    assert "nothing failed" in local.ctl("retry", "last", status=5).stderr


def test_delete_takes_the_files_and_leaves_the_number_used(local):
    campaign = start_gated(local)
    assert "cancel it first" in local.ctl("delete", campaign, status=5).stderr
    directory = Path(local.json("cancel", campaign)["directory"])
    local.ctl("delete", campaign)
    assert not directory.exists()
    local.ctl("status", campaign, status=5)
    assert local.submit({"command": "true", "repetitions": 1}) == campaign + 1


def test_logs_follow_the_run_in_progress(local):
    start_gated(local, command="echo under way; " + GATED["command"])
    wait_until(lambda: local.get("/v1/campaigns/last/logs")["stdout"]["text"] == "under way\n")
    assert local.get("/v1/campaigns/last/logs")["outcome"] == "running"
