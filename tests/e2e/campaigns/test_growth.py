"""A campaign that gains configurations, while it runs or after its end."""

import pytest

from harness import lines, wait_until

CAMPAIGN = {"name": "growing", "command": "./solve {{threads}} {{size}}", "oversubscribe": True, "warmup": 0,
            "parameters": {"threads": [2, 4], "size": [80]}, "repetitions": 2,
            "metrics": {"took": {"pattern": r"took (\d+)", "unit": "s"}}, "primary": "took"}
SOLVE = 'echo $1x$2 >>runs; echo took $(($2 / $1))'


def places(results):
    return {entry["name"]: (entry["series"], entry["reference"], entry["speedup"]["value"], entry["runs"]["ok"])
            for entry in results["configurations"]}


def test_an_ended_campaign_becomes_what_the_whole_sweep_would_have_been(local):
    local.script("solve", SOLVE)
    local.complete(CAMPAIGN)
    local.ctl("extend", "last", "--set", "threads=1,8", "--set", "size=160", "--wait")
    assert sorted(lines(local.home / "runs")) == sorted(2 * [f"{t}x{s}" for t in (1, 2, 4, 8) for s in (80, 160)])
    grown = places(local.results())
    assert grown["threads=4,size=80"][1:] == ("threads=1,size=80", 4, 2)
    assert len(local.get("/v1/campaigns/last/runs?configuration=threads=4,size=80")["runs"]) == 2
    assert grown == places(local.complete(CAMPAIGN | {"parameters": {"threads": [2, 4, 1, 8], "size": [80, 160]}}))


def test_a_running_campaign_grows_while_its_job_goes_on(local):
    local.script("solve", f"{SOLVE}; until [[ -e go ]]; do sleep 0.01; done")
    local.submit(CAMPAIGN)
    wait_until(lambda: lines(local.home / "runs"), "a run to start")
    local.ctl("extend", "last", "--set", "threads=8")
    (local.home / "go").touch()
    local.ctl("wait")
    assert places(local.results()) == {f"threads={n}": (1, "threads=2", n / 2, 2) for n in (2, 4, 8)}
    assert len(lines(local.home / "runs")) == 6


def test_what_cannot_be_added_is_refused_and_changes_nothing(local):
    local.script("solve", SOLVE)
    before = local.complete(CAMPAIGN)
    for arguments, status, message in [(["--set", "threads=4"], 5, "it has all of those values already"),
                                       (["--set", "mesh=big"], 2, "'mesh' is not under parameters"),
                                       (["--set", "threads=many"], 2, "threads"),
                                       (["--set", "threads"], 2, "NAME=VALUE"),
                                       (["--set", "threads=8", "--core-hours", "5"], 2, "nothing beside it")]:
        assert message in local.ctl("extend", "last", *arguments, status=status).stderr
    assert local.results() == before and local.status()["state"] == "done"


def test_new_configurations_measure_the_program_that_the_old_did(local):
    local.script("solve", SOLVE)
    local.complete(CAMPAIGN)
    local.script("solve", "echo took 1")
    local.ctl("extend", "last", "--set", "threads=8", "--wait")
    assert places(local.results())["threads=8"] == (1, "threads=2", 4, 2)


def test_without_copies_they_do_not_run_a_changed_program(local):
    local.script("solve", SOLVE)
    local.complete(CAMPAIGN | {"freeze": False})
    local.script("solve", "echo took 1")
    local.ctl("extend", "last", "--set", "threads=8", "--wait", status=1)
    added = local.results()["configurations"][-1]
    assert added["runs"]["ok"] == 0 and "solve" in added["error"] and "changed" in added["error"]


@pytest.mark.parametrize("keys, first, whole, additions", [
    ({"variants": ["a", {"name": "b", "command": "./solve {{threads}} 2{{size}}"}]},
     {"threads": [2], "size": [80]}, {"threads": [2, 1], "size": [80]}, ["threads=1"]),
    ({"zip": ["threads", "size"]},
     {"threads": [2], "size": [80]}, {"threads": [2, 4, 1], "size": [80, 80, 20]}, ["threads=4,1", "size=80,20"]),
    ({"build": "echo {{size}} >{{build_dir}}/size", "command": "./solve {{threads}} $(cat {{build_dir}}/size)"},
     {"threads": [2, 4], "size": [80]}, {"threads": [2, 4, 8], "size": [80, 40]}, ["threads=8", "size=40"]),
    ({"stage": {"template": {"input": "input.in"}}, "command": "cat input"},
     {"threads": [2, 4], "size": [80]}, {"threads": [2, 4], "size": [80, 40]}, ["size=40"]),
    ({"profile": {"wrapper": "env", "runs": 1}},
     {"threads": [2], "size": [80]}, {"threads": [2, 4], "size": [80]}, ["threads=4"]),
], ids=["variants", "zip", "builds", "templates", "profiles"])
def test_every_kind_of_sweep_grows_into_the_whole(local, keys, first, whole, additions):
    def outcome():
        results = local.results()
        return {entry["name"]: (entry["reference"], entry["speedup"], entry["runs"])
                for entry in results["configurations"]}, sorted(run["kind"] for run in local.runs())

    local.script("solve", "echo took $(($2 / $1))")
    (local.home / "input.in").write_text("took {{size}}{{threads}}\n")
    local.complete(CAMPAIGN | keys | {"parameters": first})
    local.ctl("extend", "last", *(f"--set={addition}" for addition in additions), "--wait")
    grown = outcome()
    local.complete(CAMPAIGN | keys | {"parameters": whole})
    assert grown == outcome()


PACKED = {"command": "true", "launcher": "none", "repetitions": 1, "slurm": {"pack": "series"}}


def test_a_packed_series_takes_its_new_largest_size(slurm):
    slurm.complete(PACKED | {"parameters": {"nodes": [1, 2]}})
    slurm.ctl("extend", "last", "--set", "nodes=3", "--wait")
    assert [job["request"]["nodes"] for job in slurm.jobs()] == [2, 3]


@pytest.mark.parametrize("own", [1, 2], ids=["parting", "joining"])
def test_packed_series_that_would_be_grouped_anew_do_not_grow(slurm, own):
    before = slurm.complete(PACKED | {"parameters": {"nodes": [1]},
                                      "variants": ["a", {"name": "b", "parameters": {"nodes": [own]}}]})
    assert "submit a new campaign" in slurm.ctl("extend", "last", "--set", "nodes=2", status=5).stderr
    assert slurm.results() == before


def test_new_configurations_do_not_run_after_a_build_that_has_failed(local):
    local.script("solve", SOLVE)
    local.submit(CAMPAIGN | {"build": "false"}, "--wait", status=1)
    local.ctl("extend", "last", "--set", "threads=8", "--wait", status=1)
    assert local.runs() == [] and "build" in local.results()["configurations"][-1]["error"]


def test_values_are_a_list_as_in_the_file_and_their_later_runs_are_pointed_out(local):
    local.complete({"command": "echo {{k}}", "parameters": {"k": 1}, "repetitions": 1})
    local.ctl("extend", "last", "--set", 'k=[3, "4,5"]', "--set", "k=a b,c", "--wait")
    results = local.results()
    assert [entry["parameters"]["k"] for entry in results["configurations"]] == [1, 3, "4,5", "a b", "c"]
    assert "added-later" in [warning["code"] for warning in results["warnings"]]
    assert "control characters" in local.ctl("extend", "last", "--set", "k=a\x7f", status=2).stderr


def test_a_further_build_may_not_overwrite_the_program(local):
    local.complete({"build": "printf '#!/bin/sh\\necho {{k}}' >app; chmod +x app", "command": "./app",
                    "parameters": {"k": 1}, "repetitions": 1})
    assert "{{build_dir}}" in local.ctl("extend", "last", "--set", "k=2", status=5).stderr
