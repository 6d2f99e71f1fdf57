"""A goal that is all in doubling.c, and adds configurations to real campaigns."""

import pytest

from harness import BIN, Daemon, lines, wait_until

CAMPAIGN = {"name": "doubling", "command": "./solve {{threads}}", "goal": "best", "oversubscribe": True,
            "parameters": {"threads": [1]}, "repetitions": 2, "warmup": 0,
            "metrics": {"took": {"pattern": r"took (\d+)", "unit": "s"}}, "primary": "took"}
SOLVE = 'echo $1 >>~/runs; echo took $((80 / ($1 < 4 ? $1 : 4)))'


@pytest.fixture
def toy(home):
    daemon = Daemon(home)
    daemon.bin = BIN.parent / "toy-goal"
    daemon.start()
    yield daemon
    daemon.close()


def speedups(results):
    return {entry["name"]: (entry["reference"], entry["speedup"]["value"]) for entry in results["configurations"]}


def test_its_configurations_join_the_series(toy):
    toy.script("solve", SOLVE)
    assert speedups(toy.complete(CAMPAIGN)) == {f"threads={n}": ("threads=1", min(n, 4)) for n in (1, 2, 4, 8)}
    assert lines(toy.home / "runs") == list("11224488")


def test_it_goes_on_after_each_kill_of_the_daemon(toy):
    toy.script("solve", SOLVE)
    toy.submit(CAMPAIGN)
    for count in (2, 4, 6):
        wait_until(lambda: len(lines(toy.home / "runs")) >= count, "a stage to end")
        toy.kill()
        toy.start()
    toy.ctl("wait")
    assert lines(toy.home / "runs") == list("11224488")


def test_additions_that_cannot_be_planned_fail_the_campaign_until_a_retry(toy):
    toy.script("solve", SOLVE)
    for threads in (1, 4, 8):
        toy.write("", f"mesh{threads}")
    toy.submit(CAMPAIGN | {"stage": {"copy": ["mesh{{threads}}"]}}, "--wait", status=1)
    assert "its goal could not add configurations" in toy.status()["reason"] and "mesh2" in toy.status()["reason"]
    toy.write("", "mesh2")
    toy.ctl("retry", "last", "--wait")
    assert lines(toy.home / "runs") == list("11224488")
