"""No regression passes `compare --fail-on-regression`. The programs print their figures, so nothing is timed."""

import csv
import io
import json
import sqlite3
from contextlib import closing

import pytest
import yaml

METRIC = {"name": "g", "metrics": {"t": r"t (\S+)"}, "primary": "t"}
RIPPLE = "0$(({{repetition}} * 5 % 9))"  # two decimals that differ from run to run


def gate(daemon, *sides, status):
    return daemon.json("compare", *sides, "--fail-on-regression", status=status)


def verdicts(reply):
    return [pair["verdict"] for pair in reply["comparisons"]]


def changes(daemon):
    return [[point["change"] for point in entry["points"]] for entry in daemon.json("history", "g")["configurations"]]


def codes(owner):
    return [warning["code"] for warning in owner["warnings"]]


def at_level(level, **keys):
    return METRIC | {"command": f"echo t {level}.{RIPPLE}", "repetitions": 7} | keys


def edit_database(daemon, statement):
    daemon.stop()
    with closing(sqlite3.connect(daemon.state / "campaignd.db")) as connection, connection:
        connection.execute(statement)
    daemon.start()


def exported(daemon, *options):
    return daemon.ctl("export", *options).stdout


def rows(daemon, *options):
    return list(csv.DictReader(io.StringIO(exported(daemon, "--metric", "t", *options))))


def test_ninety_configurations_that_are_all_twice_as_slow(local):
    sweep = {"parameters": {"a": list(range(90))}}
    local.complete(at_level(10, **sweep))
    local.complete(at_level(20, **sweep))
    assert verdicts(gate(local, "g@previous", "g", status=4)) == ["slower"] * 90
    assert changes(local) == [[None, "slower"]] * 90


def test_one_doubling_among_many_duels_is_settled_at_seven_runs(local):
    sweep = {"parameters": {"a": list(range(30))}}
    local.complete(at_level(10, **sweep))
    local.complete(at_level("$(({{a}} == 3 ? 20 : 10))", **sweep), "--against", 1)
    reply = gate(local, "last", status=4)
    assert verdicts(reply) == ["same"] * 3 + ["slower"] + ["same"] * 26
    assert {pair["new"]["n"] for pair in reply["comparisons"]} == {7}


@pytest.mark.parametrize("runs", [1, 3])
def test_a_doubling_fails_the_gate_with_few_runs(local, runs):
    for level in 100, 200, 210:
        local.complete(at_level(level, repetitions=runs))
    (pair,) = gate(local, 1, 2, status=4)["comparisons"]
    assert pair["verdict"] == "slower" and "so few runs" in pair["reason"] and pair["ratio"]["low"] is None
    assert verdicts(gate(local, 2, 3, status=0)) == ["undecided"]
    assert changes(local) == [[None, "slower", None]]


@pytest.mark.parametrize("better, rise, fall", [("lower", "slower", "faster"), ("higher", "faster", "slower")])
def test_a_rise_from_zero_and_a_fall_to_it(local, better, rise, fall):
    def count(value, *options):
        local.complete(METRIC | {"command": "echo t $COUNT", "environment": {"COUNT": value}, "repetitions": 7,
                                 "metrics": {"t": {"pattern": r"t (\S+)", "better": better}}}, *options)

    for value in 0, 5, 0, 0, -5:
        count(value)
    assert changes(local) == [[None, rise, fall, None, fall]]
    count(5, "--against", 1)
    count(0, "--against", 2)
    count(0, "--against", 1)
    for sides, verdict, difference in [((1, 2), rise, 5), ((2, 3), fall, -5), ((3, 4), "same", 0), ((4, 5), fall, -5),
                                       ((6,), rise, 5), ((7,), fall, -5), ((8,), "same", 0)]:
        reply = gate(local, *sides, status=4 * (verdict == "slower"))
        (pair,) = reply["comparisons"]
        assert (pair["verdict"], pair["ratio"], pair["new"]["n"]) == (verdict, None, 7)
        assert pair["difference"] == {"value": difference, "low": difference, "high": difference}
        assert "coarse-metric" not in codes(reply)
    text = local.ctl("compare", 1, 2).stdout
    assert "+5.00 [5.00, 5.00]" in text and f"is 5 {'worse' if rise == 'slower' else 'better'} than" in text


def test_two_runs_in_three_crash_or_hang(local):
    definition = METRIC | {"command": "./app {{x}}", "parameters": {"x": [1, 2]}, "timeout": "300ms"}
    local.script("app", "echo t 10.00")
    local.complete(definition | {"timeout": "1m"})
    local.script("app", "if (($1 == 1)); then echo >> n\n"
                        "case $(($(wc -l < n) % 3)) in 1) kill -SEGV $$;; 2) sleep 9;; esac; fi; echo t 10.00")
    local.complete(definition)
    failed = local.status()["configurations"][0]["runs"]["failed"]
    assert failed >= 14 and {run["outcome"] for run in local.runs()} == {"ok", "failed", "timeout"}

    pair = gate(local, "g@previous", "g", status=4)["comparisons"][0]
    assert (pair["verdict"], pair["base"]["failed"], pair["new"]["failed"]) == ("failing", 0, failed)
    assert f"{failed} of its {failed + 7} runs failed or timed out" in local.ctl("compare", 1, 2).stdout
    assert changes(local)[0] == [None, "failing"]
    assert "x=1 failed more often in campaign 2" in local.ctl("history", "g").stdout
    gate(local, "2:x=1", "1:x=1", status=0)

    assert rows(local)[0]["failed_runs"] == str(failed)
    assert "failed-runs" in rows(local, "2:x=1", "--runs")[0]["configuration_warnings"]
    assert f"| 7 ({failed} failed) |" in exported(local, "--format", "markdown")
    assert local.json("export")["configurations"][0]["runs"]["failed"] == failed
    assert "failed-runs" in codes(local.json("export", "--runs"))
    samples = [json.loads(line) for line in exported(local, "--format", "extrap").splitlines()]
    assert {sample["failed_runs"] for sample in samples if sample["params"] == {"x": 1}} == {failed}
    assert f"# Warning (failed-runs): x=1: {failed} runs failed" in exported(local, "--format", "yaml")


def test_failures_are_held_against_those_of_the_base(local):
    for campaign, every in enumerate([8, 7, 1, 1]):
        fails_once = f"(({{{{repetition}}}} % {every} == 0)) && mkdir tried-{campaign}-{{{{repetition}}}} && exit 1"
        local.complete(at_level(10, command=f"{fails_once}; echo t 10.{RIPPLE}"))
    local.complete(at_level(10, command="false"), status=1)
    (once,) = gate(local, 1, 2, status=4)["comparisons"]
    assert once["verdict"] == "failing" and "1 of its 8 runs failed" in once["reason"]
    assert verdicts(gate(local, 1, 3, status=4)) == ["failing"]
    assert verdicts(gate(local, 3, 4, "--strict", status=0)) == ["same"]
    assert verdicts(gate(local, 4, 5, status=4)) == ["missing"]
    history = local.json("history", "g")["configurations"][0]["points"]
    assert [point["failed"] for point in history] == [0, 1, 7, 7, 3]
    assert (history[3]["change"], history[4]["change"], codes(history[4])) == (None, "failing", ["given-up"])


def test_failures_on_a_dying_node_are_not_the_programs(local):
    local.complete(at_level(10))
    local.complete(at_level(10, command=f"echo >> n; (($(wc -l < n) > 6)) && echo t 10.{RIPPLE}"), status=1)
    local.ctl("retry", 2, "--wait", status=1)
    local.ctl("retry", 2, "--wait")
    assert verdicts(gate(local, 1, 2, status=4)) == ["failing"]
    edit_database(local, "UPDATE jobs SET state = 'failed' WHERE campaign_id = 2 AND id < 3")
    (pair,) = gate(local, 1, 2, status=0)["comparisons"]
    assert (pair["verdict"], pair["new"]["failed"]) == ("same", 6)


def test_warnings_go_wherever_their_figure_does(local):
    sweep = {"parameters": {"x": [1, 2]}, "repetitions": 16}
    local.complete(at_level(100, **sweep))
    local.complete(at_level("$((100 + ({{x}} - 1) * {{repetition}}))", **sweep))
    edit_database(local, "INSERT INTO warnings VALUES (2, -1, 'program-changed', 'app changed during this campaign'),"
                         " (2, -1, 'fingerprint-changed', 'input changed'), (2, -1, 'notify-failed', 'no mail')")
    changed = ["program-changed", "fingerprint-changed"]

    reply = local.json("compare", 1, 2)
    assert codes(reply)[:2] == changed and [codes(pair["new"]) for pair in reply["comparisons"]] == [[], ["drift"]]
    history = local.json("history", "g")
    assert [codes(campaign) for campaign in history["campaigns"]] == [[], changed]
    assert [codes(point) for point in history["configurations"][1]["points"]] == [[], ["drift"]]
    for text in local.ctl("compare", 1, 2).stdout, local.ctl("history", "g").stdout:
        assert "campaign 2: app changed during this campaign" in text and "its runs get worse" in text
        assert "no mail" not in text

    for options in [[], ["--runs"]]:
        for form in "csv", "json", "markdown", "extrap":
            text = exported(local, "--format", form, *options)
            assert all(code in text for code in ["drift", *changed]) and "notify-failed" not in text, form
    assert [row["warnings"].split() for row in rows(local)] == [changed, ["drift", *changed]]
    text = exported(local, "--format", "yaml")
    assert all(f"# Warning ({code})" in text for code in ["drift", *changed]) and yaml.safe_load(text)["name"] == "g"


def move_to_hosts_of_their_own(daemon):
    edit_database(daemon, "UPDATE jobs SET start_event = json_set(start_event, '$.host', 'host' || campaign_id)")


def test_other_hosts_are_other_allocations(local):
    for level in 1000, 1040, 1200:
        local.complete(at_level(level))
    assert verdicts(gate(local, 1, 2, status=4)) == ["slower"]
    move_to_hosts_of_their_own(local)
    reply = gate(local, 1, 2, status=0)
    (pair,) = reply["comparisons"]
    assert (pair["verdict"], pair["offset"]) == ("undecided", {"value": 0.02, "source": "assumed"})
    assert pair["ratio"]["low"] < 1 and "assume at least 2%" in local.ctl("compare", 1, 2).stdout
    assert verdicts(gate(local, 2, 3, status=4)) == ["slower"]
    assert changes(local) == [[None, None, "slower"]]


def test_earlier_campaigns_tell_what_allocations_differ_by(local):
    for level in 2000, 2008, 1996, 1002, 1000, 1004, 998, 1003, 1001, 1040:
        local.complete(at_level(level))
    move_to_hosts_of_their_own(local)
    reply = gate(local, "g@previous", "g", status=4)
    (pair,) = reply["comparisons"]
    assert pair["offset"] == {"value": pytest.approx(0.003, abs=0.001), "source": "measured"} and not codes(reply)
    assert changes(local) == [[None] * 3 + ["faster"] + [None] * 5 + ["slower"]]


def test_a_stored_baseline_under_slurm_is_in_other_allocations(slurm):
    for level in 1000, 1040:
        slurm.complete(at_level(level))
    (pair,) = gate(slurm, 1, 2, status=0)["comparisons"]
    assert (pair["verdict"], pair["reason"]) == ("undecided", "allocations alone can differ by as much")


def test_spread_sides_measure_their_allocations_and_name_a_slow_node(slurm):
    slurm.complete(at_level(1000))
    level = "$([ $SLURMD_NODENAME = n2 ] && echo 2200 || echo 2000)"
    slurm.complete(at_level(level, repetitions=15, slurm={"spread": 5}))
    reply = gate(slurm, 1, 2, status=4)
    (pair,) = reply["comparisons"]
    assert (pair["verdict"], pair["offset"]["source"], codes(reply)) == ("slower", "measured", ["slow-node"])
    assert pair["offset"]["value"] == pytest.approx(0.047, abs=0.006)
    assert rows(slurm)[0]["warnings"].endswith("slow-node")


def test_a_baseline_that_is_not_reproduced_fails_the_gate(local):
    """The submitter's environment is something that no copy holds, and that both sides get."""
    for level, options in ("100", []), ("104", ["--against", 1]), ("200", ["--against", 1]):
        local.complete(at_level("$LEVEL"), *options, env={"LEVEL": level})

    def check():
        assert verdicts(gate(local, 2, status=0)) == ["same"]
        reply = gate(local, 3, status=4)
        assert verdicts(reply) == ["not-reproduced"] and not codes(reply)
        assert "baseline was not reproduced: its t was 100 in campaign 1, and is now 200" in reply["finding"]
        assert "its t was 100" in gate(local, 3, "--metric", "max_rss", status=4)["finding"]
        assert "not-reproduced" in local.ctl("results", 3).stdout

    check()
    local.request("DELETE", "/v1/campaigns/1")
    assert local.request("GET", "/v1/campaigns/1")[0] == 404
    check()


def test_a_baseline_that_fails_now_fails_the_gate(local):
    local.complete(at_level("${LEVEL:?}"), env={"LEVEL": "100"})
    local.complete(at_level(100), "--against", 1, status=1)
    reply = gate(local, 2, status=4)
    assert verdicts(reply) == ["not-reproduced"] and "the baseline was not reproduced" in reply["finding"]
