"""Exports that other tools can rely on: the names of parameters, their text, and a whole grid for Extra-P."""

import csv
import io
import json

import pytest


def rows(daemon, *options):
    header, *others = csv.reader(io.StringIO(daemon.ctl("export", *options).stdout))
    assert len(set(header)) == len(header)
    return [dict(zip(header, row, strict=True)) for row in others]


def test_a_parameter_has_one_name_in_every_table_and_its_text_can_be_had_as_it_is(local):
    values = {"n": "64", "job": "big", "opt": "-O3", "threads": "1", "time": "5"}
    local.complete({"command": "echo 7", "parameters": values, "repetitions": 1, "metrics": {"opt": r"(\d)"}})
    summary, run = rows(local, "--no-guard")[0], rows(local, "--runs", "--no-guard")[0]
    for row in summary, run:
        assert {name: row[f"parameter.{name}"] for name in values} == values and row["opt"] == "-O3"
    assert (summary["n"], summary["job"], run["n"], run["job"], run["metric.opt"]) == ("1", "big", "64", "1", "7")
    assert local.ctl("export", "--runs", "--format", "markdown").stdout.splitlines()[2] == f"| {' | '.join(run)} |"

    assert rows(local)[0]["parameter.opt"] == "'-O3"
    assert b",-O3" in local.get("/v1/campaigns/1/export?guard=false")
    assert "only csv" in local.ctl("export", "--no-guard", "--format", "json", status=2).stderr


def load_as_extrap(text):
    """Extra-P 4.2 wants several lines, and for each callpath samples at all the file's points."""
    samples = [json.loads(line) for line in text.splitlines()]
    grid = {}
    for sample in samples:
        assert sample["params"].keys() == samples[0]["params"].keys()
        grid.setdefault(sample["callpath"], set()).add(sample["params"]["x"])
    assert len(samples) > 1 and len(set(map(frozenset, grid.values()))) == 1
    return {path[-1]: sorted(points) for path, points in grid.items()}, samples[0]


@pytest.mark.parametrize("gaps, how, kept, left_out", [
    ("b4", "exit 1", {"a": [1, 2, 3], "b": [1, 2, 3], "c": [1, 2, 3]}, ["v=a,x=4", "v=c,x=4"]),
    ("a2|a3|a4", "exit 0", {"b": [1, 2, 3, 4], "c": [1, 2, 3, 4]}, ["v=a,x=1"]),
    ("c?|a1|b2", "exit 0", {"a": [3, 4], "b": [3, 4]}, ["v=a,x=2", "v=b,x=1"])])
def test_extrap_gets_a_whole_grid_whatever_failed_or_lacks_the_metric(local, gaps, how, kept, left_out):
    local.complete({"command": f"case {{{{v}}}}{{{{x}}}} in {gaps}) {how};; esac; echo t 5", "repetitions": 1,
                    "parameters": {"v": ["a", "b", "c"], "x": [1, 2, 3, 4]},
                    "metrics": {"t": {"pattern": r"t (\d)", "optional": True}}}, status=int(how[-1]))
    grid, first = load_as_extrap(local.ctl("export", "--format", "extrap", "--metric", "t").stdout)
    assert (grid, first["left_out"]) == (kept, left_out)
    if how == "exit 1":
        assert first["given_up"] == ["v=b,x=4"]
        assert load_as_extrap(local.ctl("export", "1:v=a", "--format", "extrap").stdout)[0] == {"a": [1, 2, 3, 4]}
        for chosen in "1:v=b,x=4", "1:v=b,x=1":
            assert "at least two successful runs" in local.ctl("export", chosen, "--format", "extrap", status=5).stderr
