"""`reread` gives a campaign what it would have had, had it been submitted so, and runs nothing."""

import concurrent.futures
import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from faults import install_copy
from harness import lines, wait_until

# Run N prints "took N.5 s", "work 10N" and two timers.
PROGRAM = """echo "$*" >> {home}/count; n=$(wc -l < {home}/count)
echo "took $n.5 s"; echo "work $((10 * n))"; echo "timer fft $n"; echo "timer halo 2.000"
"""
TOOK = {"pattern": r"took (\S+) s", "unit": "s"}
TYPO = {"pattern": r"toook (\S+) s", "unit": "s"}
WORK = r"work (\d+)"
WRONG, REFUSED = 2, 5


def program(daemon, more=""):
    return str(daemon.script("app", PROGRAM.format(home=daemon.home) + more))


def campaign(daemon, more="", **keys):
    return {"command": program(daemon, more), "repetitions": 3, "metrics": {"t": TOOK}, "primary": "t"} | keys


def spent(daemon):
    return len(lines(daemon.home / "count"))


def values(daemon, metric, which="last"):
    return [run["metrics"].get(metric) for run in daemon.runs(which)]


def outcomes(daemon):
    return [run["outcome"] for run in daemon.runs()]


def median(daemon, metric):
    return daemon.results()["configurations"][0]["metrics"][metric]["median"]


def reread(daemon, *arguments, which="last"):
    return daemon.json("reread", which, *arguments)


def refusal(daemon, *arguments, status=WRONG):
    before = daemon.status(), daemon.runs(), daemon.results()
    message = daemon.ctl("reread", "last", *arguments, status=status).stderr
    assert (daemon.status(), daemon.runs(), daemon.results()) == before
    return " ".join(message.split())


def test_a_typo_costs_one_run_in_each_job_and_that_one_is_not_repeated(daemon):
    definition = campaign(daemon, parameters={"ranks": [1, 2]}, launcher="none", metrics={"t": TYPO})
    daemon.submit(definition, "--wait", status=1)
    paid = daemon.runs()
    assert 1 <= spent(daemon) == len(paid) <= len(daemon.jobs())

    reply = reread(daemon, "--set", "metrics.t=" + TOOK["pattern"])
    assert (reply["restored"], reply["missing"], reply["state"]) == (len(paid), 6 - len(paid), "failed")
    assert "retry" in daemon.status()["reason"] and not daemon.status()["jobs"]
    assert spent(daemon) == len(paid)

    daemon.ctl("retry", "last", "--wait")
    runs = daemon.runs()
    assert spent(daemon) == len(runs) == 6
    assert sorted((run["configuration"], run["repetition"], run["outcome"]) for run in runs) == [
        (f"ranks={ranks}", repetition, "ok") for ranks in (1, 2) for repetition in (1, 2, 3)]
    assert len({run["identity"] for run in runs}) == 1
    assert daemon.results()["metrics"]["t"]["unit"] == "s"


def test_it_is_as_if_it_had_been_submitted_so(local):
    mended = campaign(local, primary="w", metrics={
        "w": {"pattern": WORK, "better": "higher"}, "x": {"expression": "w / 2"},
        "timer": r"timer (?<name>\w+) (?<value>\S+)"})
    local.submit(campaign(local), "--wait")
    times = values(local, "time")
    local.results()
    reply = reread(local, local.write(mended))
    assert (reply["state"], reply["revision"], reply["metrics"]["x"]["max"]) == ("done", 2, 15)
    assert values(local, "time") == times and values(local, "t") == [None] * 3
    assert "metrics.w.pattern is new" in local.ctl("results", 1).stdout
    assert "primary was 't', and is 'w'" in local.ctl("status", 1).stdout

    (local.home / "count").unlink()
    local.submit(mended, "--wait")
    assert local.status()["revision"] == 2
    for name in ("w", "x", "timer.fft", "timer.halo"):
        assert values(local, name, 1) == values(local, name, 2) != [None] * 3
    assert list(local.results(1)["metrics"].items()) == list(local.results(2)["metrics"].items())
    assert local.runs(1)[0]["identity"] == local.runs(2)[0]["identity"]
    local.ctl("extend", 1, "--by", 1, "--wait")
    assert values(local, "w", 1) == [10, 20, 30, 40]


def test_failed_runs_keep_their_values_and_come_back_renumbered(local):
    odd = 'if ((n % 2)); then echo "extra $n"; fi'
    local.submit(campaign(local, odd, repetitions=2, metrics={"t": TOOK, "e": r"extra (\d+)"}), "--wait")
    assert (outcomes(local), values(local, "t")) == (["ok", "failed", "ok"], [1.5, 2.5, 3.5])
    assert local.results()["configurations"][0]["metrics"]["t"]["n"] == 2
    local.ctl("exclude", "last", 3, "--reason", "noisy")

    assert reread(local, "--set", "metrics.e.optional=true")["restored"] == 1
    assert [(run["repetition"], run["attempt"], run["error"]) for run in local.runs()] == [
        (1, 1, None), (2, 1, None), (3, 1, None)]
    assert median(local, "t") == 2
    entry = local.status()["configurations"][0]
    assert (entry["runs"], entry["error"]) == ({"ok": 3, "failed": 0}, None)
    ended = local.status()["ended"]
    assert local.json("retry", "last")["ended"] == ended and spent(local) == 3


def test_runs_that_fail_the_new_checks_go_out_and_are_replaced_only_by_retry(local):
    local.submit(campaign(local), "--wait")
    assert reread(local, "--set", "expect.absent=work 20", "--dry-run")["missing"] == 1
    assert outcomes(local) == ["ok"] * 3 and "rereads" not in local.status()
    text = local.ctl("reread", "last", "--set", "expect.absent=work 20").stdout
    assert "It lacks 1 run" in text and "campaignctl retry 1" in text
    assert (outcomes(local), median(local, "t")) == (["ok", "failed", "ok"], 2.5)
    assert "work 20" in local.status()["configurations"][0]["error"]
    local.stop()
    local.start()
    assert (local.status()["state"], spent(local)) == ("failed", 3)
    local.ctl("retry", "last", "--wait")
    assert spent(local) == 4
    assert reread(local, "--set", "expect=")["restored"] == 1


def test_an_exit_status_can_be_accepted_afterwards_but_a_crash_cannot(local):
    local.submit(campaign(local, "if ((n == 2)); then kill -SEGV $$; fi; exit 3"), "--wait", status=1)
    assert reread(local, "--set", "expect.status=[0, 3]")["missing"] == 1
    assert outcomes(local) == ["ok", "failed", "ok"]
    assert median(local, "time") > 0


def test_a_new_primary_is_held_to_the_precision(local):
    local.submit(campaign(local, metrics={"t": r"halo (\S+)", "w": WORK},
                          repetitions={"precision": "5%", "max": 12}), "--wait")
    before = spent(local)
    assert before < 12
    assert reread(local, "--set", "primary=w")["missing"] > 0
    local.ctl("retry", "last", "--wait")
    assert spent(local) == 12


@pytest.mark.parametrize("arguments, words", [
    (["--set", r"metrics.t=toook (\S+) s"], ["metric t", "run 1", "| took 1.5 s"]),
    (["--set", r"metrics.t.pattern=[T]ook (\S+) s"], ["metric t", "| took 1.5 s"]),
    (["--set", "expect.output=wrok"], ["expect.output", "wrok"]),
    (["--set", "expect.absent=work"], ["every run", "work 10"]),
    (["--set", "metrics.t.pattern=(("], ["metrics.t.pattern"]),
    (["--set", "primary=nothing"], ["primary", "nothing"]),
    (["--set", "repetitions=5"], ["repetitions", "reread changes only"]),
    (["--set", "environment.A=b"], ["environment", "reread changes only"]),
])
def test_a_mistake_changes_nothing(local, arguments, words):
    local.submit(campaign(local), "--wait")
    message = refusal(local, *arguments)
    assert all(word in message for word in words), message


def test_a_warm_up_is_enough_to_tell_a_typo_by(local):
    local.submit(campaign(local, warmup=1, metrics={"t": TYPO}), "--wait", status=1)
    assert "| took 1.5 s" in refusal(local, "--set", r"metrics.t=tok (\S+) s")
    reply = reread(local, "--set", "metrics.t=" + TOOK["pattern"],
                   "--set", "metrics.o={pattern: 'no (.)', optional: true}")
    assert (outcomes(local), reply["missing"]) == (["ok"], 3)
    assert [warning["code"] for warning in reply["warnings"]] == ["never-matched"]
    assert "; the nearest line of stdout is: " in reply["warnings"][0]["message"]
    assert "\n" not in reply["warnings"][0]["message"]


def test_a_file_need_not_have_what_set_and_extend_added(local):
    definition = campaign(local, repetitions=9, parameters={"n": [1]}, metrics={"t": TOOK})
    local.submit(definition, "--wait", "--set", "repetitions=1", "--set", "metrics.w=" + WORK)
    local.ctl("extend", "last", "--set", "n=2", "--wait")
    Path(definition["command"]).unlink()
    mended = definition | {"metrics": {"t": r"fft (\d+)"}}
    reread(local, local.write(mended))
    assert (values(local, "t"), values(local, "w")) == ([1, 2], [10, 20])

    assert "campaign.yaml:3: repetitions" in refusal(local, local.write(mended | {"repetitions": 4}))
    assert "parameters.n" in refusal(local, local.write(mended | {"parameters": {"n": [1, 3]}}))
    reread(local, local.write("primary: w\n", "part.yaml"))
    assert (local.results()["primary"], values(local, "t")) == ("w", [1, 2])
    reread(local, local.write(definition))
    assert (local.results()["primary"], values(local, "t")) == ("t", [1.5, 2.5])


def test_a_variant_has_its_own_metrics_and_placeholders_keep_their_values(local):
    variants = [{"name": "a"}, {"name": "b", "metrics": {"t": WORK}}]
    command = program(local, 'echo "at $1: 7$1"; ((n != 1))') + " {{repetition}}"
    local.submit({"command": command, "metrics": {"t": r"fft (\d+)"}, "variants": variants, "repetitions": 2}, "--wait")
    asked = [70 + int(line) for line in lines(local.home / "count")]
    reread(local, "--set", r"variants.b.metrics.t=halo (\d+)", "--set", "expect.status=[0, 1]")
    assert {run["metrics"]["t"] for run in local.runs() if run["configuration"] == "b"} == {2}
    variants[0]["metrics"] = {"t": WORK}
    assert "variants.b.warmup" in refusal(local, local.write({"variants": [{"name": "b", "warmup": 1}]}))
    reread(local, local.write({"variants": variants[:1]}))
    assert all(run["metrics"]["t"] == (2 if run["configuration"] == "b" else 10 * run["id"]) for run in local.runs())
    reread(local, "--set", r"metrics.r=at {{repetition}}: (\d+)")
    assert values(local, "r") == asked


def test_after_pruning_only_stored_values_can_be_used(local):
    local.submit(campaign(local, metrics={"t": TOOK, "w": WORK}, expect={"output": "work"}), "--wait")
    local.ctl("prune", "last")
    for arguments in ([], ["--set", r"metrics.t=fft (\d+)"]):
        message = refusal(local, *arguments, status=REFUSED)
        assert "metric t" in message and "run 1" in message and "pruned" in message
    assert "expect cannot be read from run 1" in refusal(local, "--set", "expect.absent=NaN", status=REFUSED)
    reread(local, "--set", "metrics.rate.expression=w / t", "--set", "primary=rate")
    assert (median(local, "rate"), median(local, "t")) == (8, 2.5)


def test_result_files_are_read_from_what_was_kept_or_from_the_run_s_directory(local):
    writes = 'echo "a $n b $((2 * n))" >> out.txt; echo "c $((3 * n))" > other_$n.txt'
    metrics = {"t": {"pattern": r"a (\d+)", "from": "out.txt"}}
    local.submit(campaign(local, writes, metrics=metrics), "--wait")
    (local.home / "out.txt").unlink()
    reread(local, "--set", r"metrics.t=b (\d+)")
    assert values(local, "t") == [2, 4, 6]
    message = refusal(local, "--set", "metrics.t.from=other_*.txt", status=REFUSED)
    assert "metric t cannot be read from run 1" in message and "other_*.txt was not kept" in message

    (local.home / "input.txt").write_text("c 99\n")
    local.submit(campaign(local, writes, metrics=metrics, stage={"copy": ["input.txt"]}), "--wait")
    reread(local, "--set", r"metrics.c={pattern: 'c (\d+)', from: 'other_*.txt'}")
    assert values(local, "c") == [12, 15, 18]
    shutil.rmtree(local.runs()[1]["directory"])
    assert "metric c cannot be read from run 2" in refusal(local, "--set", r"metrics.c=c (\d)", status=REFUSED)


def test_runs_of_release_1_0_0_come_back_if_they_need_no_built_in_metric(local):
    local.submit(campaign(local, metrics={"t": TYPO}, primary="time"), "--wait", status=1)
    local.stop()
    with contextlib.closing(sqlite3.connect(local.state / "campaignd.db")) as database:
        database.executescript("UPDATE runs SET sound = 0, identity = NULL; DELETE FROM samples;"
                               "UPDATE campaigns SET written = NULL")
    local.start()
    assert reread(local, local.write(campaign(local, primary="time")))["restored"] == 0
    assert "release 1.0.0" in local.runs()[0]["error"]
    assert reread(local, "--set", "primary=t")["restored"] == 1
    local.ctl("retry", "last", "--wait")
    assert (values(local, "t"), median(local, "t")) == ([1.5, 2.5, 3.5], 2.5)


def test_a_preset_can_be_added_and_is_read_afresh_when_it_is_named(local):
    local.submit({"command": program(local), "repetitions": 1}, "--wait")
    for revision, pattern, value in ((2, WORK, 10), (3, r"fft (\d+)", 1)):
        local.write({"metrics": {"own": pattern}, "primary": "own"}, "mine.yaml")
        assert reread(local, "--set", "preset=./mine.yaml")["revision"] == revision
        assert (local.results()["primary"], values(local, "own")) == ("own", [value])
    (local.home / "mine.yaml").unlink()
    assert reread(local)["revision"] == 3


def test_large_families_take_several_answers(local):
    command = "seq 1000 | sed 's/.*/timer a_rather_long_name_of_a_timer_& &.5/'"
    local.submit({"command": command, "repetitions": 30}, "--wait")
    reply = reread(local, "--set", r"metrics.timer=timer (?<name>\w+) (?<value>\S+)")
    assert len(reply["metrics"]) == 1000 and {entry["runs"] for entry in reply["metrics"].values()} == {30}


def test_runs_that_are_set_apart_stay_so(local):
    local.submit(campaign(local, repetitions=2), "--wait")
    program(local, "# another version")
    local.ctl("retry", "last", "--accept-changes", "--wait")
    reread(local, "--set", "metrics.t=" + WORK)
    assert [(run["apart"], run["repetition"], run["metrics"]["t"]) for run in local.runs()] == [
        (True, 1, 10), (True, 2, 20), (False, 1, 30), (False, 2, 40)]
    assert (median(local, "t"), local.status()["progress"]["done"]) == (35, 2)


def test_a_race_is_judged_anew(local):
    command = 'echo "a {{x}}.0$RANDOM"; echo "b $((9 - {{x}})).0$RANDOM"'
    local.submit({"command": command, "parameters": {"x": [1, 2, 3]}, "goal": "best", "repetitions": 3, "primary": "a",
                  "metrics": {"a": r"a (\S+)", "b": r"b (\S+)"}}, "--wait")
    assert "x=1" in local.results()["finding"].split(" is ")[0]
    assert reread(local, "--set", "metrics.twice.expression=2 * a", "--set", "primary=twice")["state"] == "done"
    assert reread(local, "--set", "primary=b")["missing"] > 0
    local.ctl("retry", "last", "--wait")
    assert "x=3" in local.results()["finding"].split(" is ")[0]


@pytest.mark.parametrize("primary", ["t", "twice"])
def test_twins_follow_and_are_not_held_to_values_that_were_read_otherwise(local, primary):
    definition = {"command": "echo took 1.000$RANDOM; echo work 5.000$RANDOM", "repetitions": 7, "primary": primary,
                  "metrics": {"t": r"took (\S+)", "twice": {"expression": "2 * t"}}}
    local.submit(definition, "--wait")
    local.submit(definition, "--against", 1, "--wait")
    reread(local, "--set", r"metrics.t=work (\S+)")
    assert all(5 <= value < 5.1 for value in values(local, "t"))
    assert "and is now" not in local.ctl("results", "last").stdout


def test_a_campaign_with_jobs_is_refused_until_it_is_paused(local):
    local.submit(campaign(local, f"until [ -e {local.home}/go ]; do sleep 0.02; done"))
    wait_until(lambda: spent(local), "a run")
    assert "campaignctl pause 1" in local.ctl("reread", 1, status=REFUSED).stderr
    local.ctl("pause", 1)
    local.await_control("stop")
    (local.home / "go").touch()
    assert reread(local, "--set", "metrics.w=" + WORK)["state"] == "paused"
    local.ctl("resume", 1, "--wait")
    assert values(local, "w") == [10, 20, 30]


@pytest.fixture
def held(local):
    """A campaign of several batches, and a way to hold its reread after the first."""
    install_copy(local)
    local.submit({"command": ["/bin/echo", "took 1.5 s, work 7", "x" * 4000], "repetitions": 150,
                  "metrics": {"t": TOOK}}, "--wait")
    (local.bin / "campaign-read").rename(local.bin / "real-read")
    local.script("bin/campaign-read", f"""cd {local.home}; echo >> batches
while [ $(wc -l < batches) = 2 ] && [ ! -e go ] && kill -0 $PPID; do sleep 0.02; done; exec bin/real-read""")
    with concurrent.futures.ThreadPoolExecutor() as pool:
        reply = pool.submit(local.request, "POST", "/v1/campaigns/1/reread", {"set": ["metrics.t=" + WORK]})
        wait_until(lambda: len(lines(local.home / "batches")) == 2, "the second batch")
        assert set(values(local, "t")) == {1.5}
        yield reply
        (local.home / "go").touch()


def test_another_command_in_the_middle_leaves_the_old_reading(local, held):
    assert "is being reread" in local.ctl("reread", 1, status=REFUSED).stderr
    local.ctl("extend", 1, "--by", 1, "--wait")
    (local.home / "go").touch()
    assert held.result()[0] == 409
    assert values(local, "t") == [1.5] * 151


def test_a_deletion_in_the_middle_ends_it(local, held):
    assert local.request("DELETE", "/v1/campaigns/1")[0] == 200
    (local.home / "go").touch()
    assert held.result()[0] == 404


def test_a_crash_in_the_middle_leaves_the_old_reading_and_nothing_for_the_next(local, held):
    local.kill()
    local.start()
    assert values(local, "t") == [1.5] * 150 and local.status()["revision"] == 1
    reread(local, "--set", "metrics.t=" + WORK)
    assert values(local, "t") == [7] * 150
    local.stop()
    with contextlib.closing(sqlite3.connect(local.state / "campaignd.db")) as database:
        assert database.execute("SELECT count(*), count(DISTINCT edition) FROM runs").fetchone() == (150, 1)
