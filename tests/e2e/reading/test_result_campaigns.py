"""Result files in whole campaigns: their locks, their identity and their kept text."""

import pytest

from harness import wait_until


def reading(source, **keys):
    return {"metrics": {"t": {"pattern": r"t (\S+)", "from": source}}, "primary": "t", "repetitions": 1} | keys


@pytest.mark.parametrize("first, second, waits", [
    (reading("Report_*.txt"), reading("Report_*.txt"), True),
    (reading("Report_*.txt"), reading("Report_1.txt"), True),
    (reading("Report_1.txt"), reading("*_[0-9].txt"), True),
    (reading("Report_*.txt"), {"command": "date > Report_of_mine.txt"}, True),
    (reading("Report_1.txt"), reading("*.txt", stage={"link": ["Report_1.txt"]}), True),
    (reading("Report_{{n}}*.txt", parameters={"n": list(range(1, 40))}), reading("Report_25x.txt"), True),
    (reading("Report_*.txt"), reading("Summary_*.txt"), False),
    (reading("Report_*.txt"), reading("Report_*.txt", stage={}), False),
])
def test_a_job_waits_for_one_whose_wildcard_may_match_its_file(local, first, second, waits):
    local.submit(first | {"command": "touch Report_1.txt; until test -e released; do sleep 0.02; done"})
    wait_until((local.home / "Report_1.txt").exists)
    said = local.ctl("submit", local.write({"command": "true"} | second), "--dry-run")
    assert ("would have to wait" in said.stdout + said.stderr) == waits
    (local.home / "released").touch()


def test_what_other_configurations_write_is_no_changed_input(local):
    for n in (1, 2, 3):
        (local.home / f"out_{n}.txt").write_text("t 900\n")
    local.script("app", "echo t $1$2 > out_$1.txt")
    local.complete(reading("out_*.txt", command="./app {{n}} {{repetition}}; wc out_*", parameters={"n": [1, 2, 3]},
                           repetitions=2))
    assert sorted(run["metrics"].get("t") for run in local.runs()) == [11, 12, 21, 22, 31, 32]


def test_nor_is_it_in_a_linked_directory(local):
    (local.home / "results").mkdir()
    for n in (1, 2, 3):
        (local.home / f"results/out_{n}.txt").write_text("t 900\n")
    local.script("app", "echo t $1$2 > results/out_$1.txt")
    local.complete(reading("results/out_*.txt", command="./app {{n}} {{repetition}}", parameters={"n": [1, 2, 3]},
                           repetitions=2, stage={"link": ["results"]}))
    assert sorted(run["metrics"].get("t") for run in local.runs()) == [11, 12, 21, 22, 31, 32]


def test_an_input_that_the_wildcard_matches_is_still_pinned(local):
    (local.home / "input.txt").write_text("t 1\n")
    local.complete(reading("*.txt", command="cat input.txt > result.txt"))
    (local.home / "input.txt").write_text("t 2\n")
    said = local.ctl("extend", "last", "--by", "1", "--wait", status=1)
    assert "input.txt has changed" in said.stdout + said.stderr


def test_prune_counts_and_removes_the_kept_text(local):
    local.complete(reading("r.txt", command="{ yes | head -c 3M; echo t 1; } > r.txt"))
    [log] = local.state.rglob("files.log")
    assert "3.00 MiB" in local.ctl("prune", "last").stdout and not log.exists()


def test_reread_mends_a_slip_in_from_after_the_file_is_gone(local):
    definition = reading("reslut.txt", command="echo t 1.5 > result.txt", after_each="rm result.txt")
    local.ctl("submit", local.write(definition), "--wait", status=1)
    local.ctl("reread", "last", "--set", "metrics.t.from=result.txt")
    assert [(run["outcome"], run["metrics"]["t"]) for run in local.runs()] == [("ok", 1.5)]


def test_reread_does_not_sum_a_text_whose_start_is_unsure(local):
    (local.home / "r.txt").write_text("t 1\n")
    local.complete(reading("r.txt", command='old=$(cat r.txt); printf "%s\\nt 2\\n" "$old" > r.txt'))
    said = local.ctl("reread", "last", "--set", "metrics.t.take=sum", status=2)
    assert "remove the file in `before_each`" in " ".join(said.stderr.split())
