"""The keys that real studies need, one at a time, and what is said when they are wrong."""

import hashlib
import re

import pytest

from harness import lines, wait_until


def warnings(reply):
    owners = [reply, *reply["configurations"]]
    return " ".join(warning["message"] for owner in owners for warning in owner.get("warnings", []))


@pytest.fixture
def busy(local):
    """Local jobs run one at a time, so later campaigns wait until this is called."""
    local.submit({"command": "touch started; until test -e go; do sleep 0.02; done", "repetitions": 1})
    wait_until((local.home / "started").exists)
    return (local.home / "go").touch


def test_edits_while_a_job_waits_reach_neither_a_template_nor_the_program(local, busy):
    local.script("app", f"echo old program, $(cat input) >> {local.home}/seen")
    local.write("old template {{n}}", "input.in")
    definition = {"command": "./app", "parameters": {"n": 5}, "repetitions": 1,
                  "stage": {"template": {"input": "input.in"}}}
    assert local.plan(definition)["configurations"][0]["templates"] == {"input": "old template 5"}
    frozen, plain = local.submit(definition | {"freeze": True}), local.submit(definition)
    local.script("app", f"echo new program, $(cat input) >> {local.home}/seen")
    local.write("new template {{n}}", "input.in")
    busy()
    for campaign in (frozen, plain):
        local.ctl("wait", campaign)
    assert sorted(lines(local.home / "seen")) == ["old program, old template 5"] * 2


def test_every_job_records_fingerprints_and_a_change_has_to_be_accepted(local):
    local.write("one", "image")
    assert "image" not in warnings(local.complete({"command": "true", "fingerprint": ["image"], "repetitions": 1}))
    local.write("two", "image")
    local.ctl("extend", "last", "--by", 1, "--wait", status=1)
    assert "image has changed" in local.ctl("results").stdout
    local.ctl("retry", "last", "--accept-changes", "--wait")
    assert [[entry["sha256"] for entry in job["fingerprints"]] for job in local.jobs()] == [
        [hashlib.sha256(b"one").hexdigest()], [], [hashlib.sha256(b"two").hexdigest()]]


@pytest.mark.parametrize("command", ["./old 'a b' {{n}}", ["./old", "a b", "{{n}}"], "./old 'a b' {{n}} > log"])
def test_program_swaps_the_program_and_keeps_its_arguments(local, command):
    (local.home / "study").mkdir()
    local.script("new app", f"printf '%s\\n' \"$@\" > {local.home}/seen")
    file = local.write({"command": command, "parameters": {"n": 5}, "repetitions": 1}, "study/campaign.yaml")
    local.ctl("submit", file, "--wait", "--program", "./new app")
    assert lines(local.home / "seen") == ["a b", "5"]
    assert local.json("submit", file, "--dry-run", "--program", "echo")["configurations"][0]["command"].count("echo") == 1


def test_a_wrapper_starts_once_for_each_rank(daemon):
    daemon.script("wrap", 'echo "$1" >> wrapped; INSIDE=yes exec "${@:2}"')
    daemon.complete({"command": "echo $INSIDE >> seen", "wrapper": "./wrap 'of {{ranks}}'", "parameters": {"ranks": 2},
                     "oversubscribe": True, "repetitions": 1})
    assert (lines(daemon.home / "wrapped"), lines(daemon.home / "seen")) == (["of 2"] * 2, ["yes"] * 2)


def test_keep_spares_its_files_and_the_whole_of_a_failed_run(local):
    local.complete({"command": "touch {{ok}}.kept {{ok}}.scratch; {{ok}}", "parameters": {"ok": ["true", "false"]},
                    "stage": {"keep": ["{{ok}}.kept"]}, "repetitions": 1}, status=1)
    left = {path.name for path in local.state.rglob("*") if path.suffix in (".kept", ".scratch")}
    assert left == {"true.kept", "false.kept", "false.scratch"}


def test_variants_compare_partitions(slurm):
    slurm.complete({"command": "echo {{variant}} $SLURM_JOB_PARTITION >> seen", "repetitions": 1, "slurm": {"time": 7},
                    "variants": [{"name": "a", "slurm": {"partition": "main"}}, {"name": "b", "slurm": {"partition": "other"}}]})
    assert sorted(lines(slurm.home / "seen")) == ["a main", "b other"]
    assert [job["request"]["time"] for job in slurm.jobs()] == [420, 420]


def test_further_options_reach_sbatch(slurm):
    slurm.complete({"command": "scontrol show job $SLURM_JOB_ID > seen", "repetitions": 1,
                    "slurm": {"options": ["--nice=17", "--nodelist=n2"]}})
    assert slurm.status()["scheduler"] == "sbatch"
    assert {"Nice=17", "NodeList=n2"} <= set((slurm.home / "seen").read_text().split())


def test_status_says_which_build_runs(local):
    local.submit({"build": "until test {{n}} = 1 -o -e go; do sleep 0.02; done", "command": "true",
                  "parameters": {"n": [1, 2, 3]}, "repetitions": 1})
    wait_until(lambda: [build["state"] for build in local.status()["builds"]] == ["done", "building", "waiting"])
    assert "building 2 of 3, 0/3 runs" in local.ctl("status").stdout
    (local.home / "go").touch()
    assert "building" not in local.ctl("watch").stdout


def test_results_show_descriptions_a_past_result_and_the_trimmed_summary(local):
    file = local.write({"command": "echo $(({{repetition}} ** 3))", "metrics": {"cube": r"(\d+)"}, "primary": "cube",
                        "repetitions": 5, "trim": 2, "description": "Cubes", "variants": [{"name": "a", "description": "Own"}],
                        "past_result": {"source": "a.stf", "rank_times": [1, 2]}})
    planned = local.ctl("submit", file, "--dry-run").stdout
    local.ctl("submit", file, "--wait")
    shown = local.ctl("results", "--histogram").stdout
    for text in (planned, shown):
        assert all(part in text for part in ("  Cubes\n", "a: Own\n", "a.stf: 2.00 s on 2 ranks, load balance 75%")), text
    assert re.search(r"^a +3 +1\.0+ +8\.0+ +12\.0+ +27\.0+ +4, 5$", shown, re.M), shown
    assert re.search(r"^deciles.* 125\S*$", shown, re.M), shown


def test_a_dry_run_says_that_a_missing_program_would_be_refused(local):
    file = local.write({"command": "./absent"})
    done = local.ctl("submit", file, "--dry-run")
    assert "would be refused" in done.stdout and "absent" in done.stderr
    local.ctl("submit", file, status=2)
    local.script("absent", "true")
    assert "refused" not in local.ctl("submit", file, "--dry-run").stdout


@pytest.mark.parametrize("keys, parts", [
    ("variants: [a, {name: odd, parameters: {m: [1, 2, 3]}}]\nparameters: {n: [1, 2], m: [3, 4]}\nzip: [[n, m]]",
     ["zip", "odd", "'n' has 2", "'m' has 3"]),
    ("parameters: {n: [1, 2]}\nstage: {template: {input: 'input{{n}}.in'}}", ["stage.template", "n=2", "input2.in"]),
    ("parameters: {n: [1, 2]}\nderive: {m: '({5})[n]'}", ["derive.m", "n=2", "nil"]),
])
def test_bad_input_names_the_key_and_the_configuration(local, keys, parts):
    local.write("fine", "input1.in")
    message = local.ctl("submit", local.write("command: echo {{n}}\n" + keys), status=2).stderr
    assert all(part in message for part in ["campaign.yaml:", *parts]), message
    assert local.get("/v1/campaigns")["campaigns"] == []


def test_a_missing_build_product_names_the_key_and_the_configuration(local):
    file = local.write({"build": "cp /bin/true {{build_dir}}/{{made}}", "command": "{{build_dir}}/app",
                        "parameters": {"made": ["app", "other"]}, "repetitions": 1})
    shown = local.ctl("submit", file, "--wait", status=1).stdout
    good, bad = local.results()["configurations"]
    assert good["runs"] == {"ok": 1, "failed": 0}
    assert "failed: made=other: " + bad["error"] in shown
    assert "`build`" in bad["error"] and "/app" in bad["error"]


def test_a_script_without_a_launch_line_is_refused_with_an_example(slurm):
    slurm.script("job.sh", "#SBATCH --nodes=1\necho nothing")
    message = slurm.ctl("submit", slurm.write("command: /bin/true\nslurm: {script: job.sh}"), status=2).stderr
    assert "slurm.script" in message and "{{command}}" in message
