"""Jobs that would share a result file run one after the other, and all others side by side."""

import pytest

from harness import wait_until

# Like HPL or LAMMPS: rank 0 writes a log with a fixed name, and then the program shuts down.
SOLVER = '[ "$SLURM_PROCID" = 0 ] || exit 0\necho "time $((100 / SLURM_NNODES))" > result.txt; sleep 0.3'
# Writes the figure $1 to the file $2, and ends once the test lets it.
GATED = 'echo "time $1" > "$2"; touch "$HOME/at-$1"; until [ -e "$HOME/go-$1" ]; do sleep 0.02; done'


def reading(path, **keys):
    return {"metrics": {"t": {"pattern": r"time (\S+)", "from": path}}, "primary": "t", "repetitions": 1} | keys


def gated(daemon, figure, path="result.txt", **keys):
    app = daemon.home / "app" if (daemon.home / "app").exists() else daemon.script("app", GATED)
    return reading(path, command=f"{app} {figure} {path}", slurm={"exclusive": False}) | keys


def start(daemon, figure, *arguments, **keys):
    campaign = daemon.submit(gated(daemon, figure, *arguments, **keys))
    wait_until((daemon.home / f"at-{figure}").exists, "its run to begin")
    return campaign


def finish(daemon, campaign, figure):
    (daemon.home / f"go-{figure}").touch()
    wait_until(lambda: daemon.status(campaign)["state"] == "done", "the campaign to end")
    assert [run["metrics"]["t"] for run in daemon.runs(campaign)] == [figure]


def warnings(plan):
    return [warning["message"] for warning in plan["warnings"] if warning["code"] == "shared-file"]


def test_two_sizes_that_write_one_file_get_their_own_figures(slurm):
    slurm.script("app", SOLVER)
    definition = reading("result.txt", command="./app", parameters={"nodes": [1, 2]}, repetitions=3)
    [warning] = warnings(slurm.plan(definition))
    assert warning.startswith(f"nodes=1 and nodes=2 both use {slurm.home}/result.txt")
    slurm.complete(definition)
    assert {(run["configuration"], run["metrics"]["t"]) for run in slurm.runs()} == {("nodes=1", 100), ("nodes=2", 50)}
    first, second = sorted(slurm.jobs(), key=lambda job: job["id"])
    assert second["created"] >= first["ended"]


@pytest.mark.parametrize("keys, shares", [
    (reading("out.{{nodes}}"), False),
    (reading("out.{{repetition}}"), True),
    (reading("{{run_dir}}/out"), False),
    (reading("out", stage={"copy": ["data"]}), False),
    (reading("data/out", stage={"link": ["data"]}), True),
    (reading("../out", stage={"copy": ["data"]}), True),
    (reading("data/{{nodes}}/../out"), True),
    (reading("link{{nodes}}"), True),
    ({"command": "./app > log; grep time log"}, True),
    ({"command": "./app | tee log && python3 parse.py log"}, True),
    ({"command": ["sh", "-c", "./app && tail -n 1 result.txt"]}, True),
    ({"command": "./app --out r.txt && python3 parse.py r.txt"}, True),
    ({"command": "./app --out r{{nodes}}.txt && python3 parse.py r{{nodes}}.txt"}, False),
    ({"command": "./app in.txt 1.5 && ./app in.txt 1.5"}, False),
    ({"before_each": "echo {{nodes}} > input"}, True),
    ({"before_each": "sed -i s/N/{{nodes}}/ input"}, True),
    ({"before_each": "date >> journal; echo {{nodes}} > input.{{nodes}}"}, False),
    ({"before_each": "make N={{nodes}}"}, True),
    ({"command": "./fixed {{nodes}}"}, True),
    ({"command": "bash ./own {{nodes}}"}, False),
    ({"command": "cd data/{{nodes}} && ./app > log; grep time log"}, False),
    ({"command": "./app > log.{{nodes}}; grep time log.{{nodes}}"}, False),
    ({"command": "./app > log.$SLURM_JOB_ID; cat log.$SLURM_JOB_ID"}, False),
    ({"command": "./app 2> /dev/null; cat input | ./app < input 2>&1 | tee log | grep time"}, False),
])
def test_the_dry_run_knows_one_file_under_any_name(slurm, keys, shares):
    slurm.script("app", "")
    slurm.script("fixed", "./app > log\ngrep time log")
    slurm.script("own", "./app > log.$1\ngrep time log.$1")
    for nodes in "12":
        (slurm.home / "data" / nodes).mkdir(parents=True)
        (slurm.home / f"link{nodes}").symlink_to("data/not-yet-there")
    assert bool(warnings(slurm.plan({"command": "./app", "parameters": {"nodes": [1, 2]}} | keys))) == shares


def test_a_campaign_waits_for_another_s_file_across_a_restart(slurm):
    (slurm.home / "alias").symlink_to(slurm.home)
    first = start(slurm, 1)
    waiting = gated(slurm, 2, "alias/result.txt", scheduler="local", budget=1)
    cause = f"job 1 of campaign {first} uses the result file {slurm.home}/result.txt"
    assert cause in warnings(slurm.plan(waiting))[0]
    second = slurm.submit(waiting)
    slurm.kill()
    slurm.start()
    assert cause in slurm.ctl("status", second).stdout and not slurm.jobs(second)
    finish(slurm, start(slurm, 3, "other.txt"), 3)
    finish(slurm, first, 1)
    finish(slurm, second, 2)


def test_a_waiting_campaign_keeps_its_place_until_it_is_paused(slurm):
    first = start(slurm, 1, "a")
    both = gated(slurm, 2, "a")
    both["metrics"]["other"] = {"pattern": r"time (\S+)", "from": "b", "optional": True}
    second = slurm.submit(both)
    third = slurm.submit(gated(slurm, 3, "b"))
    assert f"campaign {second} is in line" in slurm.status(third)["reason"]
    slurm.ctl("pause", second)
    finish(slurm, third, 3)
    slurm.ctl("resume", second)
    assert not slurm.jobs(second)
    slurm.ctl("cancel", first)
    finish(slurm, second, 2)


def test_a_mere_writer_waits_for_a_reader(slurm):
    first = start(slurm, 1)
    second = slurm.submit({"command": "echo time 9 > result.txt", "repetitions": 1})
    assert not slurm.jobs(second)
    finish(slurm, first, 1)
    wait_until(lambda: slurm.status(second)["state"] == "done", "the writer to end")
