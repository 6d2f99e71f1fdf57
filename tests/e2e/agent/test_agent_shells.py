"""A crash fails the run even if a shell passes over it, and watching the shells changes nothing else."""

import shutil
import socket
import subprocess

import pytest

import agent_jobs
from agent_jobs import LAST_CHANCE, lease

jobs = agent_jobs.jobs
each_shell = pytest.mark.parametrize("shell", ["/bin/bash", "/bin/sh", "/usr/bin/env bash"])

APP = """
#include <signal.h>
#include <stdlib.h>
int main(int argc, char **argv) { return argc > 1 ? raise(atoi(argv[1])) : 1; }
"""
# Starts a program at the worst moment: when a shell has just reaped a crashed child.
LATECOMER = """
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
pid_t wait4(pid_t which, int *status, int options, struct rusage *usage)
{
    pid_t pid = syscall(SYS_wait4, which, status, options, usage);
    if (pid <= 0 || !status || !WIFSIGNALED(*status))
        return pid;
    pid_t late = fork();
    if (!late)
        _exit(execve("/bin/true", (char *[]){"/bin/true", 0}, (char *[]){0}));
    syscall(SYS_wait4, late, 0, 0, 0);
    return pid;
}
"""
# More than a shell's watch has room for, until it finds that they have gone.
ORPHANS = "i=0; while [ $i -lt 1100 ]; do (/bin/true &); i=$((i + 1)); done"
CRASH = "./app failed with signal 11 (Segmentation fault)"
KILLED = " failed with signal 9 (Killed)"


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    path = tmp_path_factory.mktemp("shells") / "app"
    subprocess.run(["cc", "-xc", "-", "-o", path], input=APP, text=True, check=True)
    return path


@pytest.fixture
def run_each(jobs, app):
    """Runs the commands in one job, and gives each one's run."""
    shutil.copy(app, jobs.home)

    def run(commands, **spec):
        job = jobs.complete(*(lease(command, progress=LAST_CHANCE, **spec) for command in commands))
        runs = sorted(job.runs, key=lambda run: run["configuration"])
        return [run | {"output": job.output(run)} for run in runs]
    return run


def scripts(jobs, shell, bodies):
    for number, body in enumerate(bodies):
        path = jobs.home / f"run{number}"
        path.write_text(f"#!{shell}\nulimit -c 0\n{body}\necho done\n")
        path.chmod(0o755)
    return [f"./run{number}" for number in range(len(bodies))]


@each_shell
def test_a_crash_in_a_script_fails_the_run(jobs, run_each, shell):
    errors = {"./app 11": CRASH,
              "./app 11 | tee log": CRASH,
              "./app 11 & wait": CRASH,
              "t=`./app 11 | cat`": CRASH,
              "(cd / && cd - && ./app 11; true)": CRASH,
              "if ./app 11; then echo yes; fi": CRASH,
              "./app 11 || true": CRASH,
              "CAMPAIGN_MAY_CRASH=1 ./app 6; ./app 11": CRASH,
              "/usr/bin/time ./app 6": "/usr/bin/time failed with signal 6 (Aborted)",
              "./app 9": "./app" + KILLED,
              "./app 9 & wait": "./app" + KILLED,
              "sleep 1000 & kill -9 $!; wait; pkill -x no-app; ./app 9": "./app" + KILLED,
              "/usr/bin/time ./app 9": "/usr/bin/time" + KILLED,
              "timeout -v --preserve-status 1000 ./app 9": "timeout" + KILLED,
              "timeout 1000 ./app 9": "timeout" + KILLED}
    commands = scripts(jobs, shell, errors)
    assert [run.get("error", "").split(";")[0] for run in run_each(commands)] == [
        f"{error} in {command}" for error, command in zip(errors.values(), commands)]


@pytest.mark.parametrize("shell", ["/bin/bash", "/bin/sh"])
def test_a_crash_is_seen_among_orphans_and_programs_that_start_meanwhile(jobs, run_each, shell):
    library = jobs.home / "latecomer.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=LATECOMER, text=True, check=True)
    [run] = run_each(scripts(jobs, shell, [f"{ORPHANS}; ./app 11"]), environment={"LD_PRELOAD": str(library)})
    assert run.get("error", "").startswith(f"{CRASH} in ./run0")


def test_a_crash_is_seen_however_its_shell_is_reached(jobs, run_each):
    scripts(jobs, "/bin/sh", ["./app 11"])
    jobs.script("outer", "LD_PRELOAD= timeout 100 ./run0; true")
    (jobs.home / "plain").write_text("./run0; true\n")
    (jobs.home / "plain").chmod(0o755)
    commands = ["./plain", "timeout 100 ./plain", "PATH=$PWD:$PATH env run0", "./run0",
                "env -i sh run0", "sh -e -o nounset -c './run0; true'", "env A=1 nice ./run0",
                "cd . && bash run0 > log", "./outer", "mpirun.mpich -np 1 ./run0",
                "ulimit -c 0; ./app 11; echo done", "sh -c 'ulimit -c 0; ./app 11 | cat'"]
    assert [run.get("error", "")[:len(CRASH)] for run in run_each(commands)] == [CRASH] * len(commands)


def test_a_crash_in_a_script_is_traced_to_its_rank(jobs, run_each):
    commands = scripts(jobs, "/bin/bash", ["[ $OMPI_COMM_WORLD_RANK = 0 ] || ./app 11"])
    [run] = run_each(commands, ranks=2, oversubscribe=True, launcher={"kind": "mpirun", "program": "mpirun.openmpi"})
    assert run["error"].startswith(f"{CRASH} in ./run0 in rank 1 on {socket.gethostname()};")


@each_shell
def test_exit_statuses_and_ends_that_are_meant_are_left_to_the_script(jobs, run_each, shell):
    jobs.script("inner", "./app 11; true")
    asleep = "until grep -q ^sleep /proc/$!/comm; do :; done"
    bodies = ["CAMPAIGN_MAY_CRASH=1 ./app 11 | cat",
              "f() { ./inner; }; export CAMPAIGN_MAY_CRASH=1; f",
              "./app; ./app | tee log; t=$(./app); ./app 15",
              "yes | tee /dev/null | head -1",
              f"sleep 1000 & {asleep}; kill -9 $!; wait",
              f"bash -c 'set -m; sleep 1000 & {asleep}; kill -9 -- -$!; wait'",
              f"sleep 1000 & {asleep}; echo $! | xargs kill -9; wait",
              "(sleep 1000; true) & until pkill -9 -x -P $! sleep; do :; done; wait",
              "timeout -v --signal=KILL 0.01 sleep 1000",
              "nice timeout -s KILL 0.01 sleep 1000"]
    assert [run.get("error") for run in run_each(scripts(jobs, shell, bodies))] == [None] * len(bodies)


@each_shell
@pytest.mark.parametrize("preload", [{}, {"LD_PRELOAD": "libm.so.6"}])
def test_neither_a_script_nor_its_programs_see_the_watch(jobs, run_each, shell, preload):
    body = ('echo "$0 ${LD_PRELOAD-none} ${CAMPAIGN_SHELL_WATCH-none}"; /usr/bin/time -o /dev/null env | '
            'grep -e ^LD_PRELOAD -e WATCH; grep -c shell-watch /proc/self/maps; ./app; echo $?')
    [run] = run_each(scripts(jobs, shell, [body]), environment=preload)
    seen = "./run0 libm.so.6 none\nLD_PRELOAD=libm.so.6\n" if preload else "./run0 none none\n"
    assert (run["outcome"], run["output"]) == ("ok", seen + "0\n1\ndone\n")


def test_a_whole_run_may_crash(run_each):
    runs = run_each(["./app 11 | cat", "./app 11 || true"], environment={"CAMPAIGN_MAY_CRASH": "1"})
    assert [run["outcome"] for run in runs] == ["ok", "ok"]


@each_shell
def test_a_script_finds_the_real_launcher_and_its_ranks_are_counted(jobs, run_each, shell):
    body = ("which mpirun.mpich; command -v mpirun.mpich\n"
            "$(dirname $(dirname $(which mpirun.mpich)))/bin/mpirun.mpich -np 2 true")
    by_python = """/usr/bin/python3 -c 'import os; os.system("mpirun.mpich -np 3 true")'"""
    direct, indirect = run_each(scripts(jobs, shell, [body, by_python]), environment={"PATH": "/usr/bin:/bin"})
    assert direct["output"] == "/usr/bin/mpirun.mpich\n" * 2 + "done\n"
    assert (direct["details"]["ranks"], indirect["details"]["ranks"]) == (2, 3)
