"""A pattern that has never matched stops the campaign after one run."""

import json
import shlex

import pytest

from harness import lines, wait_until

TYPO = {"command": "echo {{a}} >> count; echo Loop time 1.5 {{a}}", "parameters": {"a": list(range(1, 21))},
        "metrics": {"loop": r"Loop time (\S+)", "extra": r"Lop time \S+ (\S+)"}, "primary": "loop", "repetitions": 2}


def stop(daemon, definition):
    """Returns the reason of a campaign that has stopped after a single run."""
    daemon.submit(definition, "--wait", status=1)
    assert [run["outcome"] for run in daemon.runs()] == ["failed"]
    status = daemon.status()
    assert status["state"] == "failed" and status["reason"].startswith("it stopped after run 1, as ")
    return status["reason"]


def typed(reason, command):
    """The words after campaignctl, as a shell would split that line of the reason."""
    return next(shlex.split(line)[1:] for line in reason.splitlines() if line.startswith(f"  campaignctl {command}"))


def test_a_typo_costs_one_run_and_every_view_says_what_to_type(daemon):
    waited = daemon.ctl("submit", daemon.write(TYPO), "--wait", status=1)
    (spent,) = lines(daemon.home / "count")
    reason = daemon.status()["reason"]
    assert reason.splitlines()[:4] == [
        "it stopped after run 1, as metric extra has never given a value",
        rf"In run 1 (a={spent}), metric extra: 'Lop time \S+ (\S+)' has no match in stdout",
        "The nearest lines of stdout:", f"  | Loop time 1.5 {spent}"]
    assert typed(reason, "reread") == ["reread", "1", "--set", r"metrics.extra.pattern=Lop time \S+ (\S+)"]
    assert typed(reason, "retry") == ["retry", "1"]
    assert daemon.runs()[0]["metrics"]["loop"] == 1.5
    assert [job["reason"] for job in daemon.jobs()] == ["a pattern had never matched"]

    daemon.kill()
    daemon.start()
    details = reason.partition("\n")[2]
    assert details in waited.stdout and details in daemon.ctl("wait", status=1).stderr
    assert details in daemon.ctl("status").stdout and details in daemon.ctl("results").stdout
    assert daemon.results()["reason"] == reason and len(daemon.runs()) == 1


def test_the_printed_commands_finish_the_campaign_without_repeating_the_run(local):
    reason = stop(local, TYPO)
    local.ctl(*(word.replace("Lop", "Loop") for word in typed(reason, "reread")))
    assert "campaignctl retry 1" in local.status()["reason"] and "Lop" not in local.status()["reason"]
    local.ctl(*typed(reason, "retry"))
    local.ctl("wait")
    assert len(lines(local.home / "count")) == 40
    extra = [entry["metrics"]["extra"]["median"] for entry in local.results()["configurations"]]
    assert extra == TYPO["parameters"]["a"]


@pytest.mark.parametrize("keys, cause, assignment", [
    ({"metrics": {"v": r"late (\S+)"}}, "It does match in stderr:\n  | late 2", "metrics.v.from=stderr"),
    ({"metrics": {"v": {"pattern": r"v (\S+)", "from": "no.txt"}}}, "no.txt", "metrics.v.from=no.txt"),
    ({"metrics": {"v": {"pattern": r"Totl (\S+)", "from": "out.txt"}}}, "of out.txt:\n  | total 3",
     r"metrics.v.pattern=Totl (\S+)"),
    ({"metrics": {"v": {"path": "a.c"}}}, "there is no a.c", "metrics.v.path=a.c"),
    ({"metrics": {"v": r"size (\S+)"}}, "1,234", r"metrics.v.pattern=size (\S+)"),
    ({"metrics": {"o": {"pattern": r"no (\S+)", "optional": True}, "v": {"expression": "o * 2"}}}, "metric v",
     "metrics.v.expression=o * 2"),
    ({"metrics": {"t": r"(?<name>fft) (?<value>\S+)"}, "primary": "t.ftt"}, "t.ftt", "primary=t.ftt"),
    ({"metrics": {"v": r"[i]t's $(\S+)"}, "warmup": 2}, "has no match", r"metrics.v.pattern=(?:)[i]t's $(\S+)"),
    ({"expect": {"output": "Finished"}}, "  | FINISHED", "expect.output=Finished"),
    ({"expect": {"output": ["fft", r'"\d']}}, "lacks", r'expect.output=["fft","\"\\d"]'),
    ({"variants": [{"name": "x y", "metrics": {"v": r"no (\S+)"}}]}, "has no match",
     r"variants.x y.metrics.v.pattern=no (\S+)"),
])
def test_each_kind_of_miss_stops_it(local, keys, cause, assignment):
    local.script("app", """echo '{"a": {"b": 1}}'; echo size 1,234; echo fft 1; echo FINISHED
                           echo late 2 >&2; echo total 3 > out.txt""")
    reason = stop(local, {"command": "./app"} | keys)
    assert cause in reason
    assert typed(reason, "reread")[2:] == ["--set", assignment]
    # The line is one that the daemon takes, whether or not the run comes back by it.
    assert local.plan({"command": "./app"} | keys, "--set", assignment)["runnable"]


@pytest.mark.parametrize("metric, name", [
    ({"pattern": r"total (\S+)", "from": "reslut.txt"}, "result.txt"),
    ({"pattern": r"total (\S+)", "from": "timings"}, "result.txt"),
    ({"pattern": r"total (\S+)", "from": "log/result.txt"}, "result.txt"),
    ({"path": "solve.seconds", "from": "out.jsn"}, "out.json"),
])
@pytest.mark.parametrize("keys", [{}, {"stage": {}}, {"after_each": "rm result.txt"}])
def test_a_slip_in_from_is_mended_by_the_line_that_is_shown(local, metric, name, keys):
    app = local.script("app", """echo total 3 | tee result.txt; echo x > a.txt
                                 echo '{"solve": {"seconds": 3}}' > out.json""")
    reason = stop(local, {"command": str(app), "metrics": {"v": metric}, "repetitions": 1} | keys)
    assert typed(reason, "reread")[2:] == ["--set", f"metrics.v.from={name}"]
    local.ctl(*typed(reason, "reread"))
    assert [(run["outcome"], run["metrics"]["v"]) for run in local.runs()] == [("ok", 3)]


def test_one_configuration_s_file_is_offered_with_its_placeholder(local):
    reason = stop(local, {"command": "echo v 1 > out{{n}}.txt", "parameters": {"n": [1, 2]},
                          "metrics": {"v": {"pattern": r"v (\S+)", "from": "otu{{n}}.txt"}}})
    assert "It does match in out" in reason
    assert typed(reason, "reread")[2:] == ["--set", "metrics.v.from=out{{n}}.txt"]


@pytest.mark.parametrize("command, expect", [
    ("exit 3", {}), ("kill -SEGV $$", {}), ("echo ERROR", {"absent": "ERROR"})])
def test_a_run_that_went_wrong_proves_nothing(local, command, expect):
    local.submit({"command": ["bash", "-c", command], "metrics": {"v": r"v (\S+)"}, "expect": expect},
                 "--wait", status=1)
    assert len(local.runs()) == 3 and local.status()["reason"] == "its configuration could not get its runs"


def test_a_miss_is_an_ordinary_failure_once_the_pattern_has_matched(local):
    local.submit({"command": "if mkdir first; then echo v{{a}} 1; fi", "parameters": {"a": [1, 2]}, "repetitions": 1,
                  "metrics": {"v": r"v{{a}} (\S+)"}}, "--wait", status=1)
    assert [run["outcome"] for run in local.runs()] == ["ok", "failed", "failed", "failed"]
    local.ctl("retry", 1)
    local.ctl("wait", status=1)
    assert len(local.runs()) == 7 and len(local.jobs()) == 2


def test_retry_gets_past_a_variant_whose_own_pattern_never_matches(local):
    local.submit({"command": "echo v 1", "metrics": {"v": r"v (\S+)"}, "repetitions": 3,
                  "variants": [{"name": "good"}, {"name": "mute", "metrics": {"v": r"w (\S+)"}}]}, "--wait", status=1)
    assert "(mute)" in local.status()["reason"] and local.status()["progress"]["failed"] == 1
    local.ctl("retry", 1)
    local.ctl("wait", status=1)
    status = local.status()
    assert [entry["state"] for entry in status["configurations"]] == ["done", "failed"]
    assert status["reason"] == "1 of 2 configurations could not get their runs"


def test_retry_with_the_typo_still_there_costs_one_run_more(local):
    stop(local, TYPO)
    local.ctl("retry", 1)
    local.ctl("wait", status=1)
    assert len(set(lines(local.home / "count"))) == len(local.runs()) == 2


def test_the_agent_stops_while_the_daemon_is_down(local):
    local.submit(TYPO | {"setup": "touch waiting; until [ -e go ]; do sleep 0.02; done"})
    wait_until((local.home / "waiting").exists)
    journal = local.home / local.jobs()[0]["directory"] / "journal.jsonl"
    local.kill()
    (local.home / "go").touch()
    wait_until(lambda: '"unmatched"' in journal.read_text(), "the agent to end")
    assert json.loads(lines(journal)[-1])["reason"] == "unmatched"
    local.start()
    local.ctl("wait", status=1)
    assert len(lines(local.home / "count")) == 1 and "metric extra" in local.status()["reason"]


def test_an_optional_metric_earns_a_warning_until_it_matches(local):
    results = local.complete({
        "command": "echo Energy 1; test {{repetition}} = 1 || echo late 2", "repetitions": 2,
        "metrics": {"late": {"pattern": r"late (\S+)", "optional": True},
                    "energy": {"pattern": r"Enrgy (\S+)", "optional": True}}})
    (warning,) = [warning["message"] for warning in results["warnings"] if warning["code"] == "never-matched"]
    assert "metric energy" in warning and warning.endswith("Energy 1")


def test_a_program_that_lacks_what_its_baseline_printed_gets_a_verdict(local):
    definition = {"name": "app", "command": "./app", "expect": {"output": "PASSED"}, "repetitions": 2}
    local.script("app", "echo PASSED")
    local.complete(definition)
    local.script("app", "echo wrong")
    local.submit(definition, "--against", 1, "--wait", status=1)
    assert "could not get their runs" in local.status()["reason"]


def test_a_typo_costs_each_job_one_run_at_most_and_none_is_repeated(slurm):
    slurm.submit(TYPO | {"parameters": {"a": [1, 2], "nodes": [1, 2, 3]}, "launcher": "none", "repetitions": 3},
                 "--wait", status=1)
    jobs = [run["job"] for run in slurm.runs()]
    assert len(lines(slurm.home / "count")) == len(jobs) == len(set(jobs))
    slurm.ctl(*(word.replace("Lop", "Loop") for word in typed(slurm.status()["reason"], "reread")))
    slurm.ctl("retry", 1)
    slurm.ctl("wait")
    assert [run["outcome"] for run in slurm.runs()] == ["ok"] * 18 and len(lines(slurm.home / "count")) == 18


def three_jobs(slurm, second):
    """The run of nodes=1 misses while that of nodes=2 is under way, and nodes=4 is queued behind them."""
    slurm.script("app", f"""echo $1 >> count; touch started$1
        case $1 in
        1) test -e go2 && echo v 1; until [ -e started2 ]; do sleep 0.02; done;;
        2) until [ -e go2 ]; do sleep 0.02; done; {second};;
        *) echo v 4;;
        esac""")
    slurm.submit({"command": "./app {{nodes}}", "launcher": "none", "parameters": {"nodes": [1, 2, 4]},
                  "repetitions": 1, "metrics": {"v": r"v (\S+)"}, "slurm": {"exclusive": True}})
    wait_until(lambda: [job["state"] for job in slurm.jobs()] == ["done", "running", "cancelled"], "the others to stop")
    slurm.kill()
    slurm.start()
    status = slurm.status()
    assert status["state"] == "running" and status["reason"].startswith("it is stopping after run 1")
    (slurm.home / "go2").touch()


def test_queued_jobs_are_withdrawn_and_runs_in_progress_finish(slurm):
    three_jobs(slurm, "echo nothing")
    slurm.ctl("wait", status=1)
    assert sorted(lines(slurm.home / "count")) == ["1", "2"]
    assert [run["outcome"] for run in slurm.runs()] == ["failed", "failed"]
    assert slurm.status()["reason"].startswith("it stopped after run 1")


def test_it_goes_on_if_another_job_shows_that_the_pattern_matches(slurm):
    three_jobs(slurm, "echo v 2")
    slurm.ctl("wait")
    assert sorted(lines(slurm.home / "count")) == ["1", "1", "2", "4"]
    assert slurm.status()["reason"] is None
