"""Ways to break things under a campaign, and what must be true afterwards."""

import contextlib
import json
import os
import shutil
import signal
import sqlite3
from pathlib import Path

from harness import BIN, wait_until

GATE = "test {{repetition}} != 3 || until test -e gate; do touch waiting; sleep 0.02; done"


def job_file(daemon, name, job=-1):
    return Path(daemon.jobs()[job]["directory"], name)


def agent_of(daemon):
    return int(json.loads(job_file(daemon, "claim.json").read_text())["process"].split("/")[2])


def reach_gate(daemon, **keys):
    """Of four runs, the third waits for the file `gate`."""
    daemon.submit({"command": "true", "before_each": GATE, "repetitions": 4} | keys)
    wait_until((daemon.home / "waiting").exists)
    wait_until(lambda: daemon.status()["progress"]["done"] == 2)


def stick_in_third_run(daemon, **keys):
    """Of four runs, the third hangs in its first attempt. Returns the scheduler's id of the job."""
    daemon.submit({"command": "test {{repetition}} != 3 -o -e stuck || { touch stuck; sleep 1000; }",
                   "repetitions": 4} | keys)
    wait_until((daemon.home / "stuck").exists)
    return wait_until(lambda: daemon.jobs()[0]["scheduler_id"])


def outcomes(daemon):
    return [(run["repetition"], run["outcome"]) for run in daemon.runs()]


def assert_has_four_runs(daemon):
    status = daemon.json("wait", "last")
    assert [number for number, outcome in outcomes(daemon) if outcome == "ok"] == [1, 2, 3, 4]
    assert status["progress"]["failed"] == 0 and status["reason"] is None
    return status


def assert_third_run_is_done_again(daemon, cause):
    (warning,) = assert_has_four_runs(daemon)["warnings"]
    assert outcomes(daemon) == [(1, "ok"), (2, "ok"), (3, "interrupted"), (3, "ok"), (4, "ok")]
    assert warning["code"] == "job-lost" and cause in warning["message"]
    assert cause in " ".join(daemon.ctl("status", "last").stdout.split())


def wait_for_reason(daemon, words):
    wait_until(lambda: words in (daemon.status()["reason"] or ""), f"the status to say '{words}'")


def assert_intact(daemon):
    daemon.stop()
    with contextlib.closing(sqlite3.connect(daemon.state / "campaignd.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def controller_of(cluster):
    return int((cluster.directory / "run" / "slurmctld.pid").read_text())


@contextlib.contextmanager
def frozen(cluster):
    os.kill(controller_of(cluster), signal.SIGSTOP)
    try:
        yield
    finally:
        os.kill(controller_of(cluster), signal.SIGCONT)


@contextlib.contextmanager
def blocked(path):
    """Whoever opens the file hangs, as on a file server that is away. Who has it open goes on."""
    aside, pipe = path.with_suffix(".aside"), path.with_suffix(".pipe")
    os.mkfifo(pipe)
    os.link(path, aside)
    os.link(pipe, path.with_suffix(".new"))
    path.with_suffix(".new").replace(path)
    try:
        yield
    finally:
        aside.replace(path)
        os.close(os.open(pipe, os.O_RDWR))
        pipe.unlink()


def occupy(cluster):
    """Keeps all jobs on a cluster of one node pending, until the job with this id is cancelled."""
    return cluster.run("sbatch", "--parsable", "--exclusive", "--output=/dev/null", "--wrap=sleep 10000").strip()


def wrap_command(daemon, name, body):
    """Restarts the daemon with a script in place of a command, which finds the real one in $real."""
    (daemon.home / "wrappers").mkdir(exist_ok=True)
    daemon.script(f"wrappers/{name}", f"real={shutil.which(name)}; cd {daemon.home}\n{body}")
    daemon.stop()
    daemon.env["PATH"] = f"{daemon.home}/wrappers:{os.environ['PATH']}"
    daemon.start()


def install_copy(daemon):
    """Restarts the daemon from a copy of the programs, which a test may change."""
    daemon.stop()
    daemon.bin = daemon.home / "bin"
    daemon.bin.mkdir()
    for name in ("campaignd", "campaignctl", "campaign-agent", "campaign-plan", "campaign-read", "campaign-slurm"):
        shutil.copy(BIN / name, daemon.bin)
    daemon.start()
