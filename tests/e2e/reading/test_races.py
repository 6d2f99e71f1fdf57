"""A race for each problem, its results in order of rank, and which parameters mattered."""

import re

import pytest

# -O3 is best for size 10 and -Ofast for size 100. `e` costs 3% a step, `idle` nothing, and threads a little.
MODEL = """awk -v n=$1 -v o=$2 -v e=$3 -v t=$4 -v r=$5 'BEGIN { f = 1
    if (o == "-O3") f = n == 10 ? 0.9 : 1.1
    if (o == "-Ofast") f = n == 10 ? 1.05 : 0.8
    printf "t %.5f\\n", n * f * (1 + 0.03 * e) * (1 + 0.1 * t) * (1 + 0.001 * (r % 3)) }'"""
TUNE = {"name": "tune", "launcher": "none", "oversubscribe": True, "warmup": 0, "repetitions": 2,
        "command": "./model {{size}} {{opt}} {{e}} {{threads}} {{repetition}}",
        "parameters": {"size": [10, 100], "opt": ["-O2", "-O3", "-Ofast"], "e": [0, 1], "ranks": [1, 2],
                       "threads": [1, 2]},
        "exclude": ["ranks * threads ~= 2"], "metrics": {"t": {"pattern": r"t (\S+)", "unit": "s"}}, "primary": "t",
        "goal": {"kind": "best", "per": ["size"]}}
WINNERS = ["size=10,opt=-O3,e=0,ranks=2,threads=1", "size=100,opt=-Ofast,e=0,ranks=2,threads=1"]


def levels(formula, parameters, per, **keys):
    return {"command": f"echo t $(({formula})).0{{{{repetition}}}}", "parameters": parameters, "warmup": 0,
            "repetitions": 1, "metrics": {"t": r"t (\S+)"}, "primary": "t", "goal": {"kind": "best", "per": per},
            **keys}


def winners(results):
    return {race["name"]: race["winner"] for race in results["races"]}


def test_each_size_has_its_winner_wherever_results_go(local):
    local.script("model", MODEL)
    assert local.plan(TUNE)["runs"]["min"] == 24 * 3 + 2 * 2
    results = local.complete(TUNE)
    assert winners(results) == dict(zip(["size=10", "size=100"], WINNERS)) and len(local.jobs()) == 1
    assert results["finding"] == "For size=10, the winner is {}; for size=100, the winner is {}.".format(*WINNERS)
    for race in results["races"]:
        own = [entry for entry in results["configurations"] if entry["race_name"] == race["name"]]
        assert sorted(entry["rank"] for entry in own) == list(range(1, 13))
        won = [(entry["name"], entry["metrics"]["t"]["n"]) for entry in own if entry["race"] == "won"]
        assert won == [(race["winner"], 2)]
        assert {entry["race"] for entry in own} == {"won", "dropped"}

    effects = {tuple(effect["parameters"]): effect for effect in results["races"][1]["effects"]}
    assert list(effects) == [("opt",), ("ranks", "threads"), ("e",)]
    ratios = [effect["ratio"]["value"] for effect in effects.values()]
    assert ratios == pytest.approx([1.1 / 0.8, 1.2 / 1.1, 1.03], 1e-4)
    assert (effects["opt",]["best"], effects["opt",]["worst"]) == ("opt=-Ofast", "opt=-O3")

    ranked = sorted(results["configurations"], key=lambda entry: (entry["ranking"], entry["rank"]))
    in_order = [entry["name"] for entry in ranked]
    printed = local.ctl("results").stdout
    assert re.findall(r"(?m)^(size=\S+) +\d", printed) == in_order
    assert ("What moves t for size=10: opt by 17% (best at opt=-O3); ranks and threads together by 9.1% "
            "(best at ranks=2,threads=1); e by 3% (best at e=0).") in " ".join(printed.split())
    table = re.findall(r"(?m)^\| (size=\S+) \|.*", local.ctl("export", "--format", "markdown").stdout)
    assert table == in_order
    rows = [line for line in local.ctl("export", "--metric", "t").stdout.splitlines() if ",won" in line]
    assert [row.split('"')[1] for row in rows] == WINNERS and "size=100,1,won" in rows[1]


def test_one_race_over_sizes_is_warned_of_and_shows_that_the_best_flag_depends(local):
    local.script("model", MODEL)
    definition = TUNE | {"goal": "best", "exclude": [], "parameters": {"size": [10, 100], "opt": ["-O3", "-Ofast"],
                                                                       "e": [0], "threads": [1], "idle": ["a", "b"]}}
    assert "per: [size]" in local.plan(definition)["warnings"][0]["message"]
    (race,) = local.complete(definition)["races"]
    assert [(effect["parameters"], effect["kind"]) for effect in race["effects"]] == [
        (["size"], "steady"), (["opt"], "mixed"), (["idle"], "unseen")]
    assert "opt by as much as 38%, depending on the others; idle makes no difference" in race["effects_finding"]


def test_races_go_by_derived_values_and_variants_and_outlast_failures(local):
    definition = levels("1000 / ({{n}} > 2 && {{k}} == 1 ? 0 : 1) + 100 * {{n}} + {{sign}} * 10 * {{k}}",
                        {"n": [1, 2, 3], "k": [1, 2]}, ["Large", "variant"], derive={"Large": "n > 2"}, retries=0,
                        variants=[{"name": "up", "parameters": {"sign": [1]}},
                                  {"name": "down", "parameters": {"sign": [-1]}}])
    results = local.complete(definition, status=1)
    assert winners(results) == {"Large=false,variant=up": "up,n=1,k=1", "Large=true,variant=up": "up,n=3,k=2",
                                "Large=false,variant=down": "down,n=1,k=2", "Large=true,variant=down": "down,n=3,k=2"}
    assert "only up,n=3,k=2 has a result" in results["races"][1]["finding"]


def timed(command, values, **keys):
    return {"command": command, "parameters": {"k": values}, "goal": "best", "warmup": 0, "repetitions": 3,
            "metrics": {"t": {"pattern": r"t (\S+)", "unit": "s"}}, "primary": "t", **keys}


@pytest.mark.parametrize("added, order, lead", [
    (5000, [1000, 1100, 5000], "than k=1100"), (250, [250, 1000, 1100], "4 times faster than k=1000"),
    (990, [990, 1000, 1100], "cannot tell it from k=1000"), (1010, [1000, 1010, 1100], "cannot tell it from k=1010")])
def test_a_later_entrant_ranks_as_if_it_had_raced_from_the_start(local, added, order, lead):
    local.complete(timed("echo t {{k}}.0{{repetition}}", [1000, 1100]))
    local.ctl("extend", "last", "--set", f"k={added}", "--wait")
    results, names = local.results(), [f"k={k}" for k in order]
    ranked = sorted((entry["rank"], entry["name"], entry["race"]) for entry in results["configurations"])
    assert ranked == list(zip([1, 2, 3], names, ["won", "dropped", "dropped"]))
    assert f"{names[0]} won" in results["finding"] and lead in results["finding"]
    assert re.findall(r"(?m)^(k=\d+) +\d", local.ctl("results").stdout) == names
    assert re.findall(r"(?m)^\| (k=\d+) \|", local.ctl("export", "--format", "markdown").stdout) == names


@pytest.mark.parametrize("command, values, line", [
    ("echo t {{k}}", [1, 2], "k by a factor of 2 (best at k=1)"),
    ("echo t $(({{k}} + {{repetition}} % 3 * 2))", [1000, 1009],
     "the runs are too few or too coarse to tell how much k matters")])
def test_the_line_on_parameters_does_not_deny_the_winners_lead(local, command, values, line):
    (race,) = local.complete(timed(command, values))["races"]
    assert f"faster than k={values[1]}" in race["finding"]
    assert race["effects_finding"] == f"What moves t: {line}."


@pytest.mark.parametrize("per, in_job", [("Nodes", True), ("k", False)])
def test_a_job_decides_the_races_that_it_holds_and_the_daemon_the_others(slurm, per, in_job):
    definition = levels("{{nodes}} == {{k}} ? 100 : 200", {"nodes": [1, 2], "k": [1, 2]}, per, launcher="none")
    results = slurm.complete(definition | {"slurm": {"spread": 1}})
    assert list(winners(results).values()) == ["nodes=1,k=1", "nodes=2,k=2"]
    assert (len(slurm.jobs()) == 2) == in_job == all(one["code"] != "contest-apart" for one in results["warnings"])


def test_a_wrong_per_is_refused(local):
    variants = [{"name": "a"}, {"name": "b", "parameters": {"m": [1]}}]
    for goal, message in [({"kind": "best", "per": "sise"}, "'sise' is no parameter; use some of"),
                          ({"kind": "best", "per": ["size", "k", "variant"]}, "in a race of its own"),
                          ({"kind": "best", "per": "m"}, "a,size=1,k=1 has no 'm'"),
                          ({"kind": "compare", "per": "size"}, "only a race")]:
        file = local.write(levels("1", {"size": [1, 2], "k": [1, 2]}, [], goal=goal, variants=variants))
        assert re.search(rf"campaign.yaml:\d+: goal.per: .*{message}", local.ctl("submit", file, status=2).stderr)
