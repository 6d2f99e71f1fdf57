"""What runs, setups and builds write is no change, but a change of their sources is."""

import os
import shutil
import subprocess

import pytest

from changing import PYTHON, VALUE, compile_program, error_of, held, medians, program, values


# ---- Outputs


@pytest.mark.parametrize("keys", [
    {"command": "./app state"},
    {"command": "./app state", "fingerprint": ["."], "directory": "."},
    {"command": "./app state", "stage": {"link": ["state"]}},
    {"command": "./app state", "freeze": ["state"]},
], ids=["argument", "fingerprint", "link", "frozen"])
def test_a_program_that_rewrites_its_argument_simply_works(local, keys):
    folder = local.home / "case"
    folder.mkdir()
    (folder / "state").write_text("")
    compile_program(folder, "app", 'int main(int c, char **v) { fputs("x", fopen(v[1], "a")); puts("t 10"); }')
    file = local.write(VALUE | {"repetitions": 3, "parameters": {"n": [1, 2]}} | keys, "case/campaign.yaml")
    local.ctl("submit", file, "--wait")
    local.ctl("extend", 1, "--by", 1, "--wait")
    assert [run["outcome"] for run in local.runs()] == ["ok"] * 8 and (folder / "state").read_text() == "x" * 8
    local.ctl("submit", file, "--against", 1, "--wait")
    assert [warning["code"] for warning in local.results()["warnings"]] == ["unused-parameter"]


def test_an_output_may_be_rewritten_by_others_while_the_campaign_waits(local):
    local.write("old", "out")
    compile_program(local.home, "app", 'int main(int c, char **v) { fputs(v[2], fopen(v[1], "w")); puts("t 10"); }')
    with held(local):
        campaigns = [local.submit(VALUE | {"command": "./app out {{repetition}}", "repetitions": 3}) for _ in "ab"]
    for campaign in campaigns:
        local.ctl("wait", campaign)
        assert [run["outcome"] for run in local.runs(campaign)] == ["ok"] * 3


def test_a_file_that_only_some_runs_write_is_named_under_outputs(local):
    local.write("0", "checkpoint")
    compile_program(local.home, "app", 'int main(int c, char **v) { if (*v[2] == 50) fputs("1", fopen(v[1], "a")); }')
    definition = {"command": "./app checkpoint {{repetition}}", "repetitions": 3}
    local.submit(definition, "--wait", status=1)
    local.submit(definition | {"outputs": ["checkpoint"]}, "--wait")


@pytest.mark.parametrize("key", ["setup", "before_each", "build"])
def test_a_program_that_the_campaign_makes_itself_is_no_change(local, key):
    program(local.home, 5)
    os.utime(local.home / "app", (0, 0))
    local.write('#include <stdio.h>\nint main(void) { puts("t 10"); }', "app.c")
    local.complete(VALUE | {"command": "./app", key: "make -s app", "repetitions": 2})
    local.ctl("extend", 1, "--by", 1, "--wait")
    assert values(local) == [10] * 3


def test_an_input_that_setup_generates_is_no_change(local):
    local.script("generate", f"{PYTHON} -c \"import os; print('t 10 from', os.getpid(), file=open('input', 'w'))\"")
    for _ in range(2):
        local.complete(VALUE | {"command": "cat input", "setup": "./generate", "repetitions": 2})
        local.ctl("extend", "last", "--by", 1, "--wait")
        assert values(local) == [10] * 3


def test_an_output_with_the_name_of_a_script_is_an_output(local):
    compile_program(local.home, "app", 'int main(int c, char **v) { fputs("x", fopen(v[1], "a")); }')
    for _ in range(2):
        local.complete({"command": "./app out.py", "repetitions": 2})
        local.ctl("extend", "last", "--by", 1, "--wait")
    assert (local.home / "out.py").read_text() == "x" * 6


PRINTS_N = '#include <stdio.h>\nint main(void) { printf("t %d\\n", N); }'


@pytest.mark.parametrize("keys", [{"before_each": "make -sB app CFLAGS=-DN={{n}}", "command": "./app"},
                                  {"command": "make -sB app CFLAGS=-DN={{n}} && ./app"}])
def test_runs_that_compile_for_themselves_get_their_own_programs(local, keys):
    local.write(PRINTS_N, "app.c")
    definition = VALUE | {"parameters": {"n": [10, 20]}, "repetitions": 2} | keys
    assert medians(local.complete(definition)) == {"n=10": 10, "n=20": 20}
    local.write(PRINTS_N.replace("N)", "N + 1)"), "app.c")
    assert "app.c has changed" in local.ctl("submit", "campaign.yaml", "--against", 1, status=2).stderr
    local.ctl("extend", 1, "--by", 1, "--wait", status=1)
    assert "app.c has changed" in error_of(local) and len(local.runs()) == 4


def test_a_setup_may_compile_other_bytes_in_each_job(local):
    local.write(PRINTS_N, "app.c")
    local.complete(VALUE | {"setup": "cc -DN=10 -Wl,--build-id=uuid app.c -o app", "command": "./app",
                            "repetitions": 1})
    local.ctl("extend", 1, "--by", 1, "--wait")
    assert values(local) == [10, 10]
    assert [warning["code"] for warning in local.results()["warnings"]] == ["not-found-yet"]


@pytest.mark.parametrize("keys, remedy", [
    ({"setup": "echo t {{n}} > input", "command": "cat input"}, "before_each"),
    ({"build": "echo t {{n}} > input", "command": "cat input"}, "before_each"),
    ({"setup": "cc -DN={{n}} app.c -o app", "command": "./app"}, "{{build_dir}}"),
    ({"build": "make app CFLAGS=-DN={{n}}", "command": "./app"}, "{{build_dir}}"),
])
def test_configurations_that_would_overwrite_each_other_s_files_are_refused(local, keys, remedy):
    assert remedy in local.ctl("submit", local.write({"parameters": {"n": [1, 2]}} | keys), status=2).stderr


def test_two_builds_of_one_program_are_remarked_on(local):
    local.write(PRINTS_N, "app.c")
    results = local.complete({"build": "make app CFLAGS=-DN={{n}} && cp app {{build_dir}}", "repetitions": 1,
                              "command": "{{build_dir}}/app", "parameters": {"n": [1, 2]}})
    assert [warning["code"] for warning in results["warnings"]] == ["same-product"]


def test_sources_outside_git_are_held_too(local):
    local.write(PRINTS_N, "app.c")
    with held(local):
        local.submit({"build": "make app CFLAGS=-DN=1", "command": "./app"})
        local.write(PRINTS_N + "\n", "app.c")
    local.ctl("wait", "last", status=1)
    assert "app.c, a source of `build`, has changed" in error_of(local)


def test_text_that_runs_itself_again_is_planned(local):
    command = "export X='[ -n \"$DONE\" ] || { DONE=1 bash -c \"$X\"; DONE=1 bash -c \"$X\"; }'; bash -c \"$X\""
    assert local.complete({"command": command, "repetitions": 1})["state"] == "done"


# ---- Builds


def git(directory, *arguments):
    subprocess.run(["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments], cwd=directory,
                   check=True, capture_output=True)


@pytest.fixture
def repository(local):
    folder = local.home / "code"
    folder.mkdir()
    (folder / "value.h").write_text("#define T 10\n")
    (folder / "README.md").write_text("")
    (folder / "app.c").write_text('#include <stdio.h>\n#include "value.h"\nint main(void) { printf("t %d\\n", T); }')
    local.write(VALUE | {"build": "cc app.c -o {{build_dir}}/app", "command": "{{build_dir}}/app", "repetitions": 1},
                "code/b.yaml")
    git(folder, "init")
    git(folder, "add", ".")
    git(folder, "commit", "-m", "A")
    return folder


def test_a_queued_build_does_not_compile_a_later_commit(local, repository):
    with held(local):
        local.ctl("submit", "code/b.yaml")
        (repository / "value.h").write_text("#define T 20\n")
        git(repository, "commit", "-am", "B")
    local.ctl("wait", "b", status=1)
    assert "value.h, a source of `build`, has changed" in error_of(local) and not local.runs()
    git(repository, "checkout", "HEAD~")
    local.ctl("retry", "b", "--wait")
    git(repository, "checkout", "-")
    local.ctl("extend", "b", "--by", 1, "--wait")
    assert values(local) == [10, 10]
    local.ctl("retry", "b", "--accept-changes", "--wait")
    assert values(local) == [20, 20]


@pytest.mark.parametrize("key", ["setup", "before_each"])
def test_nor_does_a_job_that_compiles_in_another_way(local, repository, key):
    file = local.write(VALUE | {key: "make -s app", "command": "./app", "repetitions": 1}, "code/m.yaml")
    with held(local):
        local.ctl("submit", file)
        (repository / "value.h").write_text("#define T 20\n")
    local.ctl("wait", "m", status=1)
    assert "value.h has changed" in error_of(local) and not values(local)
    local.ctl("retry", "m", "--accept-changes", "--wait")
    assert values(local) == [20]


def test_a_commit_or_an_edit_of_the_campaign_file_is_no_change_of_the_sources(local, repository):
    (repository / "value.h").write_text("#define T 11\n")
    with held(local):
        local.ctl("submit", "code/b.yaml")
        (repository / "b.yaml").write_text("command: other")
        (repository / "notes").write_text("untracked")
        (repository / "README.md").write_text("edited")
        git(repository, "commit", "-am", "B")
    local.ctl("wait", "b")
    assert values(local) == [11]


def test_a_baseline_s_build_is_kept_for_against(local, repository):
    local.ctl("submit", "code/b.yaml", "--wait")
    shutil.rmtree(next(local.state.glob("work/campaigns/*/builds")))
    (repository / "value.h").write_text("#define T 20\n")
    local.ctl("submit", "code/b.yaml", "--against", 1, "--wait")
    assert medians(local.results()) == {"default": 20, "baseline": 10}
