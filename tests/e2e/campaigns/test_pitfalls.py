"""Faults that give wrong numbers or hang in benchmark harnesses, each through the whole product."""

import os
import subprocess

import pytest

from harness import alive, lines, wait_until
from programs import program


def codes(entry):
    return [warning["code"] for warning in entry["warnings"]]


def test_fortran_numbers_are_read_whole_and_other_text_fails_the_run(local):
    texts = ["1.5D+03", "3.14-114", "****", "NaN", "1,234"]
    local.submit({"command": ["echo", "t={{text}}"], "parameters": {"text": texts}, "repetitions": 1,
                  "metrics": {"t": r"t=(\S+)"}}, "--wait", status=1)
    for _ in texts[2:]:  # each of which stops the campaign if it runs before any number
        if local.status()["reason"].startswith("it stopped"):
            local.ctl("retry", 1)
            local.ctl("wait", status=1)
    entries = local.results()["configurations"]
    assert [entry["metrics"]["t"]["median"] for entry in entries[:2]] == [1500, 3.14e-114]
    for text, entry in zip(texts[2:], entries[2:]):
        assert entry["metrics"]["t"] is None and text in entry["error"]


def test_a_run_that_prints_its_figure_and_fails_enters_no_statistic(local):
    command = "if test {{repetition}} = 2 && mkdir once; then echo t=999; exit 1; fi; echo t=1"
    (entry,) = local.complete({"command": command, "metrics": {"t": r"t=(\S+)"}, "repetitions": 3})["configurations"]
    assert entry["runs"] == {"ok": 3, "failed": 1}
    assert (entry["metrics"]["t"]["n"], entry["metrics"]["t"]["max"], entry["metrics"]["time"]["n"]) == (3, 1, 3)


def test_launcher_start_up_is_kept_apart_and_warned_of(local):
    definition = {"command": "echo solve 0.000001", "parameters": {"ranks": 1}, "repetitions": 1,
                  "metrics": {"solve": {"pattern": r"solve (\S+)", "unit": "s"}}}
    (entry,) = local.complete(definition)["configurations"]
    assert entry["metrics"]["solve"]["median"] == 0.000001 and entry["metrics"]["launch_time"]["median"] > 0
    assert codes(entry) == ["start-up"] and "primary: solve" in entry["warnings"][0]["message"]
    assert codes(local.complete(definition | {"primary": "solve"})["configurations"][0]) == []


def test_local_runs_never_overlap_even_across_campaigns(local):
    definition = {"command": "mkdir busy && until test -e gate; do sleep 0.02; done && rmdir busy # {{x}}",
                  "parameters": {"x": [1, 2]}, "repetitions": 5}
    campaigns = [local.submit(definition) for _ in range(3)]
    wait_until((local.home / "busy").exists)
    assert local.status(3)["state"] == "queued" and "campaign 1" in local.status(3)["reason"]
    (local.home / "gate").touch()
    statuses = [local.json("wait", campaign) for campaign in campaigns]
    assert [status["progress"]["failed"] for status in statuses] == [0, 0, 0]
    jobs = [local.jobs(campaign)[0] for campaign in campaigns]
    assert all(earlier["ended"] <= later["started"] for earlier, later in zip(jobs, jobs[1:]))


def test_rounds_are_shuffled_with_a_stored_seed(local):
    local.complete({"command": ["true", "{{x}}"], "parameters": {"x": list("abcd")}, "repetitions": 20})
    order = "".join(run["configuration"][-1] for run in local.runs())
    rounds = [order[at:at + 4] for at in range(0, 80, 4)]
    assert all(sorted(one) == list("abcd") for one in rounds) and len(set(rounds)) > 3
    seed = local.status()["seed"]
    local.stop()
    local.start()
    assert local.status()["seed"] == seed


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_a_rank_gets_as_many_cores_as_threads(local):
    definition = {"command": "env -u OMP_NUM_THREADS nproc", "repetitions": 1,
                  "parameters": {"ranks": 1, "threads": 2}, "metrics": {"cores": r"(\d+)"}}
    (entry,) = local.complete(definition)["configurations"]
    assert entry["metrics"]["cores"]["median"] >= 2 and "shared-cores" not in codes(entry)
    assert len(local.runs()[0]["cpu_masks"]) == 1
    (entry,) = local.complete(definition | {"launcher": "taskset -c " + str(min(os.sched_getaffinity(0)))})["configurations"]
    assert "shared-cores" in codes(entry)


def test_every_step_is_given_its_sizes(slurm):
    command = "echo {{threads}} $SLURM_CPUS_PER_TASK $OMP_NUM_THREADS $SLURM_STEP_NUM_TASKS $SLURM_STEP_NUM_NODES >> sizes"
    slurm.complete({"command": command, "parameters": {"nodes": 2, "ranks": 4, "threads": [1, 3]}, "repetitions": 1})
    assert sorted(lines(slurm.home / "sizes")) == ["1 1 1 4 2"] * 4 + ["3 3 3 4 2"] * 4
    assert len(slurm.jobs()) == 1


def test_a_parent_jobs_variables_are_dropped(daemon):
    parent = {"SLURM_CPU_BIND": "quiet,mask_cpu:0x1", "SLURM_JOB_ID": "987654", "SRUN_CPUS_PER_TASK": "99"}
    daemon.complete({"command": ["env"], "repetitions": 1}, env=parent)
    seen = daemon.ctl("logs", "last", "1", "--stdout").stdout.splitlines()
    assert not {f"{name}={value}" for name, value in parent.items()} & set(seen)
    assert f"SLURM_CONF={daemon.env['SLURM_CONF']}" in seen


@pytest.mark.parametrize("launcher", ["none", "auto"])
def test_values_reach_the_program_exactly(daemon, launcher):
    values = ["a b", "it's", 'say "x"', "2,2,2", "$(touch hacked)", "two\nlines", "", "*"]
    daemon.script("show", "printf '<%s>' \"$@\" \"$V\"")
    daemon.complete({"command": "./show {{v}} '{{v}}' \"{{v}}\" | cat", "environment": {"V": "{{v}}"},
                     "parameters": {"v": values, "ranks": 1}, "launcher": launcher, "repetitions": 1})
    printed = [daemon.get(f"/v1/campaigns/last/runs/{run['id']}/stdout").decode() for run in daemon.runs()]
    assert sorted(printed) == sorted(f"<{value}>" * 4 for value in values)
    assert not (daemon.home / "hacked").exists()


def test_a_french_locale_reaches_the_program_and_spoils_no_figure_of_perf(local):
    subprocess.run(["localedef", "-i", "fr_FR", "-f", "ISO-8859-1", local.home / "fr_FR"], check=True)
    definition = {"command": ["/usr/bin/printf", "%.1f", "1"], "repetitions": 1,
                  "profile": {"tool": "perf", "events": ["task-clock"]}}
    (entry,) = local.complete(definition, env={"LOCPATH": str(local.home), "LC_ALL": "fr_FR"})["configurations"]
    assert {local.get(f"/v1/campaigns/last/runs/{run['id']}/stdout") for run in local.runs()} == {b"1,0"}
    seconds = entry["metrics"]["task-clock"]["median"]
    assert 0 < seconds < 10 and entry["metrics"]["time"]["n"] == 1


def test_a_time_out_leaves_no_rank_alive_and_is_no_sample(daemon):
    daemon.script("hang", "trap '' TERM; echo $$ >> pids; setsid sleep 1000 & echo $! >> pids; wait")
    survivors = "for pid in $(cat pids); do ps -o stat= -p $pid | grep -v Z || true; done >> survivors"
    (daemon.home / "pids").touch()
    (entry,) = daemon.complete({"command": "if mkdir rank$OMPI_COMM_WORLD_RANK$SLURM_PROCID; then ./hang; fi",
                                "parameters": {"ranks": 2}, "timeout": "5s", "repetitions": 1,
                                "before_each": survivors})["configurations"]
    assert [run["outcome"] for run in daemon.runs()] == ["timeout", "ok"]
    assert entry["metrics"]["time"]["n"] == 1
    pids = lines(daemon.home / "pids")
    assert len(pids) == 4 and not any(map(alive, pids)) and lines(daemon.home / "survivors") == []


def test_setup_has_module_and_a_failed_one_shows_its_output(daemon):
    (daemon.home / "modules").mkdir()
    (daemon.home / "modules/solver").write_text("#%Module\nsetenv SOLVER fast\n")
    good, bad = daemon.complete({"command": 'test "$SOLVER" = fast', "repetitions": 1,
                                 "setup": "module use $PWD/modules\nmodule load {{variant}}",
                                 "variants": ["solver", "absent"]}, status=1)["configurations"]
    assert (good["state"], bad["state"]) == ("done", "failed") and "setup" in bad["error"]
    assert "Unable to locate" in daemon.ctl("status", "last").stdout
    (job,) = daemon.jobs()
    assert job["state"] == "failed" and job["programs"][0]["modules"] == ["solver"]


def test_mpich_under_srun_is_one_world(slurm):
    (entry,) = slurm.complete({"command": program(mpi="mpich"), "parameters": {"nodes": 2}, "repetitions": 1,
                               "metrics": {"world": r"world (\d+)"}})["configurations"]
    assert entry["metrics"]["world"]["median"] == 2
