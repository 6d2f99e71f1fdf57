"""`expect.status`, for the command, its pipes and its ranks."""

import pytest

import agent_jobs
from agent_jobs import LAST_CHANCE, lease

jobs = agent_jobs.jobs

MPIRUN = {"launcher": {"kind": "mpirun"}, "ranks": 2, "oversubscribe": True}
# Rank 0 exits at once. Rank 1 outlives it, so a launcher that minds the status kills it.
UNEVEN = ('rank=${OMPI_COMM_WORLD_RANK:-$SLURM_PROCID}; if [ $rank = 0 ]; then echo $$ > first; exit 1; fi; '
          'until [ -s first ] && ! kill -0 $(cat first); do sleep 0.02; done; sleep 0.3; echo finished')


def run_of(jobs, command, statuses, **spec):
    [run] = jobs.complete(lease(command, progress=LAST_CHANCE, expect={"status": statuses}, **spec)).runs
    return run


@pytest.mark.parametrize("command, statuses, error", [
    (["grep", "no-such-word", "/dev/null"], [1], None),
    ("exit 3", [0, 3], None),
    ("true", [0, 3], None),
    ("sh -c 'exit 3' | cat", [3], None),
    ("true", [1], "the command ended with exit status 0, which is not under `expect.status`"),
    ("exit 2", [0, 1], "exit status 2"),
    ("sh -c 'exit 2' | sh -c 'exit 1'", [1], "exit status 2 on the left of a pipe"),
    ("kill -KILL $$", [9, 137], "signal 9"),
    ("sh -c 'kill -TERM $$'; exit $?", [143], "143"),
    ("sh -c 'kill -SEGV $$' | cat", [0, 139], "signal 11"),
])
def test_the_statuses_that_pass(jobs, command, statuses, error):
    run = run_of(jobs, command, statuses)
    assert run["outcome"] == ("failed" if error else "ok") and (not error or error in run["error"])


@pytest.mark.parametrize("own", [False, True])
def test_mpirun_lets_the_other_ranks_finish(jobs, own):
    script = jobs.script("app", UNEVEN)
    command, keys = (f"mpirun --oversubscribe -n 2 {script}", {}) if own else (script, MPIRUN)
    job = jobs.complete(lease(command, expect={"status": [0, 1]}, **keys))
    assert job.output(job.run) == "finished\n"
    assert job.run["details"]["exit_status"] == 1 and sorted(job.run["details"]["statuses"]) == [0, 1]


def test_every_rank_is_held_to_it(jobs):
    assert run_of(jobs, "exit 1", [1], **MPIRUN)["outcome"] == "ok"
    run = run_of(jobs, "exit $OMPI_COMM_WORLD_RANK", [1], **MPIRUN)
    assert "a rank ended with exit status 0" in run["error"] and run["sound"]
    run = run_of(jobs, "[ $OMPI_COMM_WORLD_RANK = 0 ] && exit 2; sleep 1000", [0, 1], **MPIRUN)
    assert "rank 0" in run["error"] and "exit status 2" in run["error"] and not run.get("sound")


def test_the_launchers_own_failure_does_not_pass(jobs):
    run = run_of(jobs, "true", list(range(128)), **MPIRUN | {"launcher": {"kind": "mpirun", "args": ["--nonsense"]}})
    assert run["outcome"] == "failed" and not run.get("sound")


def test_srun_lets_the_other_ranks_finish(jobs, sandbox):
    plan = lease(jobs.script("app", UNEVEN), expect={"status": [0, 1]}, launcher={"kind": "srun"}, ranks=2)
    job = jobs.plan(plan, cluster=sandbox).submit().wait()
    assert job.output(job.run) == "finished\n"


@pytest.mark.parametrize("keys", [{}, {"parameters": {"ranks": [2]}, "oversubscribe": True}])
def test_a_profiled_run_is_held_to_it_and_may_leave_its_file_to_after_each(local, keys):
    local.complete({"command": "exit 1", "expect": {"status": 1}, "repetitions": 1, "after_each": "echo t 1 > r.txt",
                    "metrics": {"t": {"pattern": r"t (\S+)", "from": "r.txt"}},
                    "profile": {"tool": "custom", "wrapper": "env", "runs": 1}} | keys)
    assert [(run["kind"], run["outcome"]) for run in local.runs()] == [("timed", "ok"), ("profiled", "ok")]


@pytest.mark.parametrize("command", ["echo t 2; exit 1", "sh -c 'echo t 2; exit 1' | cat"])
def test_reread_brings_back_a_run_whose_status_it_accepts(local, command):
    definition = {"command": command, "repetitions": 1, "metrics": {"t": r"t (\S+)"}}
    local.ctl("submit", local.write(definition), "--wait", status=1)
    local.ctl("reread", "last", "--set", "expect.status=1")
    assert {(run["outcome"], run["metrics"]["t"]) for run in local.runs()} == {("ok", 2)}


def test_a_failure_in_a_pipe_advises_to_accept_only_its_status(local):
    local.submit({"command": "sh -c 'exit 3' | cat", "repetitions": 1}, "--wait", status=1)
    assert local.runs()[0]["error"].endswith("if that is meant, add 3 to `expect.status`, beside 0")
    local.ctl("reread", 1, "--set", "expect.status=[0, 3]")
    assert local.runs()[0]["outcome"] == "ok"
