"""Numbers are read whole and in the metric's unit, and are compared only with those that were read alike."""

import contextlib
import json
import sqlite3

import pytest

DURATIONS = {"0m1.234s": 1.234, "1m51.126s": 111.126, "1m 3.00s": 63, "1:23.45": 83.45, "0:00:02": 2, "1h32m": 5520}

# Each line of output, its pattern, and the value or a part of the refusal.
LINES = [
    ("time 12ms", r"time ([0-9.]+)", 0.012), ("time 1.2s", r"time ([0-9.]+)", 1.2), ("time 1.2s", r"time (\S+)", 1.2),
    ("time 1:05.32", r"time ([0-9.]+)", 65.32), ("time 1:05.32 elapsed", r"([0-9.]+) elapsed", 65.32),
    ("real 1m5.320s", r"([0-9.]+)s", 65.32), ("real 1m5.320s", r"real ([0-9.]+)", 65.32),
    ("real 1m51.126s", r"real (\d+)m([0-9.]+)s", 111.126), ("Total wall time: 0:01:05", r"time: ([0-9.]+)", 65),
    ("n 1,234", r"n ([0-9.]+)", "ambiguous"), ("n 1,5", r"n ([0-9.]+)", "ambiguous"),
    ("n 1 234 567", r"n ([0-9.]+)", "ambiguous"), ("n 1'234", r"n ([0-9.]+)", 1234), ("n 1_000", r"n ([0-9.]+)", 1000),
    ("n 1\u202f234", r"n ([0-9.]+)", 1234), ("n 1,234.5, ok", r"n ([0-9.]+),", 1234.5),
    ("n 1,234.5, ok", r"([0-9.]+), ok", 1234.5), ("n 1,5, ok", r"([0-9.]+), ok", "ambiguous"),
    ("n 1,234, ok", r"n ([^,]+)", "ambiguous"), ("rate 1,234.5, ok", r"rate (\S+), ok", 1234.5),
    ("n 1.5k", r"n ([0-9.]+)", 1500), ("n 0x1F", r"n ([0-9.]+)", 31), ("d -3.5 s", r"([0-9.]+) s", -3.5),
    ("n 1.234", r"n (\S+)", 1.234), ("n 1.234.567", r"n (\S+)", "not a number"), ("t 1\nt 2\nt 3", r"t (\S+)", 3),
    ("t 5.0\nt ****", r"t ([0-9.]+)", "not a number"), ("t 5.0\nt NaN", r"t ([0-9.]+)", "not a number"),
    ("t 0.0", r"t (\S+)", 0), ("t -1", r"t (\S+)", -1), ("Time \033[1;32m2.50\033[0m s", r"Time \D*([0-9.]+)", 2.5),
]


def echoing(text, pattern=r"t (\S+)", repetitions=7, **metric):
    return {"name": "e", "command": ["echo", text], "repetitions": repetitions, "primary": "t",
            "metrics": {"t": {"pattern": pattern} | metric}}


def over_threads(line, texts, pattern=r"t (\S+)", **metric):
    return echoing(line, pattern, 2, **metric) | {
        "parameters": {"threads": [1, 2], "text": texts}, "zip": [["threads", "text"]], "oversubscribe": True}


def medians(local):
    return [entry["metrics"]["t"]["median"] for entry in local.results()["configurations"]]


def pair(local, base=1, new=2):
    return local.get(f"/v1/campaigns/{new}/comparison?base={base}")["comparisons"][0]


def last_point(local):
    return local.json("history", "e")["configurations"][0]["points"][-1]


@pytest.mark.parametrize("pattern", ["took ([0-9.]+)", "took (.+) in all"])
def test_durations_become_seconds(local, pattern):
    local.complete(echoing("took {{text}} in all", pattern, 1, unit="s") | {"parameters": {"text": list(DURATIONS)}})
    assert medians(local) == list(DURATIONS.values())


def test_each_line_gives_its_value(local):
    lines = {f"v{i}": line for i, line in enumerate(LINES) if not isinstance(line[2], str)}
    local.complete({"repetitions": 1, "variants": [{"name": name, "command": ["echo", text], "metrics": {"t": pattern}}
                                                   for name, (text, pattern, _) in lines.items()]})
    assert {run["configuration"]: run["metrics"]["t"] for run in local.runs()} == {
        name: value for name, (_, _, value) in lines.items()}


def test_each_other_line_fails_its_run_and_says_why(local):
    for text, pattern, cause in LINES:
        if isinstance(cause, str):
            local.submit(echoing(text, pattern, 1), "--wait", status=1)
            error = local.runs()[0]["error"]
            assert error.startswith("metric t: '") and cause in error, text


@pytest.mark.parametrize("line, texts, pattern, speedup", [
    ("SOLVER total {{text}} WALL", ["1m15.00s", "40.00s"], r"([0-9.]+)s WALL", 1.875),
    ("elapsed {{text}}", ["1.50 s", "800 ms"], r"elapsed (\S+) (s|ms)", 1.875),
    ("time {{text}}", ["1.800 s", "900.0 ms"], r"time (\S+)", 2),
])
def test_a_spelling_that_changes_with_the_size_keeps_the_speed_up(local, line, texts, pattern, speedup):
    local.complete(over_threads(line, texts, pattern, unit="s"))
    assert local.results()["configurations"][1]["speedup"]["value"] == pytest.approx(speedup)


@pytest.mark.parametrize("scaling, second, metric, efficiency", [
    ("strong", "200.0", {"unit": "GFLOP/s"}, 1),
    ("weak", "200.0", {"unit": "GFLOP/s"}, 1),
    ("weak", "100.0", {"unit": "ns/day"}, 1),
    ("weak", "100.0", {"unit": "GFLOP/s", "total": False}, 1),
    ("weak", "100.0", {"unit": "GFLOP/s", "better": "higher"}, 1),
    ("weak", "200.0", {"unit": "GFLOP/s", "better": "higher"}, None),
    ("strong", "100.0", {"unit": "GFLOP/s/core"}, None),
    ("strong", "50.0", {"unit": "s/step"}, 1),
])
def test_ideal_scaling_of_a_rate_reads_as_ideal_or_is_withheld(local, scaling, second, metric, efficiency):
    local.complete(over_threads("t {{text}}", ["100.0", second], **metric) | {"scaling": scaling})
    entry = local.results()["configurations"][1]
    assert (entry["efficiency"] or {}).get("value") == efficiency
    assert ("unknown-total" in [warning["code"] for warning in entry["warnings"]]) == (efficiency is None)


@pytest.mark.parametrize("definition, message", [
    (echoing("t 1", r"(real|user) (\S+)"), r"metrics.t.pattern: the group (\S+) would not be used"),
    (echoing("t 1", unit="widgets/s") | {"scaling": "weak"}, "say total: true"),
])
def test_what_would_mislead_is_refused_at_submission(local, definition, message):
    assert message in local.ctl("submit", local.write(definition), status=2).stderr
    assert not local.get("/v1/campaigns")["campaigns"]


def test_another_unit_is_converted_or_refused(local):
    local.complete(echoing("t 1.200", unit="s"))
    local.complete(echoing("t 1200", unit="ms"))
    assert (pair(local)["base"]["median"], pair(local)["verdict"]) == (1200, "same")
    assert (last_point(local)["ratio"]["value"], last_point(local)["change"]) == (1, None)
    said = local.ctl("submit", local.write(echoing("t 1200", unit="ms")), "--against", "1", status=2)
    assert "another unit" in said.stderr
    local.complete(echoing("t 1200", unit="J"))
    assert "reread 2" in local.ctl("compare", "2", "3", status=2).stderr
    assert "reread 2" in local.ctl("history", "e").stdout


def test_another_pattern_gives_no_verdict_until_both_have_it(local):
    local.complete(echoing("a 2.000 b 1.000", r"a (\S+)", unit="s"))
    later = echoing("a 2.000 b 1.000", r"b (\S+)", unit="s")
    local.complete(later)
    assert (pair(local)["verdict"], pair(local)["ratio"]) == ("incomparable", None)
    assert "reread 1" in pair(local)["remedy"] and "reread 1" in last_point(local)["remedy"]
    assert last_point(local)["change"] is None
    assert "reread 1" in local.ctl("submit", local.write(later), "--against", "1", status=2).stderr
    local.ctl("reread", "1", local.write(later))
    assert pair(local)["verdict"] == "same"


def as_release_1_read_it(local, value):
    local.stop()
    with contextlib.closing(sqlite3.connect(local.state / "campaignd.db")) as database:
        database.executescript(f"UPDATE samples SET converted = NULL, value = {value} WHERE metric = 't'")
    local.start()


def test_values_of_release_1_are_not_mixed_with_converted_ones(local):
    local.complete(echoing("t 12.00ms", r"t ([0-9.]+)", unit="s"))
    as_release_1_read_it(local, 12)
    local.complete(echoing("t 12.00ms", r"t ([0-9.]+)", unit="s"))
    assert pair(local)["verdict"] == pair(local, 2, 1)["verdict"] == "incomparable"
    assert pair(local)["remedy"] == "campaignctl reread 1" and last_point(local)["change"] is None
    local.ctl("extend", "1", "--by", "2", "--wait")
    entry = local.results(1)["configurations"][0]
    assert (entry["metrics"]["t"]["n"], entry["metrics"]["t"]["median"]) == (2, 0.012)
    assert "campaignctl reread 1" in " ".join(local.ctl("results", "1").stdout.split())
    local.ctl("reread", "1")
    assert local.results(1)["configurations"][0]["metrics"]["t"]["n"] == 9
    assert pair(local)["verdict"] == "same"


def test_values_of_release_1_count_beside_those_that_need_no_conversion(local):
    local.complete(echoing("t 12.00 s", unit="s"))
    as_release_1_read_it(local, 12)
    local.complete(echoing("t 12.00 s", unit="s"))
    local.ctl("extend", "1", "--by", "2", "--wait")
    assert (pair(local)["base"]["n"], pair(local)["verdict"]) == (9, "same")


def copying(pattern, **metric):
    return echoing("copy {{n}} GB/s", pattern, **metric) | {"parameters": {"n": [10, 20]}}


def test_the_unit_that_a_pattern_spells_gives_the_direction(local):
    local.complete(copying(r"copy (\S+) GB/s"))
    traits = local.results()["metrics"]["t"]
    assert (traits["unit"], traits["better"], medians(local)) == ("GB/s", "higher", [10, 20])


def test_a_campaign_that_was_stored_without_the_spelt_unit_still_compares(local):
    local.complete(echoing("t 10.00 GB/s", r"t (\S+) GB/s", better="lower"))
    local.stop()
    with contextlib.closing(sqlite3.connect(local.state / "campaignd.db")) as database:
        settings = json.loads(database.execute("SELECT settings FROM campaigns").fetchone()[0])
        settings["metrics"]["t"].update(unit=None, unit_implied=False)
        database.execute("UPDATE campaigns SET settings = ?", [json.dumps(settings)])
        database.commit()
    local.start()
    local.complete(echoing("t 20.00 GB/s", r"t (\S+) GB/s"))
    assert (pair(local)["base"]["median"], pair(local)["verdict"]) == (10, "faster")
    assert last_point(local)["change"] == "faster"


@pytest.mark.parametrize("remedy, values", [("unit=GB/s", [10, 20]), ("better=higher", [10, 20])])
def test_a_primary_rate_that_only_the_output_shows_needs_a_direction(local, remedy, values):
    local.submit(copying(r"copy (\S+)"), "--wait", status=1)
    assert ["shows a rate" in run["error"] for run in local.runs()] == [True]
    local.ctl("reread", "1", "--set", f"metrics.t.{remedy}")
    local.ctl("retry", "1", "--wait")
    assert (local.results()["metrics"]["t"]["better"], medians(local)) == ("higher", values)


def test_any_other_such_rate_earns_a_warning(local):
    local.complete(copying(r"copy (\S+)") | {"primary": "time"})
    assert "shows a rate" in " ".join(local.ctl("results", "1").stdout.split())
    local.ctl("reread", "1", "--set", "metrics.t.unit=GB/s")
    assert "shows a rate" not in " ".join(local.ctl("results", "1").stdout.split())


def test_variants_that_spell_different_units_need_one(local):
    variants = [{"name": unit, "metrics": {"t": rf"t (\S+) {unit}"}} for unit in ("s", "ms")]
    said = local.ctl("submit", local.write({"command": "true", "variants": variants}), status=2)
    assert "give it one `unit`" in said.stderr


def unit_of(local, campaign=1, metric="t"):
    return local.results(campaign)["metrics"][metric]["unit"]


@pytest.mark.parametrize("text, unit, shown", [("1.50ms", "s", "1.50 ms"), ("1.50 ms", "ms", "1.50 ms"),
                                               ("12.5 GB/s", "GB/s", "12.5 GB/s"), ("4216 kB", "kB", "4216 kB")])
def test_a_metric_without_a_unit_takes_the_unit_of_its_runs(local, text, unit, shown):
    definition = echoing(f"t {text}", better="lower")
    local.complete(definition)
    assert unit_of(local) == unit and shown in local.ctl("results", "1").stdout
    local.ctl("reread", "1")
    assert unit_of(local) == unit
    local.ctl("prune", "1")
    local.ctl("reread", "1", "--set", "primary=time")
    assert unit_of(local) == unit
    (local.home / "old.log").write_text(f"t {text}\n")
    assert local.plan(definition, "--sample", "old.log")["sample"][0]["metrics"][0]["unit"] == unit


def test_runs_that_disagree_in_dimension_give_no_unit(local):
    local.complete(echoing("t {{text}}", repetitions=2) | {"parameters": {"text": ["1 ms", "2 kB"]}})
    assert (unit_of(local), medians(local)) == (None, [1, 2])


def test_a_run_of_another_dimension_does_not_end_the_conversion(local):
    local.complete(echoing("t {{text}}", repetitions=1) | {"parameters": {"text": ["2 kB", "800 ms"]}})
    local.ctl("extend", "1", "--set", "text=[1.5 s]", "--wait")
    assert (unit_of(local), medians(local)) == (None, [2, 800, 1500])


@pytest.mark.parametrize("texts", [["800.0 ms"], ["800.0 ms", "2.000 kB"]])
def test_a_later_job_takes_up_earlier_runs_in_their_unit(local, texts):
    local.complete(echoing("t {{text}}", repetitions=3) | {"parameters": {"text": texts}})
    local.ctl("extend", "1", "--precision", "2%", "--wait")
    assert [entry["runs"]["ok"] for entry in local.results()["configurations"]] == [7] * len(texts)


def test_campaigns_of_several_dimensions_compare_only_if_each_is_in_the_same_unit(local):
    for later in ["1.500 s", "800.0 ms"], ["1.500 s", "800.0 ms"], ["800.0 ms", "1.500 s"]:
        local.complete(echoing("t {{text}}") | {"parameters": {"text": ["2 kB"]}})
        for text in later:
            local.ctl("extend", "last", "--set", f"text=[{text}]", "--wait")
    local.ctl("compare", "1", "2", "--fail-on-regression")
    assert "different units" in local.ctl("compare", "1", "3", status=2).stderr


def test_a_value_whose_text_was_not_kept_keeps_its_unit_through_a_reread(local):
    write = "case {{text}} in *ms) head -c 17M /dev/zero | tr '\\0' '\\n';; esac > r.txt; echo t {{text}} >> r.txt"
    local.complete({"command": write, "parameters": {"text": ["800.5 ms"]}, "repetitions": 1, "primary": "t",
                    "metrics": {"t": {"pattern": r"t (\S+)", "from": "r.txt"}}})
    local.ctl("extend", "1", "--set", "text=[1.500 s]", "--wait")
    assert "was not kept" in local.ctl("reread", "1", "--set", "primary=time").stdout
    assert (unit_of(local), medians(local)) == ("ms", [800.5, 1500])


def test_a_number_without_a_unit_stays_as_printed_and_later_ones_follow_it(local):
    local.complete(echoing("t {{text}}") | {"parameters": {"text": ["800.5 ms"]}})
    local.ctl("extend", "last", "--set", "text=[1.500 s, 250.0 us, 2m30s]", "--wait")
    for _ in range(2):
        assert (unit_of(local), medians(local)) == ("ms", [800.5, 1500, 0.25, 150000])
        local.ctl("reread", "1")


def test_runs_that_are_reread_take_the_unit_of_those_that_were_pruned(local):
    local.complete(echoing("t {{text}}") | {"parameters": {"text": ["800.5 ms"]}})
    local.ctl("prune", "1")
    local.ctl("extend", "1", "--set", "text=[1.500 s]", "--wait")
    local.ctl("reread", "1", "--set", "primary=time")
    assert (unit_of(local), medians(local)) == ("ms", [800.5, 1500])


def test_a_race_is_not_misled_by_a_unit_that_changes(local):
    results = local.complete({"command": "echo t {{text}}", "parameters": {"text": ["1.500 s", "800.0 ms", "2.000 s"]},
                              "metrics": {"t": r"t (\S+)"}, "primary": "t", "goal": "best"})
    assert [entry["rank"] for entry in results["configurations"]] == [2, 1, 3]
    assert max(results["configurations"], key=lambda entry: entry["runs"]["ok"])["name"] == "text=800.0 ms"


def test_an_expression_needs_the_unit_of_what_is_printed_in_a_multiple(local):
    local.complete({"command": "echo t 5 ms", "repetitions": 1,
                    "metrics": {"t": r"t (\S+)", "twice": {"expression": "2 * t"}}}, status=1)
    assert "t is printed in ms" in local.runs()[0]["error"]
    local.ctl("reread", "1", "--set", "metrics.t.unit=ms")
    assert local.runs()[0]["metrics"]["twice"] == 10


def test_a_family_takes_the_unit_that_all_its_members_show(local):
    local.complete(echoing("a=1ms b=2s c=3kB", repetitions=1) | {"primary": "time", "metrics": {
        "t": r"(?<name>[ab])=(?<value>\S+)", "all": r"(?<name>\w)=(?<value>\S+)"}})
    assert [unit_of(local, metric=name) for name in ("t.a", "t.b", "all.a", "all.c")] == ["s", "s", None, None]


def test_a_learnt_unit_compares_with_none_and_with_one_that_converts(local):
    local.complete(echoing("t 12.00"))
    local.complete(echoing("t 12.00 ms"))
    local.complete(echoing("t 12.00 ms", unit="ms"))
    assert (pair(local)["verdict"], pair(local, 2, 3)["base"]["median"]) == ("same", 12)
    local.complete(echoing("t 12.00 kB"))
    local.complete(echoing("t 12.00 ms", better="higher"))
    for campaigns in ("2", "4"), ("1", "5"):
        assert "different units or directions" in local.ctl("compare", *campaigns, status=2).stderr
    local.complete(echoing("t 0.01200"))
    assert (pair(local, 6, 2)["verdict"], pair(local, 2, 6)["verdict"]) == ("incomparable", "incomparable")
    local.ctl("reread", 6, "--set", "metrics.t.unit=s")
    assert pair(local, 6, 2)["verdict"] == "same"
