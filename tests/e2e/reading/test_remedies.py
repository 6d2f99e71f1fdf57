"""What is suggested after a mistake in reading works as it is typed, and harms nothing else."""

import shlex

import pytest

from harness import lines

WRITES = "echo {{n}} >> count; echo Done; echo '{\"r\": {\"t\": {{n}}.5}}' > %s"


def commands(text):
    """The words after campaignctl, of each line that is a command."""
    return [shlex.split(line)[1:] for line in text.splitlines() if line.startswith("  campaignctl ")]


def sweep(command, metric, **keys):
    return {"command": command, "parameters": {"n": [1, 2]}, "repetitions": 2, "metrics": {"t": metric}} | keys


def timed(text, pattern=r"a (\S+)", **metric):
    return {"name": "e", "command": f"echo {text}", "repetitions": 7, "primary": "t",
            "metrics": {"t": {"pattern": pattern, "unit": "s"} | metric}}


def medians(daemon):
    return [entry["metrics"]["t"]["median"] for entry in daemon.results()["configurations"]]


@pytest.mark.parametrize("change", [("reread", "--set", r"metrics.u=(\d+)"), ("extend", "--set", "n=3", "--wait")])
def test_only_a_change_to_the_current_definition_moves_the_experiment(local, change):
    for word in ("old", "new"):
        local.complete(sweep(f"echo {word} {{{{n}}}}", r"(\d)", name="e"))
    local.ctl(change[0], "1", *change[1:])
    assert (local.status(1)["revision"], local.get("/v1/experiments/e")["revision"]) == (3, 2)
    local.ctl("submit", "e", "--wait")
    assert local.status(3)["revision"] == 2
    local.ctl(change[0], "2", *change[1:])
    assert local.get("/v1/experiments/e")["revision"] == local.status(2)["revision"] == 4


@pytest.mark.parametrize("later", [
    timed("a 1.00 b 4.00", r"b (\S+)", take="max"),
    timed("a 1.00 b 4.00") | {"metrics": {"b": r"b (\S+)", "t": {"expression": "b * 1", "unit": "s"}}},
])
def test_another_reading_fails_the_gate_and_the_printed_line_gives_the_verdict(local, later):
    local.complete(timed("a 1.00 b 2.00"))
    local.complete(later)
    assert local.json("compare", "1", "2", "--fail-on-regression", status=4)["counts"]["incomparable"] == 1
    finding = local.json("history", "e")["finding"]
    assert "no verdict" in finding and "reread" in finding and "no change" not in finding
    (remedy,) = commands(local.ctl("compare", "1", "2").stdout)
    assert commands(local.ctl("history", "e").stdout) == [remedy]
    local.ctl(*remedy)
    (pair,) = local.json("compare", "1", "2", "--fail-on-regression", status=4)["comparisons"]
    assert (pair["verdict"], pair["ratio"]["value"]) == ("slower", pytest.approx(2))


def test_a_unit_that_does_not_convert_is_mended_by_the_printed_line(local):
    local.complete(timed("a 2.00", unit="J"))
    local.complete(timed("a 4.00"))
    (remedy,) = commands(local.ctl("compare", "1", "2", "--fail-on-regression", status=2).stderr)
    shown = local.ctl("history", "e").stdout
    assert "no verdict on campaign 1" in shown and commands(shown) == [remedy]
    local.ctl(*remedy)
    assert local.json("compare", "1", "2")["counts"]["slower"] == 1


@pytest.mark.parametrize("form, primary", [(r"%s (\S+)", "t"), (r"%s (?<name>\w+)=(?<value>\S+)", "t.x")])
def test_against_names_a_way_for_a_program_whose_output_has_changed(local, form, primary):
    name = "" if primary == "t" else "x="
    variants = [{"name": "v", "metrics": timed("", form % "a")["metrics"]}]
    local.complete(timed(f"a {name}2.00s", form % "a") | {"primary": primary, "variants": variants})
    changed = timed(f"b {name}4000ms", form % "b", unit="ms")
    later = local.write(changed | {"primary": primary, "variants": [{"name": "v"}]})
    _, either = commands(local.ctl("submit", later, "--against", "1", status=2).stderr)
    local.ctl(*either)
    local.ctl("submit", later, "--against", "1", "--wait", *(word.removeprefix("variants.v.") for word in either[2:]))
    (pair,) = local.json("compare", "2")["comparisons"]
    assert (pair["verdict"], pair["base"]["median"], pair["new"]["median"]) == ("slower", 2000, 4000)


def test_a_typo_in_an_optional_from_loses_no_value(local):
    local.complete(sweep(WRITES % "res.json", {"from": "rez.json", "path": "r.t", "optional": True}))
    assert any("it did write res.json" in warning["message"] for warning in local.status()["warnings"])
    local.ctl("reread", "1", "--set", "metrics.t.from=res.json")
    assert [(entry["metrics"]["t"]["n"], entry["metrics"]["t"]["median"])
            for entry in local.results()["configurations"]] == [(2, 1.5), (2, 2.5)]


@pytest.mark.parametrize("file, metric, keys, said, source", [
    ("res.json", {"path": "r.t"}, {}, "holds no JSON", "res.json"),
    ("res_{{n}}.json", {"pattern": r'"t": ([0-9.]+)'}, {}, "It does match in res_", "res_{{n}}.json"),
    ("res.json", {"path": "r.t", "from": "rez.json"}, {}, "it did write res.json", "res.json"),
    ("res.json", {"path": "r.t", "from": "otu.json"}, {"after_each": "cp res.json out.json; rm res.json"},
     "it did write out.json", "out.json"),
])
def test_the_stop_offers_the_file_and_its_run_is_not_lost(local, file, metric, keys, said, source):
    local.submit(sweep(WRITES % file, metric, **keys), "--wait", status=1)
    reason = local.status()["reason"]
    reread, retry = commands(reason)
    assert said in reason and "Correct what" not in reason and reread[-1] == f"metrics.t.from={source}"
    local.ctl(*reread)
    local.ctl(*retry, "--wait")
    assert medians(local) == [1.5, 2.5] and len(lines(local.home / "count")) == 4


def test_a_failed_run_that_cannot_be_read_stays_failed_and_the_campaign_goes_on(local):
    for n in (1, 2):
        (local.home / f"log_{n}.txt").write_text("t 9\n")
    metric = {"from": "lgo_{{n}}.txt", "pattern": r"t (\S+)", "take": "sum"}
    local.submit(sweep("echo t {{n}}.5 >> log_{{n}}.txt", metric), "--wait", status=1)
    reread, retry = commands(local.status()["reason"])
    assert "was there before the run" in " ".join(local.ctl(*reread).stdout.split())
    local.ctl(*retry, "--wait")
    assert local.runs()[0]["outcome"] == "failed" and medians(local) == [1.5, 2.5]


def test_a_pattern_takes_the_place_of_a_path_and_a_later_reread_does_not_hide_that(local):
    local.complete(sweep(WRITES % "res.json", {"from": "res.json", "path": "r.t"}))
    local.ctl("reread", "1", "--set", "metrics.t.unit=s", "--set", r"metrics.t=t.: ([0-9.]+)")
    assert medians(local) == [1.5, 2.5]
    local.ctl("reread", "1")
    shown = local.ctl("results").stdout
    assert "metrics.t.unit is new" in shown and "metrics.t.path is gone" in shown and "from is gone" not in shown
