"""What is past a limit of docs/limits.md is refused by name. tests/bench/refusals has the times."""

import socket
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from excess import SOURCES, send_endless_body, submit, sweep
from harness import PATIENCE, UnixConnection, wait_until
from tcp import Port, token


def test_excessive_submissions_are_refused_and_leave_nothing(local):
    for name, (source, words) in (SOURCES | {"configurations": (sweep(4, variants=[{"name": n} for n in "abc"]),
                                                                "limit of 20000")}).items():
        status, problem = submit(local, source)
        assert status == 400 and words in problem["detail"], (name, problem)
    assert local.get("/v1/experiments")["experiments"] == [] and not list((local.state / "work").iterdir())


def test_a_body_of_1_gb_is_not_read(local):
    sent, reply = send_endless_body(local, chunked=False)
    assert sent < 4 << 20 and reply == b"HTTP/1.1 413"
    assert send_endless_body(local, chunked=True)[0] < 20 << 20
    status, problem = local.request("POST", "/v1/campaigns", iter([b"x" * (5 << 20)]))
    assert status == 413 and "4 MiB" in problem["detail"]
    assert "50000 objects" in local.request("POST", "/v1/campaigns", '{"source": [' + "{}," * 60000)[1]["detail"]
    assert local.request("GET", "/v1/health", headers={"Filler": "x" * 40000})[0] == 431


def test_a_campaign_cannot_grow_past_its_limits(local):
    local.complete(sweep(1, repetitions=1, variants=[{"name": "a"}, {"name": "b"}]))
    before = local.status()
    assert "limit of 10000000 runs" in local.ctl("extend", 1, "--by", 999999, status=2).stderr
    assert local.status() == before
    local.ctl("tag", 1, *(f"t{i}" for i in range(1000)))
    assert "limit of 1000 tags" in local.ctl("tag", 1, "more", status=2).stderr
    assert local.request("DELETE", "/v1/campaigns/1%00other")[0] == 404


def test_a_run_that_prints_too_much_fails_and_the_others_go_on(daemon):
    results = daemon.complete({"command": "{{print:raw}}", "repetitions": 1, "max_output": "1M", "variants": [
        {"name": "endless", "parameters": {"print": "yes"}},
        {"name": "just-over", "parameters": {"print": "head -c 1048577 /dev/zero"}},
        {"name": "at", "parameters": {"print": "head -c 1048576 /dev/zero"}},
        {"name": "free", "parameters": {"print": "head -c 2097152 /dev/zero"}, "max_output": 0}]}, status=1)
    assert [entry["runs"]["ok"] for entry in results["configurations"]] == [0, 0, 1, 1]
    for entry in results["configurations"][:2]:
        assert "limit of 1 MiB" in entry["error"] and "max_output" in entry["error"]
    assert sum((Path(job["directory"]) / "stdout.log").stat().st_size for job in daemon.jobs()) == 9 << 20


@pytest.mark.slow
@pytest.mark.parametrize("key", ["setup", "build"])
def test_output_is_limited_by_default(local, key):
    local.complete({"command": "true", key: "yes"}, status=1)
    assert "limit of 1024 MiB" in local.status()["configurations"][0]["error"]


def test_a_pattern_that_backtracks_fails_its_run(local):
    (local.home / "out").write_text("a" * 40 + "!\n1\n")
    results = local.complete({"command": "cat out", "metrics": {"m": r"(?:a+)+(\d)"}, "repetitions": 1}, status=1)
    assert "match limit" in results["configurations"][0]["error"]


def test_a_connection_too_many_is_told_so(local):
    local.request("POST", "/v1/listeners")
    port, bearer = Port(local), {"Authorization": f"Bearer {token(local, 'read')}"}
    for limit, connect in [(256, port.connect), (320, lambda: UnixConnection(local.socket))]:
        with ExitStack() as stack:
            def call(connection):
                connection.request("GET", "/v1/health", headers=bearer)
                reply = connection.getresponse()
                return reply.status, reply.read().decode()

            held = [stack.enter_context(closing(connect())) for _ in range(limit + 1)]
            assert [call(connection)[0] for connection in held[:-1]] == [200] * limit
            status, problem = call(held[-1])
            assert status == 503 and f"{limit} connections" in problem
            assert call(held[0])[0] == 200
            held[0].close()
            wait_until(lambda: call(held[-1])[0] == 200)
    wait_until(local.answers)


@pytest.mark.slow
def test_idle_connections_are_closed(local):
    local.request("POST", "/v1/listeners")
    with socket.create_connection(Port(local).address) as stranger, socket.socket(socket.AF_UNIX) as owner:
        owner.connect(str(local.socket))
        for connection in (stranger, owner):
            connection.settimeout(2 * PATIENCE)
            assert connection.recv(1) == b""
