"""A campaign that gains configurations, while it runs or after its end."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from faults import install_copy
from harness import BIN, lines, wait_until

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
    assert grown["threads=4,size=80"][1:] == ("threads=2,size=80", 2, 2)
    assert len(local.get("/v1/campaigns/last/runs?configuration=threads=4,size=80")["runs"]) == 2
    whole = {"parameters": {"threads": [2, 4, 1, 8], "size": [80, 160]}, "scaling": {"reference": "threads=2"}}
    assert grown == places(local.complete(CAMPAIGN | whole))


@pytest.mark.parametrize("where", ["local", "slurm"])
def test_ranks_1_and_2_extended_by_4_are_a_campaign_of_all_three(request, where):
    def figures():
        results = daemon.results()
        return results["finding"], [(entry["name"], entry["reference"], entry["metrics"]["took"]["median"],
                                     entry["metrics"]["took"]["n"], entry["speedup"], entry["efficiency"])
                                    for entry in results["configurations"]]

    daemon = request.getfixturevalue(where)
    daemon.script("solve", '((${OMPI_COMM_WORLD_RANK:-${SLURM_PROCID:-$PMI_RANK}})) && exit\n'
                           'echo $1 >>runs; echo took $((8000 / $1 + 1000))')
    definition = CAMPAIGN | {"command": "./solve {{ranks}}", "repetitions": 6}
    daemon.complete(definition | {"parameters": {"ranks": [1, 2]}})
    daemon.ctl("extend", "last", "--set", "ranks=4", "--wait")
    assert sorted(lines(daemon.home / "runs")) == sorted(6 * ["1", "2", "4"])
    grown = figures()
    daemon.complete(definition | {"parameters": {"ranks": [1, 2, 4]}})
    assert grown == figures() and grown[1][2][4]["value"] == 3


def test_the_reference_stays_through_every_extension_and_in_the_export(local):
    local.script("solve", SOLVE)
    local.complete(CAMPAIGN | {"parameters": {"threads": [4, 8], "size": [80]}})
    for values in "threads=2", "threads=1":
        local.ctl("extend", "last", "--set", values, "--wait")
    grown = places(local.results())
    assert grown == {f"threads={n}": (1, "threads=4", n / 4, 2) for n in (1, 2, 4, 8)}
    local.ctl("submit", local.write(local.ctl("export", "--format", "yaml").stdout, "again.yaml"), "--wait")
    assert places(local.results()) == grown


def test_what_a_preset_a_reread_and_the_runs_have_given_stays(local):
    local.script("solve", "echo took $((80 / $1)) s; echo spent $((160 / $1)); echo timer fft $((40 / $1))")
    local.write({"metrics": {"took": r"took (\d+)", "timer": r"timer (?<name>\w+) (?<value>\d+)"}, "primary": "took"},
                "own.yaml")
    local.complete({"command": "./solve {{threads}}", "preset": "own.yaml", "parameters": {"threads": [2, 4]},
                    "oversubscribe": True, "repetitions": 1})
    local.ctl("reread", "last", "--set", r"metrics.spent=spent (\d+)", "--set", "primary=spent")
    (local.home / "own.yaml").unlink()
    local.ctl("extend", "last", "--set", "threads=1", "--wait")
    results = local.results()
    added = results["configurations"][-1]
    assert (results["primary"], added["reference"], len(results["rereads"])) == ("spent", "threads=2", 1)
    assert [added["metrics"][name]["median"] for name in ("took", "spent", "timer.fft")] == [80, 160, 40]
    assert "reference: threads=2" in local.ctl("export", "--format", "yaml").stdout


def test_new_configurations_get_the_runs_that_all_have_unless_told_otherwise(local):
    local.script("solve", SOLVE)
    local.complete(CAMPAIGN | {"budget": {"core_hours": 10}})
    for arguments in (["last", "--by", 1], ["last:threads=4", "--by", 1], ["last", "--set", "threads=5"],
                      ["last", "--set", "threads=8", "--repetitions", 1, "--core-hours", 20]):
        local.ctl("extend", *arguments, "--wait")
    assert [place[3] for place in places(local.results()).values()] == [3, 4, 3, 1]
    assert "core_hours: 20" in local.ctl("export", "--format", "yaml").stdout.replace("budget:", "core_hours:")


def test_a_size_that_the_file_leaves_out_starts_with_the_value_that_it_had(local):
    local.script("solve", SOLVE)
    local.complete(CAMPAIGN | {"parameters": {"size": 80}})
    assert "without a launcher" in local.ctl("extend", "last", "--set", "ranks=2", status=5).stderr
    local.ctl("extend", "last", "--set", "threads=1..4x2", "--wait")
    grown = local.results()["configurations"]
    assert len(lines(local.home / "runs")) == 6
    whole = local.complete(CAMPAIGN | {"parameters": {"size": 80, "threads": [1, 2, 4]}})["configurations"]
    for key in "name", "key", "parameters", "speedup":
        assert [entry[key] for entry in grown] == [entry[key] for entry in whole]


def test_zipped_grids_grow_together(local):
    local.complete({"command": "echo {{n}} {{grid}}", "parameters": {"n": [1], "grid": ["1,1,1"]},
                    "zip": ["n", "grid"], "repetitions": 1})
    assert "add --set grid=" in local.ctl("extend", "last", "--set", "n=8", status=2).stderr
    assert "quote each" in local.ctl("extend", "last", "--set", "n=8", "--set", "grid=2,2", status=2).stderr
    local.ctl("extend", "last", "--set", "n=8", "--set", "grid=2,2,2", "--wait")
    assert [entry["name"] for entry in local.results()["configurations"]] == ["n=1,grid=1,1,1", "n=8,grid=2,2,2"]


def test_a_warning_is_not_repeated_and_odd_bytes_do_not_stand_in_the_way(local):
    local.complete({"name": "odd", "command": "true", "parameters": {"k": 1}, "repetitions": 1},
                   "--set", "environment.A=\x7f", "--set", "environment.B=\udcff")
    local.ctl("extend", "last", "--set", "k=2", "--wait")
    assert [warning["code"] for warning in local.status()["warnings"]] == ["unused-parameter"]
    local.ctl("submit", "odd", "--wait")


def test_a_cancellation_during_planning_stands(local):
    local.script("solve", f"{SOLVE}; until [[ -e go ]]; do sleep 0.01; done")
    install_copy(local)
    local.submit(CAMPAIGN)
    (local.bin / "campaign-plan").unlink()
    local.script("bin/campaign-plan", f"touch '{local.home}/planning'\n"
                 f"until [[ -e '{local.home}/go' ]]; do sleep 0.01; done; exec '{BIN}/campaign-plan'")
    with ThreadPoolExecutor() as pool:
        extension = pool.submit(local.ctl, "extend", "last", "--set", "threads=8", status=5)
        wait_until((local.home / "planning").exists, "the planner to start")
        local.ctl("cancel", "last")
        (local.home / "go").touch()
        assert "cancelled meanwhile" in extension.result().stderr
    assert local.status()["state"] == "cancelled" and len(local.status()["configurations"]) == 2


DRIFTING = {"name": "drifting", "command": "echo t $(cat level).0$(({{repetition}} * 5 % 9)) {{k}}",
            "parameters": {"k": ["a"]}, "outputs": ["level"], "repetitions": 7, "scaling": {"reference": "k=a"},
            "metrics": {"t": r"t (\S+)"}, "primary": "t"}


def extend_at_level(daemon, level):
    daemon.write("1000", "level")
    daemon.complete(DRIFTING)
    daemon.write(str(level), "level")
    daemon.ctl("extend", "last", "--set", "k=b", "--wait")
    return daemon.results()


@pytest.mark.parametrize("where", ["local", "slurm"])
def test_a_drift_between_the_old_runs_and_the_new_is_no_difference(request, where):
    daemon = request.getfixturevalue(where)
    results = extend_at_level(daemon, 1040)
    added = results["configurations"][1]
    assert added["speedup_scope"] == "apart" and added["speedup"]["value"] == pytest.approx(1000 / 1040, rel=1e-4)
    assert added["speedup"]["low"] < 1 < added["speedup"]["high"] and "cannot tell" in results["finding"]
    assert daemon.json("compare", "last:k=a", "last:k=b")["counts"]["undecided"] == 1


def test_a_large_difference_shows_and_further_runs_of_all_are_interleaved(local):
    assert "17% better than k=b" in extend_at_level(local, 1200)["finding"]
    assert local.json("compare", "last:k=a", "last:k=b")["counts"]["slower"] == 1
    local.ctl("extend", "last", "--by", 15, "--wait")
    assert local.results()["configurations"][1]["speedup_scope"] == "same-allocations"


def test_earlier_campaigns_tell_how_steady_the_machine_is(local):
    for level in 1000, 1002, 999, 1001, 1000, 1002, 1001:
        local.write(str(level), "level")
        local.complete(DRIFTING)
    assert 0.96 < extend_at_level(local, 1040)["configurations"][1]["speedup"]["high"] < 0.98


def test_waiting_for_a_cpu_is_no_difference(local):
    """The stored clocks are edited, as a machine of tests is never quiet or busy at will."""
    def set_clocks(where, wall, preemptions):
        runs = f"SELECT campaign_id, id FROM runs WHERE {where}"
        database.execute(f"UPDATE samples SET value = CASE metric WHEN 'time' THEN {wall} + run_id * 1e-4 ELSE 10 END"
                         f" WHERE metric IN ('time', 'cpu_time') AND (campaign_id, run_id) IN ({runs})")
        database.execute(f"UPDATE runs SET details = json_set(details, '$.preemptions', {preemptions},"
                         f" '$.context_switches', {wall} * 200) WHERE {where}")

    definition = {"name": "busy", "command": "true {{k}}", "parameters": {"k": ["a"]}, "repetitions": 7}
    for _ in range(3):
        local.complete(definition)
    local.ctl("extend", 1, "--set", "k=b", "--wait")
    local.stop()
    with closing(sqlite3.connect(local.state / "campaignd.db")) as database, database:
        set_clocks("1", 10, 30)
        set_clocks("configuration = 1 OR campaign_id = 2", 18, 2000)
        set_clocks("campaign_id = 3", 18, 31)
    local.start()
    assert "cannot tell" in local.results(1)["finding"]
    for sides in ("1:k=a", "1:k=b"), ("1:k=a", 2):
        (pair,) = local.json("compare", *sides)["comparisons"]
        assert pair["verdict"] == "undecided" and "other work on the machine" in pair["reason"]
        assert pair["offset"]["load"] == pytest.approx(0.8, abs=0.01) and pair["ratio"]["low"] <= 1.001
    assert local.json("history", "busy:k=a")["configurations"][0]["points"][1]["change"] is None
    # This one slept often, which is its own doing.
    assert local.json("compare", "1:k=a", 3)["counts"]["slower"] == 1


def test_a_comparison_takes_further_points(local):
    local.script("solve", "echo $1$2 >>runs; echo took $(($1 * $2))")
    local.complete(CAMPAIGN | {"goal": "compare", "parameters": {"size": [1000]}, "variants": [
        {"name": name, "command": f"./solve {cost} {{{{size}}}}"} for name, cost in (("old", 2), ("new", 3))]})
    assert "number of runs" in local.ctl("extend", "last", "--set", "size=2000", "--max", 9, status=5).stderr
    local.ctl("extend", "last", "--set", "size=2000", "--wait")
    pairs = local.results()["comparison"]["comparisons"]
    assert [(pair["verdict"], pair["offset"]) for pair in pairs] == 2 * [("slower", None)]
    assert len(lines(local.home / "runs")) == 4 * 7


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
                                       (["--set", "threads=04"], 5, "it has all of those values already"),
                                       (["--set", "threads=8", "--core-hours", "5"], 5, "no budget"),
                                       (["--set", "threads=8", "--by", "5"], 2, "takes no `by`")]:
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


def test_values_are_a_list_as_in_the_file(local):
    local.complete({"command": "echo {{k}}", "parameters": {"k": 1}, "repetitions": 1})
    local.ctl("extend", "last", "--set", 'k=[3, "4,5"]', "--set", "k=a b,c", "--set", "k=6..7", "--wait")
    results = local.results()
    assert [entry["parameters"]["k"] for entry in results["configurations"]] == [1, 3, "4,5", "a b", "c", 6, 7]
    assert "control characters" in local.ctl("extend", "last", "--set", "k=a\x7f", status=2).stderr


@pytest.mark.parametrize("build, command", [("printf '#!/bin/sh\\necho {{k}}' >app; chmod +x app", "./app {{k}}"),
                                            ("./generate {{k}}", "./app")], ids=["seen", "hidden"])
def test_a_further_build_may_not_overwrite_the_program(local, build, command):
    local.script("generate", "printf '#!/bin/sh\\necho %s' $1 >app; chmod +x app")
    definition = {"build": build, "command": command, "parameters": {"k": 1}, "repetitions": 1}
    local.complete(definition)
    assert "{{build_dir}}" in local.ctl("extend", "last", "--set", "k=2", status=2).stderr
    assert "{{build_dir}}" in local.ctl("submit", local.write(definition), "--set", "k=1..2", status=2).stderr


def test_later_entrants_race_among_themselves_and_the_best_winner_wins(local):
    local.script("solve", "echo $1 >>runs; echo took $1.$(($2 % 3))")
    local.complete(CAMPAIGN | {"goal": "best", "command": "./solve {{cost}} {{repetition}}", "repetitions": 7,
                               "parameters": {"cost": [1000, 2000]}})
    for values, winner, lead in (("1030,3000", 1000, "cannot tell it from cost=1030"), ("500", 500, "than cost=1000")):
        earlier = lines(local.home / "runs")
        local.ctl("extend", "last", "--set", f"cost={values}", "--wait")
        assert set(lines(local.home / "runs")[len(earlier):]) == set(values.split(","))
        results = local.results()
        left = [entry["name"] for entry in results["configurations"] if entry["race"] != "dropped"]
        assert left == [f"cost={winner}"]
        assert f"cost={winner} won" in results["finding"] and lead in results["finding"]


def test_a_rematch_takes_further_twins(local):
    local.script("solve", SOLVE)
    local.complete(CAMPAIGN)
    local.complete(CAMPAIGN | {"parameters": {"threads": [2], "size": [80]}}, "--against", 1)
    local.ctl("extend", "last", "--set", "threads=4", "--wait")
    results = local.results()
    assert [(pair["base"]["name"], pair["verdict"]) for pair in results["comparison"]["comparisons"]] == [
        ("baseline,threads=2", "same"), ("baseline,threads=4", "same")]
    assert "baseline-left-out" not in [warning["code"] for warning in local.status()["warnings"]]
