"""A run succeeds only if all of it did: every rank, both sides of a pipe, and within its time."""

import os
import re
import socket
import sys

import pytest

import agent_jobs
from agent_jobs import LAST_CHANCE, lease
from harness import lines
from programs import MPIS, program

HOST = socket.gethostname()
MPIRUN = {"kind": "mpirun"}
SRUN = {"kind": "srun"}
SUMS = {"cpu_time", "max_rss", "load_balance", "launch_time"}
# Under a launcher that starts two and ignores their statuses, the second to get here is the victim.
TWICE = '"$@" & until [ -e first ]; do sleep 0.01; done; "$@" & wait'
SECOND = "mkdir first 2>/dev/null || "

jobs = agent_jobs.jobs
each_mpi = pytest.mark.parametrize("mpi", MPIS)


def failure(jobs, command, **spec):
    [run] = jobs.complete(lease(command, progress=LAST_CHANCE, **spec)).runs
    assert run["outcome"] == "failed", run
    return run


def in_slurm(jobs, cluster, command, **spec):
    entry = lease(command, progress=LAST_CHANCE, **spec)
    [run] = jobs.plan(entry, cluster=cluster, duration=3600).submit(nodes=2).wait().runs
    return run


def text(jobs, body):
    return {"kind": "text", "text": jobs.script("launcher", body)}


# ---- Ranks


@each_mpi
def test_the_error_names_the_rank_that_was_killed(jobs, mpi):
    run = failure(jobs, [program("ranks", mpi), "die", "9"], ranks=2, oversubscribe=True, launcher=MPIRUN)
    assert run["error"] == f"rank 1 on {HOST} failed with signal 9 (Killed)"


def test_a_killed_rank_fails_the_run_though_mpirun_is_told_to_go_on(jobs):
    lenient = {"OMPI_MCA_orte_abort_on_non_zero_status": "0", "OMPI_MCA_orte_enable_recovery": "1"}
    run = failure(jobs, [program(), "die", "9"], ranks=2, oversubscribe=True, launcher=MPIRUN, environment=lenient)
    assert (run["details"]["exit_status"], run["error"]) == (0, f"rank 1 on {HOST} failed with signal 9 (Killed)")


@pytest.mark.parametrize("end, words", [("kill -9 $$", "failed with signal 9"), ("exit 3", "failed with exit status 3"),
                                        ("kill -9 $PPID", "vanished with its wrapper, by signal 9")])
def test_a_launcher_that_exits_0_does_not_hide_a_failed_rank(jobs, end, words):
    run = failure(jobs, SECOND + end, ranks=2, launcher=text(jobs, TWICE))
    assert run["error"].startswith(f"rank 1 on {HOST} {words}")
    assert (run["details"]["exit_status"], run["details"]["ranks"]) == (0, 2)
    assert ("context_switches" in run["details"]) == ("vanished" not in words)


@pytest.mark.parametrize("command", [["die", "11"], None], ids=["crash", "with-wrapper"])
def test_srun_s_failed_rank_is_named_with_its_node(jobs, sandbox, command):
    words = [program("ranks", "mpich"), *command] if command else (
        "[ $SLURM_PROCID = 0 ] && touch done && exit; until [ -e done ]; do sleep 0.01; done; kill -9 $PPID")
    run = in_slurm(jobs, sandbox, words, nodes=2, ranks=2, launcher=SRUN | {"args": ["--kill-on-bad-exit=0"]})
    assert re.match(r"rank 1 on n\d " + ("failed with signal 11" if command else "vanished"), run["error"])
    assert run["outcome"] == "failed" and run["error"].split()[3] != run["details"]["nodes"][0]


@pytest.mark.parametrize("size, ranks", [("PMI_SIZE=2", 2), ("", None)])
def test_sums_are_absent_unless_all_ranks_reported(jobs, size, ranks):
    job = jobs.complete(lease("true", ranks=2, launcher=text(jobs, f'{size} "$@"')))
    assert set(job.run["metrics"]) == {"time"} and job.run["details"].get("ranks") == ranks
    assert not {"context_switches", "page_faults"} & set(job.run["details"]) and job.warnings


# ---- Pipes


@pytest.mark.parametrize("command, words", [
    ("./crash | tee log", "./crash failed with signal 6"),
    ("./fail | tee log", "./fail failed with exit status 1"),
    ("./disconnected | tee log", "./disconnected failed with exit status 1"),
    ("./fail | head -1", "./fail failed with exit status 1"),
    ("A=1 ./crash 2>&1 | tee log; grep time log", "./crash failed with signal 6"),
    ("cd . && ./fail | cat && echo done || exit 1", "./fail failed"),
    ("t=$(./fail | grep time) && echo $t", "./fail failed"),
    ("for i in 1 2; do echo | ./crash | cat; done > log 2>&1", "./crash failed"),
    ("if ./crash | grep -q time; then echo yes; fi", "./crash failed"),
    ("{ ./fail; } | cat", "a command failed"),
    (["bash", "-c", "./fail | cat"], "./fail failed"),
])
def test_a_failure_on_the_left_of_a_pipe_fails_the_run(jobs, command, words):
    jobs.script("crash", "echo time 1; ulimit -c 0; kill -ABRT $$")
    jobs.script("fail", "echo time 1; exit 1")
    jobs.script("disconnected", "echo send: Broken pipe >&2; exit 1")
    error = failure(jobs, command)["error"]
    assert error.startswith(words) and "on the left of a pipe" in error


def test_a_crash_on_the_left_of_a_pipe_is_traced_to_its_rank(jobs):
    run = failure(jobs, f"{program('ranks', 'mpich')} die 9 | cat", ranks=2, oversubscribe=True, launcher=MPIRUN)
    assert run["error"].endswith(f"signal 9 (Killed) on the left of a pipe in rank 1 on {HOST}")


def test_pipelines_that_only_end_early_or_find_nothing_succeed(jobs):
    commands = {"yes | head -1": "y\n",
                "yes | grep -q y && echo found": "found\n",
                "echo a | grep b | wc -l": "0\n",
                f"{sys.executable} -c 'while True: print(1)' | head -1": "1\n",
                "if false | grep x; then echo yes; else echo no; fi": "no\n",
                "false | cat || true": "",
                "false | cat; echo ${PIPESTATUS[0]}": "1\n"}
    job = jobs.complete(*map(lease, commands))
    assert job.outcomes == ["ok"] * len(commands)
    assert [job.output(run) for run in sorted(job.runs, key=lambda run: run["configuration"])] == [*commands.values()]


# ---- The background


@pytest.mark.parametrize("command, launcher", [
    ("sleep 0.2 &", "none"), ("./start", "none"), ("sleep 1000 &", "mpirun"),
    ("sleep 0.3; while :; do :; done &", "none"), ("mpirun.mpich -np 2 sleep 1000 &", "none")])
def test_work_that_is_left_to_the_background_gives_no_time(jobs, command, launcher):
    jobs.script("start", "nohup sleep 1000 > /dev/null 2>&1 & echo started")
    assert "in the background" in failure(jobs, command, launcher={"kind": launcher})["error"]


@pytest.mark.parametrize("launcher", ["none", "mpirun"])
def test_a_wait_for_a_core_does_not_make_the_work_a_helper(jobs, launcher):
    core = str(min(os.sched_getaffinity(0)))
    jobs.script("start", "sleep 1000 & i=0; while [ $i -lt 2000 ]; do i=$((i + 1)); done")
    # The rival is the agent's own child, as priorities may count only within a session.
    rival = f"taskset -c {core} sh -c 'while :; do :; done' &"
    run = failure(jobs, ["taskset", "-c", core, "chrt", "--idle", "0", "./start"], before_each=rival,
                  launcher={"kind": launcher})
    assert "in the background" in run["error"]


def test_a_helper_in_the_background_leaves_the_time_standing(jobs):
    job = jobs.complete(lease("sleep 1000 & sleep 0.3"), lease("sleep 0.1 & wait"))
    assert all("time" in run["metrics"] for run in job.runs) and job.warnings == ["stragglers"]


def test_a_command_s_own_metric_outlives_its_time(jobs):
    run = jobs.complete(lease("sleep 1000 & echo v=3", metrics={"v": {"pattern": r"v=(\d)"}}, primary="v")).run
    assert run["metrics"] == {"v": 3}


# ---- A launcher of the command's own


@pytest.mark.parametrize("mpi, command", [
    ("openmpi", "mpirun.openmpi --oversubscribe -np 2 APP"),
    ("openmpi", "cd . && N=2 && time /usr/bin/mpirun.openmpi --oversubscribe -n $N APP | cat"),
    ("mpich", "env A=1 /usr/bin/mpiexec.mpich -n 1 APP : -n 1 APP"),
    ("mpich", "./script"),
])
def test_the_ranks_of_a_command_s_own_launcher_are_counted(jobs, mpi, command):
    jobs.script("script", f"exec $(which mpirun.mpich) -np $((1 + 1)) {program('ranks', mpi)}")
    job = jobs.complete(lease(command.replace("APP", program("ranks", mpi))))
    assert job.output(job.run).startswith("world 2\n") and job.run["details"]["ranks"] == 2
    assert SUMS - set(job.run["metrics"]) == {"launch_time"} and "rank-count" not in job.warnings


@pytest.mark.parametrize("mpi, line", [("mpich", "srun --mpi=pmi2 -N 2 -n 3"), ("openmpi", "mpirun.openmpi -N 2 -np 3"),
                                       ("mpich", "mpirun.mpich -ppn 2 -np 3")])
def test_a_script_s_own_launcher_is_seen_across_nodes(jobs, sandbox, mpi, line):
    jobs.script("script", f"cd / && {line} {program('ranks', mpi)}")
    run = in_slurm(jobs, sandbox, "./script", metrics={"world": {"pattern": r"world (\d)"}})
    assert (run["metrics"]["world"], run["details"]["ranks"], len(run["details"]["nodes"])) == (3, 3, 2)


def test_the_daemons_of_an_unseen_mpirun_are_not_taken_for_ranks(jobs, sandbox):
    jobs.script("script", f"setsid -w /usr/bin/mpirun.mpich -ppn 2 -np 3 {program('ranks', 'mpich')}")
    run = in_slurm(jobs, sandbox, "./script")
    assert set(run["metrics"]) == {"time"} and "ranks" not in run["details"]


def test_a_script_does_not_hide_a_failed_rank(jobs):
    jobs.script("script", f"mpirun.mpich -np 2 {program('ranks', 'mpich')} die 9; echo done")
    assert failure(jobs, "./script")["error"] == f"rank 1 on {HOST} failed with signal 9 (Killed)"


def test_launches_count_together_only_while_they_overlap(jobs):
    meet = "mpirun.mpich -np {} sh -c 'touch {}; until [ -e {} ]; do sleep 0.01; done; sleep 0.3'"
    job = jobs.complete(lease("mpirun.mpich -np 1 true; mpirun.mpich -np 2 true"),
                        lease(f"{meet.format(1, 'a', 'b')} & {meet.format(2, 'b', 'a')}; wait"))
    assert {run["configuration"]: run["details"]["ranks"] for run in job.runs} == {0: 2, 1: 3}


def test_an_own_launcher_that_cannot_start_the_wrapper_still_runs(jobs):
    jobs.script("bin/mpirun", 'shift 2; [[ $1 != *campaign-agent* ]] && echo "$PATH" >> paths && exec "$@"')
    path = f"{jobs.home}/bin:/usr/bin:/bin"
    job = jobs.complete(lease("mpirun -np 2 true", runs=2, environment={"PATH": path}))
    assert (job.outcomes, job.warnings) == (["ok"] * 2, ["no-rank-figures"])
    assert all("ranks" not in run["details"] for run in job.runs) and lines(jobs.home / "paths") == [path] * 2
