"""What was submitted is what is measured. Each program prints 10 as submitted, and 20 once it has changed."""

import hashlib
import os
import shutil
import subprocess

import pytest

from changing import (MAIN, PYTHON, VALUE, behind, compile_program, copies, error_of, held, in_folder, library,
                      medians, module, program, python_script, shell_script, values)
from harness import lines, wait_until

LINK = ["-L.", "-lf"]


def linked(*options):
    def make(home, value):
        library(home, value)
        if not (home / "app").exists():
            compile_program(home, "app", MAIN, *LINK, *(option.format(home=home) for option in options))
    return make


def sharing_its_end(home, value):
    """The linker stores the function's name as the end of the library path, which is too short to cut."""
    name = f"-Df={home.name[-2:]}"
    compile_program(home, "libf.so", f"int f(void) {{ return {value}; }}", "-shared", "-fPIC", name)
    if not (home / "app").exists():
        compile_program(home, "app", MAIN, *LINK, f"-Wl,--disable-new-dtags,-rpath,{home}", name)


def linked_by_path(home, value):
    library(home, value)
    compile_program(home, "app", MAIN, home / "libf.so")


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


LIBTOOL = """#!/bin/sh
(unset CDPATH) && unset CDPATH
here=`echo "$0" | sed 's%/[^/]*$%%'`
if test -f "$here/.libs/app"; then
  LD_LIBRARY_PATH="{home}/.libs:$LD_LIBRARY_PATH"
  LD_LIBRARY_PATH=`echo "$LD_LIBRARY_PATH" | sed 's/:*$//'`
  export LD_LIBRARY_PATH
  exec "$here/.libs/app"
fi
"""


def libtool(home, value):
    (home / ".libs").mkdir(exist_ok=True)
    linked()(home / ".libs", value)
    (home / "app").write_text(LIBTOOL.format(home=home))
    (home / "app").chmod(0o755)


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
    "rpath-in-symbol": (sharing_its_end, {"command": "./app"}),
    "origin": (linked("-Wl,-rpath,$ORIGIN"), {"command": "./app"}),
    "library-path": (linked(), {"command": "./app", "environment": {"LD_LIBRARY_PATH": "."}}),
    "library-path-of-script": (behind("run.sh", EXPORTING, linked()), {"command": "./run.sh"}),
    "library-by-path": (linked_by_path, {"command": "./app"}),
    "plugin": (plugin, {"command": "./app"}),
    "variable-with-name": (behind("run.sh", "#!/bin/sh\nEXE=app\n./$EXE > $EXE.log\ncat app.log\n"),
                           {"command": "./run.sh"}),
    "default-value": (behind("run.sh", '#!/bin/sh\nexec "${{EXE:-$(dirname "$0")/app}}"\n'), {"command": "./run.sh"}),
    "popd": (behind("run.sh", "#!/bin/bash\npushd / >&2\npopd >&2\n./app\n"), {"command": "./run.sh"}),
    "own-name": (behind("tool", '#!/bin/sh\n[ "${{0##*/}}" = tool ] && {home}/app\n'), {"command": "./tool"}),
    "also-in-setup": (behind("run.sh", BESIDE), {"command": "env ./run.sh", "setup": "gcc --version; md5sum app"}),
    "libtool": (libtool, {"command": "./app"}),
    "frozen-argument": (frozen_input, {"command": "cat input", "freeze": ["input"]}),
    "frozen-unnamed": (frozen_input, {"command": "./app", "freeze": "input"}),
}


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


def perl_module(home, value):
    (home / "lib").mkdir(exist_ok=True)
    (home / "lib/Solver.pm").write_text(f"package Solver; sub t {{ {value} }} 1;")
    (home / "s.pl").write_text('use lib "lib"; use Solver; print "t ", Solver::t(), "\\n";')


JOINING = "import os\nos.system(os.path.join('bin', 'ap' + 'p'))\n"
IMPORTING = "print('t', __import__('hel' + 'per').T)\n"
HIDDEN = {
    "computed-path": (in_folder, {"command": "$(echo bin)/$(echo app)"}),
    "eval": (program, {"command": 'eval "./app 1"'}),
    "python-program": (behind("s.py", JOINING, in_folder), {"command": f"{PYTHON} s.py"}),
    "python-module": (behind("s.py", IMPORTING, module), {"command": f"{PYTHON} s.py"}),
    "perl-module": (perl_module, {"command": "perl s.pl"}),
}


@pytest.mark.parametrize("way", HIDDEN)
def test_code_that_no_text_names_is_observed(local, way):
    make, keys = HIDDEN[way]
    definition = VALUE | {"repetitions": 2} | keys
    make(local.home, 10)
    with held(local):
        unseen = local.submit(definition)
        make(local.home, 15)
    local.ctl("wait", unseen, status=1)
    assert not values(local, unseen) and "could not be seen" in error_of(local, unseen)
    old = local.submit(definition, "--wait")
    assert local.json("compare", unseen, old, "--fail-on-regression", status=4)["counts"]["not-reproduced"] == 1
    make(local.home, 30)
    local.ctl("extend", old, "--by", 1, "--wait")
    assert [run["metrics"].get("t") for run in local.runs(old)] == [15] * 3
    assert list(medians(local.complete(definition, "--against", old)).values()) == [30, 15]
    assert {run["outcome"] for run in local.runs()} == {"ok"}


def test_other_work_in_the_same_directory_costs_an_observed_run_nothing(local):
    local.script("app", "touch started; until test -e go; do sleep 0.02; done; echo t 10")
    local.script("other", "true")
    local.submit(VALUE | {"command": "./app", "repetitions": 2})
    wait_until((local.home / "started").exists)
    subprocess.run([local.script("other", "true again")], check=True)
    (local.home / "go").touch()
    local.ctl("wait", "last")
    assert [run["outcome"] for run in local.runs()] == ["ok", "ok"]


@pytest.mark.parametrize("command, result", [("./run.sh", "result.1"), (f"{PYTHON} s.py", "beside")])
def test_what_a_copy_writes_beside_itself_lands_beside_the_original(local, command, result):
    behind("run.sh", '#!/bin/sh\ncd "$(dirname "$0")"; ./app | tee result.$1\n')(local.home, 10)
    local.write("import os\nfor name in 'beside', 'out':\n"
                "    print('t 10', file=open(os.path.join(os.path.dirname(__file__), name), 'w'))", "s.py")
    source = {"from": "out"} if result == "beside" else {}
    with held(local):
        local.submit(VALUE | {"command": command + " 1", "repetitions": 1,
                              "metrics": {"t": VALUE["metrics"]["t"] | source}})
        program(local.home, 20)
        local.write("", "s.py")
    local.ctl("wait", "last")
    assert values(local) == [10] and lines(local.home / result) == ["t 10"]


@pytest.mark.parametrize("way", ["plain", "runpath"])
def test_against_a_baseline_whose_checkout_is_gone(local, way):
    for checkout, value, options in ("one", 10, []), ("two", 11, ["--against", 1]):
        (local.home / checkout).mkdir()
        WAYS[way][0](local.home / checkout, value)
        local.write("", f"{checkout}/input")
        file = local.write(VALUE | {"command": "./app < input", "setup": "true", "repetitions": 7},
                           f"{checkout}/c.yaml")
        local.ctl("submit", file, "--wait", *options)
        shutil.rmtree(local.home / checkout)
    assert medians(local.results()) == {"default": 11, "baseline": 10}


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
