"""What was submitted is what is measured. Each program prints 10 as submitted, and 20 once it has changed."""

import hashlib
import os
import shutil
import subprocess

import pytest

from changing import (MAIN, VALUE, compile_program, error_of, held, library, medians, module, program,
                      python_script, shell_script, values)
from harness import lines, wait_until

LINK = ["-L.", "-lf"]


def linked(*options):
    def make(home, value):
        library(home, value)
        if not (home / "app").exists():
            compile_program(home, "app", MAIN, *LINK, *(option.format(home=home) for option in options))
    return make


def linked_by_path(home, value):
    library(home, value)
    compile_program(home, "app", MAIN, home / "libf.so")


def behind(name, text, make=program):
    def write(home, value):
        make(home, value)
        (home / name).write_text(text.format(home=home))
        (home / name).chmod(0o755)
    return write


def in_folder(home, value):
    (home / "bin").mkdir(exist_ok=True)
    program(home / "bin", value)


def behind_link(home, value):
    (home / f"v{value}").mkdir()
    program(home / f"v{value}", value)
    (home / "current").unlink(missing_ok=True)
    (home / "current").symlink_to(f"v{value}")


def package(home, value):
    (home / "solver").mkdir(exist_ok=True)
    (home / "solver/__init__.py").write_text("")
    (home / "solver/core.py").write_text(f"T = {value}\n" + "#" * value)
    (home / "solver/__main__.py").write_text("from .core import T\nprint('t', T)\n")


def frozen_input(home, value):
    (home / "input").write_text(f"t {value}\n")
    compile_program(home, "app",
                    'int main(void) { char line[99]; fputs(fgets(line, 99, fopen("input", "r")), stdout); }')


def plugin(home, value):
    library(home, value)
    compile_program(home, "app", '#include <dlfcn.h>\nint main(void) { int (*f)(void) = '
                                 'dlsym(dlopen("./libf.so", RTLD_NOW), "f"); printf("t %d\\n", f()); }', "-ldl")


PYTHON = "/usr/bin/python3"
CTYPES = "import ctypes\nprint('t', ctypes.CDLL('./libf.so').f())\n"
BESIDE = '#!/bin/bash\nhere=$(cd "$(dirname "$0")" && pwd)\nexec "$here/app" "$@"\n'
EXPORTING = '#!/bin/sh\nexport LD_LIBRARY_PATH=$PWD:$LD_LIBRARY_PATH\n./app\n'
WAYS = {
    "plain": (program, {"command": "./app"}),
    "list": (program, {"command": ["./app", "x"], "freeze": True}),
    "env": (program, {"command": "env X=1 ./app"}),
    "assignment": (program, {"command": "X=1 ./app > log; cat log"}),
    "taskset": (program, {"command": f"taskset -c {min(os.sched_getaffinity(0))} ./app", "freeze": True}),
    "time-and-pipe": (program, {"command": "time ./app | tee log"}),
    "substitution": (program, {"command": 'echo "$(./app)"'}),
    "cd": (in_folder, {"command": "cd bin && ./app"}),
    "variable": (in_folder, {"command": "$BIN/app", "environment": {"BIN": "bin"}}),
    "path-of-setup": (in_folder, {"command": "app", "setup": "export PATH=$PWD/bin:$PATH"}),
    "link": (behind_link, {"command": "current/app"}),
    "own-mpirun": (program, {"command": "mpirun -np 1 ./app"}),
    "launcher": (program, {"command": "./app", "parameters": {"ranks": 1}}),
    "wrapper": (program, {"command": "./app", "wrapper": "nice"}),
    "beside-a-stage": (program, {"command": "./app {{repetition}}", "stage": {"keep": []}}),
    "staged": (in_folder, {"command": "bin/app", "stage": {"copy": ["bin"]}}),
    "sh": (shell_script, {"command": "sh s.sh"}),
    "sh-c": (program, {"command": ["sh", "-c", "./app && true"]}),
    "script": (behind("run.sh", "#!/bin/sh\nAPP={home}/app\n$APP\n"), {"command": "./run.sh"}),
    "script-beside": (behind("run.sh", BESIDE), {"command": "./run.sh"}),
    "python": (python_script, {"command": f"{PYTHON} s.py", "freeze": True}),
    "python-module": (module, {"command": f"{PYTHON} -u s.py"}),
    "python-package": (package, {"command": f"{PYTHON} -m solver"}),
    "python-ctypes": (behind("s.py", CTYPES, library), {"command": f"{PYTHON} s.py"}),
    "runpath": (linked("-Wl,-rpath,{home}"), {"command": "./app", "freeze": True}),
    "rpath": (linked("-Wl,--disable-new-dtags,-rpath,{home}"), {"command": "./app"}),
    "origin": (linked("-Wl,-rpath,$ORIGIN"), {"command": "./app"}),
    "library-path": (linked(), {"command": "./app", "environment": {"LD_LIBRARY_PATH": "."}}),
    "library-path-of-script": (behind("run.sh", EXPORTING, linked()), {"command": "./run.sh"}),
    "library-by-path": (linked_by_path, {"command": "./app"}),
    "plugin": (plugin, {"command": "./app"}),
    "frozen-argument": (frozen_input, {"command": "cat input", "freeze": ["input"]}),
    "frozen-unnamed": (frozen_input, {"command": "./app", "freeze": "input"}),
}


def copies(daemon):
    return [path for path in daemon.state.glob("work/copies/*") if path.is_file()]


@pytest.mark.parametrize("way", WAYS)
def test_a_change_while_it_waits_is_not_measured_and_against_finds_it(local, way):
    make, keys = WAYS[way]
    definition = VALUE | {"repetitions": 2} | keys
    make(local.home, 10)
    with held(local):
        old = local.submit(definition)
        make(local.home, 20)
    local.ctl("wait", old)
    assert values(local, old) == [10, 10]
    assert "from-copies" in [warning["code"] for warning in local.results(old)["warnings"]]
    assert "from-copies" in local.ctl("export", old).stdout
    assert list(medians(local.complete(definition, "--against", old)).values()) == [20, 10]
    assert local.json("compare", "--fail-on-regression", status=4)["counts"]["slower"] == 1


@pytest.mark.parametrize("way", ["plain", "taskset", "sh", "python-module", "runpath"])
def test_a_change_in_the_middle_of_a_run_mixes_nothing(local, way):
    make, keys = WAYS[way]
    make(local.home, 10)
    gate = "[ {{repetition}} != 3 ] || { touch reached; until test -e go; do sleep 0.02; done; }"
    local.submit(VALUE | {"repetitions": 5, "before_each": gate} | keys)
    wait_until((local.home / "reached").exists)
    make(local.home, 20)
    (local.home / "go").touch()
    local.ctl("wait", "last")
    assert values(local) == [10] * 5
    assert [run["outcome"] for run in local.runs()] == ["ok", "ok", "interrupted", "ok", "ok", "ok"]
    assert len({run["identity"] for run in local.runs()}) == 1


def test_a_rebuild_while_the_job_is_pending_is_found_by_compare(slurm):
    program(slurm.home, 10)
    definition = VALUE | {"command": "./app", "slurm": {"options": ["--hold"]}}
    old = slurm.submit(definition)
    wait_until(lambda: slurm.jobs(old) and slurm.jobs(old)[0]["state"] == "pending")
    program(slurm.home, 20)
    new = slurm.submit(definition, "--set", "slurm.options=")
    subprocess.run(["scontrol", "release", slurm.jobs(old)[0]["scheduler_id"]], env=slurm.env, check=True)
    for campaign in old, new:
        slurm.ctl("wait", campaign)
    (pair,) = slurm.json("compare", old, new, "--fail-on-regression", status=4)["comparisons"]
    assert (pair["verdict"], pair["ratio"]["value"]) == ("slower", pytest.approx(2))
    assert "program hash" in [difference["what"] for difference in pair["differences"]]


def test_unchanged_files_run_in_place_and_a_copy_finds_its_data_beside_itself(local):
    local.write("t 10", "table")
    local.script("app", 'echo "$0" >> seen; cat "$(dirname "$0")/table"')
    local.complete(VALUE | {"command": "./app", "repetitions": 1})
    local.script("app", "echo t 20")
    local.ctl("extend", "last", "--by", 1, "--wait")
    first, second = lines(local.home / "seen")
    assert values(local) == [10, 10] and first == "./app" and second.startswith(str(local.state))
    assert not list(local.state.glob("work/campaigns/*/job-*/submitted"))


def test_a_program_that_is_cleaned_away_runs_from_its_copies(local):
    linked("-Wl,-rpath,{home}")(local.home, 10)
    local.complete(VALUE | {"command": "./app", "repetitions": 1})
    for name in "libf.so", "app":
        (local.home / name).unlink()
        local.ctl("extend", "last", "--by", 1, "--wait")
    assert values(local) == [10] * 3


def test_a_run_records_all_that_it_executes_and_reads(local):
    linked("-Wl,-rpath,{home}")(local.home, 10)
    module(local.home, 10)
    for name in "mesh", "deck", "image":
        local.write(name, name)
    local.complete(VALUE | {"command": f"./app --mesh=mesh < deck && {PYTHON} s.py", "fingerprint": ["image"],
                            "repetitions": 1})
    identity = local.get("/v1/campaigns/1/runs/1/identity")
    assert (identity["id"], identity["host"]) == (local.runs()[0]["identity"], os.uname().nodename)
    own = {os.path.basename(file["path"]): file for file in identity["files"]
           if file["path"].startswith(str(local.home))}
    assert {name: file["role"] for name, file in own.items()} == {
        "app": "program", "libf.so": "library", "s.py": "script", "helper.py": "script", "mesh": "input",
        "deck": "input", "image": "fingerprint"}
    assert all(file["version"] == hashlib.sha256((local.home / name).read_bytes()).hexdigest()
               for name, file in own.items())
    assert {PYTHON, "libc.so.6"} <= {name for file in identity["files"]
                                     for name in (file["path"], os.path.basename(file["path"]))}


@pytest.mark.parametrize("command", ["./app > log", "cd . && ./app", "X=1 ./app", "env X=1 ./app", "./app | tee log",
                                     "time ./app", "nice -n 1 ./app", f"{PYTHON} app"])
def test_the_program_that_a_job_names_is_the_one_behind_the_prefixes(local, command):
    local.write("#!/bin/true\n", "app")
    (local.home / "app").chmod(0o755)
    local.complete({"command": command, "repetitions": 1})
    assert [each["program"] for each in local.jobs()[0]["programs"]] == [str(local.home / "app")]


# ---- Where there is no sure way to a copy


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


# ---- Copies


def test_copies_are_shared_and_go_with_the_last_campaign_that_holds_them(local):
    program(local.home, 10)
    for _ in range(3):
        local.complete(VALUE | {"command": "./app", "repetitions": 1})
    (copy,) = copies(local)
    assert copy.read_bytes() == (local.home / "app").read_bytes()
    local.ctl("delete", 1)
    assert local.json("prune", 2, "--copies")["copies"] == local.json("prune", 3)["copies"] == 0
    assert local.json("prune", 3, "--copies", "--dry-run")["copies"] == copy.stat().st_size
    assert "of copies" in local.ctl("prune", "--older-than", 0, "--copies").stdout and not copy.exists()
    local.complete(VALUE | {"command": "./app", "repetitions": 1})
    assert copy.exists()
    local.ctl("delete", 4)
    assert not copy.exists()


def test_freeze_names_a_path_that_is_missing(local):
    refusal = local.ctl("submit", local.write("command: 'true'\nfreeze: [lbi/]\n"), status=2).stderr
    assert "campaign.yaml:2" in refusal and "lbi" in refusal
