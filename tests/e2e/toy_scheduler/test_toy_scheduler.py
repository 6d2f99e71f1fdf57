"""A scheduler that is all in toy.c, and runs real campaigns: the planner, the daemon and the agent find it."""

import json
import os
import signal

import pytest

from harness import BIN, Daemon, lines, wait_until

CAMPAIGN = {"name": "play", "scheduler": "toy", "command": "true", "repetitions": 2}


@pytest.fixture
def toy(home):
    daemon = Daemon(home)
    daemon.bin = BIN.parent / "toy"
    daemon.start()
    yield daemon
    daemon.close()


def refusal(daemon, **keys):
    return daemon.ctl("submit", daemon.write(CAMPAIGN | keys), status=2).stderr


def journal(daemon):
    return [json.loads(line) for path in daemon.state.rglob("journal.jsonl") for line in lines(path)]


def test_only_programs_that_link_it_know_its_name(toy):
    assert "auto, local, slurm, sbatch, toy" in refusal(toy, scheduler="tyo")
    toy.stop()
    toy.bin = BIN
    toy.start()
    assert "sbatch, toy" not in refusal(toy)


def test_the_planner_asks_it(toy):
    assert "partition 'playpen' has 2" in refusal(toy, parameters={"nodes": [3]})
    assert "toys are not for grown-ups" in refusal(toy, slurm={"account": "grown-ups"})
    assert "Toy chooses the nodes" in refusal(toy, hostfile="hosts")


def test_a_campaign_runs_in_its_job(toy):
    toy.complete(CAMPAIGN | {"command": f"echo $TOY_JOB ${{TOY_PARENT-none}} >>{toy.home}/seen",
                             "parameters": {"nodes": [2]}, "launcher": "none"}, env={"TOY_PARENT": "mine"})
    assert toy.status()["scheduler"] == "toy"
    assert [run["outcome"] for run in toy.runs() if run["kind"] == "timed"] == ["ok", "ok"]
    assert set(lines(toy.home / "seen")) == {"toy-play-1.1 none"}
    [job] = toy.jobs()
    assert (job["scheduler_id"], job["nodes"]) == ("toy-play-1.1", ["teddy", "doll"])
    assert journal(toy)[0]["host"] == "teddy"
    assert "nursery" in json.dumps(journal(toy))


def test_a_job_script_has_its_directives(toy):
    script = "#!/bin/bash\n#TOY threads=3\n#SBATCH --nodes=9\n{{command}}\n"
    toy.complete(CAMPAIGN | {"command": f"echo $OMP_NUM_THREADS >{toy.home}/seen", "slurm": {"script": script}})
    assert lines(toy.home / "seen") == ["3"]


def test_it_explains_a_lost_job_and_cancels_the_next(toy):
    toy.submit(CAMPAIGN | {"command": "sleep 600"})
    [pid] = wait_until(lambda: any(each["event"] == "begin" for each in journal(toy)) and list(toy.state.rglob("pid")))
    (pid.parent / "stolen").touch()
    os.kill(int(pid.read_text()), signal.SIGTERM)
    wait_until(lambda: len(toy.jobs()) == 2, "another job")
    assert "a sibling took it (STOLEN)" in json.dumps(toy.status()["warnings"])
    toy.ctl("cancel", "last")
    wait_until(lambda: not toy.status()["jobs"], "the job to end")


def test_auto_and_the_doctor_find_it(toy):
    toy.stop()
    toy.env["NURSERY"] = "1"
    toy.start()
    assert toy.plan(CAMPAIGN | {"scheduler": "auto"})["scheduler"] == "toy"
    checks = toy.request("POST", "/v1/doctor", {})[1]["checks"]
    assert {"name": "toy", "status": "ok", "message": "it is wound up", "remedy": None} in checks
