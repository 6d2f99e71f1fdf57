"""What a release leaves in tests/releases for later ones to honour."""

import json
import re

from harness import BIN, ROOT

RELEASES = ROOT / "tests" / "releases"


def keys_in(node, path=""):
    """The paths of all that a JSON Schema describes, without following references."""
    if isinstance(node, list):
        for item in node:
            yield from keys_in(item, path)
    elif isinstance(node, dict):
        for key, child in node.items():
            if key != "properties":
                yield from keys_in(child, path)
                continue
            for name, schema in child.items():
                yield path + name
                yield from keys_in(schema, f"{path}{name}.")


def public_names(daemon, daemon_help):
    """Each command, flag, route, parameter and file key, one to a line."""
    flags = re.compile(r"^  (?:-\w, )?(--[a-z-]+)", re.M)
    commands = re.findall(r"^  ([a-z]+)  ", daemon.ctl("help").stdout.split("Options")[0], re.M)
    names = {f"campaignd {flag}" for flag in flags.findall(daemon_help)}
    for command in commands:
        own = flags.findall(daemon.ctl("help", command).stdout)
        names |= {f"campaignctl {command} {flag}" for flag in own}
    description = daemon.get("/v1/openapi.json")
    shared = description["components"].get("parameters", {})
    for path, item in description["paths"].items():
        for method in item.keys() & {"get", "post", "put", "delete"}:
            names.add(f"{method.upper()} {path}")
            for parameter in item[method].get("parameters", []):
                parameter = shared[parameter["$ref"].rpartition("/")[2]] if "$ref" in parameter else parameter
                names.add(f"{method.upper()} {path} {parameter['name']}")
    for name, schema in description["components"]["schemas"].items():
        names |= {f"field {name}.{key}" for key in keys_in(schema)}
    names |= {f"key {key}" for key in keys_in(json.loads((BIN / "campaign.schema.json").read_text()))}
    return names
