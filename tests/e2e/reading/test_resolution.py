"""No interval is narrower than the last printed digit."""

import pytest


def test_equal_values_are_known_to_a_tick(local):
    local.complete({"command": "echo t 2.5 idle 0 cells 7", "primary": "t", "metrics": {
        "t": r"t (\S+)", "idle": {"pattern": r"idle (\S+)", "unit": "s"},
        "cells": {"pattern": r"cells (\S+)", "resolution": 1e-9}}})
    (entry,) = local.results()["configurations"]
    ends = [entry["metrics"][name][end] for name in ("t", "idle", "cells") for end in ("low", "high")]
    assert ends == pytest.approx([2.45, 2.55, 0, 0.5, 7, 7])
    assert entry["metrics"]["t"]["n"] == 7 and entry["precision"]["reached"]


def test_so_is_their_ratio(local):
    local.complete({"command": "echo t $((8 / {{threads}}))", "parameters": {"threads": [1, 2]}, "repetitions": 6,
                    "metrics": {"t": r"t (\S+)"}, "primary": "t"})
    speedup = local.results()["configurations"][1]["speedup"]
    assert [speedup[end] for end in ("value", "low", "high")] == pytest.approx([2, 1.748, 2.314], abs=0.002)
