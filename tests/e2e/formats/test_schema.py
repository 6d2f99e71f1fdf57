"""The JSON Schema for editors, held against the parser."""

import re

import jsonschema
import pytest
import yaml

from campaign_schema import SCHEMA, VALIDATOR
from harness import ROOT


def test_the_schema_is_valid():
    jsonschema.Draft7Validator.check_schema(SCHEMA)


def test_every_example_is_valid():
    files = list((ROOT / "docs" / "examples").rglob("*.yaml"))
    assert len(files) >= 4
    for file in files:
        VALIDATOR.validate(yaml.safe_load(file.read_text()))


def test_every_excerpt_in_the_manual_is_valid():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    blocks = [block for page in pages for block in re.findall(r"^```yaml\n(.*?)^```", page.read_text(), re.S | re.M)]
    # The daemon's own configuration is YAML too.
    excerpts = [keys for keys in map(yaml.safe_load, blocks) if keys.keys() & SCHEMA["properties"].keys()]
    assert len(excerpts) >= 2
    for keys in excerpts:
        VALIDATOR.validate({"command": "true"} | keys)


def refusal(daemon, text):
    """The parser's message, or None."""
    status, reply = daemon.request("POST", "/v1/campaigns",
                                   {"source": text, "directory": str(daemon.home), "dry_run": True})
    assert status in (200, 400), reply
    return reply["detail"] if status == 400 else None


GOOD = """
timeout:
timeout: 1h 30m
timeout: 1.5
timeout: "{{threads}}m"
delay: 00:00:01
repetitions: 7
repetitions: "{{threads}}"
repetitions: {precision: 0.5%}
repetitions: {precision: 0.02, max: "11"}
oversubscribe: yes
tags: one
launcher: none
launcher: env
launcher: {kind: none, args: []}
slurm: {time: 2-00:00:00, memory: 1.5GiB, exclude: n1, max_jobs: 2}
slurm: {time: 10:00, memory: 0}
parameters: {a: [1, "", no], threads: auto}
parameters: {a: {from: 0.5, to: 2, step: 0.5}, b: [0, {from: 1, to: 8, times: 2}], c: 1..3}
parameters: {a: [1, 2]}; scaling: {reference: [a=1, a=2]}
parameters: {a: [1, 2], b: [3, 4]}; zip: [a, b]
parameters: {a: [1, 2], b: [3, 4]}; zip: [[a, b]]
environment: {EMPTY: , N: 1}
metrics: {Gflop/s: '(\\d+)', größe: {pattern: '(.)', resolution: 1e-3}}
expect: END
expect: {absent: [a, b]}
scaling: weak
variants: [a, {name: b, slurm: {time: 5}, timeout: 1s}]
variants: {name: alone}
stage: {template: {in/put: template}, keep: out}
past_result: {rank_times: [1, 2.5]}
"""

BAD = """
repetition: 3
ranks: 4
version: 2
version: "{{threads}}"
timeout: soon
timeout: -1
timeout: [1]
warmup: 1.5
warmup: 1001
repetitions: 0
repetitions: many
repetitions: {precision: 2}
repetitions: {precision: 0%}
repetitions: {precision: 100%}
repetitions: {min: 3}
oversubscribe: maybe
scheduler: pbs
scheduler: "{{threads}}"
launcher: {kind: aprun}
slurm: main
slurm: {time: noon}
slurm: {memory: lots}
slurm: {max_jobs: 0}
parameters: [1, 2]
parameters: {2d: 1}
parameters: {a: {b: 1}}
parameters: {a: {from: 1}}
environment: {A-B: 1}
environment: {A: [1]}
derive: {a: }
setup: [a, b]
metrics: {a: {unit: s}}
metrics: {a b: '(.)'}
metrics: {a: {pattern: '(.)', take: some}}
metrics: {a: {pattern: '(.)', resolution: 0}}
scaling: linear
scaling: {over: sockets}
variants: [{name: a, primary: time}]
variants: [{name: a, slurm: {max_jobs: 1}}]
variants: [{name: a, variants: [b]}]
variants: [{name: a, timeout: soon}]
stage: {template: {../up: template}}
stage: {template: {/root: template}}
gpus_per_rank: -1
past_result: {source: elsewhere}
"""


@pytest.mark.parametrize("cases, good", [(GOOD, True), (BAD, False)], ids=["good", "bad"])
def test_schema_and_parser_judge_alike(local, cases, good):
    (local.home / "template").write_text("{{ranks}}\n")
    texts = ["command: /bin/true\n" + case.replace("; ", "\n") for case in cases.strip().splitlines()]
    texts += ["variants: [{name: a, command: [/bin/true]}]"] if good else ["name: no-command"]
    verdicts = {text: (VALIDATOR.is_valid(yaml.safe_load(text)), refusal(local, text)) for text in texts}
    assert {text: (valid, why) for text, (valid, why) in verdicts.items() if not valid == (not why) == good} == {}


def test_the_example_of_each_key_is_valid():
    examples = {key: entry["description"].partition("For example: ")[2] for key, entry in SCHEMA["properties"].items()}
    assert sum(map(bool, examples.values())) > 10
    for key, example in examples.items():
        VALIDATOR.validate({"command": "true", key: yaml.safe_load(example)})
