"""Nothing that a user sends is dropped in silence; and a campaign file can be a request's whole body."""

import json
import re
import subprocess
from urllib.parse import urlencode

import pytest

from harness import BIN

FILE = "# A study\nname: plain\ncommand: echo {{x}} & wait\nparameters:\n  x: [a+b, 100%]\nrepetitions: 1\n"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def post(daemon, body, headers=FORM, route="campaigns", **query):
    return daemon.request("POST", f"/v1/{route}?{urlencode(query, doseq=True)}", body, headers)


def test_lists_add_up_and_equal_values_may_be_repeated(local):
    plan = local.json("run", "--dry-run", "--dry-run", "--ranks", "1,2", "--ranks=4,2", "--name", "a", "--name", "a",
                      "--set", "launcher=none", "--set", "launcher=none", "--set", "oversubscribe=true", "--", "true")
    assert [entry["ranks"] for entry in plan["configurations"]] == [1, 2, 4]


def test_no_other_option_of_any_command_takes_two_values(local):
    commands = re.findall(r"(?m)^  ([a-z]+)  ", local.ctl("--help").stdout)
    tried = 0
    for command in commands:
        for option, form in re.findall(r"(?m)^  (--[a-z-]+) ([^ ]+)  ", local.ctl(command, "--help").stdout):
            if form != "LIST" and "=" not in form and "..." not in form:
                refusal = local.ctl(command, option, 1, option, 2, status=2).stderr
                assert f"{option} is given twice, as '1' and as '2'" in refusal
                tried += 1
    assert tried > 40
    for option in "--state-dir", "--socket", "--config":
        done = subprocess.run([BIN / "campaignd", option, "a", option, "b"], cwd=local.home, env=local.env, text=True,
                              capture_output=True, timeout=30)
        assert done.returncode == 2 and f"{option} is given twice" in done.stderr


def test_no_override_is_lost_to_another(local):
    file = local.write({"command": "true", "parameters": {"x": [1]}, "variants": [{"name": "a"}, {"name": "b"}]})
    for first, second in [("x=2", "x=3"), ("x=2", "parameters.x=3"), ("Timeout=1", "timeout=2"),
                          ("timeout=", "timeout=2"), ("slurm.account=a", "slurm={time: 5m}"),
                          ("goal=best", "goal.kind=compare"), ("repetitions=3", "repetitions.max=9"),
                          ("variants.a.warmup=2", "variants.*.warmup=3")]:
        assert f"--set {first} " in local.ctl("submit", file, "--set", first, "--set", second, status=2).stderr
    for first, second in [("slurm={time: 5m}", "slurm.account=a"), ("goal=best", "goal.per=x"),
                          ("x=2", "parameters.x=2"), ("variants.*.warmup=3", "variants.a.warmup=2"),
                          ("variants.a.name=c", "x=2"), ("parameters=", "parameters.y=1")]:
        local.ctl("submit", file, "--dry-run", "--set", first, "--set", second)
    assert "contradict" in local.ctl("submit", file, "--map-path", "/a=b", "--map-path", "/a=c", status=2).stderr
    assert "contradict" in local.ctl("submit", file, "--profile", "perf", "--set", "profile.tool=itc", status=2).stderr
    for option, override in [("--ranks", "ranks=4"), ("--ranks-per-node", "parameters.Ranks_per_node=4"),
                             ("--threads", "parameters={x: 1}"), ("--repetitions", "repetitions.max=9"),
                             ("--name", "name=b")]:
        refusal = local.ctl("run", option, 2, "--set", override, "--", "true", status=2).stderr
        assert f"would replace {option} 2" in refusal
    assert not local.get("/v1/campaigns")["campaigns"]


def test_nor_is_one_of_a_reread(local):
    local.complete({"command": "echo 1", "metrics": {"x": r"(\d)"}, "repetitions": 1})
    assert "contradict" in local.ctl("reread", 1, "--set", "primary=", "--set", "primary=x", status=2).stderr


def test_every_route_refuses_a_parameter_that_it_does_not_know_or_gets_twice(local):
    description = local.get("/v1/openapi.json")
    shared = description["components"]["parameters"]
    for route, operations in description["paths"].items():
        for method, operation in operations.items():
            listed = [shared[one["$ref"].split("/")[-1]] if "$ref" in one else one for one in operation["parameters"]]
            known = {one["name"]: one["schema"].get("type") for one in listed if one["in"] == "query"}

            def refusal(query):
                status, reply = local.request(method.upper(), re.sub(r"{\w+}", "1", route) + "?" + query)
                assert status == 400, (route, query)
                return reply["detail"]

            names = ", ".join(known) or "none"
            assert refusal("metrik=1").endswith(f"'metrik'; {method.upper()} {route} takes {names}")
            for name, kind in known.items():
                assert "needs a value" in refusal(name) and "unknown parameter" in refusal(f"{name.upper()}=1")
                assert kind == "array" or "given twice, as '1' and as '2'" in refusal(f"{name}=1&{name}=2")
    assert local.get("/v1/campaigns?limit=1&&limit=1&") == local.get("/v1/campaigns?")


@pytest.mark.parametrize("body, headers", [
    (FILE, FORM), (FILE.replace("\n", "\r\n").encode("utf-16"), {"Content-Type": "application/yaml"}),
    ('{name: plain, command: "echo {{x}} & wait", parameters: {x: [a+b, 100%]}, repetitions: 1}', {}),
    (json.dumps({"name": "plain", "command": "echo {{x}}", "parameters": {"x": ["a+b", "100%"]}, "repetitions": 1,
                 "environment": {"A": "b"}, "directory": "."}), {"Content-Type": "application/json"})])
def test_the_body_may_be_the_file(local, body, headers):
    status, plan = post(local, body, headers, dry_run="true", set=["repetitions=3", "x=[c]"], directory=local.home)
    assert (status, plan["runs"]["max"], plan["warnings"]) == (200, 3, [])
    status, reply = post(local, body, headers)
    assert (status, reply["id"], [one["code"] for one in reply["warnings"]]) == (201, 1, ["no-directory"])
    local.ctl("wait", "plain")
    assert {local.get(f"/v1/campaigns/1/runs/{run}/stdout") for run in (1, 2)} == {b"a+b\n", b"100%\n"}


def test_a_file_as_the_body_gets_clear_answers(local):
    local.script("app", "true")
    for body in "command: ./app\n", "command: 'true'\nstage: {copy: [app]}\n", "command: 'true'\ndirectory: data\n":
        status, reply = post(local, body)
        assert status == 400 and "add ?directory=PATH" in reply["detail"], reply
    for body, query, headers, message in [
            (FILE.replace("\n", ""), {}, FORM, "--data-binary"),
            (FILE, {}, {"Content-Type": "multipart/form-data; boundary=x"}, "--data-binary"),
            (FILE + "comand: x\n", {"file": "my.yaml"}, FORM, "my.yaml:7"),
            (FILE, {"dry_run": "yes"}, FORM, "use one of true, false"),
            (FILE, {"directory": "here"}, FORM, "absolute"),
            ('{"source": "command: x",', {}, FORM, "the request's body"),
            ({"source": FILE, "directory": "/a"}, {"directory": "/b"}, FORM, "different values of directory"),
            ({"source": FILE, "command": "x"}, {}, FORM, "unknown field 'command'")]:
        status, reply = post(local, body, headers, **query)
        assert status == 400 and message in reply["detail"], reply
    assert post(local, FILE, FORM | {"Origin": "https://page.example"})[0] == 403
    assert post(local, {"source": FILE, "directory": str(local.home)}, dry_run="true")[0] == 200
    assert "name: plain" in post(local, FILE, route="imports")[1]["yaml"]
    assert not local.get("/v1/campaigns")["campaigns"]
    assert post(local, "command: ./app\nrepetitions: 1\n", directory=local.home)[0] == 201


def test_a_range_that_loses_its_plus_in_the_query_is_refused(local):
    for assignment in "x=10..50+10", "ranks=2..8+3", "x=[1,10..50+10]":
        status, reply = local.request("POST", f"/v1/campaigns?dry_run=true&set={assignment}", FILE, FORM)
        assert status == 400 and "%2B" in reply["detail"], reply
    status, plan = post(local, FILE, dry_run="true", set="x=10..50+10")
    assert (status, len(plan["configurations"])) == (200, 5)
