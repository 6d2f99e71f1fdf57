"""The REST API as a dashboard uses it."""

import socket

import pytest

from harness import wait_until


def post(daemon, headers=None, **definition):
    body = {"definition": {"command": ["true"], "repetitions": 1} | definition, "directory": str(daemon.home)}
    return daemon.request("POST", "/v1/campaigns", body, headers)


def test_a_submission_is_made_once_per_key_and_waited_for(local):
    first, again = (post(local, {"Idempotency-Key": "k"}) for _ in range(2))
    assert (first[0], again[0], first[1]["id"], again[1]["id"]) == (201, 200, 1, 1)
    assert local.get("/v1/campaigns/1?wait=60")["state"] == "done"
    assert post(local, {"Idempotency-Key": "other"})[1]["id"] == 2


def test_a_submission_without_an_environment_gets_the_daemons(local):
    post(local, command='test "$CAMPAIGN_SOCKET"')
    assert local.get("/v1/campaigns/1?wait=60")["state"] == "done"


def test_the_generation_grows_with_each_change(local):
    queued = post(local)[1]["generation"]
    done = local.get("/v1/campaigns/1?wait=60")["generation"]
    assert queued < done == local.results()["generation"]
    assert local.request("POST", "/v1/campaigns/1/tags", {"add": ["x"]})[1]["generation"] > done


def test_campaigns_have_many_names(local):
    for name, tags in [("a", ["base"]), ("a", []), ("a", []), ("b c", [])]:
        post(local, name=name, tags=tags)
    names = {"last": 4, "b%20c": 4, "a": 3, "a@previous": 2, "a@base": 1, "a@0s": 3, "last@previous": 3}
    assert {name: local.status(name)["id"] for name in names} == names
    for name in ("5", "0", "c", "a@7d", "a@other", "b%20c@previous"):
        assert local.request("GET", f"/v1/campaigns/{name}")[0] == 404


def pages(daemon, path, key):
    found, cursor = [], ""
    while cursor is not None:
        page = daemon.get(f"{path}&limit=2" + (cursor and f"&cursor={cursor}"))
        assert 0 < len(page[key]) <= 2
        found += page[key]
        cursor = page["next"]
    return found


def test_lists_are_paged_and_filtered(local):
    for name in "abcd":
        post(local, name=name, command=["true", "{{x}}"], parameters={"x": [1, 2]}, repetitions=3, tags=["t" + name])
    local.get("/v1/campaigns/4?wait=60")
    assert [entry["id"] for entry in pages(local, "/v1/campaigns?state=done", "campaigns")] == [4, 3, 2, 1]
    assert [entry["id"] for entry in pages(local, "/v1/campaigns?tag=tb", "campaigns")] == [2]
    assert [entry["name"] for entry in pages(local, "/v1/experiments?", "experiments")] == list("abcd")
    assert [run["repetition"] for run in pages(local, "/v1/campaigns/1/runs?configuration=x%3D2", "runs")] == [1, 2, 3]


@pytest.mark.parametrize("method, path, body, status, words", [
    ("GET", "/v1/nothing", None, 404, "no route"),
    ("PUT", "/v1/campaigns", None, 405, "GET, POST"),
    ("GET", "/v1/campaigns?limit=0", None, 400, "limit"),
    ("GET", "/v1/campaigns?state=gone", None, 400, "queued"),
    ("GET", "/v1/campaigns/1/runs/9", None, 404, "no run 9"),
    ("GET", "/v1/campaigns/1/results?configuration=x", None, 404, "default"),
    ("POST", "/v1/campaigns", "command: x", 400, "program x was not found"),
    ("POST", "/v1/campaigns/1/tags", "add: x", 400, "JSON"),
    ("POST", "/v1/campaigns", '{"definition":' + "[" * 100, 400, "nesting"),
    ("POST", "/v1/campaigns", {"source": "command: x"}, 400, "directory"),
    ("POST", "/v1/campaigns", {"source": 1, "directory": "/"}, 400, "string"),
    ("POST", "/v1/campaigns", {"source": "", "dryrun": True}, 400, "dry_run"),
    ("POST", "/v1/campaigns", {"experiment": "other"}, 404, "other"),
    ("POST", "/v1/campaigns/1/extend", {"by": 1, "max": 9}, 400, "one way"),
    ("POST", "/v1/campaigns/1/tags", {"add": ["fine", "a@b"]}, 400, "a@b"),
    ("POST", "/v1/campaigns/1/resume", None, 409, "extend"),
])
def test_refusals_are_problem_documents_and_change_nothing(local, method, path, body, status, words):
    post(local)
    before = local.get("/v1/campaigns/1?wait=60")
    code, problem = local.request(method, path, body)
    assert (code, problem["status"]) == (status, status) and problem["title"] and words in problem["detail"]
    assert local.status() == before


def test_a_large_body_is_refused_before_it_is_sent(local):
    assert local.request("POST", "/v1/campaigns", None, {"Content-Length": str(10**9)})[0] == 413


def test_output_in_any_encoding_is_served_as_text_and_as_bytes(local):
    post(local, command=["printf", r"caf\351\0!"])
    local.get("/v1/campaigns/1?wait=60")
    assert local.get("/v1/campaigns/1/logs")["stdout"]["text"] == "caf\ufffd\ufffd!"
    assert local.get("/v1/campaigns/1/runs/1/stdout?offset=3") == b"\xe9\0!"


def test_the_daemon_stops_cleanly_with_waiters_present_and_gone(local):
    post(local, command=["sleep", "1000"])
    waiters = [socket.socket(socket.AF_UNIX) for _ in range(2)]
    for waiter in waiters:
        waiter.connect(str(local.socket))
        waiter.sendall(b"GET /v1/campaigns/1?wait=60 HTTP/1.1\r\nHost: x\r\n\r\n")
    wait_until(lambda: local.status()["state"] == "running")
    waiters[0].close()
    local.stop()
    assert waiters[1].recv(100).startswith(b"HTTP/1.1 200")
    waiters[1].close()
