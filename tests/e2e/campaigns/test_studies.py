"""The studies in docs/examples, each run as it stands but for its size and repetitions."""

import re
import shutil
import subprocess

import pytest
import yaml

from harness import ROOT, lines


def copy(daemon, folder):
    return shutil.copytree(ROOT / "docs" / "examples" / folder, daemon.home / folder)


def study(daemon, file, *overrides, **options):
    """Returns the results of its configurations."""
    daemon.ctl("submit", file, "--wait", *(f"--set={override}" for override in overrides), **options)
    return daemon.results()["configurations"]


def output(daemon, run):
    return daemon.ctl("logs", "last", run["id"], "--stdout").stdout


def test_each_build_runs_once_and_a_broken_one_spoils_no_other(slurm):
    file = copy(slurm, "heat") / "compilers.yaml"
    definition = yaml.safe_load(file.read_text())
    definition["variants"].insert(0, {"name": "broken", "setup": "export OMPI_CC=no-such-compiler"})
    file.write_text(yaml.safe_dump(definition, sort_keys=False))
    (slurm.home / "spies").mkdir()
    for compiler in ("gcc", "clang"):
        slurm.script(f"spies/{compiler}", f'echo "{compiler} $1 $SLURM_JOB_ID" >> {slurm.home}/compiled\n'
                                          f'exec {shutil.which(compiler)} "$@"')
    entries = study(slurm, file, "repetitions=1", "steps=10", status=1,
                    env={"PATH": f"{slurm.home}/spies:{slurm.env['PATH']}"})

    jobs = {job["scheduler_id"] for job in slurm.jobs()}
    compiled = [line.rsplit(" ", 1) for line in lines(slurm.home / "compiled")]
    assert sorted(what for what, _ in compiled) == [f"{cc} -O{level}" for cc in ("clang", "gcc") for level in "023"]
    assert len(jobs) > 1 and {job for _, job in compiled} <= jobs
    whole = [entry for entry in entries if not entry["name"].startswith("broken")]
    assert [(entry["runs"], entry["metrics"]["solve"]["n"]) for entry in whole] == [({"ok": 1, "failed": 0}, 1)] * 12
    assert [entry["state"] for entry in entries[:6]] == ["failed"] * 6

    status = slurm.status()
    assert sorted(build["state"] for build in status["builds"]) == ["done"] * 6 + ["failed"] * 3
    assert all(build["elapsed"] > 0 for build in status["builds"])
    failed = status["configurations"][0]["failed_build"]
    assert f"campaignctl logs 1 --build {failed}" in slurm.ctl("status").stdout
    log = slurm.ctl("logs", "--build", failed).stdout
    assert f"log of build {failed}" in log and "no-such-compiler" in log


@pytest.mark.slow
@pytest.mark.application
def test_weak_scaling_of_hpcc_with_generated_input(slurm):
    file = copy(slurm, "hpcc") / "weak.yaml"
    assert "where it differs from the first" in slurm.ctl("submit", file, "--dry-run").stdout
    entries = study(slurm, file, "repetitions=1", "order_alone=100")
    reports = [dict(re.findall(r"^(\w+)=(\S+)$", report.read_text(), re.M)) for report in slurm.state.rglob("hpccoutf.txt")]
    assert sorted([int(report[key]) for key in ("CommWorldProcs", "HPL_nprow", "HPL_npcol", "HPL_N")]
                  for report in reports) == [[1, 1, 1, 100], [2, 1, 2, 141], [4, 2, 2, 200]]
    rates = [entry["metrics"]["hpl"]["median"] for entry in entries]
    assert [entry["efficiency"]["value"] for entry in entries[1:]] == pytest.approx(
        [rates[1] / rates[0] / 2, rates[2] / rates[0] / 4])


def test_a_perfectly_scaling_rate_is_100_percent_efficient(slurm):
    entries = study(slurm, copy(slurm, "hpcc") / "ideal.yaml")
    assert [entry["metrics"]["rate"]["median"] for entry in entries] == [1000, 2000, 4000]
    assert [entry["efficiency"]["value"] for entry in entries[1:]] == pytest.approx([1, 1])
    assert len(re.findall(r" 100(\.0+)?% ", slurm.ctl("results").stdout)) == 2


def test_splits_of_the_same_cores_are_ranked(slurm):
    entries = study(slurm, copy(slurm, "heat") / "hybrid.yaml", "repetitions=1", "steps=10",
                    env={"OMP_WAIT_POLICY": "passive"})
    assert [(entry["ranks"], entry["threads"]) for entry in entries] == [(1, 4), (2, 2), (4, 1)]
    fastest_first = sorted(entries, key=lambda entry: entry["metrics"]["solve"]["median"])
    assert [entry["rank"] for entry in fastest_first] == [1, 2, 3]
    assert [entry["efficiency"] for entry in entries] == [None] * 3
    table = slurm.ctl("results").stdout
    assert re.search(r"^configuration .* rank\b", table, re.M) and "efficiency" not in table


LAUNCHERS = {
    "mpirun": {"openmpi": r"\S*mpirun(\.openmpi)? .*--map-by ", "mpich": r"\S*mpirun\.mpich "},
    "srun": {"openmpi": r"srun .*--mpi=pmix ", "mpich": r"srun .*--mpi=pmi2 "},
}


def test_each_mpi_module_gets_its_launcher_and_a_whole_world(daemon):
    study(daemon, copy(daemon, "heat") / "mpis.yaml", "repetitions=1", "steps=10")
    runs = {run["configuration"]: run for run in daemon.runs()}
    for mpi, launcher in LAUNCHERS["mpirun" if daemon.status()["scheduler"] == "local" else "srun"].items():
        assert re.match(launcher, runs[mpi]["command"]), runs[mpi]["command"]
        assert re.findall(r"Ranks: (\d+)", output(daemon, runs[mpi])) == ["2"]
    loaded = {tuple(program["modules"]) for job in daemon.jobs() for program in job["programs"]}
    assert loaded == {("openmpi",), ("mpich",)}


def test_each_rank_sees_its_own_gpus(slurm):
    one, two = study(slurm, copy(slurm, "gpus") / "campaign.yaml", "repetitions=1")
    seen = [re.findall(r"^rank \d+ on (\w+) sees GPUs (\d)$", output(slurm, run), re.M) for run in slurm.runs()]
    assert sorted((len(ranks), len(set(ranks))) for ranks in seen) == [(2, 2), (4, 4)]
    assert [job["request"]["gpus_per_node"] for job in slurm.jobs()] == [2, 2]
    assert (one["gpus_per_rank"], two["reference"]) == (1, one["name"])
    assert "weak scaling over gpus" in slurm.ctl("results").stdout


def test_a_job_script_runs_seven_repetitions_in_one_job(slurm, sandbox):
    folder = copy(slurm, "heat")
    subprocess.run("mpicc.openmpi -O2 -fopenmp -o heat heat.c".split(), cwd=folder, check=True)
    (entry,) = study(slurm, folder / "job-script.yaml")
    assert (entry["runs"], entry["nodes"], entry["ranks"]) == ({"ok": 7, "failed": 0}, 2, 2)
    assert [re.findall(r"Ranks: (\d+)", output(slurm, run)) for run in slurm.runs()] == [["2"]] * 7
    (job,) = slurm.jobs()
    shown = sandbox.run("scontrol", "show", "job", job["scheduler_id"])
    assert all(part in shown for part in ("TimeLimit=00:10:00", "MinMemoryNode=1G", "NumNodes=2")), shown
    assert slurm.ctl("logs", "--job", job["id"]).stdout.count("starting on n") == 1
