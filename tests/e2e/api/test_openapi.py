"""The API's description and its guide, against the real daemon."""

import json
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest

from harness import BIN, PATIENCE, ROOT, wait_until
from openapi import DESCRIPTION, FILE, OPERATIONS, CheckedClient, faults, parameters
from tcp import ROUTE_TABLE, routes

GUIDE = (ROOT / "docs/api.md").read_text()
STUDY = {"name": "study", "tags": ["first"], "description": "Four scales", "build": "true", "oversubscribe": True,
         "command": "echo took $((8000 / {{threads}} + 200 + {{repetition}} % 3 + ({{repetition}} == 4) * 9000))",
         "parameters": {"threads": [1, 2, 4, 8]}, "repetitions": 9, "trim": 1, "budget": 10,
         "fingerprint": ["/bin/true"], "metrics": {"took": {"pattern": r"took (\d+)", "unit": "s"}}, "primary": "took"}


def test_the_description_is_valid_and_has_each_route_with_its_scope():
    standard = Path("/usr/share/openapi-specification/schemas/v3.0/schema.json")
    jsonschema.validate(DESCRIPTION, json.loads(standard.read_text()))
    braces = {name: f"{{{name}}}" for name in re.findall(r"\{(\w+)\}", ROUTE_TABLE.read_text())}
    assert {(method, path): scope.lower() for method, path, scope in routes(**braces)} == {
        route: operation["x-scope"] for route, operation in OPERATIONS.items()}
    assert len({operation["operationId"] for operation in OPERATIONS.values()}) == len(OPERATIONS)


@pytest.mark.parametrize("right, wrong, complaint", [
    ("GET /v1/health:", "GET /v1/wealth:", "must give GET /v1/health an operationId"),
    ("operations:\n", "operations:\n  GET /v1/gone: {operationId: gone}\n", "GET /v1/gone, which routes.h lacks"),
    ("Health: health", "Health: wealth", "names wealth"),
    ("logs.outcome:", "logs.income:", "names logs.income"),
    ("  revision.definition: Definition\n", "", "what definition holds"),
])
def test_the_build_fails_if_the_prose_and_the_code_disagree(tmp_path, right, wrong, complaint):
    prose = tmp_path / "openapi.yaml"
    prose.write_text((ROOT / "daemon/programs/schema/openapi.yaml").read_text().replace(right, wrong))
    done = subprocess.run([BIN / "campaign-schema", prose], capture_output=True, text=True)
    assert done.returncode != 0 and complaint in done.stderr


def test_the_description_has_each_parameter_that_the_daemon_reads():
    source = "".join(path.read_text() for path in (ROOT / "daemon/programs/campaignd/api").rglob("*.c"))
    read = set(re.findall(r'request_(?:parameter|integer|fraction|moment|choice)\(\s*request,\s*"(\w+)"', source))
    assert len(read) > 20 and read <= set().union(*map(parameters, OPERATIONS.values()))


def test_a_reply_that_differs_from_its_description_is_noticed():
    schema = {"$ref": "#/components/schemas/Estimate"}
    right = {"value": 1, "low": None, "high": 2}
    assert faults(right, schema) == faults(None, schema) == []
    assert all(faults(wrong, schema) for wrong in (right | {"more": 1}, right | {"value": None}, {"value": 1}))


def submit(call, definition, **fields):
    body = {"definition": definition, "directory": str(call.daemon.home)} | fields
    path = f"/v1/campaigns/{call('POST', '/v1/campaigns', body, 201)['id']}"
    assert call("GET", f"{path}?wait=60")["ended"]
    return path


def start_and_read(call):
    body = {"definition": STUDY, "directory": str(call.daemon.home)}
    call("POST", "/v1/campaigns", body, 201, {"Idempotency-Key": "k"})
    call("POST", "/v1/campaigns", body, 200, {"Idempotency-Key": "k"})
    call("GET", "/v1/campaigns/1?wait=60")
    assert call("POST", "/v1/campaigns", body | {"dry_run": True})["estimate"]
    call("POST", "/v1/imports", {"source": "command: ./a.out", "directory": "/"})
    path = submit(call, STUDY, set=["environment.CHANGED=1", "command=echo took 99999"])
    call("POST", "/v1/campaigns/1/runs/1/exclude", {"reason": "disturbed"})
    assert call("GET", "/v1/campaigns/1/results?metric=time")["advice"]
    assert call("GET", "/v1/campaigns/1/outliers")["outliers"]
    assert call("GET", f"{path}/comparison?base=1")["regression"]
    for below in ("runs?limit=2", "runs/1", "runs/1/identity", "runs/1/stdout", "runs/1/stderr", "logs", "logs?build=1", "jobs", "samples",
                  "report", "events", "export?format=json&rows=runs",
                  *(f"export?format={name}" for name in ("csv", "json", "markdown", "extrap", "yaml"))):
        call("GET", f"/v1/campaigns/1/{below}")
    call("POST", "/v1/campaigns/1/runs/1/include")
    for url in ("campaigns?limit=1", "events", "experiments", "experiments/study", "experiments/study/history",
                "presets", "presets/lammps"):
        call("GET", f"/v1/{url}")
    for goal in ("compare", "best"):
        path = submit(call, {"command": "echo took {{x}}", "parameters": {"x": [1, 2]}, "goal": goal,
                             "metrics": STUDY["metrics"], "primary": "took"})
        call("GET", f"{path}/results")


def profile(call):
    stand_ins = {"PATH": f"{ROOT}/tests/e2e/stand-ins:{call.daemon.env['PATH']}", "STAND_IN_LOG": "/dev/null"}
    path = submit(call, {"command": ["true"], "parameters": {"threads": [1, 2]}, "oversubscribe": True, "repetitions": 1,
                         "profile": {"tool": "vtune", "runs": 1}}, environment=call.daemon.env | stand_ins)
    for view in ("functions", "scaling", "stacks", "diff&configuration=threads=2&base_configuration=threads=1"):
        assert call("GET", f"{path}/profile?view={view}")["configurations"]
    call("GET", f"{path}/profile?view=folded")
    artifact = call("GET", f"{path}/artifacts")["artifacts"][0]
    call("GET", f"{path}/artifacts/{artifact['run']}?name={artifact['name']}")


def steer(call):
    failed = submit(call, {"command": "echo no >&2; false"})
    call("GET", f"{failed}/results")
    call("POST", f"{failed}/retry")
    call("GET", f"{failed}?wait=60")
    printing = submit(call, {"command": "echo took 2", "repetitions": 1})
    assert call("POST", f"{printing}/reread", {"set": ["metrics.t=took (.)"]})["metrics"]["t"]["max"] == 2
    assert call("GET", printing)["rereads"] == call("GET", f"{printing}/results")["rereads"]
    body = {"definition": {"command": ["sleep", "600"]}, "directory": "/"}
    path = f"/v1/campaigns/{call('POST', '/v1/campaigns', body, 201)['id']}"
    wait_until(lambda: any(job["current"] for job in call("GET", path)["jobs"]))
    call("GET", f"{path}/logs")
    call("POST", f"{path}/extend", {"max": 50})
    call("POST", f"{path}/tags", {"add": ["x"]})
    call("DELETE", path, status=409)
    for command in ("pause", "resume", "cancel"):
        call("POST", f"{path}/{command}")
    call("DELETE", path)


def look_after(call):
    for url in ("/", "/assets/page.js", "/assets/style.css", "/assets/icon.svg", "/metrics", "/v1/health"):
        call("GET", url)
    call("POST", "/v1/tokens", {"scope": "read", "lifetime": 60}, 201)
    call("GET", "/v1/tokens")
    call("DELETE", "/v1/tokens/1")
    call("POST", "/v1/listeners", {}, 201)
    call("POST", "/v1/listeners", {})
    call("GET", "/v1/listeners")
    call("POST", "/v1/backups", {}, 201)
    assert call("POST", "/v1/prune", {"campaign": "1"})["campaigns"]
    call("POST", "/v1/doctor", {})
    probe = call("POST", "/v1/doctor/probes", {}, 201)["id"]
    call("GET", f"/v1/campaigns/{probe}?wait=60")
    call("GET", f"/v1/doctor/probes/{probe}")


def test_real_replies_of_every_route_are_as_described(local):
    call = CheckedClient(local)
    assert call("GET", "/v1/openapi.json") == json.loads(FILE.read_text())
    for stage in (start_and_read, profile, steer, look_after):
        stage(call)
    described = {(*route, status, media) for route, operation in OPERATIONS.items()
                 for status, response in operation["responses"].items() for media in response.get("content", {})}
    assert described - call.seen == set(), "call these above"


def test_the_guide_has_a_call_for_each_command_and_its_examples_work(local):
    commands = set(re.findall(r"^  ([a-z]+)  ", local.ctl("help").stdout, re.M)) - {"init", "help"}
    table = "".join(line.split("|")[1] for line in GUIDE.splitlines() if line.startswith("| `"))
    assert len(commands) > 25 and commands <= set(re.findall(r"`(\w+)", table))
    script = "\n".join(re.findall(r"```sh\n(.*?)```", GUIDE, re.S))
    done = subprocess.run(["bash", "-euc", script], env=local.env, cwd=local.home, capture_output=True, text=True,
                          timeout=PATIENCE)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "event: campaign" in done.stdout and done.stdout.count("304") and local.status("1")["tags"] == ["baseline"]
