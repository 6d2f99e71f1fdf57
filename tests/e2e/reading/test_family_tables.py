"""Families in results and exports, from planted timers whose right shares are known."""

import csv
import io
import json
import re

import pytest

# At 4 threads, halo loses 3 s against ideal scaling, io 1.5 s, solve 0.5 s and fft nothing.
TIMERS = {"fft": "16 / p", "halo": "p > 1 ? 0.75 * p : NONE", "solve": "8 / p + (p == 4) * 0.5", "io": "2"}
SHARES = {"halo": 0.6, "io": 0.3, "solve": 0.1, "fft": 0}
FAMILY = {"pattern": r"(?m)^timer (?<name>\S+) (?<value>\S+)$", "unit": "s"}


def planted(local, timers=TIMERS, rest="0", **keys):
    """Timers are formulas of the threads p and the repetition r. One that names `all`, the sum of those before it,
    is nested in them. `wall` is that sum and `rest`."""
    lines = [f't = {law}; if (t != NONE) {{ printf "timer {name} %.4f\\n", t * noise; '
             f'all += {"0" if "all" in law else "t"} }}'
             for name, law in timers.items()]
    (local.home / "app.awk").write_text("\n".join([
        "BEGIN { NONE = -1; noise = 1 + (r * 3 % 7 - 3) / 2000", *lines,
        f'wall = (all + {rest}) * noise; printf "wall %.4f rate %.4f step %.6f\\n", wall, 100 / wall, wall / 1000 }}']))
    return {"command": "awk -v p={{threads}} -v r={{repetition}} -f app.awk", "parameters": {"threads": [1, 2, 4]},
            "oversubscribe": True, "repetitions": 7, "warmup": 0, "primary": "wall",
            "metrics": {"wall": {"pattern": r"wall (\S+)", "unit": "s"},
                        "step": {"pattern": r"step (\S+)", "unit": "s"},
                        "rate": {"pattern": r"rate (\S+)", "unit": "steps/s", "better": "higher", "total": True},
                        "timer": FAMILY}} | keys


def listing(command, **keys):
    return {"command": command, "repetitions": 1, "warmup": 0, "oversubscribe": True,
            "metrics": {"timer": FAMILY}} | keys


def table_of(results):
    (family,) = results["families"]
    (table,) = family["tables"]
    return table


def shares(table):
    return {row["name"]: row["share"] and row["share"]["value"] for row in table["rows"]}


def members(reply):
    return [name for name, traits in reply["metrics"].items() if traits.get("family")]


def printed(text, title="timer "):
    """The words of each line of the first table that has this title."""
    return [line.split() for line in text[text.index("\n" + title) + 1:].partition("\n\n")[0].splitlines()]


def test_timers_are_one_table_with_their_shares_of_the_loss(local):
    results = local.complete(planted(local))
    assert members(results) == ["timer.fft", "timer.halo", "timer.solve", "timer.io"]
    for owner in (results, results["configurations"][0], local.get("/v1/campaigns/1/runs")):
        assert "timer" not in owner["metrics"]
    assert [entry["metrics"]["timer.fft"]["median"] for entry in results["configurations"]] == [16, 8, 4]
    table = table_of(results)
    assert list(shares(table)) == list(SHARES) and shares(table) == pytest.approx(SHARES)
    assert all(row["share"]["low"] < SHARES[row["name"]] < row["share"]["high"] for row in table["rows"])
    assert (table["lost_by"], table["lost"]["value"], table["largest"]) == ("primary", 5, "threads=4")
    assert "; at threads=4, timer.halo lost most, 60% of the time lost against ideal scaling." in results["finding"]

    text = local.ctl("results").stdout
    assert printed(text) == [line.split() for line in [
        "timer  threads=1  threads=2  threads=4  speed-up  lost  share of loss",
        "halo       -  1.50  3.00                      3.00  60% [60, 60]",
        "io      2.00  2.00  2.00  1.00x [1.00, 1.00]  1.50  30% [30, 30]",
        "solve   8.00  4.00  2.50  3.20x [3.19, 3.21]  0.50  10% [10, 10]",
        "fft    16.00  8.00  4.00  4.00x [3.99, 4.01]  0.00   0% [0, 0]"]], text
    assert "where wall lost 5.00 s against ideal strong scaling" in text and "need not add up to 100%" in text
    everything = local.ctl("results", "--all").stdout
    assert re.findall(r"^([\w.]+).*: median", everything, re.M) == [
        "wall", "timer", "time", "cpu_time", "max_rss", "step", "rate"]

    # Another scale, which brings its reference along.
    two = table_of(local.get("/v1/campaigns/1/results?configuration=threads=2"))
    assert [column["name"] for column in two["columns"]] == ["threads=1", "threads=2"]
    assert shares(two) == pytest.approx({"halo": 0.6, "io": 0.4, "fft": 0, "solve": 0})

    markdown = local.ctl("export", "--format", "markdown").stdout
    assert "| Member | threads=1 | threads=2 | threads=4 | Speed-up | Share of loss |" in markdown
    assert "| solve | 8.00 s | 4.00 s | 2.50 s | 3.20 (3.19 to 3.21) | 10% (10% to 10%) |" in markdown
    assert local.ctl("export", "--format", "markdown", "--metric", "timer").stdout == markdown
    rows = list(csv.DictReader(io.StringIO(local.ctl("export", "--metric", "timer").stdout)))
    assert len(rows) == 11 and {row["metric"] for row in rows} == set(members(results))
    assert f",threads,{','.join(members(results))}" in local.ctl("export", "--runs", "--metric", "timer").stdout
    assert "needs one of its members" in local.ctl("export", "--format", "extrap", "--metric", "timer", status=2).stderr
    assert len(local.ctl("export", "--format", "extrap", "--metric", "timer.halo").stdout.splitlines()) == 14
    assert local.ctl("runs", "--metric", "timer").stdout.split()[4:8] == members(results)


def test_speedups_advice_and_the_finding_are_about_the_metric_shown(local):
    local.complete(planted(local, parameters={"threads": [1, 2, 4, 8]}))
    fft = local.get("/v1/campaigns/1/results?metric=timer.fft")
    assert (fft["primary"], fft["metric"]) == ("wall", "timer.fft")
    assert [entry["speedup"]["value"] for entry in fft["configurations"]] == [1, 2, 4, 8]
    assert fft["advice"][0]["estimate"]["value"] == pytest.approx(1)
    assert fft["finding"] == "From threads=1 to threads=8 the speed-up in timer.fft is 8, an efficiency of 100%."
    text = local.ctl("results", "--metric", "timer.fft").stdout
    assert re.search(r" 8\.00+x ", text) and "wall" not in text and "halo" not in text

    memory = local.get("/v1/campaigns/1/results?metric=max_rss")
    assert not memory["advice"] and not any(entry["speedup"] for entry in memory["configurations"])
    assert "max_rss goes from" in memory["finding"]
    assert "speed-up" not in local.ctl("results", "--metric", "max_rss").stdout

    family = local.get("/v1/campaigns/1/results?metric=timer")
    assert not family["advice"] and not any(entry["speedup"] for entry in family["configurations"])
    assert family["finding"].startswith("From threads=1 to threads=8, timer.halo lost most, 77% of")
    assert "primary metric" not in local.ctl("results", "--metric", "timer").stdout
    assert local.get("/v1/campaigns/1/results?metric=timer.halo")["configurations"][1]["speedup"] is None

    assert local.get("/v1/campaigns/1/samples?metric=timer.io")["unit"] == "s"
    assert "a family, and this needs one of its members; campaign 1 has timer.fft, timer.halo" in local.ctl(
        "outliers", "--metric", "timer", status=2).stderr
    assert "has timer.fft, timer.halo" in local.ctl("results", "--metric", "timer.ftt", status=2).stderr
    assert "rate, timer (a family)" in local.ctl("results", "--metric", "timr", status=2).stderr


def test_nested_timers_share_the_loss_of_the_primary(local):
    nested = TIMERS | {"io_write": "0 * all + 1.2", "total": "all + 1 * (p == 4)"}
    results = local.complete(planted(local, nested, rest="(p == 4)"))
    table = table_of(results)
    assert shares(table) == pytest.approx({"total": 1, "halo": 3 / 6, "io": 1.5 / 6, "io_write": 0.9 / 6,
                                           "solve": 0.5 / 6, "fft": 0})
    assert [row["name"] for row in table["rows"] if row.get("is_total")] == ["total"]
    assert "timer.halo lost most, 50%" in results["finding"]


@pytest.mark.parametrize("primary, timers", [("rate", TIMERS), ("step", TIMERS | {"total": "all"})])
def test_without_a_primary_that_holds_the_timers_they_share_their_own_loss(local, primary, timers):
    results = local.complete(planted(local, timers, primary=primary))
    table = table_of(results)
    assert table["lost_by"] == "members"
    assert shares(table) == pytest.approx(SHARES | ({"total": 1} if "total" in timers else {}))
    assert "timer.halo lost most, 60% of what the members of timer lost" in results["finding"]


@pytest.mark.parametrize("unit, whole, share", [("ms", "primary", 0.3), ("ms/step", "members", 0.6)])
def test_the_primary_is_converted_to_the_unit_of_the_timers(local, unit, whole, share):
    campaign = planted(local, rest="(p == 4) * 5", primary="step", repetitions=1)
    campaign["metrics"]["timer"] = FAMILY | {"unit": unit}
    table = table_of(local.complete(campaign))
    assert (table["lost_by"], shares(table)["halo"]) == (whole, pytest.approx(share, abs=0.001))


def test_members_follow_a_reread(local):
    campaign = planted(local, repetitions=1)
    local.complete(campaign | {"metrics": {"wall": campaign["metrics"]["wall"]}})
    local.ctl("reread", 1, local.write(campaign))
    assert members(local.results()) == ["timer.fft", "timer.halo", "timer.solve", "timer.io"]
    assert shares(table_of(local.results())) == pytest.approx(SHARES, abs=0.001)
    local.ctl("reread", 1, "--set", r"metrics.timer.pattern=timer (?<name>io|fft) (?<value>\S+)")
    assert members(local.results()) == ["timer.fft", "timer.io"]


def test_weak_scaling_loses_what_grows(local):
    timers = {"work": "10", "halo": "(p - 1) * 0.25", "reduce": "1 + (p == 4) * 0.25"}
    table = table_of(local.complete(planted(local, timers, scaling="weak")))
    assert shares(table) == pytest.approx({"halo": 0.75, "reduce": 0.25, "work": 0})
    assert table["rows"][0]["cells"][0]["median"]["value"] == 0 and table["rows"][0]["cells"][2]["speedup"] is None


@pytest.mark.parametrize("law", ["8 / p", "8 / p + (p > 1) * (r % 7 - 2.5) / 4", "8 / p / p"])
def test_a_loss_that_the_runs_do_not_show_has_no_shares(local, law):
    results = local.complete(planted(local, {"fft": "16 / p", "solve": law}, parameters={"threads": [1, 4]}))
    assert set(shares(table_of(results)).values()) == {None} and table_of(results)["lost"] is None
    assert "lost most" not in results["finding"] and "so there are no shares" in local.ctl("results").stdout


def test_a_member_of_few_runs_is_marked_and_lost_nothing_in_a_typical_run(local):
    table = table_of(local.complete(planted(local, TIMERS | {"checkpoint": "p == 4 && r == 2 ? 50 : NONE"},
                                            repetitions=15)))
    assert shares(table) == pytest.approx(SHARES | {"checkpoint": 0}, abs=0.002)
    assert re.search(r"^checkpoint +- +- +\*50\.", local.ctl("results").stdout, re.M)


def test_few_runs_give_shares_without_intervals_and_equal_losses_are_named_together(local):
    results = local.complete(planted(local, {"a": "4", "b": "4", "c": "8 / p"}, repetitions=2))
    assert table_of(results)["rows"][0]["share"] == {"value": pytest.approx(0.5), "low": None, "high": None}
    assert "timer.a and timer.b lost most, 50% and 50% of" in results["finding"]


def test_each_series_has_its_table_and_variants_have_columns(local):
    sized = planted(local, repetitions=1, parameters={"threads": [4, 1], "size": [10, 20]})
    tables = local.complete(sized)["families"][0]["tables"]
    assert [(table["label"], [column["label"] for column in table["columns"]]) for table in tables] == [
        ("size=10", ["threads=1", "threads=4"]), ("size=20", ["threads=1", "threads=4"])]
    assert re.findall(r"^timer for (\S+):", local.ctl("results").stdout, re.M) == ["size=10", "size=20"]

    variants = [{"name": "gcc", "command": "echo timer b 4.0; echo timer a 1.0"},
                {"name": "icx", "command": "echo timer b 2.0; echo timer a 3.0"}]
    local.complete(listing("true", variants=variants))
    assert printed(local.ctl("results").stdout) == [["timer", "gcc", "icx"], ["b", "4.00", "2.00"],
                                                    ["a", "1.00", "3.00"]]
    assert local.get("/v1/campaigns/2/results?metric=timer")["finding"] == (
        "The medians of timer go from 1 s (timer.a at gcc) to 4 s (timer.b at gcc).")


def test_a_curve_is_in_numeric_order_in_one_unit_and_has_no_shares(local):
    command = "echo timer 1024 0.0000050; echo timer 4M 0.0020; echo timer 8 0.00000025; echo timer 64 0.00000100"
    results = local.complete(listing(command, parameters={"threads": [1, 2]}))
    assert results["families"][0]["is_curve"] and table_of(results)["lost_by"] is None
    text = local.ctl("results").stdout
    assert "timer: medians in us" in text
    assert [(row[0], float(row[1])) for row in printed(text)[1:]] == [("8", 0.25), ("64", 1), ("1024", 5), ("4M", 2000)]


def test_a_long_curve_keeps_its_ends_and_what_is_no_timer_has_no_shares(local):
    others = {"bytes": FAMILY | {"pattern": r"sent (?<name>\w+) (?<value>\S+)", "unit": "B"},
              "bare": {"pattern": r"sent (?<name>\w+) (?<value>\S+)"}}
    results = local.complete(listing("seq -f 'timer %g 1.0' 100 -1 1; echo sent halo $((100 * {{threads}}))",
                                     parameters={"threads": [1, 2]}, metrics={"timer": FAMILY} | others))
    curve, *rest = [family["tables"][0] for family in results["families"]]
    sizes = [int(row["name"]) for row in curve["rows"]]
    assert (sizes[0], sizes[-1], len(sizes)) == (1, 100, 30) and sizes == sorted(sizes)
    assert [table["lost_by"] for table in rest] == [None, None]
    text = local.ctl("results").stdout
    assert printed(text, "bytes ") == [["bytes", "threads=1", "threads=2", "gain"], ["halo", "100", "200", "0.50x"]]
    assert text.count("give them a unit for their shares") == 1


def test_a_family_without_members_shows_nothing(local):
    results = local.complete(listing("true", metrics={"timer": FAMILY | {"optional": True}}))
    assert results["families"][0]["tables"] == []
    assert not re.search("^timer", local.ctl("results", "--all").stdout, re.M)
    assert "no successful run has given timer" in local.ctl("results", "--metric", "timer").stdout


def test_a_scale_that_was_added_later_has_wider_intervals(local):
    together = table_of(local.complete(planted(local, name="together", parameters={"threads": [1, 4]})))
    local.complete(planted(local, name="apart", parameters={"threads": [1]}))
    local.ctl("extend", 2, "--set", "threads=4")
    local.ctl("wait", 2)
    apart = table_of(local.results(2))
    assert shares(apart) == shares(together) and apart["lost"]["low"] < together["lost"]["low"]
    assert apart["rows"][1]["cells"][1]["speedup"]["low"] < together["rows"][1]["cells"][1]["speedup"]["low"]


def test_a_long_and_wide_family_is_cut_until_it_is_asked_for(local):
    command = """seq 1000 | awk '{ printf "timer part%d %.4f\\n", $1, 1 / {{threads}} + $1 / 1000 }'"""
    results = local.complete(listing(command, parameters={"threads": list(range(1, 13))}))
    table = table_of(results)
    assert [row["name"] for row in table["rows"]] == [f"part{i}" for i in range(1000, 970, -1)]
    assert (table["more_rows"], len(table["columns"]), table["more_columns"]) == (970, 8, 4)
    assert results["members_left_out"] and len(json.dumps(results)) < 200_000
    text = local.ctl("results").stdout
    assert re.search(r"For 970 more members and \d more configurations: campaignctl results 1 --metric timer\n", text)
    assert {"threads=1", "threads=12"} <= set(printed(text)[0])

    whole = local.ctl("results", "--metric", "timer").stdout
    titles = " ".join(re.findall(r"^timer  .*", whole, re.M))
    assert re.findall(r"threads=(\d+)", titles) == [str(p) for p in range(1, 13)]
    assert len(set(re.findall(r"^part\d+ ", whole, re.M))) == 1000
    assert max(len(line) for line in (text + whole).splitlines() if line.startswith(("part", "timer  "))) <= 100
    full = local.get("/v1/campaigns/1/results?members=all")
    assert full["configurations"][0]["metrics"]["timer.part7"]["median"] == 1.007


def test_a_campaign_has_a_limit_of_members(local):
    results = local.complete(listing("seq -f 'timer run{{repetition}}_%g 1.0' 400", repetitions=4))
    assert members(results) == [f"timer.run{run}_{i}" for run in (1, 2, 3) for i in range(1, 401)][:1000]
    (warning,) = results["warnings"]
    assert warning["code"] == "too-many-members"
    assert "'timer' more than the limit of 1000 members, so 'timer.run3_201'" in warning["message"]
    assert [sum(name.startswith("timer.") for name in run["metrics"]) for run in local.runs()] == [400, 400, 200, 0]


def test_members_names_stay_text(local):
    local.script("app", r"""printf 'timer %s 1.0\n' '=1+1' '<b>|x' '%s%n' 'a&b=c'""")
    local.complete(listing("./app"))
    assert [row[0] for row in printed(local.ctl("results").stdout)[1:]] == ["=1+1", "<b>|x", "%s%n", "a&b=c"]
    assert r"| \<b\>\|x | 1.00 s |" in local.ctl("export", "--format", "markdown").stdout
    assert local.json("results", "--metric", "timer.a&b=c")["metric"] == "timer.a&b=c"


def test_a_member_can_be_the_primary_of_goals_baselines_and_growth(local):
    def variant(fft):
        return {"command": f"echo timer io 1.000; echo timer fft {fft}.00$(({{{{repetition}}}} * 3 % 7))"}

    race = listing("true", variants=[variant(4) | {"name": "slow"}, variant(2) | {"name": "fast"}],
                   primary="timer.fft", goal="best")
    del race["repetitions"]
    assert "fast won the race" in local.complete(race)["finding"]
    assert "race" not in local.get("/v1/campaigns/1/results?metric=timer.io")["finding"]

    before = listing("true", name="app", repetitions=7) | variant(4)
    local.complete(before | {"metrics": {}})
    del before["repetitions"]
    results = local.complete(before | variant(2) | {"primary": "timer.fft"}, "--against", 2)
    assert members(results) == ["timer.io", "timer.fft"]
    assert [pair["verdict"] for pair in results["comparison"]["comparisons"]] == ["faster"]
    table = table_of(results)
    assert table["reference"] == "baseline"
    assert table["rows"][1]["cells"][1]["speedup"]["value"] == pytest.approx(2, 0.01)
    assert local.get("/v1/campaigns/3/results?metric=timer.io")["comparison"]["metric"] == "timer.io"

    local.complete(planted(local, primary="timer.solve", repetitions=1, parameters={"threads": [1, 2]}))
    local.ctl("extend", 4, "--set", "threads=4")
    local.ctl("wait", 4)
    assert shares(table_of(local.results(4))) == pytest.approx(SHARES, abs=0.001)
    assert 'metric="timer.solve",unit="s"' in local.request("GET", "/metrics")[1].decode()
