"""Ratios across allocations: what is spread by default, and what the intervals then claim."""

from collections import Counter

import pytest

from harness import ROOT, wait_until

VALUE = {"metrics": {"value": r"value (\S+)"}, "primary": "value"}
# The runs of a job agree, and nodes are a few percent apart.
OFFSET = VALUE | {"command": "echo value $((12000 / {{nodes}} + ${SLURMD_NODENAME#n} * 200)).0",
                  "launcher": "none"}
TWO_SIZES = OFFSET | {"parameters": {"nodes": [1, 2]}}


def codes(reply):
    return [warning["code"] for warning in reply["warnings"]]


def shares(entry):
    return [allocation["n"] for allocation in entry["allocations"]["each"]]


def spreads(daemon, definition, *arguments):
    return [job["allocations"] for job in daemon.plan(definition, *arguments)["jobs"]]


def test_only_what_is_compared_across_jobs_is_spread(slurm):
    apart = [{"name": "a"}, {"name": "b", "slurm": {"partition": "other"}}]
    for keys, expected in [
            ({"parameters": {"nodes": [1, 2]}}, [3, 3]),
            ({"parameters": {"nodes": [1, 2]}, "repetitions": 6}, [3, 3]),
            ({"parameters": {"nodes": [1, 2]}, "repetitions": 5}, [1, 1]),
            ({"parameters": {"nodes": [1, 2]}, "scaling": "none"}, [1, 1]),
            ({"parameters": {"nodes": [1, 2]}, "slurm": {"spread": 1}}, [1, 1]),
            ({"parameters": {"nodes": [1, 2]}, "slurm": {"pack": "series"}}, [1]),
            ({"parameters": {"ranks": [1, 2]}}, [1]),
            ({"parameters": {"ranks": [1, 2]}, "variants": apart}, [1, 1]),
            ({"parameters": {"threads": [1, 2]}, "scheduler": "local"}, [1]),
            ({"variants": apart}, [3, 3]),
            ({"variants": apart, "goal": "compare"}, [3, 3]),
            ({"variants": [{"name": "a"}, {"name": "b"}], "parameters": {"nodes": [1, 2]}, "goal": "compare"}, [1, 1])]:
        assert spreads(slurm, {"command": "true"} | keys) == expected, keys
    plan = slurm.ctl("submit", slurm.write(TWO_SIZES), "--dry-run").stdout
    assert "18 to 62 runs in at least 6 jobs" in plan


def test_runs_stop_when_only_the_allocations_differ_and_extend_adds_allocations(slurm):
    results = slurm.complete(TWO_SIZES)
    one, two = results["configurations"]
    assert shares(one) == shares(two) == [3, 3, 3]
    assert two["speedup_scope"] == "any-allocations" and "across-allocations" not in codes(two)
    assert two["speedup"]["low"] < two["speedup"]["value"] < two["speedup"]["high"]
    assert not two["precision"]["reached"] and "few-allocations" in codes(two)
    assert "take in what differs between allocations" in " ".join(slurm.ctl("results").stdout.split())
    jobs = [job for job in slurm.jobs() if job["request"]["nodes"] == 1]
    assert [job["request"]["time"] for job in jobs] == [3600, 180, 180]
    assert len({job["nodes"][0] for job in jobs}) == 3

    slurm.ctl("extend", "last:nodes=2", "--precision", "2%", "--max", 12, "--wait")
    assert shares(slurm.results()["configurations"][1]) == [3, 3, 3, 3]


def test_a_fixed_number_is_divided_and_sizes_stay_with_their_reference(slurm):
    definition = OFFSET | {"repetitions": 6, "warmup": 1, "parameters": {"nodes": [1, 2], "threads": [1, 2]},
                           "exclude": "nodes * threads == 4"}
    entries = slurm.complete(definition)["configurations"]
    assert [shares(entry) for entry in entries] == [[2, 2, 2]] * 3
    assert [entry["speedup_scope"] for entry in entries] == [None, "same-allocations", "any-allocations"]
    assert entries[1]["speedup"] == pytest.approx({"value": 1, "low": 1, "high": 1})
    assert Counter(run["kind"] for run in slurm.runs()) == {"timed": 18, "warm-up": 9}
    assert len(slurm.jobs()) == 6

    with_warm_ups, without = (slurm.plan(definition | {"warmup": warmup})["estimate"] for warmup in (1, 0))
    assert with_warm_ups["core_hours"] == pytest.approx(9 / 6 * without["core_hours"])
    assert spreads(slurm, definition, "--against", 1) == [1, 1]


def test_one_allocation_a_side_gives_figures_but_no_interval(slurm):
    wait = "if [ {{repetition}} = 8 ]; then sleep 600; fi; "
    slurm.submit(TWO_SIZES | {"command": wait + OFFSET["command"], "repetitions": 21})
    wait_until(lambda: slurm.status()["progress"]["done"] == 14)
    slurm.ctl("cancel", "last")
    two = slurm.results()["configurations"][1]
    assert 1.7 < two["speedup"]["value"] < 2.2 and two["metrics"]["value"]["n"] == 7
    assert two["speedup"]["low"] is two["metrics"]["value"]["low"] is two["speedup_scope"] is None
    assert "no interval from one allocation" in slurm.ctl("results").stdout


def test_a_spread_of_one_opts_out_and_the_results_say_what_that_leaves_out(slurm):
    results = slurm.complete(TWO_SIZES | {"slurm": {"spread": 1}})
    two = results["configurations"][1]
    assert (len(slurm.jobs()), len(slurm.runs())) == (2, 14)
    assert two["speedup_scope"] == "these-allocations" and "across-allocations" in codes(two)
    assert results["finding"].endswith("the intervals leave out what differs between those.")


def test_so_does_a_ranking(slurm):
    results = slurm.complete(OFFSET | {"slurm": {"spread": 1}, "variants": [
        {"name": "a"}, {"name": "b", "slurm": {"partition": "other"}}]})
    assert [codes(entry) for entry in results["configurations"]] == [["across-allocations"]] * 2
    assert results["finding"].endswith("the intervals leave out what differs between those.")


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{"script": "job.sh"}, {"options": ["--nodelist=n1"], "exclusive": False}])
def test_jobs_that_name_their_nodes_are_spread_in_time(slurm, keys):
    slurm.script("job.sh", "#SBATCH --nodelist=n1\nsrun {{command}}")
    entries = slurm.complete({"command": "true", "repetitions": 6, "parameters": {"threads": [1, 2]},
                              "slurm": keys})["configurations"]
    assert [shares(entry) for entry in entries] == [[2, 2, 2]] * 2
    assert [job["nodes"] for job in slurm.jobs()] == [["n1"]] * 6


@pytest.mark.slow
def test_a_budget_that_ends_the_runs_is_divided_among_allocations(slurm):
    results = slurm.complete(TWO_SIZES | {"command": "sleep 0.5; " + OFFSET["command"], "repetitions": 300,
                                          "budget": 2 * 32 * 15 / 3600})
    for entry in results["configurations"]:
        assert entry["starved"] and len(shares(entry)) >= 3
    assert results["configurations"][1]["speedup_scope"] == "any-allocations"


@pytest.mark.slow
def test_a_comparison_across_partitions_is_spread(slurm):
    results = slurm.complete(OFFSET | {"goal": "compare", "variants": [
        {"name": "a"}, {"name": "b", "command": "echo value 24000.0", "slurm": {"partition": "other"}}]})
    assert [shares(entry) for entry in results["configurations"]] == [[3, 2, 2]] * 2
    assert results["comparison"]["counts"]["slower"] == 1


@pytest.mark.slow
@pytest.mark.application
def test_the_readmes_lammps_campaign_covers_allocations(slurm):
    text = (ROOT / "README.md").read_text().split("```yaml\n")[1].split("```")[0]
    assert "{ranks: [1, 2, 4, 8]}" in text
    (slurm.home / "lj.yaml").write_text(text.replace("{ranks: [1, 2, 4, 8]}", "{nodes: [1, 2]}"))
    melt = (ROOT / "docs/examples/lammps/in.lj").read_text().rpartition("run ")[0]
    (slurm.home / "in.lj").write_text(melt + "run 30\n")
    slurm.ctl("submit", "lj.yaml", "--wait")
    print(slurm.ctl("results").stdout)
    one, two = slurm.results()["configurations"]
    assert len(shares(one)) >= 3 and len(shares(two)) >= 3
    assert two["speedup_scope"] == "any-allocations" and "across-allocations" not in codes(two)
    assert two["speedup"]["low"] < two["speedup"]["value"] < two["speedup"]["high"]
    profiled = Counter(run["configuration"] for run in slurm.runs() if run["kind"] == "profiled")
    assert set(profiled) == {"nodes=1", "nodes=2"}
