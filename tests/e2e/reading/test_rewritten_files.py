"""Result files that runs edit, or write over without truncating them."""

import shutil
import subprocess
import sys

import pytest

import agent_jobs
import changing
from agent_jobs import LAST_CHANCE, lease

jobs = agent_jobs.jobs

REMEDY = "remove the file in `before_each`"
MPIRUN = {"launcher": {"kind": "mpirun"}, "ranks": 1, "oversubscribe": True}
SUM = {"metrics": {"t": {"pattern": r"t +(\S+)", "from": "r.txt", "take": "sum"}}}
FAMILY = {"metrics": {"t": {"pattern": r"^(?<name>\w+) (?<value>\d+)$", "from": "r.txt", "take": "sum"}}}
CUMULATIVE = """import json, os, sys
runs = json.load(open("r.json")) if os.path.exists("r.json") else []
json.dump(runs + [{"t": int(sys.argv[1])}], open("r.json", "w"), indent=1)
"""
IN_C = """#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **words) { FILE *f = %s; for (int i = atoi(words[1]); i--;) fputs("t 1.0\\n", f); }
"""
IN_FORTRAN = """character(9) word
call getarg(1, word); read(word, *) n
open(10, file='r.txt'%s)
do i = 1, n; write(10, *) 't', 1.0; end do
end
"""
WRITERS = {
    "fortran": ("w.f90", IN_FORTRAN % ""),
    "fortran-append": ("w.f90", IN_FORTRAN % ", position='append'"),
    "open": ("w.c", IN_C % 'fdopen(open("r.txt", O_WRONLY | O_CREAT, 0600), "w")'),
    "r+": ("w.c", IN_C % 'fopen("r.txt", "r+")'),
    "a": ("w.c", IN_C % 'fopen("r.txt", "a")'),
}


def values(job):
    return [run["metrics"]["t"] if run["outcome"] == "ok" else run["error"] for run in job.runs]


def one_run(jobs, old, command, **spec):
    (jobs.home / "r.txt").write_text(old)
    [run] = jobs.complete(lease(command, progress=LAST_CHANCE, **spec)).runs
    own = {name: value for name, value in run["metrics"].items() if name.split(".")[0] == "t"}
    return own if run["outcome"] == "ok" else run["error"]


def build(jobs, writer):
    name, source = WRITERS[writer]
    compiler = "cc" if name == "w.c" else "gfortran"
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    (jobs.home / name).write_text(source)
    subprocess.run([compiler, name, "-o", "w"], cwd=jobs.home, check=True)


def test_a_cumulative_document_gives_each_run_its_own_and_so_does_reread(local):
    (local.home / "add.py").write_text(CUMULATIVE)
    local.complete({"command": f"{sys.executable} -S add.py {{{{n}}}}", "parameters": {"n": [2, 4]}, "repetitions": 2,
                    "metrics": {"t": {"from": "r.json", "path": "[*].t", "take": "mean"}}, "primary": "t"})
    assert sorted(changing.values(local)) == [2, 2, 4, 4]
    local.ctl("reread", "last", "--set", "metrics.t.take=sum")
    assert sorted(changing.values(local)) == [2, 2, 4, 4]


@pytest.mark.parametrize("command, hook", [
    ("old=$(grep -v END r.txt); printf '%s\\nt 2\\nEND\\n' \"$old\" > r.txt", None),
    ("sed -i /END/d r.txt; printf 't 2\\nEND\\n' >> r.txt", None),
    ("echo x 2 >> r.txt; sed -i s/x/t/ r.txt", None),
    ("echo x 2 >> r.txt", "sed -i s/x/t/ r.txt"),
])
def test_matches_that_are_carried_over_do_not_count(jobs, command, hook):
    (jobs.home / "r.txt").write_text("t 900\nEND\n")
    assert values(jobs.complete(lease(command, runs=3, **SUM, **({"after_each": hook} if hook else {})))) == [2, 2, 2]


def test_an_edit_gives_no_value_of_an_earlier_run(jobs):
    assert one_run(jobs, "a 1\nb 2\nEND\n", "sed -i 's/END/a 3\\nc 4/' r.txt", **FAMILY) == {"t.a": 3, "t.c": 4}
    assert "no match" in one_run(jobs, "t 1\nEND\n", "sed -i 's/END/error 3/' r.txt", **SUM)
    assert REMEDY in one_run(jobs, "a 1\nb 2\n", "sed -i s/1/3/ r.txt", **FAMILY)
    assert REMEDY in one_run(jobs, "t 1\n", "sed -i '1it 2' r.txt", **SUM)
    assert REMEDY in one_run(jobs, "t 1\nt 2\n", "sed -i -e 1d -e '$at 3' r.txt", **SUM)


def test_expect_takes_no_earlier_runs_word_for_this_ones(jobs):
    def edit(old, new, **expect):
        return one_run(jobs, f"t 1\n{old}\nEND\n", f"sed -i 's/END/t 2\\n{new}\\nEND/' r.txt",
                       expect={"in_files": True} | expect, **SUM)

    assert edit("PASSED", "PASSED", output=["PASSED", "END"], absent=["WRONG"]) == {"t": 2}
    assert REMEDY in edit("PASSED", "WRONG", output=["PASSED"])
    assert REMEDY in edit("WRONG", "PASSED", absent=["WRONG"])
    assert "must be absent" in edit("PASSED", "WRONG", absent=["WRONG"])


@pytest.mark.parametrize("command", [
    "cp r.txt bak; sed 's/END/t 2\\nWRONG\\nEND/' bak > r.txt",
    "sed -i -e '1at 2.34567890123' -e 's/END/BAD\\nEND/' r.txt",
])
def test_an_earlier_success_counts_neither_from_a_backup_nor_below_the_values(jobs, command):
    last = {"metrics": {"t": {"pattern": r"t +(\S+)", "from": "r.txt", "take": "last"}}}
    expect = {"in_files": True, "output": ["PASSED"]}
    assert "only where it stood before" in one_run(jobs, "t 1\nPASSED\nEND\n", command, expect=expect, **last)


def test_a_success_in_another_file_settles_the_doubt(jobs):
    metrics = SUM["metrics"] | {"s": {"pattern": r"s (\S+)", "from": "s.txt"}}
    assert one_run(jobs, "t 1\nPASSED\nEND\n", "sed -i 's/END/t 2\\nEND/' r.txt; echo s 1 PASSED > s.txt",
                   expect={"in_files": True, "output": ["PASSED"]}, metrics=metrics) == {"t": 2}


def test_a_file_that_is_written_anew_counts_whole(jobs):
    anew = "printf 't 1\\nt 1\\nEND\\n' > r.txt"
    assert one_run(jobs, "t 1\nEND\n", anew, **SUM) == {"t": 2}
    assert one_run(jobs, "t 7\nEND\n", "cp r.txt old; " + anew, **SUM) == {"t": 2}
    assert REMEDY in one_run(jobs, "t 1\nEND\n", "cat r.txt | cat > /dev/null; mv r.txt old; " + anew, **SUM)


@pytest.mark.parametrize("launch", [{}, MPIRUN])
@pytest.mark.parametrize("writer", ["fortran", "open", "r+"])
def test_writing_over_the_same_lines_is_not_taken_for_an_append(jobs, writer, launch):
    build(jobs, writer)
    (jobs.home / "r.txt").touch()
    subprocess.run(["./w", "2"], cwd=jobs.home, check=True)
    two = (jobs.home / "r.txt").read_text()
    assert REMEDY in one_run(jobs, two, "./w 4", **SUM, **launch)
    shorter = one_run(jobs, two.replace("1", "7") * 2, "./w 2", **SUM, **launch)
    assert shorter == {"t": 2} if writer == "fortran" else REMEDY in shorter


@pytest.mark.parametrize("command, launch", [
    ("a", {}), ("a", MPIRUN), ("fortran-append", {}), ("echo t 1.0 >> r.txt", MPIRUN),
    (f"{sys.executable} -Sc \"open('r.txt', 'a').write('t 1.0\\n')\"", MPIRUN)])
def test_appending_the_same_line_gives_that_line(jobs, command, launch):
    if command in WRITERS:
        build(jobs, command)
        command = "./w 1"
    assert values(jobs.complete(lease(command, runs=3, **SUM, **launch))) == [1, 1, 1]


def test_a_doubted_program_whose_output_varies_is_seen_to_append(jobs):
    jobs.script("w", "exec 3<> other; file=r.txt; echo t 1 $$ | cat | cat >> $file")
    assert values(jobs.complete(lease("./w", runs=3, **SUM, **MPIRUN))) == [1, 1, 1]
