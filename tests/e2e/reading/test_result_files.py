"""Exactly what a run wrote to a result file counts, and its text is kept."""

import os
import subprocess
import sys

import pytest

import agent_jobs
from agent_jobs import LAST_CHANCE, lease

jobs = agent_jobs.jobs

ROWS = "yes t 1 | head -n $((2 ** {{repetition}}))"
# A write through a shared mapping raises no event, like one from another node.
MAPPED = "import mmap, os; m = mmap.mmap(os.open('r.txt', os.O_RDWR), 0); m[:] = b't 5\\n'"


def reading(source="r.txt", take="sum", **options):
    return {"metrics": {"t": {"pattern": r"t (\S+)", "from": source, "take": take} | options}}


def values(job):
    return [run["metrics"]["t"] if run["outcome"] == "ok" else run["error"] for run in job.runs]


def failure(jobs, command, **spec):
    [run] = jobs.complete(lease(command, progress=LAST_CHANCE, **spec)).runs
    assert run["outcome"] == "failed"
    return run


def kept(job, run):
    log = job.text("files.log")
    return {file["name"]: log[file["part"][0]:sum(file["part"])] for file in run["files"] if "fault" not in file}


@pytest.mark.parametrize("old", [None, "", "t 1\n", "t 900\n"])
@pytest.mark.parametrize("command, sums", [
    ("echo t {{repetition}} >> r.txt", [1, 2, 3]),
    ("echo t 1 >> r.txt", [1, 1, 1]),
    ("cat r.txt; echo t 1 | tee -a r.txt", [1, 1, 1]),
    ("{ cat r.txt; echo t 1; } > tmp; mv tmp r.txt", [1, 1, 1]),
    ("cp r.txt tmp; echo t 1 >> tmp; mv tmp r.txt", [1, 1, 1]),
    ("echo t 1 >> r.txt; sed -i s/x/y/ r.txt", [1, 1, 1]),
    ("[ -s r.txt ] || echo size time > r.txt; echo t 1 >> r.txt", [1, 1, 1]),
    (ROWS + " > r.txt", [2, 4, 8]),
    (ROWS + " > r.txt; cat r.txt", [2, 4, 8]),
    (ROWS + " > tmp; mv tmp r.txt", [2, 4, 8]),
    ("rm -f r.txt; " + ROWS + " >> r.txt", [2, 4, 8]),
    ("mv r.txt '#r.txt.{{repetition}}#'; " + ROWS + " > r.txt", [2, 4, 8]),
    (ROWS + " > r.{{repetition}}; ln -sf r.{{repetition}} r.txt", [2, 4, 8]),
    ("echo t 1 > r.txt", [1, 1, 1]),
    ("echo t 1 > tmp; mv tmp r.txt", [1, 1, 1]),
    ("cat r.txt; echo t 5 > r.txt", [5, 5, 5]),
    ("printf 't %03d\\n' {{repetition}} 1<> r.txt", [1, 2, 3]),
    ("echo t 005 | dd of=r.txt conv=notrunc", [5, 5, 5]),
    ("printf 't 1234' | head -c $((2 + {{repetition}})) > r.txt", [1, 12, 123]),
])
def test_only_what_the_run_wrote_counts(jobs, old, command, sums):
    if old is not None:
        (jobs.home / "r.txt").write_text(old)
    assert values(jobs.complete(lease(command, runs=3, **reading()))) == sums


@pytest.mark.parametrize("command", [
    "true", "touch r.txt", "touch -m r.txt", "touch r.txt; cat r.txt", ": >> r.txt", "chmod 600 r.txt",
    "sed -i s/x/y/ r.txt", "mv r.txt away; mv away r.txt", "ln -sf older.txt r.txt", "mv older.txt r.txt"])
def test_a_stale_file_gives_no_value_and_stays_as_it_was(jobs, command):
    for name in ("older.txt", "r.txt"):
        (jobs.home / name).write_text("t 5\n")
    # The clock of timestamps has to tick, or the files would be as young as the run.
    run = failure(jobs, command, before_each="sleep 0.02", **reading(take="last"))
    assert "t" not in run["metrics"] and "r.txt" in run["error"]
    assert (jobs.home / "r.txt").read_text() == "t 5\n"


def test_a_program_finds_its_old_file_whole(jobs):
    (jobs.home / "r.txt").write_text("t 900\n")
    job = jobs.complete(lease("cat r.txt; echo t 1 >> r.txt", runs=2, **reading()))
    assert [job.output(run) for run in job.runs] == ["t 900\n", "t 900\nt 1\n"]
    assert (jobs.home / "r.txt").read_text() == "t 900\nt 1\nt 1\n"


def test_without_evidence_a_value_counts_only_if_both_readings_give_it(jobs):
    command = 'old=$(cat r.txt); printf "%s\\nt 2\\n" "$old" > r.txt'
    (jobs.home / "r.txt").write_text("t 1\n")
    assert values(jobs.complete(lease(command, runs=2, **reading(take="last")))) == [2, 2]
    run = failure(jobs, command, **reading())
    assert "remove the file in `before_each`" in run["error"] and run["files"][0]["unsure"] == 12
    assert values(jobs.complete(lease(command, runs=2, before_each="rm r.txt", **reading()))) == [2, 2]


def test_the_same_bytes_count_even_from_a_writer_that_raises_no_event(jobs):
    (jobs.home / "r.txt").write_text("t 9\n")
    command = f'sleep 0.02; {sys.executable} -S -c "{MAPPED}"'
    assert values(jobs.complete(lease(command, runs=3, **reading()))) == [5, 5, 5]


def test_the_same_bytes_in_place_give_their_value_or_the_remedy(jobs):
    (jobs.home / "r.txt").write_text("t 5\n")
    [value] = values(jobs.complete(lease("echo t 5 1<> r.txt", progress=LAST_CHANCE, **reading())))
    # Only a file system with a disk tells a write from a touch, and only until it has synced.
    assert value == 5 or "holds the same as before the run" in value


def test_a_program_that_is_seen_to_overwrite_is_not_taken_to_append(jobs):
    (jobs.home / "r.txt").write_text("t 9\n")
    assert values(jobs.complete(lease(ROWS + " 1<> r.txt", runs=3, **reading()))) == [2, 4, 8]
    (jobs.home / "r.txt").unlink()
    # Without a pipe, the bytes that the second try writes show that it leaves nothing standing.
    rows = "for ((i = 2 ** {{repetition}}; i; i--)); do echo t 1; done"
    first, doubted, *rest = values(jobs.complete(lease(rows + " 1<> r.txt", runs=3, **reading())))
    assert (first, rest) == (2, [4, 8]) and "begins with what it held" in doubted


@pytest.mark.parametrize("backup", ["mv r.txt r.old", ":"])
def test_a_look_at_whether_the_file_exists_is_no_edit_of_it(jobs, backup):
    (jobs.home / "r.txt").write_text("idle 0\nbusy 9\n")
    job = jobs.complete(lease(f": < r.txt; {backup}; printf 'idle 0\\nbusy {{{{repetition}}}}\\n' > r.txt", runs=2,
                              metrics={"t": {"pattern": r"(?<name>\w+) (?<value>\d)", "from": "r.txt"}}))
    assert [(run["metrics"]["t.idle"], run["metrics"]["t.busy"]) for run in job.runs] == [(0, 1), (0, 2)]


def test_tee_shows_an_append_by_a_command_that_could_overwrite(jobs):
    (jobs.home / "r.txt").write_text("t 1\n")
    command = ": 3<> other; { seq 9999; echo t 1; } | tail -1 | tee -a r.txt"
    assert values(jobs.complete(lease(command, runs=2, **reading()))) == [1, 1]


def test_a_doubt_about_the_file_is_no_typo(local):
    (local.home / "r.txt").write_text("t 1\n")
    local.complete({"command": "seq 9999; printf 't 1\\n%.0s' $(seq $(($(wc -l < r.txt) + 1))) 1<> r.txt",
                    "repetitions": 1, "metrics": {"t": {"pattern": r"t (\S+)", "from": "r.txt", "take": "sum"}}},
                   status=1)
    assert "never given" not in local.status()["reason"]
    assert all("remove the file in `before_each`" in run["error"] for run in local.runs())


def test_what_was_there_when_the_command_began_does_not_count(jobs):
    (jobs.home / "r.txt").write_text("t 1\n")
    job = jobs.complete(lease("echo t 1 >> r.txt", runs=2, stage={"copy": ["r.txt"]}, **reading()),
                        lease("printf 't 1\\nt 1\\n' > r.txt", stage={"copy": ["r.txt"]}, **reading()))
    assert sorted(values(job)) == [1, 1, 2]
    job = jobs.complete(lease("echo t 3 >> r.txt", runs=2, before_each="echo t 900 > r.txt", **reading()),
                        lease("printf '\\nt 4' >> r.txt", runs=2, before_each="printf 't 9' >> r.txt", **reading()))
    assert sorted(values(job)) == [3, 3, 4, 4]
    assert "no match" in failure(jobs, "echo 4 >> r.txt", before_each="printf 't 3' > r.txt", **reading())["error"]


def test_a_link_may_return_to_a_file_that_grows(jobs):
    command = "echo t {{n}} >> log-{{n}}; ln -sf log-{{n}} latest"
    job = jobs.complete(*(lease(command, runs=3, values={"n": n}, **reading("latest")) for n in "12"))
    assert sorted(values(job)) == [1, 1, 1, 2, 2, 2]


# ---- wildcards


@pytest.mark.parametrize("source, command", [
    ("Report_*.txt", "echo t {{repetition}} > Report_$(date +%s%N).txt"),
    ("Report_*.txt", "echo t {{repetition}} >> Report_old.txt"),
    ("Report_[0-9]?.txt", "echo t {{repetition}} > Report_0{{repetition}}.txt"),
    ("./out_*/r.txt", "mkdir out_{{repetition}}; echo t {{repetition}} > out_{{repetition}}/r.txt"),
    ("{{run_dir}}/*.txt", "echo t {{repetition}} > {{run_dir}}/r.txt"),
    ("Report_*", "mv Report_old.txt Report_old.{{repetition}}; echo t {{repetition}} > Report_old.txt"),
    ("*.txt", "echo t {{repetition}} > {{repetition}}.txt; ln -sf {{repetition}}.txt latest.txt"),
    ("r[1].txt", "echo t {{repetition}} > 'r[1].txt'; echo t 900 > r1.txt"),
    ("r[1]_*.txt", "echo t {{repetition}} > 'r[1]_{{repetition}}.txt'"),
    ("{{odd}}_*.txt", "echo t {{repetition}} > {{odd}}_1.txt; echo t 900 > ab_1.txt"),
])
def test_a_wildcard_matches_the_file_that_the_run_wrote(jobs, source, command):
    (jobs.home / "Report_old.txt").write_text("t 900\n")
    job = jobs.complete(lease(command, runs=3, values={"odd": "a*"}, **reading(source)))
    assert values(job) == [1, 2, 3]


def test_two_new_files_are_an_error_that_names_them(jobs):
    error = failure(jobs, "echo t 1 | tee a.txt b.txt", **reading("*.txt"))["error"]
    assert "metric t" in error and "a.txt" in error and "b.txt" in error
    assert "none of the files that match *.txt" in failure(jobs, "touch a.txt", **reading("*.txt"))["error"]


@pytest.mark.parametrize("name", ["new{{repetition}}", "7"])
def test_thousands_of_old_reports_are_left_alone(jobs, name):
    old = [jobs.home / f"Report_{number}.txt" for number in range(2000)]
    for path in old:
        path.write_text("t 900\n")
    before = [path.stat() for path in old]
    job = jobs.complete(lease("echo t {{repetition}} > Report_%s.txt" % name, runs=3, **reading("Report_*.txt")))
    assert values(job) == [1, 2, 3]
    assert sum(path.stat().st_ctime_ns != was.st_ctime_ns for path, was in zip(old, before)) == (name == "7")


@pytest.mark.parametrize("source, name", [
    ("reslut.txt", "result.txt"), ("result.txt", "out/result.txt"), ("uot/result.txt", "out/result.txt"),
    ("out/Result_*", "out/result.txt")])
def test_a_slip_in_from_names_and_keeps_what_was_written(jobs, source, name):
    (jobs.home / "input").write_text("t 900\n")
    job = jobs.complete(lease(f"mkdir out; echo t 1 > {name}; cp /bin/true binary", progress=LAST_CHANCE,
                              **reading(source)))
    [run] = job.runs
    assert run["error"] == f"metric t: the run wrote no {source}, but it did write {name}"
    assert run["sound"] and kept(job, run) == {name: "t 1\n"}


# ---- after_each


@pytest.mark.parametrize("command, hook", [
    ("echo {{repetition}} > raw", "echo t $(cat raw) > r.txt"),
    ("echo {{repetition}} > raw", "echo t $(cat raw) >> r.txt"),
    ("echo t {{repetition}} > raw", "mv raw r.txt"),
    ("echo heading > r.txt", "echo t {{repetition}} >> r.txt"),
    ("echo t {{repetition}} > r.txt", "rm r.txt"),
    ("echo t {{repetition}} > r.txt", "echo t 900 > r.txt"),
    ("echo t {{repetition}} >> r.txt", "echo t 900 >> r.txt"),
])
def test_after_each_may_write_the_file_or_spoil_it(jobs, command, hook):
    assert values(jobs.complete(lease(command, runs=3, after_each=hook, **reading()))) == [1, 2, 3]


# ---- the record


def test_the_text_is_kept_within_its_size(jobs):
    job = jobs.complete(lease("echo t {{repetition}} >> r.txt", runs=2, **reading()))
    assert [kept(job, run) for run in job.runs] == [{"r.txt": "t 1\n"}, {"r.txt": "t 2\n"}]
    job = jobs.complete(lease("{ head -c 17M /dev/zero; echo t 7; } > r.txt", **reading()))
    assert values(job) == [7] and job.text("files.log") == ""
    assert "not kept" in job.run["files"][0]["fault"] and "16 MiB" in job.run["files"][0]["fault"]


@pytest.mark.parametrize("ending, keys, sound, has_time", [
    ("true", {}, True, True),
    ("true", {"expect": {"output": ["END"]}}, True, True),
    ("exit 3", {}, True, True),
    ("false | cat", {}, True, True),
    ("exit 3", {"after_each": "false"}, False, True),
    ("true", {"after_each": "false"}, False, True),
    ("sh -c 'kill -SEGV $$'; true", {}, False, True),
    ("kill -KILL $$", {}, False, False),
    ("sleep 1000", {"timeout": 0.5}, False, False),
])
def test_a_run_keeps_its_values_and_says_whether_it_is_sound(jobs, ending, keys, sound, has_time):
    job = jobs.complete(lease(f"echo t 1.5 > r.txt; {ending}", progress=LAST_CHANCE, **reading(), **keys))
    [run] = job.runs
    assert (run["outcome"] == "ok") == (ending == "true" and not keys)
    assert (run["metrics"]["t"], run["ticks"], kept(job, run)) == (1.5, {"t": 0.1}, {"r.txt": "t 1.5\n"})
    assert (run.get("sound", False), "time" in run["metrics"]) == (sound, has_time)


def test_a_sound_run_has_the_identity_of_a_success(jobs):
    (jobs.home / "input").write_text("t 1\n")
    runs = [jobs.complete(lease("cat input", progress=LAST_CHANCE, expect={"output": [pattern]})).runs[0]
            for pattern in ("t", "END")]
    assert [run["outcome"] for run in runs] == ["ok", "failed"] and runs[0]["identity"] == runs[1]["identity"]


@pytest.mark.parametrize("source", ["r.*", "mistyped.txt"])
def test_a_named_pipe_beside_the_result_is_not_opened(jobs, source):
    os.mkfifo(jobs.home / "r.pipe")
    with subprocess.Popen(["sh", "-c", "echo kept > r.pipe"], cwd=jobs.home) as writer:
        try:
            jobs.complete(lease("echo t 1 > r.txt", progress=LAST_CHANCE, **reading(source)))
            assert writer.poll() is None
            assert (jobs.home / "r.pipe").read_text() == "kept\n"
        finally:
            writer.kill()
