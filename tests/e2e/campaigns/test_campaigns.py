"""Campaigns from the file to the results."""

import json
import math
import shutil

import pytest

from harness import ROOT, lines
from programs import program


def series(values):
    """A campaign whose metric is the value for its repetition."""
    return {"command": f"v=({' '.join(map(str, values))}); echo t=${{v[{{{{repetition}}}} - 1]}}",
            "metrics": {"t": {"pattern": r"t=(\S+)", "unit": "s"}}, "primary": "t"}


def modelled(expression, parameters, **more):
    """A campaign whose metric is a function of its sizes, and needs no cores to be."""
    return {"command": "echo m={{m}} {{ranks}}", "launcher": "none", "oversubscribe": True,
            "parameters": parameters, "derive": {"m": f"('%.4f'):format({expression})"},
            "metrics": {"m": {"pattern": r"m=(\S+)"} | more.pop("metric", {})}, "primary": "m"} | more


def figures(results, name):
    return [entry[name] and round(entry[name]["value"], 3) for entry in results["configurations"]]


def codes(entry):
    return [warning["code"] for warning in entry["warnings"]]


def test_an_mpi_program_scales_with_intervals(daemon):
    results = daemon.complete({"command": program(), "parameters": {"ranks": [1, 2]}, "repetitions": 6,
                               "expect": {"output": "world {{ranks}}"}})
    one, two = results["configurations"]
    assert (results["confidence"], two["reference"], two["scope"]) == (0.95, "ranks=1", "one-allocation")
    assert (two["parameters"], two["runs"], two["jobs"]) == ({"ranks": 2}, {"ok": 6, "failed": 0}, 1)
    a, b = one["metrics"]["time"], two["metrics"]["time"]
    assert two["speedup"]["value"] == pytest.approx(a["median"] / b["median"])
    spread = math.hypot(math.log(a["median"] / a["low"]), math.log(b["high"] / b["median"]))
    assert two["speedup"]["low"] == pytest.approx(two["speedup"]["value"] * math.exp(-spread))
    assert two["efficiency"]["high"] == pytest.approx(two["speedup"]["high"] / 2)
    assert {run["ranks"] for run in daemon.runs() if run["configuration"] == "ranks=2"} == {2}
    (job,) = daemon.jobs()
    assert job["state"] == "done" and job["nodes"] and job["kernel"] and job["cpu_model"]
    assert [(found["program"], len(found["sha256"])) for found in job["programs"]] == [(program(), 64)]


@pytest.mark.parametrize("expression, more, speedups, efficiencies", [
    ("2 + 8 / ranks", {}, [1, 1.667, 2.5], [1, 0.833, 0.625]),
    ("9 + ranks", {"scaling": "weak"}, [1, 0.909, 0.769], [1, 0.909, 0.769]),
    ("5 * ranks", {"metric": {"better": "higher"}}, [1, 2, 4], [1, 1, 1]),
    ("5 * ranks", {"scaling": "weak", "metric": {"total": True}}, [1, 2, 4], [1, 1, 1]),
    ("8 / ranks", {"scaling": {"reference": "ranks=2"}}, [0.5, 1, 2], [1, 1, 1]),
    ("8 / ranks", {"scaling": "none"}, [None] * 3, [None] * 3),
])
def test_kinds_of_scaling(local, expression, more, speedups, efficiencies):
    results = local.complete(modelled(expression, {"ranks": [1, 2, 4]}, **more))
    assert figures(results, "speedup") == speedups
    assert figures(results, "efficiency") == efficiencies


def test_equal_scales_are_ranked(local):
    results = local.complete(modelled("10 + (ranks - 2) ^ 2", {"ranks": [1, 2, 4], "threads": [4, 2, 1]},
                                      zip=["ranks", "threads"]))
    assert [entry["rank"] for entry in results["configurations"]] == [2, 1, 3]
    assert figures(results, "efficiency") == [None] * 3


def test_a_median_of_zero_gives_no_speed_up(local):
    results = local.complete(modelled("2 - ranks", {"ranks": [1, 2]}, repetitions=2))
    assert figures(results, "speedup") == [1, None]
    assert "not-positive" in codes(results["configurations"][1])


VECTORS = json.loads((ROOT / "tests/unit/statistics-vectors.json").read_text())


@pytest.mark.parametrize("vector", VECTORS["stopping"])
def test_the_stopping_rule_holds_through_agent_and_daemon(local, vector):
    rule = {"precision": f"{vector['target'] * 100}%", "max": vector["max_runs"]}
    (entry,) = local.complete(series(vector["values"]) | {"repetitions": rule})["configurations"]
    metric = entry["metrics"]["t"]
    assert (metric["n"], entry["precision"]["reached"]) == (vector["stops_at"], vector["reached"])
    assert (metric["median"], metric["low"], metric["high"]) == (vector["median"], vector["lo"], vector["hi"])


def test_an_outlier_is_flagged_and_kept(local):
    values = [10.01, 10.02, 9.99, 30.01, 10.03, 9.98, 10.01]
    (entry,) = local.complete(series(values) | {"repetitions": 7, "warmup": 1})["configurations"]
    assert (entry["metrics"]["t"]["outliers"], entry["metrics"]["t"]["n"]) == ([4], 7)
    (flagged,) = local.get("/v1/campaigns/last/outliers")["outliers"]
    assert local.get(f"/v1/campaigns/last/runs/{flagged['run']}")["metrics"]["t"] == 30.01
    assert [run["kind"] for run in local.runs()] == ["warm-up"] + ["timed"] * 7


def test_a_failing_configuration_leaves_the_others_whole(daemon):
    definition = {"command": "test {{x}} = good || { echo no such mesh >&2; exit 3; }",
                  "parameters": {"x": ["bad", "good"]}, "repetitions": 4}
    bad, good = daemon.complete(definition, status=1)["configurations"]
    assert (bad["state"], bad["runs"], good["runs"]) == ("failed", {"ok": 0, "failed": 3}, {"ok": 4, "failed": 0})
    assert daemon.status()["state"] == "failed"
    shown = daemon.ctl("status", "last").stdout
    assert "no such mesh" in shown and "status 3" in shown


def test_the_submitters_environment_is_used_and_never_served(local):
    secret = "hunter2-of-this-test"
    local.complete({"command": 'test ${#TOKEN} = 20 -a "$OWN" = 1', "environment": {"OWN": "1"},
                    "repetitions": 1, "name": "e"}, env={"TOKEN": secret})
    paths = ["", "/results", "/runs", "/jobs", "/logs", "/logs?job=1"]
    replies = [local.get("/v1/campaigns/1" + path) for path in paths] + [local.get("/v1/experiments/e")]
    assert secret not in json.dumps(replies) + local.log.read_text()
    assert all(path.stat().st_mode & 0o077 == 0 for path in [local.socket, local.state, *local.state.rglob("*")])


def test_revisions_follow_changes_and_a_name_runs_the_latest(local):
    definition = {"name": "study", "command": "echo {{n}} >> seen", "parameters": {"n": "010"}, "repetitions": 1}
    for arguments in [(), (), ("--set", "n=1e3")]:
        local.complete(definition, *arguments)
    local.ctl("submit", "study", "--wait")
    assert [local.status(n)["revision"] for n in (1, 2, 3, 4)] == [1, 1, 2, 2]
    assert lines(local.home / "seen") == ["010", "010", "1e3", "1e3"]
    assert len(local.get("/v1/experiments/study")["revisions"]) == 2


def test_yaml_and_json_give_one_plan(local):
    text = "command: echo {{x}}\nparameters:\n  x: [no, 010]\n  threads: 1\ntimeout: 10m\n"
    same = {"command": "echo {{x}}", "parameters": {"x": ["no", "010"], "threads": 1}, "timeout": 600}
    plan = local.plan(text)
    assert plan == local.plan(same) == local.plan("\ufeff" + text.replace("\n", " \r\n\r\n"))
    assert [entry["command"] for entry in plan["configurations"]] == ["echo no", "echo 010"]


def test_a_hostfile_sizes_a_local_campaign(local):
    (local.home / "hosts").write_text("localhost slots=4\n127.0.0.2 slots=4\n")
    plan = local.plan({"command": program(), "hostfile": "hosts", "parameters": {"ranks": [4, 8]}})
    assert [(entry["nodes"], entry["ranks_per_node"]) for entry in plan["configurations"]] == [(1, 4), (2, 4)]


@pytest.mark.parametrize("text, place, remedy", [
    ("command: /bin/true\nrepetitons: 3\n", "campaign.yaml:2", "repetitions"),
    ("name: x\ncommand: ./absent\n", "campaign.yaml:2", "absent"),
    ("command: /bin/true\n\ndirectory: nowhere\n", "campaign.yaml:3", "nowhere"),
    ("command: /bin/true\nstage: {copy: [input]}\n", "campaign.yaml:2", "input"),
    ("command: /bin/true\nhostfile: hosts\n", "campaign.yaml:2", "hosts"),
    ("command: /bin/true\nparameters:\n  ranks: [1, 100000]\n", "campaign.yaml:3", "oversubscribe"),
    ("command: /bin/true\nscheduler: slurm\n", "campaign.yaml", "SLURM_CONF"),
    ("command: /bin/true\nderive:\n  x: (function() while true do end end)()\n", "campaign.yaml:3", "1 s"),
    ("command: /bin/true\nderive:\n  x: ('a'):rep(3000):find('.-.-.-.-b')\n", "campaign.yaml:3", "1 s"),
])
def test_a_wrong_file_is_refused_and_nothing_is_stored(local, text, place, remedy):
    message = local.ctl("submit", local.write(text), status=2).stderr
    assert place in message and remedy in message
    assert local.get("/v1/campaigns")["campaigns"] == local.get("/v1/experiments")["experiments"] == []
    assert list((local.state / "work").iterdir()) == []


def example(daemon, folder, name, *overrides):
    shutil.copytree(ROOT / "docs/examples" / folder, daemon.home / folder)
    settings = [word for override in overrides for word in ("--set", override)]
    daemon.ctl("submit", f"{folder}/{name}", "--wait", *settings)
    return daemon.results()["configurations"]


@pytest.mark.application
def test_lammps_through_mpirun(local):
    one, two = example(local, "lammps", "local.yaml", "repetitions=1")
    assert 0 < one["metrics"]["loop"]["median"] < one["metrics"]["time"]["median"]
    assert two["speedup"]["value"] == pytest.approx(one["metrics"]["loop"]["median"] / two["metrics"]["loop"]["median"])


@pytest.mark.application
def test_lammps_through_srun(slurm):
    entries = example(slurm, "lammps", "slurm.yaml", "repetitions=1")
    assert [len(run["nodes"]) for run in slurm.runs()] == [1, 2, 4]
    assert all(run["command"].startswith("srun ") for run in slurm.runs())
    assert "across-allocations" in codes(entries[2])


@pytest.mark.application
def test_hpcc_through_stage(local):
    (entry,) = example(local, "hpcc", "campaign.yaml", "repetitions=2")
    assert entry["metrics"]["hpl"]["n"] == 2 and entry["metrics"]["hpl"]["min"] > 0
    assert not (local.home / "hpcc/hpccoutf.txt").exists()
