"""Results state the ranks that ran, whatever was planned."""

import pytest

FIGURE = {"metrics": {"t": {"pattern": r"t=(\d+)", "take": "max"}}, "primary": "t", "repetitions": 1}


def test_a_command_s_own_ranks_are_those_of_the_results(local):
    [entry] = local.complete({"command": "cd . && mpirun.mpich -np 2 true", "repetitions": 1})["configurations"]
    assert (entry["ranks"], entry["ranks_per_node"], entry["scale"], local.runs()[0]["ranks"]) == (2, 2, 2, 2)
    assert entry["core_hours"] == pytest.approx(2 * entry["metrics"]["time"]["median"] / 3600)


def test_efficiency_counts_the_ranks_that_ran(local):
    command = "n=$(({{ranks}} * {{ranks}})); mpirun.mpich -np $n echo t=$((100 / n))"
    results = local.complete(FIGURE | {"command": command, "launcher": "none", "oversubscribe": True,
                                       "parameters": {"ranks": [1, 2]}})
    larger = results["configurations"][1]
    assert (larger["ranks"], larger["speedup"]["value"], larger["efficiency"]["value"]) == (4, 4, 1)
    assert "rank-count" in [warning["code"] for warning in larger["warnings"]]


def test_a_count_that_cannot_be_seen_is_not_stated(local):
    (local.home / "programs").write_text("-np 2 echo t=1\n")
    [entry] = local.complete(FIGURE | {"command": "mpirun.mpich -configfile programs"})["configurations"]
    assert (entry["ranks"], entry["scale"], entry["core_hours"]) == (None, None, None)
    assert "no-rank-figures" in [warning["code"] for warning in entry["warnings"]]
    local.ctl("results", "last")
