"""Ranges of values, in a file and on the command line."""


def names(plan):
    return [entry["name"] for entry in plan["configurations"]]


def test_a_bare_range_and_a_bare_list_are_swept(local):
    plan = local.plan("command: echo {{a}} {{b}}\nparameters:\n  a: 1..4\n  b: 1, 2, 4\n")
    assert names(plan) == [f"a={a},b={b}" for a in (1, 2, 3, 4) for b in (1, 2, 4)] and not plan["warnings"]


def test_the_options_of_run_take_ranges(local):
    plan = local.json("run", "--dry-run", "--ranks", "1-2", "--threads", "3,4..16x2", "--set", "oversubscribe=true",
                      "--", "true")
    assert names(plan) == [f"ranks={ranks},threads={threads}" for ranks in (1, 2) for threads in (3, 4, 8, 16)]
    for sizes, message in ("1,,2", "as in 1,2,4"), ("1..4x1", "a factor of 1"), ("some", "whole number"):
        assert message in local.ctl("run", "--ranks", sizes, "--", "true", status=2).stderr


def test_text_that_looks_like_a_range_survives_its_export(local):
    first = local.complete("command: echo {{a}} {{b}}\nrepetitions: 1\nparameters: {a: '1..4', b: '0-7'}\n")
    again = local.plan(local.ctl("export", "--format", "yaml").stdout)
    assert names(first) == names(again) == ["a=1..4,b=0-7"] and not again["warnings"]


def test_a_range_in_a_list_is_swept_unless_it_is_quoted(local):
    first = local.complete("command: echo {{a}}\nrepetitions: 1\nparameters: {a: [1, 4..5, '7..8', '1K..4K']}\n")
    again = local.plan(local.ctl("export", "--format", "yaml").stdout)
    assert names(first) == names(again) == ["a=1", "a=4", "a=5", "a=7..8", "a=1K..4K"] and not again["warnings"]
    assert "as in {{n}}K" in local.ctl("extend", "last", "--set", "a=8K..16K", status=2).stderr
    local.ctl("extend", "last", "--set", "a=[10..11, '8K..16K']", "--wait")
    assert set(names(local.results())) - set(names(first)) == {"a=10", "a=11", "a=8K..16K"}
