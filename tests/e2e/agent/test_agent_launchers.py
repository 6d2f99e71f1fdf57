"""Real ranks under mpirun and srun, locally and within Slurm jobs."""

import os

import pytest

from agent_jobs import AGENT, LAST_CHANCE, jobs, lease  # noqa: F401
from harness import lines, wait_until
from programs import MPIS, program

MPIRUN = {"kind": "mpirun"}
SRUN = {"kind": "srun"}
WORLD = {"world": {"pattern": r"world (\d+)"}, "threads": {"pattern": r"threads (\d+)"}}

each_mpi = pytest.mark.parametrize("mpi", MPIS)
needs_two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")


def ranks(mpi, *arguments, **spec):
    defaults = {"launcher": MPIRUN, "metrics": WORLD}
    return lease([program("ranks", mpi), *arguments], **defaults | spec)


def cpus(mask):
    spans = [[int(end) for end in span.split("-")] for span in mask.split(",")]
    return {cpu for span in spans for cpu in range(span[0], span[-1] + 1)}


@each_mpi
@needs_two_cores
def test_each_mpi_gets_its_own_mpirun_and_each_rank_its_own_core(jobs, mpi):
    job = jobs.complete(ranks(mpi, ranks=2))
    details = job.run["details"]
    assert (job.run["metrics"]["world"], details["ranks"], job.warnings) == (2, 2, [])
    assert not set.intersection(*map(cpus, details["cpu_masks"]))
    assert details["command"].split()[1:3] == ["-np", "2"] and str(AGENT) not in details["command"]
    assert job.events("prepared")[0]["mpi"] == mpi


@each_mpi
@needs_two_cores
def test_a_rank_has_as_many_cores_as_threads(jobs, mpi):
    job = jobs.complete(ranks(mpi, threads=2))
    assert len(cpus(job.run["details"]["cpu_masks"][0])) >= 2
    assert (job.run["metrics"]["threads"], job.warnings) == (2, [])


def test_threads_that_share_a_core_earn_one_warning(jobs):
    launcher = MPIRUN | {"args": ["--bind-to", "hwthread"]}
    job = jobs.complete(ranks("openmpi", threads=2, runs=2, launcher=launcher))
    assert (job.outcomes, job.warnings) == (["ok"] * 2, ["shared-cores"])


@each_mpi
def test_oversubscribed_ranks_are_not_bound(jobs, mpi):
    job = jobs.complete(ranks(mpi, ranks=3, oversubscribe=True))
    assert job.run["metrics"]["world"] == 3 and len(set(job.run["details"]["cpu_masks"])) == 1


@pytest.mark.parametrize("mpi, host", [("openmpi", "localhost slots=2"), ("mpich", "localhost:2")])
@needs_two_cores
def test_a_hostfile_places_the_ranks(jobs, mpi, host):
    (jobs.home / "hosts").write_text(host + "\n")
    run = jobs.complete(ranks(mpi, ranks=2, hostfile="hosts", setup="export SITE=1")).run
    assert run["metrics"]["world"] == 2 and f"{jobs.home}/hosts" in run["details"]["command"]
    assert ("-x SITE" in run["details"]["command"]) == (mpi == "openmpi")


def test_figures_are_those_of_the_ranks_and_not_of_the_launcher(jobs):
    job = jobs.complete(ranks("mpich", "burn", "0.3", ranks=2, progress={"goes_first": True}),
                        ranks("mpich", "hold", "200", ranks=2))
    burn, hold = (run["metrics"] for run in job.runs)
    assert burn["cpu_time"] >= 0.9 and 0.5 < burn["load_balance"] < 1
    assert 0 < burn["launch_time"] < burn["time"]
    assert 200 << 20 < hold["max_rss"] < 400 << 20


@each_mpi
def test_a_failing_rank_fails_the_run(jobs, mpi):
    [run] = jobs.complete(ranks(mpi, "fail", "7", ranks=2, progress=LAST_CHANCE)).runs
    assert run["outcome"] == "failed" and "rank 1 gives up" in run["output"]


@pytest.mark.parametrize("command, key, value", [("exit 7", "exit_status", 7),
                                                 ("kill -USR1 $$", "signal", 10)])
def test_the_wrapper_ends_as_its_rank_did(jobs, command, key, value):
    job = jobs.complete(lease(f"echo >> ran; {command}", launcher={"kind": "text", "text": "env"},
                              progress=LAST_CHANCE))
    assert job.runs[0]["details"][key] == value
    assert len(lines(jobs.home / "ran")) == 1


def test_the_wrapper_passes_signals_on(jobs):
    launcher = jobs.script("launcher", '"$@" & until [ -e ready ]; do sleep 0.02; done\n'
                                       "kill -USR1 $!; wait $!")
    command = "trap 'echo caught; exit 0' USR1; touch ready; while :; do sleep 0.02; done"
    job = jobs.complete(lease(command, launcher={"kind": "text", "text": launcher}))
    assert job.output(job.run) == "caught\n"


@each_mpi
def test_a_time_out_leaves_no_rank_alive(jobs, mpi):
    job = jobs.complete(ranks(mpi, "hang", "pids", ranks=2, timeout=4, progress=LAST_CHANCE))
    assert job.outcomes == ["timeout"] and not jobs.survivors()


def test_a_straggler_of_a_rank_does_not_hold_up_the_launcher(jobs):
    job = jobs.complete(lease("setsid sleep 1000 & echo $! >> pids; sleep 0.3", launcher=MPIRUN))
    assert job.outcomes == ["ok"] and not jobs.survivors()


def test_a_compound_command_runs_on_each_rank_under_the_mpi_that_it_links(jobs):
    job = jobs.complete(lease(f"echo >> ran && {program('ranks', 'mpich')} | cat", ranks=2,
                              launcher=MPIRUN, metrics=WORLD))
    assert job.run["metrics"]["world"] == len(lines(jobs.home / "ran")) == 2


def test_a_rank_count_other_than_planned_earns_a_warning(jobs):
    job = jobs.complete(ranks("mpich", ranks=2, launcher=MPIRUN | {"args": ["-np", "1"]}))
    assert (job.run["details"]["ranks"], job.warnings) == (1, ["rank-count"])


def test_a_launcher_that_cannot_see_the_wrapper_still_runs(jobs):
    container = jobs.script("container", f'[ "$1" != {AGENT} ] || exit 127\nexec "$@"')
    job = jobs.complete(lease("echo ran", runs=2, launcher={"kind": "text", "text": container}))
    assert (job.outcomes, job.warnings) == (["ok"] * 2, ["no-rank-figures"])
    assert job.text("stdout.log") == "ran\n" * 2
    assert all(set(run["metrics"]) == {"time"} for run in job.runs)


def test_a_run_whose_wrapper_is_killed_is_not_run_again(jobs):
    command = "echo >> ran; until grep -qr started job-1/ranks; do sleep 0.02; done; kill -9 $PPID"
    job = jobs.complete(lease(command, launcher={"kind": "text", "text": "env"},
                              progress=LAST_CHANCE))
    assert job.outcomes == ["failed"] and len(lines(jobs.home / "ran")) == 1


# ---- Within Slurm jobs


def in_slurm(jobs, cluster, *leases, nodes=2):
    return jobs.plan(*leases, cluster=cluster, duration=3600).submit(nodes=nodes)


@each_mpi
@pytest.mark.parametrize("launcher", [SRUN, MPIRUN], ids=["srun", "mpirun"])
def test_one_world_spans_the_nodes_of_a_job(jobs, sandbox, mpi, launcher):
    job = in_slurm(jobs, sandbox, ranks(mpi, nodes=2, ranks=3, threads=2, launcher=launcher)).wait()
    [start] = job.events("start")
    metrics, details = job.run["metrics"], job.run["details"]
    assert (metrics["world"], metrics["threads"], details["ranks"]) == (3, 2, 3)
    assert details["nodes"] == start["nodes"] and len(start["nodes"]) == 2
    assert (start["slurm_job"], job.end["reason"]) == (job.slurm_id, "finished")
    assert "srun:" not in job.output(job.run, "stderr")


@each_mpi
@pytest.mark.parametrize("launcher", [SRUN, MPIRUN], ids=["srun", "mpirun"])
def test_ranks_that_do_not_divide_evenly_still_use_every_node(jobs, sandbox, mpi, launcher):
    job = in_slurm(jobs, sandbox, ranks(mpi, nodes=3, ranks=4, launcher=launcher), nodes=3).wait()
    assert len(job.run["details"]["nodes"]) == 3 and job.run["metrics"]["world"] == 4


def test_each_step_gets_its_sizes_and_what_setup_left(jobs, sandbox):
    command = "echo $SLURM_CPUS_PER_TASK $SLURM_NTASKS $A $(ulimit -n) $(umask)"
    setup = "export A=set SLURM_EXPORT_ENV=NONE; ulimit -n 777; umask 002"
    job = in_slurm(jobs, sandbox, lease(command, threads=3, launcher=SRUN, setup=setup)).wait()
    assert job.output(job.run) == "3 1 set 777 0002\n"


def test_ranks_that_each_run_alone_earn_a_warning(jobs, sandbox):
    wrong = SRUN | {"args": ["--mpi=none"]}
    job = in_slurm(jobs, sandbox, ranks("mpich", nodes=2, ranks=2, launcher=wrong)).wait()
    assert job.run["metrics"]["world"] == 1 and "one-rank-worlds" in job.warnings


def test_a_time_out_cancels_a_step_that_outlives_srun(jobs, sandbox):
    # Such an srun gets no chance to end its step, as when the kernel kills it for memory.
    jobs.script("bin/srun", 'trap "" TERM; setsid /usr/bin/srun "$@" & wait')
    rank = "echo $$ >> pids; trap '' TERM; exec sleep 1000"
    check = "for pid in $(cat pids); do ! kill -0 $pid; done"
    job = in_slurm(jobs, sandbox, lease(rank, nodes=2, ranks=2, launcher=SRUN, timeout=3,
                                        environment={"PATH": f"{jobs.home}/bin:/usr/bin:/bin"},
                                        progress=LAST_CHANCE | {"goes_first": True}),
                   lease(check)).wait()
    assert job.outcomes == ["timeout", "ok"] and len(jobs.pids()) == 2


def test_a_clean_up_that_cannot_be_confirmed_ends_the_job(jobs):
    jobs.script("bin/srun", "exec /bin/sleep 1000")
    job = jobs.plan(lease("/bin/true", runs=3, launcher=SRUN, timeout=0.2), scheduler="slurm")
    job.env |= {"SLURM_JOB_ID": "1", "PATH": str(jobs.home / "bin")}
    job.start().wait(status=1)
    assert (job.outcomes, job.end["reason"]) == (["timeout"], "error")
    assert "cannot confirm" in job.end["error"]


def test_a_cancelled_job_does_not_blame_its_run(jobs, sandbox):
    job = in_slurm(jobs, sandbox, lease("echo $$ >> pids; exec sleep 1000", nodes=2, ranks=2,
                                        launcher=SRUN))
    wait_until(lambda: len(jobs.pids()) == 2)
    sandbox.run("scancel", job.slurm_id)
    assert (job.wait().outcomes, job.end["reason"]) == (["interrupted"], "signal")
    assert not jobs.survivors()
