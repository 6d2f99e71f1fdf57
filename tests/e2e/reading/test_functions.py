"""Shell functions from `setup`, as the command and in hooks."""

import pytest

import agent_jobs
from agent_jobs import LAST_CHANCE, lease
from changing import VALUE, held, program, shell_script, values

jobs = agent_jobs.jobs

WORK = 'work() { printf "<%s>" "$@"; }'
MPIRUN = {"launcher": {"kind": "mpirun"}, "ranks": 2, "oversubscribe": True}


def output_of(jobs, command, **spec):
    job = jobs.complete(lease(command, **spec))
    return job.output(job.run)


@pytest.mark.parametrize("setup", [WORK, WORK + "; export -f work", "set -eu; IFS=:; source functions.sh; exit 0"])
@pytest.mark.parametrize("command", ["work 'a b' {{v}}", ["work", "a b", "{{v}}"], "{{f}} 'a b' {{v}} | cat"])
def test_a_function_is_the_command(jobs, setup, command):
    (jobs.home / "functions.sh").write_text(WORK)
    assert output_of(jobs, command, setup=setup, values={"v": "it's $x", "f": "work"}) == "<a b><it's $x>"


def test_each_rank_runs_it(jobs):
    said = output_of(jobs, "work", setup="work() { echo $OMPI_COMM_WORLD_RANK; }", **MPIRUN)
    assert sorted(said.split()) == ["0", "1"]


def test_it_has_the_functions_and_variables_that_it_uses(jobs):
    setup = """SIZE='{{{{n}} x'; FLAGS=(-a 'b c'); UNUSED=1
    function show { printf '<%s>' "$@"; }
    work() { show "$SIZE" "${FLAGS[@]}"; env | grep -c -e ^SIZE= -e ^UNUSE -e ^BASH_FUNC_show || true; }"""
    job = jobs.complete(lease("work", setup=setup))
    assert job.output(job.run) == "<{{n}} x><-a><b c>0\n" and job.run["details"]["command"] == "work"


def test_hooks_and_wrappers_call_them_too(jobs):
    setup = 'note() { echo $1 >> notes; }; around() { note wrapper; "$@"; }'
    output_of(jobs, "note command", setup=setup, before_each="note before", after_each="note after", wrapper="around")
    assert (jobs.home / "notes").read_text().split() == ["before", "wrapper", "command", "after"]


def test_a_staged_run_still_finds_its_program(jobs):
    jobs.script("app", "echo app")
    assert output_of(jobs, "./app && work x", setup=WORK, stage={}) == "app\n<x>"


@pytest.mark.parametrize("body, error", [("return 3", "exit status 3"), ("false | cat", "on the left of a pipe")])
def test_its_failure_is_the_runs(jobs, body, error):
    [run] = jobs.complete(lease("work", setup=f"work() {{ {body}; }}", progress=LAST_CHANCE)).runs
    assert error in run["error"]


def test_the_planner_neither_refuses_nor_doubts_it(local):
    definition = {"setup": "work() { echo t {{n}} > log; cat log; }", "command": "work log", "repetitions": 1,
                  "parameters": {"n": [1, 2]}} | VALUE
    assert "not found" not in local.ctl("submit", local.write(definition), "--dry-run").stdout
    local.complete(definition)
    assert sorted(values(local)) == [1, 2]


@pytest.mark.parametrize("make, setup", [
    (program, "work() { ./app; }"), (program, "APP=./app; work() { $APP; }"), (shell_script, "source functions.sh")])
def test_what_it_runs_is_measured_as_submitted(local, make, setup):
    (local.home / "functions.sh").write_text("work() {\n  sh s.sh\n}\n")
    make(local.home, 10)
    with held(local):
        local.submit({"setup": setup, "command": "work", "repetitions": 2} | VALUE)
        make(local.home, 20)
    local.ctl("wait", "last")
    assert values(local) == [10, 10]


@pytest.mark.parametrize("launch", [{}, MPIRUN])
@pytest.mark.parametrize("setup, said", [
    ('N_a=11; work() { k=N_$1; echo ${!k:-0}; }', "11"),
    ('N_a="it\'s {{{{n}}"; work() { eval "echo \\$N_$1"; }', "it's {{n}}"),
    ('L_a=(1 "2 3"); work() { local -n list=L_$1; echo "${list[1]}"; }', "2 3"),
    ('declare -rA M=([a]=5); M_a=2; declare -n ref=M_a; work() { echo ${M[$1]} $ref; }', "5 2"),
    ('declare -i n=1; work() { n+=2; echo $n; }', "3"),
    ('run_a() { echo "$Z"; }; Z=7; work() { "run_$1"; }', "7"),
    ('shopt -s extglob nullglob\nwork() { case $1 in @(a|b)) echo none* yes;; esac; }', "yes"),
    ('set -o pipefail; work() { [[ -o pipefail ]] && echo on; }', "on"),
    ('BIG=$(printf %0200000d 0); work() { k=B""IG; k=${!k}; echo ${#k} $(env | grep -c ^CAMPAIGN_SE); }', "200000 0"),
])
def test_it_behaves_as_in_the_shell_that_defined_it(jobs, setup, said, launch):
    assert output_of(jobs, "work a", setup=setup, **launch).splitlines() == [said] * launch.get("ranks", 1)


def test_set_e_holds_within_it(jobs):
    [run] = jobs.complete(lease("work", setup="set -e; work() { false; echo on; }", progress=LAST_CHANCE)).runs
    assert "exit status 1" in run["error"]


@pytest.mark.parametrize("launch", [{}, MPIRUN])
def test_no_value_from_setup_is_stored(jobs, launch):
    setup = 'KEY_a=$(echo terces | rev); KEYS=("$KEY_a"); work() { k=KEY_$1; [ "${!k}" = "${KEYS[0]}" ]; }'
    job = jobs.complete(lease("work a", setup=setup, **launch))
    assert job.run["outcome"] == "ok" and "secret" not in str(job.runs)
