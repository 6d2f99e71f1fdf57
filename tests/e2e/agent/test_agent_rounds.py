"""What the agent runs, in which order, and when it stops."""

import json
import os
import resource
import signal
import stat
import subprocess

import pytest

from agent_jobs import AGENT, jobs, lease  # noqa: F401
from harness import PATIENCE, alive, lines, wait_until

TRUE = ["/bin/true"]
VALUE = {"metrics": {"v": {"pattern": r"v=(\S+)"}}, "primary": "v"}
AWAIT_GATE = "touch waiting; until [ -e gate ]; do sleep 0.02; done"


def order(job):
    return [run["configuration"] for run in job.runs]


def test_a_job_journals_its_machine_its_program_and_each_run(jobs):
    job = jobs.complete(lease(["echo", "hello"], runs=2))
    names = [event["event"] for event in job.events()]
    assert names == ["start", "pinned", "prepared", "begin", "identity", "run", "begin", "run", "end"]
    start, _, prepared = job.events()[:3]
    assert (start["kernel"], start["nodes"]) == (os.uname().release, [os.uname().nodename])
    digest = subprocess.check_output(["sha256sum", prepared["program"]], text=True).split()[0]
    assert prepared["sha256"] == digest
    for repetition, run in enumerate(job.runs, 1):
        assert (run["repetition"], run["attempt"], run["outcome"]) == (repetition, 1, "ok")
        assert set(run["metrics"]) == {"time", "cpu_time", "max_rss"}
        assert 0 < run["metrics"]["time"] <= run["elapsed"]
        assert (job.output(run), run["details"]["command"]) == ("hello\n", "echo hello")
    assert job.end["reason"] == "finished" and "error" not in job.end
    for name in ("claim.json", "journal.jsonl", "stdout.log", "stderr.log", "job.log"):
        assert stat.S_IMODE((job.directory / name).stat().st_mode) == 0o600


def test_rounds_are_shuffled_by_the_seed(jobs):
    first, same, other = (order(jobs.complete(*[lease(TRUE, runs=6)] * 4, seed=seed))
                          for seed in (7, 7, 8))
    rounds = [tuple(first[at:at + 4]) for at in range(0, 24, 4)]
    assert all(sorted(each) == [0, 1, 2, 3] for each in rounds)
    assert len(set(rounds)) > 1
    assert first == same != other


def test_more_configurations_than_are_kept_in_memory(jobs):
    job = jobs.complete(*[lease("echo {{n}}", runs=2, values={"n": str(n)}) for n in range(50)])
    assert len(job.runs) == 100
    assert all(job.output(run) == f"{run['configuration']}\n" for run in job.runs)


def test_warm_ups_come_right_before_the_first_timed_run(jobs):
    job = jobs.complete(*[lease("echo {{repetition}}", runs=2, warmup=2)] * 2)
    turn = [("warm-up", "0\n"), ("warm-up", "0\n"), ("timed", "1\n")]
    assert [(run["kind"], job.output(run)) for run in job.runs] == turn * 2 + [("timed", "2\n")] * 2
    assert len(set(order(job)[:3])) == 1


def test_a_failed_repetition_is_tried_again_and_three_in_a_row_give_up(jobs):
    flaky = lease("[ -e once ] || { touch once; exit 1; }", runs=2)
    job = jobs.complete(flaky, lease("echo v=1; echo broken >&2; exit 3", runs=5, **VALUE))
    tries = [[(run["repetition"], run["attempt"], run["outcome"]) for run in job.runs
              if run["configuration"] == position] for position in (0, 1)]
    assert tries[0] == [(1, 1, "failed"), (1, 2, "ok"), (2, 1, "ok")]
    assert tries[1] == [(1, attempt, "failed") for attempt in (1, 2, 3)]
    broken = next(run for run in job.runs if run["configuration"] == 1)
    assert "exit status 3" in broken["error"]
    assert broken["output"] == "broken" and "time" in broken["metrics"]


def test_an_adaptive_rule_stops_early_and_builds_on_earlier_jobs(jobs):
    adaptive = {"runs": 12, "precision": 0.02} | VALUE
    earlier = {"done": 5, "samples": [1.0] * 5, "tick": 0.001}
    job = jobs.complete(lease("echo v=1.000", **adaptive),
                        lease("echo v={{repetition}}.000", **adaptive),
                        lease("echo v=1.000", progress=earlier, **adaptive))
    assert [order(job).count(position) for position in range(3)] == [7, 12, 2]


def test_a_stop_lets_the_run_finish(jobs):
    job = jobs.plan(lease(AWAIT_GATE + "; sleep 0.05", runs=5)).start()
    wait_until((jobs.home / "waiting").exists)
    job.control("stop")
    (jobs.home / "gate").touch()
    assert (job.wait().outcomes, job.end["reason"]) == (["ok"], "stopped")


def test_a_stop_is_seen_before_the_first_run_and_during_a_delay(jobs):
    early = jobs.plan(lease(TRUE))
    early.control("stop")
    delayed = jobs.plan(lease(TRUE, delay=10 * PATIENCE)).start()
    wait_until(lambda: delayed.events("prepared"))
    delayed.control("stop")
    for job in (early.start(), delayed):
        assert (job.wait().events("begin"), job.end["reason"]) == ([], "stopped")


def test_new_rules_reopen_a_finished_configuration(jobs):
    job = jobs.plan(lease(TRUE), lease("[ {{repetition}} = 1 ] || { " + AWAIT_GATE + "; }", runs=2))
    job.start()
    wait_until((jobs.home / "waiting").exists)
    job.control(rules={"0": {"runs": 3, "precision": None}})
    (jobs.home / "gate").touch()
    assert order(job.wait()).count(0) == 3


def test_a_run_that_would_not_fit_is_left_to_the_next_job(jobs):
    long = {"longest": 5000}
    job = jobs.complete(lease(TRUE, runs=2), lease(TRUE, runs=2, progress=long),
                        lease(TRUE, runs=2, progress=long | {"goes_first": True}), duration=3600)
    assert (order(job), job.end["reason"]) == ([2, 0, 0], "time")
    assert not job.events("abandon")


@pytest.mark.parametrize("spec, outcomes", [
    ({"command": "sleep 1000"}, ["interrupted"]),
    ({"command": "[ {{repetition}} = 0 ] || sleep 1000", "warmup": 1}, ["ok", "interrupted"]),
    ({"command": TRUE, "setup": "sleep 1000"}, []),
    ({"command": TRUE, "delay": 1000}, []),
])
def test_what_cannot_fit_a_fresh_job_is_abandoned(jobs, spec, outcomes):
    job = jobs.complete(lease(progress={"goes_first": True}, **spec), lease(TRUE), duration=2)
    [abandon] = job.events("abandon")
    assert abandon["configuration"] == 0 and "slurm.time" in abandon["error"]
    assert (job.outcomes, job.end["reason"]) == (outcomes, "time")


def test_a_run_cut_in_a_used_job_gets_another_chance(jobs):
    job = jobs.complete(lease(TRUE, progress={"goes_first": True}), lease("sleep 1000"), duration=2)
    assert (job.outcomes, job.end["reason"]) == (["ok", "interrupted"], "time")
    assert not job.events("abandon")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
@pytest.mark.parametrize("key", ["command", "before_each"])
def test_a_signal_interrupts_the_run(jobs, number, key):
    spec = {"command": TRUE, key: "setsid sleep 1000 & echo $! >> pids; wait"}
    job = jobs.plan(lease(runs=3, **spec)).start()
    wait_until(jobs.pids)
    job.process.send_signal(number)
    assert (job.wait().outcomes, job.end["reason"]) == (["interrupted"], "signal")
    assert not jobs.survivors()


def test_a_killed_agent_takes_its_run_along(jobs):
    job = jobs.plan(lease("echo $$ >> pids; exec sleep 1000")).start()
    wait_until(jobs.pids)
    job.process.kill()
    wait_until(lambda: not jobs.survivors(), "the run to end")


def test_a_detached_agent_names_itself_and_keeps_no_descriptor(jobs):
    job = jobs.plan(lease(AWAIT_GATE))
    reading, writing = os.pipe()
    done = subprocess.run([AGENT, "job", "--detach", job.directory], env=job.env, text=True,
                          capture_output=True, pass_fds=[writing], timeout=PATIENCE, check=True)
    pid = int(done.stdout.split("/")[2])
    (jobs.home / "pids").write_text(f"{pid}\n")
    os.close(writing)
    assert os.read(reading, 1) == b""
    os.close(reading)
    assert os.getsid(pid) == pid
    assert json.loads(job.text("claim.json"))["process"] == done.stdout.strip()
    (jobs.home / "gate").touch()
    wait_until(lambda: not alive(pid))
    assert job.outcomes == ["ok"]


@pytest.mark.parametrize("options, status", [([], 0), (["--detach"], 1)])
def test_an_agent_that_comes_second_touches_nothing(jobs, options, status):
    job = jobs.plan(lease("touch ran"))
    (job.directory / "claim.json").write_text('{"owner": "daemon"}')
    done = subprocess.run([AGENT, "job", *options, job.directory], env=job.env,
                          capture_output=True, timeout=PATIENCE)
    assert (done.returncode, done.stdout) == (status, b"")
    assert sorted(os.listdir(job.directory)) == ["claim.json", "control.json", "plan.jsonl"]


def test_a_plan_of_another_version_is_refused(jobs):
    job = jobs.plan(lease(TRUE), version=2).start().wait(status=1)
    assert job.end["reason"] == "error" and "version 2" in job.end["error"]
    assert not job.runs


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))


def test_output_that_cannot_be_stored_ends_the_job(jobs):
    job = jobs.plan(lease(["yes"], runs=3)).start(preexec_fn=limit_file_size).wait(status=1)
    assert (job.outcomes, job.end["reason"]) == (["interrupted"], "error")
    assert "stdout.log" in job.end["error"]


def test_a_journal_that_cannot_be_written_ends_the_job(jobs):
    job = jobs.plan(lease("echo >> ran", runs=1000)).start(preexec_fn=limit_file_size)
    assert "journal.jsonl" in job.wait(status=1).text("job.log")
    assert len(lines(jobs.home / "ran")) - len(job.runs) in (0, 1)
