"""Who can do what: the socket, files, TCP, tokens, TLS and origins."""

import http.server
import json
import os
import re
import select
import shutil
import socket
import sqlite3
import subprocess
import threading
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlencode

import pytest

from harness import BIN, PATIENCE, Daemon, UnixConnection, wait_until
from tcp import Port, configure, routes, token

QUICK = {"name": "quick", "command": ["echo", "hello"], "repetitions": 1}
NOBODY = 65534


@pytest.fixture
def served(home, start_daemon):
    configure(home, "listen: 127.0.0.1:0\nallow_origin: [HTTPS://Dash.example:443/]\n")
    daemon = start_daemon()
    daemon.port = Port(daemon)
    return daemon


def remote(url, secret, **more):
    return {"CAMPAIGN_URL": url, "CAMPAIGN_TOKEN": secret} | more


def files_below(directory):
    return [path for path in directory.rglob("*") if path.is_file() and not path.is_symlink()]


def snapshot(daemon):
    """All that a stopped daemon keeps."""
    with closing(sqlite3.connect(daemon.state / "campaignd.db")) as database:
        rows = list(database.iterdump())
    return rows, {path: path.stat().st_mtime_ns for path in (daemon.state / "work").rglob("*")}


def test_tcp_is_off_until_the_owner_opens_a_loopback_port(local):
    assert local.get("/v1/listeners") == {"listeners": []}
    first, again = (local.request("POST", "/v1/listeners") for _ in range(2))
    assert (first[0], again) == (201, (200, first[1]))
    port = Port(local)
    assert port.url == first[1]["url"] and port.address[0] == "127.0.0.1"
    assert port.request("GET", "/v1/health").status == 401
    assert port.request("GET", "/v1/health", token(local, "read")).status == 200
    assert local.request("POST", "/v1/listeners", {"port": port.address[1] - 1})[0] == 409


def test_each_route_needs_its_scope_and_a_read_token_changes_nothing(served):
    served.complete(QUICK)
    read, write = token(served, "read"), token(served, "write")
    served.stop()
    before = snapshot(served)
    served.start()
    port = Port(served)
    for method, path, scope in routes(name="quick"):
        assert scope != "PUBLIC" or path == "/" or path.startswith(("/assets/", "/v1/openapi")), path
        assert method == "GET" or scope in ("WRITE", "OWNER"), path
        assert (port.request(method, path).status == 401) == (scope != "PUBLIC"), path
        assert (port.request(method, path, read).status == 403) == (scope in ("WRITE", "OWNER")), path
        if scope == "OWNER":
            assert port.request(method, path, write).status == 403, path
    dry_run = {"definition": QUICK, "directory": "/", "dry_run": True}
    for path in ("/v1/campaigns", "/v1/imports"):
        assert port.request("POST", path, read, dry_run).status == 403
    assert port.request("GET", "/v1/campaigns/1/artifacts/1?name=rank-0.data", read).status == 403
    for method in ("GET", "POST"):
        assert port.request(method, "/v1/tokens", write).status == 403
    served.stop()
    assert snapshot(served) == before


def test_a_token_is_shown_once_and_ends_when_revoked_or_expired(served):
    done = served.ctl("token", "create", "--scope", "write", "--name", "ci")
    secret = done.stdout.strip()
    assert "any command" in done.stderr
    served.complete(QUICK, env=remote(served.port.url + "/", secret + "\n"))
    listing = served.ctl("token", "list").stdout
    assert "ci" in listing and secret[-64:] not in listing + served.ctl("token", "list", "--json").stdout
    assert not [path for path in files_below(served.home) if secret[-64:].encode() in path.read_bytes()]

    other = token(served, "read")
    for wrong in (secret[:-1], secret + "0", secret.upper(), "campaign_1_", "campaign_1_" + other[-64:], "x"):
        reply = served.port.request("GET", "/v1/health", wrong)
        assert reply.status == 401 and reply.getheader("WWW-Authenticate").startswith("Bearer")
    assert served.port.request("GET", f"/v1/health?access_token={secret}").status == 401

    with closing(served.port.connect()) as connection:
        for expected in (200, 401):
            connection.request("GET", "/v1/health", headers={"Authorization": f"bearer {secret}"})
            reply = connection.getresponse()
            assert reply.read() and reply.status == expected
            served.ctl("token", "revoke", "1", status=0 if expected == 200 else 5)
    assert "revoked" in served.ctl("list", env=remote(served.port.url, secret), status=5).stderr
    brief = token(served, "read", "--expires", "50ms")
    wait_until(lambda: served.port.request("GET", "/v1/health", brief).status == 401)
    assert [entry["id"] for entry in served.json("token", "list")["tokens"]] == [2]


def test_origins_are_allowed_by_list(served):
    read = token(served, "read")
    for origin, allowed in [("https://dash.example", True), (served.port.url, True), ("null", False),
                            ("https://dash.example.org", False), ("http://dash.example", False),
                            ("http://127.0.0.1:1", False)]:
        preflight = served.port.request("OPTIONS", "/v1/campaigns",
                                        headers={"Origin": origin, "Access-Control-Request-Method": "POST"})
        reply = served.port.request("GET", "/v1/campaigns", read, headers={"Origin": origin})
        assert (preflight.status, reply.status) == ((204, 200) if allowed else (403, 403)), origin
        assert ("Authorization" in preflight.getheader("Access-Control-Allow-Headers", "")) == allowed
        for each in (preflight, reply):
            assert each.getheader("Access-Control-Allow-Origin") == (origin if allowed else None)
            assert each.getheader("Cache-Control") == "no-store"
            assert "default-src 'none'" in each.getheader("Content-Security-Policy")
    assert served.port.request("GET", "/v1/campaigns", headers={"Origin": "https://dash.example"}).status == 401
    assert served.request("GET", "/v1/health", headers={"Origin": "http://localhost"})[0] == 403


def certificate(home, name):
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes",
                    "-subj", "/CN=campaignd", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", f"{name}.key",
                    "-out", f"{name}.pem"], cwd=home, check=True, capture_output=True)
    return str(home / f"{name}.pem")


def test_tls(home, start_daemon):
    ours, other = certificate(home, "ours"), certificate(home, "other")
    configure(home, "listen: 127.0.0.1:0\ntls_cert: ~/ours.pem\ntls_key: ~/ours.key\n")
    daemon = start_daemon()
    port, secret = Port(daemon, ours), token(daemon, "write")
    assert port.url.startswith("https://") and port.request("GET", "/v1/health").status == 401
    env = remote(port.url, secret)
    daemon.complete(QUICK | {"command": ["head", "-c", "3000000", "/dev/zero"]}, "--ca-file", ours, env=env)
    assert len(port.request("GET", "/v1/campaigns/1/runs/1/stdout", secret).content) == 3000000
    for trust in ({}, {"CAMPAIGN_CA_FILE": other}):
        assert "--ca-file" in daemon.ctl("list", env=env | trust, status=5).stderr


def test_ipv6(home, start_daemon):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6 loopback")
    configure(home, 'listen: "[::1]:0"\n')
    daemon = start_daemon()
    url = Port(daemon).url
    assert url.startswith("http://[::1]:")
    daemon.ctl("list", "--url", url, env={"CAMPAIGN_TOKEN": token(daemon, "read")})


def test_unsafe_or_wrong_settings_stop_the_start(home):
    for name in ("a", "b", "open"):
        certificate(home, name)
    (home / "open.key").chmod(0o644)
    (home / "shared").mkdir()
    (home / "shared").chmod(0o777)
    for words, status, message in [
        ("--listen 8642", 2, "HOST:PORT"), ("--listen ::1:80", 2, "[::1]"), ("--listen x:65536", 2, "HOST:PORT"),
        ("--listen 0.0.0.0:0", 1, "--allow-plain"), ("--allow-origin *", 2, "not an origin"),
        ("--allow-origin https://a/b", 2, "not an origin"), ("--listen 127.0.0.1:0 --tls-cert a.pem", 2, "--tls-key"),
        ("--listen 127.0.0.1:0 --tls-cert a.pem --tls-key b.key", 1, "belong together"),
        ("--listen 127.0.0.1:0 --tls-cert open.pem --tls-key open.key", 1, "chmod 600"),
        ("--work-dir shared", 1, "chmod go-w"),
    ]:
        done = subprocess.run([BIN / "campaignd", *words.split()], cwd=home, env=Daemon(home).env,
                              capture_output=True, text=True, timeout=PATIENCE)
        assert done.returncode == status and message in done.stderr, done.stderr


def test_the_client_sends_its_token_through_no_proxy_and_no_redirect(served):
    seen = []

    class Redirector(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.path)
            self.send_response(307)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Redirector) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        other, secret = f"http://127.0.0.1:{server.server_port}", token(served, "read")
        served.ctl("list", env=remote(served.port.url, secret, http_proxy=other, ALL_PROXY=other))
        assert not seen
        assert "redirects" in served.ctl("list", env=remote(other, secret), status=5).stderr
        assert len(seen) == 1
        server.shutdown()
    assert "CAMPAIGN_TOKEN" in served.ctl("list", "--url", served.port.url, status=2).stderr


def test_a_crowd_without_tokens_keeps_nobody_out(served):
    secret = token(served, "read")
    with ExitStack() as stack:
        trusted = stack.enter_context(closing(served.port.connect()))
        for _ in range(2):
            trusted.request("GET", "/v1/health", headers={"Authorization": f"Bearer {secret}"})
            assert json.load(trusted.getresponse())["status"] == "ok"
            crowd = [stack.enter_context(socket.create_connection(served.port.address, PATIENCE)) for _ in range(300)]
            assert served.port.request("GET", "/v1/health", secret).status == 200
            served.ctl("list")
            assert crowd[0].recv(1) == b""
            assert len(os.listdir(f"/proc/{served.process.pid}/fd")) < 160


def test_no_file_outside_a_campaign_is_served(local):
    local.complete(QUICK)
    outside = local.home / "outside"
    job = Path(local.jobs()[0]["directory"])
    shutil.copytree(job, outside)
    (outside / "stdout.log").write_text("private")

    def assert_refused():
        for path in ("runs/1/stdout", "logs"):
            status, problem = local.request("GET", f"/v1/campaigns/1/{path}")
            assert status == 409 and "not served" in problem["detail"]

    for make in (os.symlink, os.link, lambda _, path: os.mkfifo(path)):
        (job / "stdout.log").unlink()
        make(outside / "stdout.log", job / "stdout.log")
        assert_refused()
    shutil.rmtree(job)
    job.symlink_to(outside)
    assert_refused()


def every_reading(port, read, path):
    """The route's replies, in each form that it names when it is asked for an unknown one."""
    queries = [{}]
    for name in ("format", "rows", "view"):
        offer = re.search(rb"use one of ([^\"]+)", port.request("GET", f"{path}?{name}=unknown", read).content)
        queries += [query | {name: choice} for choice in offer[1].decode().split(", ") for query in queries] if offer else []
    queries += [{"job": 1}, {"build": 1}, {"run": 1}, {"base": 1}]
    return {url: port.request("GET", url, read).content for url in (f"{path}?{urlencode(query)}" for query in queries)}


@pytest.mark.parametrize("on_cluster", ["slurm", pytest.param("sbatch", marks=pytest.mark.slow)], indirect=True)
def test_a_secret_in_the_environment_is_in_no_reply_log_export_or_job_file(on_cluster):
    daemon = on_cluster
    secret = "s3cr3t-of-the-submitter"
    env = {"API_KEY": secret}
    # What any user can see of the job goes into its output: the command lines of its parents, and Slurm's record.
    look = daemon.script("look", 'for ((pid = $$; pid > 1; pid = $(ps -o ppid= $pid))); do cat /proc/$pid/cmdline; done\n'
                                 'scontrol -dd show job $SLURM_JOB_ID')
    good = {"name": "study", "setup": "true", "build": "true",
            "command": f'{look}; test "${{#API_KEY}}" = 23 -a {{{{x}}}} = 1', "notify": "cat",
            "parameters": {"x": [1, 2]}, "repetitions": 2}
    replies = [daemon.ctl("submit", daemon.write(good), *words, env=env, status=status)
               for words, status in [(["--dry-run", "--json"], 0), (["--wait"], 1), (["--set", "setup=false", "--wait"], 1)]]
    replies += [daemon.ctl("import", "campaign.yaml", env=env)]
    seen = {index: done.stdout + done.stderr for index, done in enumerate(replies)}
    assert daemon.results(1)["configurations"][0]["runs"]["ok"] == 2
    daemon.request("POST", "/v1/listeners")
    port, write = Port(daemon), token(daemon, "write")
    for campaign in "12":
        for method, path, scope in routes(id=campaign, name="study"):
            if method == "GET":
                seen |= {path: daemon.get(path)} if scope == "OWNER" else every_reading(port, write, path)
    assert b"API_KEY" in seen["/v1/campaigns/1/export?format=yaml"] and "/v1/campaigns/1/export?format=csv&rows=runs" in seen
    assert b"campaign-agent" in seen["/v1/campaigns/1/logs?"] and b"JobState" in seen["/v1/campaigns/1/logs?"]
    assert not [name for name, reply in seen.items() if secret in str(reply)]
    holders = {path.name for path in files_below(daemon.home) if secret.encode() in path.read_bytes()}
    assert holders and holders <= {"campaignd.db", "campaignd.db-wal"}
    for campaign in "12":
        daemon.ctl("delete", campaign)
    assert secret.encode() not in Path(daemon.json("backup")["path"]).read_bytes()


@pytest.mark.skipif(os.geteuid() != 0, reason="needs to act as a second user")
def test_a_second_user_can_read_and_submit_nothing(home, start_daemon):
    configure(home, "listen: 127.0.0.1:0\n")
    home.chmod(0o755)
    for folder in ("state", "state/work"):
        (home / folder).mkdir(0o755)
    mask = os.umask(0)
    try:
        daemon = start_daemon()
        daemon.complete(QUICK | {"command": "echo result > {{run_dir}}/out", "build": "true"})
        daemon.ctl("backup")
        daemon.kill()
        for path in daemon.state.glob("campaignd.db*"):
            path.chmod(0o666)  # as a copy by hand may leave them
        daemon.start()
    finally:
        os.umask(mask)
    client, table = shutil.copy(BIN / "campaignctl", home), list(routes())

    def as_other(*command, **env):
        return subprocess.run(command, user=NOBODY, group=NOBODY, extra_groups=[], cwd=home, env=daemon.env | env,
                              capture_output=True, text=True, timeout=PATIENCE)

    def assert_refused(status, message, **env):
        for words in (["results", "1"], ["submit", "campaign.yaml"], ["token", "create", "--scope", "write"]):
            done = as_other(client, *words, **env)
            assert (done.returncode, done.stdout) == (status, "") and message in done.stderr, done.stderr

    assert_refused(3, "no daemon answers")
    assert_refused(5, "token is wrong", **remote(Port(daemon).url, "campaign_1_" + "0" * 64))
    daemon.socket.chmod(0o666)
    assert_refused(5, "only the user")
    os.seteuid(NOBODY)
    try:
        statuses = {daemon.request(method, path)[0] for method, path, _ in table}
    finally:
        os.seteuid(0)
    assert statuses == {403}
    assert len(daemon.get("/v1/campaigns")["campaigns"]) == 1
    files = files_below(daemon.state)
    assert len(files) > 8 and as_other("cat", *files).stdout == ""
    reachable = as_other("find", daemon.state, "-writable", "-o", "-readable").stdout.split()
    assert reachable == [str(daemon.state), str(daemon.state / "work")]

    os.chown(daemon.socket, NOBODY, NOBODY)
    assert "another user" in daemon.ctl("list", status=5).stderr


def test_a_failing_database_is_not_taken_for_a_wrong_token(home, start_daemon):
    configure(home, "listen: 127.0.0.1:0\n")
    daemon = start_daemon()
    secret = token(daemon, "read")
    daemon.stop()
    with closing(sqlite3.connect(daemon.state / "campaignd.db")) as connection:
        connection.execute("ALTER TABLE tokens RENAME TO mislaid")
    daemon.start()
    reply = Port(daemon).request("GET", "/v1/campaigns", secret)
    assert reply.status == 503 and b"database" in reply.content


def test_a_refusal_reaches_a_caller_who_sends_the_body_after_the_headers(served):
    for connection, headers, size, status in [
            (UnixConnection(served.socket), {"Origin": "https://page.example"}, 100, 403),
            (UnixConnection(served.socket), {}, 5 << 20, 413),
            (served.port.connect(), {"Authorization": "Bearer wrong"}, 60000, 401)]:
        with closing(connection):
            connection.request("POST", "/v1/campaigns", None, headers | {"Content-Length": str(size)})
            # The daemon has dealt with the headers by the time it has answered two later calls.
            served.get("/v1/health")
            served.get("/v1/health")
            assert not select.select([connection.sock], [], [], 0)[0]
            connection.send(b"x" * size)
            assert connection.getresponse().status == status


@pytest.mark.parametrize("headers", [{"Content-Length": "70000"}, {"Content-Length": "9", "Expect": "100-continue"}])
def test_a_refusal_does_not_wait_for_a_large_body_or_one_that_is_only_offered(served, headers):
    assert served.port.request("POST", "/v1/campaigns", headers=headers).status == 401
