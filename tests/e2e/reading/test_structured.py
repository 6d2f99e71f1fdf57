"""Metrics from JSON, YAML and expressions, and from coloured output."""

import pytest

SOLVE = """echo '{"results": {"solve": {"time": '$((8 / $1))'.25}}}' > out.json
printf 'timers:\\n  fft: %s\\n  halo: 0.5\\n' $((4 / $1)) > out.yaml"""
CAMPAIGN = {"command": "./solve {{threads}}", "parameters": {"threads": [1, 2]}, "oversubscribe": True,
            "repetitions": 2, "primary": "cost",
            "metrics": {"cost": {"expression": "(solve - timer.halo) * threads", "unit": "s"},
                        "solve": {"from": "out.json", "path": "results.solve.time", "unit": "s"},
                        "timer": {"from": "out.yaml", "path": "timers.*", "unit": "s"}}}


def own_values(run):
    return {name: value for name, value in run["metrics"].items() if name not in ("time", "cpu_time", "max_rss")}


def test_paths_and_expressions_give_their_values(local):
    local.script("solve", SOLVE)
    local.complete(CAMPAIGN)
    assert sorted((own_values(run) for run in local.runs()), key=lambda values: values["solve"]) == (
        2 * [{"solve": 4.25, "timer.fft": 2, "timer.halo": 0.5, "cost": 7.5}]
        + 2 * [{"solve": 8.25, "timer.fft": 4, "timer.halo": 0.5, "cost": 7.75}])


def test_an_expression_uses_a_parameter_of_any_size(local):
    results = local.complete({"command": "echo t 500", "parameters": {"n": 3000000}, "repetitions": 1,
                              "metrics": {"t": r"t (\d+)", "rate": {"expression": "n * n * n / t"}}})
    assert local.runs()[0]["metrics"]["rate"] == 5.4e16
    assert "unused-parameter" not in [warning["code"] for warning in results["warnings"]]


def test_colours_are_not_text(local):
    local.complete({"command": r"printf 'Time \033[1;32m2.50\033[0m s\n'", "repetitions": 1,
                    "metrics": {"t": r"Time \D*([0-9.]+)", "u": r"Time (\S+) s"}, "expect": "^Time 2.50 s$"})
    assert own_values(local.runs()[0]) == {"t": 2.5, "u": 2.5}


@pytest.mark.parametrize("metric, cause", [
    ({"from": "out.json", "path": "results.solve.tme"},
     "there is no results.solve.tme: results.solve has the keys time"),
    ({"from": "out.json", "path": "results"}, "results is not a number"),
    ({"expression": "timer.io"}, "'timer.io' gives nil"),
])
def test_what_gives_no_number_names_the_metric_the_run_and_the_cause(local, metric, cause):
    local.script("solve", SOLVE)
    said = local.ctl("submit", local.write(CAMPAIGN | {"metrics": CAMPAIGN["metrics"] | {"other": metric}}), "--wait",
                     status=1)
    run = local.runs()[0]
    assert run["outcome"] == "failed" and run["error"].startswith("metric other: ") and cause in run["error"]
    assert "cost" in run["metrics"]
    assert cause in " ".join((said.stdout + said.stderr).split())


@pytest.mark.parametrize("change, message", [
    ({"metrics": {"cost": {"expression": "slove * threads"}}}, "metric cost: 'slove' is unknown here"),
    ({"metrics": {"cost": {"expression": "cost + 1"}}}, "needs its own value"),
    ({"metrics": {"cost": {"expression": "1", "from": "stderr"}}}, "an expression reads no output"),
    ({"metrics": {"cost": {"path": "a", "pattern": "(1)"}}}, "only one of pattern, path and expression"),
    ({"primary": "timer"}, "'timer' is a family"),
    ({"metrics": CAMPAIGN["metrics"] | {"timer.fft": "(1)"}}, "could be a member of the family timer"),
])
def test_what_can_never_work_is_refused(local, change, message):
    local.script("solve", SOLVE)
    assert message in local.ctl("submit", local.write(CAMPAIGN | change), status=2).stderr
    assert not local.get("/v1/campaigns")["campaigns"]
