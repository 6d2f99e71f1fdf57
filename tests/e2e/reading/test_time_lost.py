"""Shares of the time lost where the work grows with the job, or the timers do not add up to the whole."""

import pytest

FAMILY = {"pattern": r"^timer (?<name>\S+) (?<value>\S+)", "unit": "s"}
WHOLE = {"pattern": r"^whole (\S+)", "unit": "s"}
RATE = {"pattern": r"^rate (\S+)", "unit": "GFLOP/s"}


def at_two_scales(local, one, two, **keys):
    local.write(one, "1.txt")
    local.write(two, "2.txt")
    return local.complete({"command": "cat {{threads}}.txt", "parameters": {"threads": [1, 2]}, "oversubscribe": True,
                           "repetitions": 1, "warmup": 0} | keys)


def planted(local, primary, metrics, values, **keys):
    """`values` has a pair for each metric, and for each member of `timer`."""
    one, two = ("".join(f"{'' if name in metrics else 'timer '}{name} {pair[i]:.4f}\n" for name, pair in values.items())
                for i in (0, 1))
    return at_two_scales(local, one, two, metrics=metrics | {"timer": FAMILY}, primary=primary, **keys)


def table_of(results):
    return results["families"][0]["tables"][0]


def shares(results):
    return {row["name"]: row["share"] and round(row["share"]["value"], 2) for row in table_of(results)["rows"]}


def efficiency(local, metric):
    entry = local.get(f"/v1/campaigns/1/results?metric={metric}")["configurations"][1]
    return entry["efficiency"] and round(entry["efficiency"]["value"], 2)


@pytest.mark.parametrize("scaling", ["strong", "weak"])
@pytest.mark.parametrize("kind, work", [("strong", 1), ("weak", 2), ("fixed time", 1.6)])
def test_a_total_rate_gives_the_same_shares_however_the_work_grows(local, scaling, kind, work):
    values = {"rate": (10, 16), "solve": (8, 4 * work), "dot": (2, 2.25 * work)}
    results = planted(local, "rate", {"rate": RATE}, values, scaling=scaling)
    assert shares(results) == {"dot": 1, "solve": 0} and "timer.dot lost most, 100%" in results["finding"]
    assert table_of(results)["lost"]["value"] == pytest.approx(0.2 * 6.25 * work)
    assert table_of(results)["work"] == (None if kind == scaling else pytest.approx(work))
    assert (f"ideal scaling of {work} times the work" in " ".join(local.ctl("results").stdout.split())) == (
        kind != scaling)
    assert efficiency(local, "timer.solve") == (1 if kind == scaling else None)


def test_a_time_of_the_whole_tells_the_work_and_a_reread_takes_the_scaling(local):
    values = {"rate": (10, 16), "whole": (10, 12.5), "halo": (1, 3.5), "io": (1, 1)}
    results = planted(local, "rate", {"rate": RATE, "whole": WHOLE}, values)
    assert shares(results) == {"halo": 1, "io": 0} and efficiency(local, "whole") is None
    assert "reread --set scaling=weak" in " ".join(local.ctl("results", "--metric", "whole").stdout.split())
    assert "scaling.kind" in local.ctl("reread", 1, "--set", "scaling=weak").stdout
    assert efficiency(local, "whole") == efficiency(local, "rate") == 0.8
    assert "reread changes only" in local.ctl("reread", 1, "--set", "scaling=none", status=2).stderr
    assert "reread changes only" in local.ctl("reread", 1, "--set", "scaling.over=nodes", status=2).stderr


def test_an_ideal_rate_has_lost_nothing(local):
    results = planted(local, "rate", {"rate": RATE}, {"rate": (10, 20), "write": (1, 1), "close": (0.1, 0.1)})
    assert table_of(results)["lost"] is None
    assert [row["lost"]["value"] for row in table_of(results)["rows"]] == pytest.approx([0, 0])


def miniqmc(threads, loss):
    rows = [("Setup", 0.5, 0.5), ("Total", 10 + loss, 0.1), ("  Diffusion", 7.9, 7.9), ("  Pseudo", 2 + loss, 2 + loss)]
    return ("Stack timer profile\n" + "".join(f"{name} {own:.4f} {bare:.4f} 1 1.0\n" for name, own, bare in rows) +
            f"Total throughput ( N ) = {threads * 1e6 / (10 + loss):.2f}\n")


@pytest.mark.parametrize("keys, expected", [({}, 0.91), ({"scaling": {"over": "threads"}}, 0.91),
                                            ({"scaling": "strong"}, None)])
def test_a_preset_brings_its_scaling_unless_the_file_has_one(local, keys, expected):
    results = at_two_scales(local, miniqmc(1, 0), miniqmc(2, 1), preset="miniqmc", **keys)
    assert shares(results) == {"Pseudo": 1, "Diffusion": 0, "Total": 0}
    assert efficiency(local, "total") == expected


def test_a_reread_takes_the_scaling_of_a_preset(local):
    at_two_scales(local, miniqmc(1, 0), miniqmc(2, 1))
    local.ctl("reread", 1, "--set", "preset=miniqmc")
    assert local.results()["scaling"] == "weak" and efficiency(local, "total") == 0.91


def test_a_timer_outside_the_primary_is_not_the_cause(local):
    values = {"whole": (10, 6), "generate": (3, 3), "times": (6, 3), "sweep": (3, 2.5)}
    results = planted(local, "whole", {"whole": WHOLE}, values)
    assert "timer.sweep lost most, 100% of" in results["finding"] and "generate" not in results["finding"]
    assert [row["name"] for row in table_of(results)["rows"] if row.get("is_outside")] == ["generate"]


def test_a_lesser_timer_is_not_blamed_where_another_has_won_time(local):
    values = {"whole": (12, 7), "halo": (1, 2.5), "cached": (10, 3.5), "io": (1, 1)}
    results = planted(local, "whole", {"whole": WHOLE}, values)
    assert shares(results) == {"halo": 2, "io": 0.5, "cached": -1.5} and "lost most" not in results["finding"]


@pytest.mark.parametrize("comm, uncovered, words", [
    (1.1, 70, ", 70% of the time lost against ideal scaling is in no part of timer."),
    (1.9, 30, ", timer.comm lost most, 70% of the time lost against ideal scaling, and 30% is in no part of timer.")])
def test_a_loss_that_no_timer_covers_is_told(local, comm, uncovered, words):
    results = planted(local, "whole", {"whole": WHOLE}, {"whole": (10, 7), "pair": (4, 2), "comm": (1, comm)})
    assert table_of(results)["uncovered"]["value"] == pytest.approx(uncovered / 100)
    assert words in results["finding"] and words in local.get("/v1/campaigns/1/results?metric=timer")["finding"]
    for command in (["results"], ["export", "--format", "markdown"]):
        assert f"{uncovered}% is in none of these timers" in " ".join(local.ctl(*command).stdout.split())


@pytest.mark.parametrize("force, named", [(5.02, "pme.redist"), (5.1, None), (6, "timer.force")])
def test_a_small_family_is_not_blamed_while_another_s_member_lost_more(local, force, named):
    one, two = ("rate {}\ntimer force {:.3f}\ntimer rest {:.3f}\npme redist {:.1f}\npme fft {:.1f}\n".format(*values)
                for values in ((10, 10, 4, 20, 100), (19, force, 2, 60, 50)))
    metrics = {"rate": RATE | {"unit": "ns/day"}, "timer": FAMILY,
               "pme": {"pattern": r"^pme (?<name>\S+) (?<value>\S+)", "unit": "ms"}}
    finding = at_two_scales(local, one, two, metrics=metrics, primary="rate")["finding"]
    assert f"{named} lost most" in finding if named else "lost most" not in finding
