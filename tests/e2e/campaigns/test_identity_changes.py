"""A change that no copy makes up for ends the configuration, and nothing is mixed."""

import pytest

from changing import PYTHON, VALUE, behind, copies, error_of, held, in_folder, medians, program, values


@pytest.mark.parametrize("keys", [
    {"command": "cat input"},
    {"command": "cat input", "stage": {"link": ["input"]}},
    {"command": "cat input", "stage": {"copy": ["input"]}},
    {"command": f"{PYTHON} -c \"print(open('in' + 'put').read())\"", "fingerprint": ["input"]},
    {"command": "sh -c 'eval $(cat input | tr t e | sed s/e/echo\\ t/)'"},
], ids=["argument", "link", "copy", "fingerprint", "nested"])
def test_a_changed_input_ends_the_configuration_until_it_is_accepted(local, keys):
    local.write("t 10", "input")
    local.complete(VALUE | {"repetitions": 2} | keys)
    local.write("t 20", "input")
    local.ctl("extend", 1, "--by", 1, "--wait", status=1)
    assert f"{local.home}/input has changed" in error_of(local) and "retry 1 --accept-changes" in error_of(local)
    local.ctl("retry", 1, "--wait", status=1)
    assert len(local.runs()) == 2 and medians(local.results()) == {"default": 10}
    local.ctl("retry", 1, "--accept-changes", "--wait")
    assert [(run["apart"], run["repetition"], run["metrics"]["t"]) for run in local.runs()] == [
        (True, 1, 10), (True, 2, 10), (False, 1, 20), (False, 2, 20), (False, 3, 20)]
    figure = local.results()["configurations"][0]["metrics"]["t"]
    assert (figure["n"], figure["min"]) == (3, 20) and "set apart" in local.ctl("runs", 1).stdout
    assert [run["excluded"] for run in local.runs()] == [True, True, False, False, False]


def test_only_the_configurations_with_a_changed_file_count_afresh(local):
    for name in "ab":
        local.write("t 10", name)
    local.complete(VALUE | {"command": "cat {{deck}}", "parameters": {"deck": ["a", "b"]}, "repetitions": 2})
    assert "nothing failed or changed" in local.ctl("retry", 1, "--accept-changes", status=5).stderr
    local.write("t 20", "b")
    local.ctl("retry", 1, "--accept-changes", "--wait")
    assert medians(local.results()) == {"deck=a": 10, "deck=b": 20} and len(local.runs()) == 6


@pytest.mark.parametrize("command, spent", [("./show -in input", 0), ("cat < input", 0), ("cat input", 1)])
def test_an_input_that_changes_before_the_first_run_is_never_counted(local, command, spent):
    local.write("t 10", "input")
    local.script("show", 'cat "$2"')
    with held(local):
        local.submit(VALUE | {"command": command + " # {{n}}", "parameters": {"n": [1, 2, 3]}})
        local.write("t 20", "input")
    local.ctl("wait", "last", status=1)
    assert [run["outcome"] for run in local.runs()] == ["interrupted"] * spent
    assert "input has changed" in error_of(local)


def test_without_copies_a_rebuild_ends_it_and_against_refuses(local):
    program(local.home, 10)
    definition = VALUE | {"command": "./app", "freeze": False, "repetitions": 1}
    local.complete(definition)
    assert not copies(local)
    program(local.home, 20)
    local.ctl("extend", 1, "--by", 1, "--wait", status=1)
    assert "app has changed" in error_of(local) and values(local) == [10]
    assert "app has changed since campaign 1" in local.ctl("submit", "campaign.yaml", "--against", 1, status=2).stderr


def test_a_run_that_opens_the_changed_original_after_all_is_not_counted(local):
    behind("s.py", "import os\nos.system('{home}' + '/a' + 'pp')\nassert './app'\n")(local.home, 10)
    local.complete(VALUE | {"command": f"{PYTHON} s.py", "repetitions": 1})
    program(local.home, 20)
    local.ctl("extend", 1, "--by", 5, "--wait", status=1)
    assert values(local) == [10] and "the runs open it rather than its copy" in error_of(local)


def test_a_program_that_only_the_job_can_find_is_dated(local):
    in_folder(local.home, 10)
    with held(local):
        local.submit(VALUE | {"command": "app", "setup": "eval export PATH=$PWD/bi$(echo n):$PATH"})
        in_folder(local.home, 20)
    local.ctl("wait", "last", status=1)
    assert "bin/app has changed" in error_of(local) and not local.runs()


@pytest.mark.parametrize("keys", [
    {"command": "scratch/app", "setup": "mkdir -p scratch; cp app scratch/"},
    {"slurm": {"script": "#!/bin/bash\nW=$(mktemp -d -p .)\ncp app $W/\ncd $W\nmpirun -np 1 ./app\n"},
     "scheduler": "local"},
], ids=["setup", "job-script"])
def test_a_program_that_is_copied_away_has_to_be_the_submitted_one(local, keys):
    program(local.home, 10)
    definition = VALUE | {"repetitions": 1} | keys
    local.complete(definition)
    with held(local):
        local.submit(definition)
        program(local.home, 20)
    local.ctl("wait", "last", status=1)
    assert f"{local.home}/app has changed" in error_of(local)
    assert "app has changed" in local.ctl("submit", "campaign.yaml", "--against", 1, status=2).stderr


@pytest.mark.parametrize("edits", [1, 2])
def test_edits_that_looked_like_output_set_the_runs_apart(local, edits):
    local.write("t 10", "input")
    edit = f"[ {{{{repetition}}}} -gt {edits} ] || eval 'echo t 2{{{{repetition}}}} > input'"
    local.submit(VALUE | {"command": "sleep 0.02; cat input", "before_each": edit, "repetitions": 5},
                 "--wait", status=1)
    assert not values(local) and "input has changed" in error_of(local) and "`outputs`" in error_of(local)
    assert not local.results()["configurations"][0]["metrics"]["t"]


def test_a_damaged_copy_is_not_run(local):
    local.script("app", "echo t 10")
    local.complete(VALUE | {"command": "./app", "repetitions": 1})
    (copy,) = copies(local)
    copy.write_text(copy.read_text().replace("10", "15"))
    local.script("app", "echo t 20")
    local.ctl("extend", 1, "--by", 1, "--wait", status=1)
    assert values(local) == [10] and "no copy of it is kept" in error_of(local)


def test_retry_takes_a_mended_program_if_no_run_has_counted(local):
    local.script("app", "exit 1")
    local.submit(VALUE | {"command": "./app", "repetitions": 2}, "--wait", status=1)
    local.script("app", "echo t 10")
    local.ctl("retry", 1, "--wait")
    assert values(local) == [10, 10] and [run["apart"] for run in local.runs()] == [True] * 3 + [False] * 2
