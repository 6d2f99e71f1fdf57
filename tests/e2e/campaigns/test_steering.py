"""How a campaign spends its runs: goals, allocations, budgets, estimates and notices."""

import os
import random
from collections import Counter
from datetime import datetime

import pytest

from harness import lines, wait_until

VALUE = {"metrics": {"value": r"value (\S+)"}, "primary": "value"}
# The level, with a ripple of under 1% that depends on the repetition.
RIPPLE = "echo value $(({{level}} * 10 + {{repetition}} * 5 % 9))"


def counts(daemon, campaign="last"):
    return Counter(run["configuration"] for run in daemon.runs(campaign) if run["kind"] == "timed")


def codes(reply):
    return [warning["code"] for warning in reply["warnings"]]


def test_a_race_drops_losers_in_one_job_and_measures_the_winner_afresh(local):
    results = local.complete(VALUE | {"command": RIPPLE, "goal": "best", "repetitions": 7,
                                      "parameters": {"level": [130, 100, 150, 101]}})
    runs = counts(local)
    assert runs["level=130"] == runs["level=150"] == 3
    assert runs["level=100"] == runs["level=101"] + 7
    assert len(local.jobs()) == 1
    winner = results["configurations"][1]
    assert (winner["rank"], winner["metrics"]["value"]["n"], winner["raced"]) == (1, 7, runs["level=101"])
    assert [entry["race"] for entry in results["configurations"]] == ["dropped", "won", "dropped", "dropped"]
    assert results["finding"].startswith("Of 4 configurations, level=100 won the race; measured afresh, its value is 1004")


def test_a_winner_is_reported_by_its_fresh_runs_however_they_turn_out(local):
    results = local.complete({
        "command": "echo value $(({{level}} - ({{repetition}} > 3) * 500))", "goal": "best", "repetitions": 6,
        "parameters": {"level": [1000, 1200]}, "primary": "value",
        "metrics": {"value": {"pattern": r"value (\S+)", "better": "higher"}}})
    assert [(entry["rank"], entry["metrics"]["value"]["max"]) for entry in results["configurations"]] == [(2, 1000), (1, 700)]
    assert results["finding"].endswith("its value is 700, but the runs cannot tell it from level=1000.")
    assert local.json("outliers")["unjudged"] == ["level=1000"]
    assert "Not judged, as that takes 5 runs: level=1000." in local.ctl("outliers").stdout


@pytest.mark.slow
def test_a_race_of_twenty_is_cheap_and_picks_well(local):
    seeds = range(200 if os.environ.get("CAMPAIGN_FULL_SIMULATION") else 20)
    raced = good = 0
    for seed in seeds:
        chance = random.Random(seed)
        truths = [1 + 0.3 * chance.random() for _ in range(20)]
        for i, truth in enumerate(truths):
            (local.home / f"times-{i}").write_text("".join(f"value {chance.gauss(truth, 0.02 * truth):.5f}\n" for _ in range(32)))
        entries = local.complete(VALUE | {"command": ["sed", "-n", "{{repetition}}p", "times-{{i}}"], "goal": "best",
                                          "repetitions": 1, "parameters": {"i": list(range(20))}})["configurations"]
        raced += sum(entry["raced"] or entry["runs"]["ok"] for entry in entries)
        good += truths[[entry["race"] for entry in entries].index("won")] <= 1.01 * min(truths)
    print(f"{raced / len(seeds):.0f} racing runs; within 1% for {good} of {len(seeds)} seeds")
    assert raced <= 140 * len(seeds) and good >= 0.95 * len(seeds)


def test_a_race_that_runs_out_of_budget_has_no_winner(local):
    results = local.complete(VALUE | {"command": f"sleep 0.1; {RIPPLE} # {{{{twin}}}}", "goal": "best", "budget": 4 / 3600,
                                      "parameters": {"level": [100], "twin": [1, 2, 3]}})
    assert {entry["race"] for entry in results["configurations"]} == {"racing"}
    assert results["finding"].startswith("The race has no winner")
    assert results["finding"].endswith("The budget ran out before the race ended.")


def test_a_race_goes_on_after_a_pause_and_a_crash(local):
    gate = local.home / "gate"
    local.submit(VALUE | {"command": f"if [ {{{{repetition}}}} = 4 ]; then touch waiting; until [ -e {gate} ]; do sleep 0.02; done; fi; {RIPPLE}",
                          "goal": "best", "repetitions": 3, "parameters": {"level": [1000, 1001, 1500]}})
    wait_until((local.home / "waiting").exists)
    local.ctl("pause", 1)
    local.kill()
    local.start()
    wait_until(lambda: "stop" in next(local.state.rglob("control.json")).read_text())
    gate.touch()
    wait_until(lambda: not local.status()["jobs"])
    local.ctl("resume", 1, "--wait")
    runs = counts(local)
    assert (runs["level=1000"] - 3, runs["level=1500"]) == (runs["level=1001"], 3)


def test_a_comparison_stops_each_variant_at_its_verdict(local):
    local.complete(VALUE | {"command": RIPPLE, "goal": "compare", "variants": [
        {"name": name, "parameters": {"level": level}} for name, level in (("old", 100), ("slow", 120), ("near", 102))]})
    runs = counts(local)
    assert runs["slow"] == 7 and runs["old"] == runs["near"] and runs["near"] in (15, 31, 67)
    assert len(local.jobs()) == 1


def test_verdicts_use_the_goals_threshold(local):
    results = local.complete(VALUE | {"command": RIPPLE, "goal": {"kind": "compare", "threshold": "10%"}, "variants": [
        {"name": name, "parameters": {"level": level}} for name, level in (("old", 100), ("new", 105))]})
    assert local.json("compare", 1) == results["comparison"]
    assert (results["comparison"]["threshold"], results["comparison"]["counts"]["same"]) == (0.1, 1)
    local.ctl("compare", 1, "--fail-on-regression", "--threshold", "2%", status=4)


def test_the_daemon_judges_a_contest_that_spans_requests(slurm):
    definition = VALUE | {"command": RIPPLE, "goal": "best", "repetitions": 2, "variants": [
        {"name": "a", "parameters": {"level": 150}}, {"name": "b", "parameters": {"level": 100}, "slurm": {"partition": "other"}}]}
    assert "contest-apart" in codes(slurm.complete(definition))
    assert counts(slurm) == {"a": 3, "b": 5}


def test_against_interleaves_the_baselines_frozen_program(local):
    definition = VALUE | {"command": "./app {{repetition}}", "freeze": True, "repetitions": 2}
    local.script("app", "echo value $((1000 + $1))")
    local.complete(definition)
    local.script("app", "echo value $((1200 + $1))")
    new, old = local.complete(definition, "--against", 1)["configurations"]
    assert (old["name"], new["reference"]) == ("baseline", "baseline")
    assert (old["metrics"]["value"]["median"], new["metrics"]["value"]["median"]) == (1004, 1204)
    assert len(local.jobs()) == 1
    local.ctl("compare", "last", "--fail-on-regression", status=4)
    for arguments in ["last"], [1, 2]:
        (pair,) = local.json("compare", *arguments)["comparisons"]
        assert (pair["new"]["name"], [each["what"] for each in pair["differences"]]) == ("default", ["program hash"])
    assert [entry["name"] for entry in local.json("history")["configurations"]] == ["default"]
    assert local.plan(definition, "--against", 1)["estimate"]["configurations"] == 2


def test_against_runs_each_side_as_it_was_built(slurm):
    def campaign(level, sizes, *arguments):
        slurm.script("source", f"echo value $(({level} + $1))")
        return slurm.complete(VALUE | {"build": f"cp {slurm.home}/source {{{{build_dir}}}}/app", "repetitions": 1,
                                            "command": "{{build_dir}}/app {{repetition}} {{x}}", "parameters": {"x": sizes}}, *arguments)

    campaign(1200, [1, 2])
    results = campaign(1000, [2, 3], "--against", 1)
    assert {entry["name"]: entry["metrics"]["value"]["min"] for entry in results["configurations"]} == {
        "x=2": 1001, "x=3": 1001, "baseline,x=2": 1201}
    assert codes(results) == ["no-baseline", "baseline-left-out"] and results["comparison"]["counts"]["faster"] == 1
    reply = slurm.json("compare", "--fail-on-regression", status=4)
    assert [(pair["base"]["name"], pair["verdict"]) for pair in reply["comparisons"]] == [("baseline,x=2", "faster"), ("x=1", "missing")]
    slurm.ctl("compare", "last:x=2", "--fail-on-regression")
    assert len({run["job"] for run in slurm.runs()}) == 1


def test_against_refuses_a_baseline_whose_program_is_gone(local):
    definition = {"command": "./app", "freeze": False, "repetitions": 1}
    local.script("app", "true")
    local.complete(definition)
    assert local.plan(definition, "--against", 1)["runnable"]
    local.script("app", "true again")
    assert "no copy of it is kept" in local.ctl("submit", local.write(definition), "--against", 1, status=2).stderr
    assert "no campaign 9" in local.ctl("run", "--against", 9, "--", "true", status=2).stderr
    other = local.write(definition | {"parameters": {"threads": 1}})
    assert "no configuration" in local.ctl("submit", other, "--against", 1, status=2).stderr


@pytest.mark.parametrize("slow", [["n2"], []])
def test_a_spread_uses_other_nodes_and_names_a_slow_one(slurm, slow):
    noise = "$(({{repetition}} * 7 % 19))"
    results = slurm.complete(VALUE | {"repetitions": 15, "slurm": {"spread": 5}, "command":
                                      f"[ $SLURMD_NODENAME = '{''.join(slow)}' ] && level=1100 || level=1000; echo value $((level + {noise}))"})
    assert [each["node"] for each in results["slow_nodes"]] == slow
    assert ("node n2 is slow" in slurm.ctl("results").stdout) == bool(slow)
    assert "15 runs in at least 5 jobs" in slurm.ctl("submit", "campaign.yaml", "--dry-run").stdout
    jobs = slurm.jobs()
    assert Counter(run["job"] for run in slurm.runs()) == dict.fromkeys(range(1, 6), 3)
    assert len({job["nodes"][0] for job in jobs[:4]}) == 4
    assert results["configurations"][0]["scope"] == "several-allocations"
    assert [job["request"]["time"] for job in jobs[:2]] == [3600, 180]


@pytest.mark.slow
def test_a_spread_stops_at_its_precision_between_jobs(slurm):
    slurm.complete(VALUE | {"command": "echo value 1000.0", "slurm": {"spread": 3}})
    assert (len(slurm.jobs()), len(slurm.runs())) == (3, 9)


@pytest.mark.slow
def test_later_jobs_avoid_a_slow_node_on_request(own_sandbox, start_daemon):
    daemon = start_daemon(own_sandbox(nodes=2))
    daemon.complete(VALUE | {"command": "[ $SLURMD_NODENAME = n1 ] && level=1100 || level=1000; echo value $((level + {{repetition}}))",
                             "repetitions": 20, "slurm": {"spread": 4, "avoid_slow_nodes": True}})
    assert [job["nodes"] for job in daemon.jobs()][2:] == [["n2"], ["n2"]]


@pytest.mark.slow
def test_a_spread_does_not_wait_for_a_drained_node(own_sandbox, start_daemon):
    cluster = own_sandbox(nodes=2)
    cluster.run("scontrol", "update", "nodename=n2", "state=drain", "reason=test")
    daemon = start_daemon(cluster)
    daemon.complete({"command": "true", "repetitions": 6, "slurm": {"spread": 2}})
    assert [job["nodes"] for job in daemon.jobs()] == [["n1"], ["n1"]]


def test_a_packed_series_shares_its_largest_allocation(slurm):
    definition = {"command": "true", "repetitions": 2, "parameters": {"nodes": [1, 2, 4]}, "slurm": {"pack": "series"}}
    [warning] = slurm.plan(definition)["warnings"]
    assert "2.3 times the core-hours" in warning["message"]
    results = slurm.complete(definition)
    assert [job["request"]["nodes"] for job in slurm.jobs()] == [4]
    assert {run["configuration"]: len(run["nodes"]) for run in slurm.runs()} == {"nodes=1": 1, "nodes=2": 2, "nodes=4": 4}
    assert not any("across-allocations" in codes(entry) for entry in results["configurations"])


def core_hours_by_slurm(sandbox, jobs):
    total = 0
    for job in jobs:
        record = dict(word.split("=", 1) for word in sandbox.run("scontrol", "-o", "show", "job", job["scheduler_id"]).split() if "=" in word)
        seconds = (datetime.fromisoformat(record["EndTime"]) - datetime.fromisoformat(record["StartTime"])).total_seconds()
        total += seconds * int(record["NumCPUs"]) / 3600
    return total


@pytest.mark.parametrize("nodes, runs", [([1], 40), pytest.param([1, 2], 120, marks=pytest.mark.slow)])
def test_half_the_budget_is_kept_by_slurms_own_record(slurm, sandbox, nodes, runs):
    budget = sum(nodes) * 16 * runs * 0.5 / 3600 / 2
    results = slurm.complete({"command": "sleep 0.5", "repetitions": runs, "budget": {"core_hours": budget}, "parameters": {"nodes": nodes}})
    spent = core_hours_by_slurm(sandbox, slurm.jobs())
    print(f"budget {budget:.4f}, Slurm's record {spent:.4f} core-hours")
    assert 0 < spent <= budget
    assert "ran out" in slurm.status()["reason"]
    for entry in results["configurations"]:
        assert 0 < entry["runs"]["ok"] < runs and "budget" in codes(entry) and entry["starved"]
    assert "The budget ran out" in results["finding"]


def test_a_raised_budget_reopens_what_it_ended(local):
    local.ctl("submit", local.write({"command": "true", "repetitions": 3, "budget": 0.0001}), "--wait", status=1)
    assert "extend --core-hours" in local.status()["configurations"][0]["error"]
    local.ctl("extend", 1, "--core-hours", 0.00001, status=5)
    local.ctl("extend", 1, "--core-hours", 1, "--wait")
    status = local.status()
    assert (status["state"], status["reason"], status["progress"]["done"]) == ("done", None, 3)
    assert 0 < status["core_hours"]["used"] == status["core_hours"]["expected"] < status["core_hours"]["budget"] == 1


def test_a_dry_run_estimates_from_earlier_campaigns(local):
    definition = {"command": "sleep 0.05", "repetitions": 2}
    assert local.plan(definition)["estimate"] is None
    assert "cannot be estimated" in local.ctl("submit", "campaign.yaml", "--dry-run").stdout
    local.complete(definition)
    estimate = local.plan(definition)["estimate"]
    assert estimate["core_hours"] >= 0.1 / 3600 and estimate["campaign"] == 1
    larger = local.plan(definition | {"repetitions": 200, "budget": estimate["core_hours"]})
    assert larger["estimate"]["core_hours"] == pytest.approx(100 * estimate["core_hours"])
    assert codes(larger) == ["small-budget"]


def test_notify_gets_the_summary_once_for_each_end(local):
    notices = local.home / "notices"
    local.complete({"command": "true", "repetitions": 2, "notify": 'cat > summary; echo "$CAMPAIGN_ID $CAMPAIGN_STATE" >> notices'})
    wait_until(lambda: lines(notices))
    assert (local.home / "summary").read_text() == local.ctl("results", 1).stdout
    local.ctl("tag", 1, "seen")
    local.ctl("extend", 1, "--by", 1, "--wait")
    wait_until(lambda: len(lines(notices)) == 2)
    local.ctl("submit", local.write({"command": "false", "notify": "echo $CAMPAIGN_STATE >> notices; echo no mail >&2; exit 3"}), "--wait", status=1)
    [warning] = wait_until(lambda: local.status(2)["warnings"])
    assert "exit status 3: no mail" in warning["message"]
    assert lines(notices) == ["1 done", "1 done", "failed"]


@pytest.mark.parametrize("keys, words", [
    ({"goal": "compare"}, "nothing to compare"),
    ({"goal": "best", "slurm": {"spread": 2}}, "one allocation"),
    ({"repetitions": 5, "slurm": {"spread": 3}}, "at least 6"),
    ({"budget": 0}, "above 0"),
])
def test_what_cannot_be_steered_is_refused(slurm, keys, words):
    assert words in slurm.ctl("submit", slurm.write({"command": "true"} | keys), status=2).stderr


@pytest.mark.parametrize("goal", ["compare", "best"])
def test_the_most_runs_of_a_goal_are_those_of_all_its_stages(local, goal):
    definition = {"command": "sleep 600", "variants": [{"name": "a"}, {"name": "b"}], "goal": goal}
    most = local.plan(definition)["runs"]["max"]
    progress = local.json("submit", local.write(definition))["progress"]
    local.ctl("cancel", "last")
    assert progress["expected"] < progress["max"] == most
