"""`--dry-run --sample` tries the metrics on an output, and runs nothing."""

import pytest

from tcp import Port, token

LOG = "step 0.5\nstep 1.5\ntimer fft 2.5\ntimer halo 0.25\nElapsed: 4\nFINISHED\n"
DEFINITION = {
    "command": "./not-here", "parameters": {"n": [3, 4]},
    "metrics": {"step": {"pattern": r"^step (\S+)$", "take": "max", "unit": "s"},
                "timer": {"pattern": r"timer (?<name>\w+) (?<value>\S+)", "from": "out_*.txt"},
                "wall": {"pattern": r"Elapsd: (\S+)", "from": "stderr"},
                "cost": {"expression": "step * n"}, "share": {"expression": "cost / (time or 1)"}},
    "expect": {"output": ["FINISHED", "Converged"], "absent": "ERROR"}}


def sample(daemon, definition, output, *options, **more):
    (daemon.home / "old.log").write_bytes(output if isinstance(output, bytes) else output.encode())
    return daemon.plan(definition, "--sample", "old.log", *options, **more)["sample"]


def values(reading):
    return {metric["name"]: metric["value"] for metric in reading["metrics"]}


@pytest.mark.parametrize("output", [LOG.encode(), b"\xef\xbb\xbf" + LOG.replace("\n", "\r\n").encode(),
                                    b"\xff\0caf\xe9\n" + LOG.replace("1.5", "\033[1m1.5\033[0m").encode()])
def test_it_shows_what_each_metric_and_expectation_reads(local, output):
    (reading,) = sample(local, DEFINITION, output)
    assert values(reading) == {
        "step": 1.5, "timer.fft": 2.5, "timer.halo": 0.25, "wall": None, "cost": 4.5, "share": None}
    step, fft, _, wall, _, share = reading["metrics"]
    assert (step["unit"], step["matches"], step["line"], fft["line"]) == ("s", 2, "step 1.5", "timer fft 2.5")
    assert wall["fails"] and "no match" in wall["error"] and wall["nearest"][0] == "Elapsed: 4"
    assert not share["fails"] and "needs time" in share["error"]
    assert [(entry["pattern"], entry["line"], entry["fails"]) for entry in reading["expect"]] == [
        ("ERROR", None, False), ("FINISHED", "FINISHED", False), ("Converged", None, True)]
    assert reading["fails"] and not local.get("/v1/campaigns")["campaigns"]


def test_submit_and_run_print_it(local):
    sample(local, DEFINITION, LOG)
    printed = local.ctl("submit", "campaign.yaml", "--dry-run", "--sample", "old.log").stdout
    assert "step 1.5 s 2 step 1.5" in " ".join(printed.split())
    assert "  | Elapsed: 4\n" in printed and "A run with this output would fail." in printed
    printed = local.ctl("run", "--dry-run", "--sample", "old.log",
                        "--set", r"metrics.v=Elapsed: (\S+)", "--", "true").stdout
    assert "v 4 1 Elapsed: 4" in " ".join(printed.split()) and "would count" in printed


def test_each_set_of_patterns_is_read_as_the_configuration_that_it_suits(local):
    definition = {"command": "true", "parameters": {"n": [1, 2, 3]}, "metrics": {"v": r"size {{n}}: (\S+)"},
                  "variants": [{"name": "a"}, {"name": "b"}, {"name": "c", "metrics": {"v": r"other (\S+)"}}]}
    readings = sample(local, definition, "size 2: 7\nother 9\n")
    assert {each["configuration"]: values(each) for each in readings} == {"a,n=2": {"v": 7}, "c,n=1": {"v": 9}}


def test_a_large_sample_is_read_in_place_but_not_sent(local):
    definition = {"command": "true", "metrics": {"v": r"v (\S+)"}}
    local.request("POST", "/v1/listeners")
    remote = {"CAMPAIGN_URL": Port(local).url, "CAMPAIGN_TOKEN": token(local, "write")}
    assert values(sample(local, definition, "v 1\n", env=remote)[0]) == {"v": 1}
    assert values(sample(local, definition, "filler\n" * 1000000 + "v 2\n")[0]) == {"v": 2}
    arguments = ("submit", "campaign.yaml", "--dry-run", "--sample", "old.log")
    assert "limit of 2 MiB" in local.ctl(*arguments, env=remote, status=2).stderr
    with (local.home / "old.log").open("w") as sparse:
        sparse.truncate(257 << 20)
    assert "limit of 256 MiB" in local.ctl(*arguments, status=2).stderr


def test_bad_requests_store_nothing(local):
    assert sample(local, DEFINITION, "")[0]["fails"]
    assert "add --dry-run" in local.ctl("submit", "campaign.yaml", "--sample", "old.log", status=2).stderr
    assert "cannot read gone" in local.ctl("submit", "campaign.yaml", "--dry-run", "--sample", "gone", status=2).stderr
    body = {"definition": {"command": "true", "metrics": {"v": r"v (\S+)"}}, "directory": str(local.home)}
    assert local.request("POST", "/v1/campaigns", body | {"sample": "v 1"})[0] == 400
    for path in ("old.log", str(local.home), str(local.home / "gone")):
        assert local.request("POST", "/v1/campaigns", body | {"dry_run": True, "sample_file": path})[0] == 400
    status, plan = local.request("POST", "/v1/campaigns", body | {"dry_run": True, "sample": "v 1"})
    assert status == 200 and values(plan["sample"][0]) == {"v": 1}
    assert not local.get("/v1/campaigns")["campaigns"]
