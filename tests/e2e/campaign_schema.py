"""The JSON Schema of campaign files, as the build has written it."""

import json

import jsonschema

from harness import BIN

FILE = BIN / "campaign.schema.json"
SCHEMA = json.loads(FILE.read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
