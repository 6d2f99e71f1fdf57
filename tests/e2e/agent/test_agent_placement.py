"""What stands around a rank: wrappers, prefixes, its place and its GPUs."""

import json

import pytest

from agent_jobs import jobs, lease  # noqa: F401
from programs import MPIS, program

NONE, MPIRUN, SRUN = ({"kind": kind} for kind in ("none", "mpirun", "srun"))
RANK = "${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-$SLURM_PROCID}}"


def on_ranks(mpi, text, launcher=MPIRUN, **spec):
    """The program is named, though not run, so that the launcher of its MPI is chosen."""
    return lease(f"echo {RANK} {text} || {program('ranks', mpi)}", launcher=launcher, **spec)


def printed(job, run):
    assert run["outcome"] == "ok", run
    return sorted(job.output(run).splitlines())


@pytest.mark.parametrize("launcher", [NONE, MPIRUN], ids=["none", "mpirun"])
@pytest.mark.parametrize("wrapper", [["./box", "a b"], "./box {{v}}", './box "$OUTER b"'])
def test_a_compound_command_runs_whole_inside_the_wrapper(jobs, launcher, wrapper):
    jobs.script("box", 'export INSIDE=$1; shift; exec "$@"')
    job = jobs.complete(lease("true && echo $INSIDE", launcher=launcher, wrapper=wrapper, stage={},
                              values={"v": "a b"}, environment={"OUTER": "a"}))
    assert job.output(job.run) == "a b\n" and "/box" in job.run["details"]["command"]
    assert "cpu_time" in job.run["metrics"] and not job.warnings


def test_the_program_may_be_missing_on_the_host_but_not_the_wrapper(jobs):
    jobs.script("image/app", "echo inside")
    job = jobs.complete(lease("app", wrapper=f"env PATH={jobs.home}/image"), lease("true", wrapper="gone"))
    assert job.output(job.run) == "inside\n"
    assert "the wrapper gone was not found" in job.events("abandon")[0]["error"]


def test_a_prefix_runs_once_ahead_of_the_launcher(jobs):
    prefix = {"prefix": jobs.script("pin", 'echo "before ${1##*/}"; exec "$@"')}
    job = jobs.complete(on_ranks("mpich", "", MPIRUN | prefix, ranks=2, progress={"goes_first": True}),
                        lease("true", launcher=NONE | prefix))
    assert [printed(job, run) for run in job.runs] == [["0", "1", "before mpirun.mpich"], ["before true"]]
    assert job.runs[0]["details"]["ranks"] == 2


def test_unset_removes_variables_after_setup(jobs):
    job = jobs.complete(lease("echo ${A-no} ${AB-no} ${HOME-no} ${OMP_NUM_THREADS-no}",
                              setup="export A=1 AB=2", unset=["A", "HOME", "OMP_NUM_THREADS"]))
    assert job.output(job.run) == "no 2 no no\n"


@pytest.mark.parametrize("mpi, launcher", [("openmpi", MPIRUN), ("mpich", MPIRUN), ("mpich", SRUN)])
def test_a_mapping_keeps_the_ranks_per_node(jobs, sandbox, mpi, launcher):
    leases = [on_ranks(mpi, "", launcher | keys, nodes=2, ranks=4)
              for keys in ({"map_by": "numa", "bind_to": "numa"}, {"map_by": "node", "bind_to": "none"})]
    job = jobs.plan(*leases, cluster=sandbox).submit(nodes=2).wait()
    assert job.outcomes == ["ok"] * 2
    first = job.events("start")[0]["nodes"][0]
    entries = [json.loads(line) for line in job.text(f"ranks/{first}").splitlines()]
    for number, run in enumerate(job.runs, 1):
        here = sorted(entry["rank"] for entry in entries if (entry["run"], entry["event"]) == (number, "ended"))
        assert here == [[0, 1], [0, 2]][run["configuration"]]


# ---- GPUs


@pytest.mark.parametrize("mpi", MPIS)
def test_local_ranks_divide_the_visible_gpus(jobs, mpi):
    job = jobs.complete(on_ranks(mpi, "$CUDA_VISIBLE_DEVICES", ranks=2, gpus_per_rank=2,
                                 oversubscribe=True, setup="export CUDA_VISIBLE_DEVICES=4,5,6,7"))
    assert printed(job, job.run) == ["0 4,5", "1 6,7"]
    assert job.run["details"]["gpus"] == ["4,5", "6,7"] and "shared-gpus" not in job.warnings


def test_too_few_gpus_earn_a_warning(jobs):
    job = jobs.complete(on_ranks("mpich", "", ranks=2, gpus_per_rank=1,
                                 environment={"CUDA_VISIBLE_DEVICES": "3"}))
    assert job.run["details"]["gpus"] == ["3", "3"] and "shared-gpus" in job.warnings


@pytest.mark.parametrize("option", ["--gres=gpu:2", "--gpus-per-node=2"])
def test_each_rank_of_a_job_sees_its_own_gpu(jobs, sandbox, option):
    seen = "$CUDA_VISIBLE_DEVICES"
    full = {"nodes": 2, "ranks": 4, "gpus_per_rank": 1}
    cases = [(on_ranks("mpich", seen, SRUN, **full), "0101"),
             (on_ranks("mpich", seen, SRUN, nodes=2, ranks=2, gpus_per_rank=1), "00"),
             (on_ranks("mpich", seen, SRUN, nodes=2, ranks=3, gpus_per_rank=1), "010"),
             (on_ranks("mpich", seen, **full), "0101"),
             (on_ranks("openmpi", seen, **full), "0101"),
             (on_ranks("mpich", seen, {"kind": "text", "text": "srun -n 4 --ntasks-per-node=2"}, **full), "0101"),
             (lease(f"echo 0 {seen}", gpus_per_rank=1), "0")]
    job = jobs.plan(*(case for case, _ in cases), cluster=sandbox).submit(option, nodes=2).wait()
    assert len(job.runs) == len(cases) and "shared-gpus" not in job.warnings
    for run in job.runs:
        devices = cases[run["configuration"]][1]
        assert printed(job, run) == [f"{rank} {device}" for rank, device in enumerate(devices)]
        assert run["details"]["gpus"] == list(devices)
