"""Holds requests and replies against openapi.json. A field that it does not name is a fault."""

import functools
import json
import re
from urllib.parse import parse_qs, urlsplit

import jsonschema

from harness import BIN, UnixConnection

FILE = BIN / "openapi.json"
DESCRIPTION = json.loads(FILE.read_text())
OPERATIONS = {(method.upper(), path): operation for path, methods in DESCRIPTION["paths"].items()
              for method, operation in methods.items()}


def resolve(node):
    return functools.reduce(dict.get, node["$ref"].split("/")[1:], DESCRIPTION) if "$ref" in node else node


def strict(node):
    """An OpenAPI 3.0 schema as a JSON Schema."""
    (node,) = node.get("allOf", [node])
    schema = dict(resolve(node))
    for key in {"items", "additionalProperties"} & schema.keys():
        schema[key] = strict(schema[key])
    for key in {"anyOf", "oneOf"} & schema.keys():
        schema[key] = [strict(choice) for choice in schema[key]]
    if "properties" in schema:
        schema["properties"] = {name: strict(value) for name, value in schema["properties"].items()}
        schema["additionalProperties"] = False
    if schema.get("nullable"):
        schema["type"] = [schema["type"], "null"]
    return schema


def faults(value, schema):
    def leaves(error):
        return [leaf for inner in error.context for leaf in leaves(inner)] or [error]

    return sorted({f"{'.'.join(map(str, leaf.absolute_path))}: {leaf.message[:200]}"
                   for error in jsonschema.Draft4Validator(strict(schema)).iter_errors(value) for leaf in leaves(error)})


def route_of(method, url):
    (route,) = (route for route in OPERATIONS
                if route[0] == method and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", route[1]), urlsplit(url).path))
    return route


def parameters(operation):
    return {parameter["name"] for parameter in map(resolve, operation.get("parameters", []))}


class CheckedClient:
    def __init__(self, daemon):
        self.daemon = daemon
        self.seen = set()  # (method, path, status, media type)

    def __call__(self, method, url, body=None, status=200, headers=None):
        route = route_of(method, url)
        operation = OPERATIONS[route]
        assert {*parse_qs(urlsplit(url).query), *(headers or {})} <= parameters(operation), url
        if body is not None:
            assert faults(body, operation["requestBody"]["content"]["application/json"]["schema"]) == [], url
        connection = UnixConnection(self.daemon.socket)
        connection.request(method, url, None if body is None else json.dumps(body), headers or {})
        reply = connection.getresponse()
        media = reply.getheader("Content-Type").partition(";")[0]
        content = reply.read1() if media == "text/event-stream" else reply.read()
        connection.close()
        assert reply.status == status, content
        assert not reply.getheader("ETag") or "304" in operation["responses"], url
        described = resolve(operation["responses"][str(status) if status < 400 else "default"])["content"][media]
        value = json.loads(content) if re.search(r"[/+]json$", media) else content.decode(errors="replace")
        wrong = faults(value, described["schema"])
        assert not wrong, f"openapi.json does not describe the reply to {url}: {wrong[:20]}"
        self.seen.add((*route, str(status), media))
        return value
