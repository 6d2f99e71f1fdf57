"""What results say beyond the medians. The programs print their figures, so nothing is timed."""

import os
from pathlib import Path

import pytest

from harness import ROOT

SERIES = Path(os.environ.get("CAMPAIGN_SAMPLES", ROOT.parent / "shared" / "samples")) / "series"
JITTER = [1.000, 1.002, 0.998, 1.003, 0.999, 1.001, 0.997, 1.004]


def replay(home, table, name="app", metric=None, **keys):
    """A campaign whose configuration x=KEY prints table[KEY], one value a run."""
    parameter = keys.pop("parameter", "x")
    for key, values in table.items():
        (home / f"{name}-{key}").write_text("".join(f"{value:.4f}\n" for value in values))
    return {"name": name, "command": ["sed", "-n", "{{repetition}}p", name + "-{{%s}}" % parameter],
            "launcher": "none", "parameters": {parameter: list(table)}, "primary": "t",
            "metrics": {"t": {"pattern": r"(\S+)"} | (metric or {"unit": "s"})},
            "repetitions": len(next(iter(table.values())))} | keys


def around(value):
    return [value * factor for factor in JITTER]


def codes(owner):
    return [warning["code"] for warning in owner["warnings"]]


def verdicts(reply):
    return {(entry["new"] or entry["base"])["name"]: entry["verdict"] for entry in reply["comparisons"]}


@pytest.mark.skipif(not SERIES.is_dir(), reason="needs the recorded series")
def test_recorded_series_stop_where_they_should(local):
    names = {path.name.split("_")[1]: str(path) for path in SERIES.glob("*.txt")}
    results = local.complete({
        "command": ["sed", "-n", "{{repetition}}p", "{{file}}"], "zip": [["kernel", "file"]],
        "parameters": {"kernel": list(names), "file": list(names.values())},
        "metrics": {"t": {"pattern": r"(\S+)", "unit": "s"}}, "primary": "t"})
    stops = {entry["parameters"]["kernel"]: (entry["runs"]["ok"], entry["precision"]["reached"])
             for entry in results["configurations"]}
    assert stops == {"ep": (7, True), "mg": (7, True), "sp": (7, True), "ua": (7, True),
                     "cg": (11, True), "spmv": (15, True), "isD": (31, False)}
    assert "target not reached" in local.ctl("results", "1:kernel=isD").stdout


def test_distribution_and_trim(local):
    values = [10, 30, 11, 12, 2, 13, 14, 15, 16, 17]
    (entry,) = local.complete(replay(local.home, {1: values}, trim=2, bins=4))["configurations"]
    figure = entry["metrics"]["t"]
    assert (figure["n"], figure["median"], figure["deciles"]) == (10, 13.5, sorted(values))
    assert figure["histogram"] == {"from": 2, "width": 7, "counts": [1, 6, 2, 0, 1]}
    assert figure["trimmed"] == {"left_out": [2, 5], "n": 8, "min": 10, "median": 13.5, "mean": 13.5, "max": 17}
    for route in "results", "outliers", "comparison":
        status, problem = local.request("GET", f"/v1/campaigns/1/{route}?metric=nope")
        assert status == 400 and "time, cpu_time, max_rss, t" in problem["detail"]


@pytest.mark.parametrize("rule, reference", [("lowest-time", 4), ("highest-time", 1),
                                             ("lowest-efficiency", 8), ("highest-efficiency", 2)])
def test_the_results_choose_the_reference(local, rule, reference):
    times = {1: [12], 2: [5], 4: [4], 8: [4]}
    results = local.complete(replay(local.home, times, parameter="threads", oversubscribe=True,
                                    scaling={"reference": rule}))
    assert {entry["reference"] for entry in results["configurations"]} == {f"threads={reference}"}
    assert results["configurations"][0]["speedup"]["value"] == pytest.approx(times[reference][0] / 12)


@pytest.mark.parametrize("rate", [False, True])
def test_scaling_advice(local, rate):
    def figure(p):
        return (10 + 90 / p) ** (-1 if rate else 1) * (1e4 if rate else 1)

    local.complete(replay(local.home, {p: [figure(p)] for p in (1, 2, 4, 8)}, parameter="threads",
                          oversubscribe=True, metric={"better": "higher"} if rate else None))
    results = local.json("results", "--efficiency", "90%")
    (advice,) = results["advice"]
    assert advice["serial_fraction"]["value"] == pytest.approx(0.1, rel=1e-4) and advice["fits_well"]
    assert advice["largest_efficient"]["name"] == "threads=2"
    assert advice["estimate"]["scale"] == 16
    assert advice["estimate"]["value"] == pytest.approx(figure(16), rel=1e-4)
    last = results["configurations"][-1]
    assert last["core_hours"] == pytest.approx(8 * last["metrics"]["time"]["median"] / 3600)
    text = local.ctl("results").stdout
    assert "An estimate, not measured, for 16 cores" in text
    assert text.splitlines()[-1] == ("From threads=1 to threads=8 the speed-up is 4.71, an efficiency of 59%; "
                                     "the largest scale that keeps 70% seems to be threads=4.")


def test_a_scaling_finding_claims_no_more_than_the_intervals_show(local):
    def finding(table):
        return local.complete(replay(local.home, table, parameter="threads", oversubscribe=True))["finding"]

    noisy = [1.3, 0.6, 1.5, 4.0, 1.1, 0.5, 1.4, 1.2]
    assert finding({1: around(1), 2: noisy}).endswith(
        "but the runs cannot tell which is faster; the largest scale that keeps 70% seems to be threads=1.")
    assert finding({1: around(1), 2: around(1.3)}).endswith("; threads=1 is the fastest; the largest scale that keeps 70% is threads=1.")
    assert "; threads=2 is faster than threads=4;" in finding({1: around(1), 2: around(0.999), 4: around(2)})


def test_variants_of_one_point_each_are_one_scaling_series(local):
    definition = replay(local.home, {p: around(10 + 90 / p) for p in (1, 2, 4, 8)}, parameter="threads", oversubscribe=True)
    variants = [{"name": f"run_{i}", "parameters": {"threads": p}} for i, p in enumerate(definition.pop("parameters")["threads"])]
    results = local.complete(definition | {"variants": variants, "scaling": {"reference": "run_0"}})
    assert results["finding"].startswith("From run_0 to run_3 the speed-up is 4.71")
    assert results["advice"][0]["serial_fraction"]["value"] == pytest.approx(0.1, rel=1e-3)
    rows = [line.split()[:3] for line in local.ctl("results").stdout.splitlines()]
    assert ["configuration", "cores", "runs"] in rows and ["run_3", "8", "8"] in rows


def test_diagnostics_stand_beside_their_figure(local):
    quiet = around(10) * 2
    table = {"drift": [10 + 0.1 * i for i in range(16)], "warm-up": [15] + quiet[1:],
             "two-modes": [value + 3 * (i % 3 == 1) for i, value in enumerate(quiet)], "clean": quiet}
    results = local.complete(replay(local.home, table))
    for entry, expected in zip(results["configurations"], (["drift"], ["warm-up"], ["two-modes"], [])):
        assert entry["metrics"]["t"]["diagnostics"] == codes(entry) == expected
        assert entry["metrics"]["t"]["reliable"] == (expected != ["drift"])
    assert results["finding"].endswith("the interval is unreliable for 1 of 4 configurations.")


def test_an_outlier_has_a_cause_and_can_be_excluded(local):
    local.script("app", "if (($1 == 3)); then x=$(head -c 30000000 /dev/zero | tr '\\0' x); echo 20.000;"
                        " else echo 10.00$1; fi")
    before = local.complete({"command": "./app {{repetition}}", "repetitions": 8, "primary": "t",
                             "metrics": {"t": {"pattern": r"(\S+)"}}})
    (outlier,) = local.json("outliers")["outliers"]
    assert outlier["run"] == 3 and outlier["nodes"] and outlier["usage"]["page_faults"]["differs"]
    assert "page faults" in outlier["cause"] and outlier["cause"] in local.ctl("outliers").stdout

    assert "--reason" in local.ctl("exclude", 1, 3, status=2).stderr
    local.ctl("exclude", 1, 3, "--reason", " ", status=2)
    local.ctl("exclude", 1, 99, "--reason", "none such", status=5)
    local.ctl("include", 1, 3, status=5)
    local.ctl("exclude", 1, 3, "--reason", "a backup ran")
    results = local.results()
    (entry,) = results["configurations"]
    assert results["generation"] > before["generation"] and results["state"] == "done"
    assert (entry["runs"]["ok"], entry["metrics"]["t"]["n"], entry["metrics"]["t"]["max"]) == (8, 7, 10.008)
    assert [(each["run"], each["reason"]) for each in entry["excluded"]] == [(3, "a backup ran")]
    for command in "results", "runs", "outliers":
        assert "a backup ran" in local.ctl(command).stdout

    run = local.json("include", 1, 3)
    assert not run["excluded"] and run["exclusion"]["reason"] == "a backup ran" and run["exclusion"]["lifted"]
    assert local.results()["configurations"] == before["configurations"]


def test_comparing_campaigns(local):
    noisy = [10, 12, 9, 11, 8, 13, 10.5, 9.5]
    base = {"up": around(10), "down": around(10), "flat": around(10), "noisy": noisy, "gone": around(10)}
    new = {"up": around(11), "down": around(9), "flat": around(10.05), "noisy": noisy, "fresh": around(1)}
    local.complete(replay(local.home, base, environment={"MODE": "a"}), env={"SECRET": "first-secret"})
    local.complete(replay(local.home, new, environment={"MODE": "b"}), env={"SECRET": "other-secret"})
    reply = local.json("compare", "app@previous", "app")
    assert verdicts(reply) == {"x=up": "slower", "x=down": "faster", "x=flat": "same", "x=noisy": "undecided",
                               "x=gone": "missing", "x=fresh": "added"}
    up = reply["comparisons"][0]
    assert up["ratio"]["low"] < 1.1 < up["ratio"]["high"] and up["adjusted_p"] > 2 * up["p"]
    assert [each["what"] for each in up["differences"]] == ["input app-up", "variable MODE"]
    assert up["differences"][1] == {"what": "variable MODE", "base": ["a"], "new": ["b"]}
    assert "secret" not in str(reply).lower()
    text = local.ctl("compare", 1, 2, "--fail-on-regression", status=4).stdout
    assert "--against 1" in text and "variable MODE: a -> b" in text
    assert text.splitlines()[-1].endswith("the largest loss is x=up, 10% slower.")

    for key, options, status in [("up", [], 4), ("up", ["--threshold", "15%"], 0), ("down", [], 0),
                                 ("noisy", [], 0), ("noisy", ["--strict"], 4), ("flat", ["--strict"], 0)]:
        local.ctl("compare", f"1:x={key}", 2, "--fail-on-regression", *options, status=status)
    local.ctl("compare", 1, 2, "--threshold", "5", status=2)


def test_comparing_variants_of_a_rate(local):
    for name, value in ("gcc", 100), ("icx", 120):
        local.script(name, f"echo {value}.$1")
    local.complete({"variants": [{"name": name, "command": f"./{name} {{{{repetition}}}} {{{{x}}}}"}
                                 for name in ("gcc", "icx")], "parameters": {"x": [1, 2]}, "repetitions": 6,
                    "metrics": {"rate": {"pattern": r"(\S+)", "better": "higher"}}, "primary": "rate",
                    "scaling": {"reference": "gcc"}})
    reply = local.json("compare", "1:gcc", "1:icx")
    assert verdicts(reply) == {"icx,x=1": "faster", "icx,x=2": "faster"} and not codes(reply)
    assert [entry["base"]["name"] for entry in reply["comparisons"]] == ["gcc,x=1", "gcc,x=2"]
    assert [each["what"] for each in reply["comparisons"][0]["differences"]] == ["program hash", "command"]
    assert local.json("compare", 1)["comparisons"] == reply["comparisons"]
    assert local.json("compare", "1:icx,x=1", "1:gcc,x=2")["finding"] == "In rate, gcc,x=2 is 17% worse than icx,x=1."


def test_comparisons_say_what_is_missing(local):
    local.complete(replay(local.home, {"a": [1, 1.1, 1.2], "b": [2, 2.1, 2.2], "zero": [0, 1, 2], "minus": [-1, -2, -3]}))
    local.complete(replay(local.home, {"c": [1], "d": [1]}))
    for other, verdict, reason, status in [("b", "slower", "so few runs", 4), ("zero", "undecided", "at least 4 runs", 0),
                                           ("minus", "faster", "so few runs", 0)]:
        text = local.ctl("compare", "1:x=a", f"1:x={other}", "--fail-on-regression", status=status).stdout
        assert verdict in text and reason in text and "nan" not in text.lower()
    assert "no configuration in common" in local.ctl("compare", 1, 2, status=2).stderr
    assert "both sides" in local.ctl("compare", 1, 1, status=2).stderr
    assert "name a base" in local.ctl("compare", 1, status=2).stderr
    assert "no campaign 9" in local.ctl("compare", 9, 1, status=5).stderr
    assert "nothing to compare" in local.ctl("history", "app").stdout
    assert "nan" not in local.ctl("results", 1, "--all").stdout.lower()


def test_history_marks_a_change_and_not_an_offset(local):
    for level, flags in (10, "-O2"), (10.3, "-O2"), (12, "-O0"), (11.9, "-O0"):
        local.complete(replay(local.home, {"a": around(level), "b": around(5)}, environment={"FLAGS": flags}))
    reply = local.json("history", "app")
    changed, steady = reply["configurations"]
    assert [point["change"] for point in changed["points"]] == [None, None, "slower", None]
    replayed, flags = changed["points"][2]["differences"]
    assert replayed["what"] == "input app-a" and flags == {"what": "variable FLAGS", "base": ["-O2"], "new": ["-O0"]}
    assert [point["change"] for point in steady["points"]] == [None] * 4
    assert local.ctl("history", "app").stdout.splitlines()[-1] == (
        "Over 4 campaigns, t changed in 1 of 2 configurations. Most recently, x=a became 17% slower in campaign 3.")
    page = local.json("history", "app:x=a", "--threshold", "2%", "--cursor", 4, "--limit", 2)
    assert ([campaign["id"] for campaign in page["campaigns"]], page["next"]) == ([2, 3], "2")
    assert len(page["configurations"]) == 1
    local.ctl("history", "unknown", status=5)


def test_findings(local):
    def finding(table, **options):
        return local.complete(replay(local.home, table), **options)["finding"]

    assert finding({1: around(2)}) == "The median t of x=1 is 2 s, known to 0.35% from 8 runs."
    assert finding({1: around(2), 2: around(1.5), 3: around(3)}) == (
        "Of 3 configurations, x=2 has the best t, 1.5 s: 25% faster than x=1, which comes next.")
    assert finding({1: around(2), 2: around(2.001)}).endswith("but the runs cannot tell it from x=2.")
    half = replay(local.home, {1: [2]}) | {"parameters": {"x": [1, 2]}}
    (local.home / "app-2").unlink()
    assert local.complete(half, status=1)["finding"].endswith("too few for an interval. But 1 of 2 configurations failed.")
    assert local.complete({"command": "false"}, status=1)["finding"] == "There is no result, as no run succeeded."
    local.submit({"command": "sleep 1000"})
    assert local.results()["finding"].startswith("There is no result yet")
