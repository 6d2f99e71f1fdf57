"""Memcheck over all our programs, in one session of work. It finds the uninitialised reads that ASan does not."""

import re
import shlex

import pytest

from harness import BIN, Daemon, alive, wait_until
from tcp import Port, routes, token

CAMPAIGN = {"name": "study", "command": "echo value {{x}}; test {{x}} != 3", "setup": "export A=1", "build": "true",
            "before_each": "true", "stage": {"copy": ["campaign.yaml"]}, "parameters": {"x": [1, 2, 3]},
            "derive": {"y": "2 * x"}, "metrics": {"value": r"value (\d+)"}, "repetitions": 7}


@pytest.mark.slow
@pytest.mark.skipif(b"__asan_init" in (BIN / "campaignd").read_bytes(), reason="valgrind cannot run under ASan")
def test_no_error_and_no_leak(home):
    reports, wrappers = home / "reports", home / "bin"
    reports.mkdir()
    wrappers.mkdir()
    daemon = Daemon(home)
    daemon.bin = wrappers
    valgrind = ["valgrind", "--leak-check=full", "--show-leak-kinds=definite,indirect", "--vgdb=no",
                "--errors-for-leak-kinds=definite,indirect", "--trace-children=yes",
                "--trace-children-skip=/usr/bin/*,/bin/*", f"--log-file={reports}/%p"]
    for name in ("campaignd", "campaignctl"):
        daemon.script(wrappers / name, f'exec {shlex.join([*valgrind, str(BIN / name)])} "$@"')
    daemon.start()
    try:
        daemon.plan(CAMPAIGN)
        results = daemon.complete(CAMPAIGN, status=1)
        assert [entry["runs"]["ok"] for entry in results["configurations"]] == [7, 7, 0]
        daemon.ctl("submit", daemon.write("comand: x", "wrong.yaml"), status=2)
        for words in ("status", "results", "runs", "logs", "export", "doctor", "backup"):
            daemon.ctl(*words.split())
        daemon.ctl("reread", 1, "--set", "metrics.value=typo (.)", status=2)
        daemon.ctl("reread", 1, "campaign.yaml", "--set", "expect.status=[0, 1]", "--set", "expect.absent=value 2")
        daemon.request("POST", "/v1/listeners")
        port, write = Port(daemon), token(daemon, "write")
        for method, path, _ in routes(name="study"):
            assert method != "GET" or port.request(method, path, write).status < 500, path
        daemon.ctl("prune", 1)
        daemon.ctl("delete", 1)
    finally:
        daemon.close()
    wait_until(lambda: not any(alive(report.name) for report in reports.iterdir()))
    checked = set()
    for report in reports.iterdir():
        text = report.read_text()
        assert not re.search(r"==    at 0x|ERROR SUMMARY: [1-9]", text), text
        if "ERROR SUMMARY: 0" in text:
            checked.add(re.search(r"Command: \S*/(campaign(-?[a-z]+))", text)[1])
    assert checked >= {"campaignd", "campaignctl", "campaign-plan", "campaign-read", "campaign-agent",
                       "campaign-doctor"}
