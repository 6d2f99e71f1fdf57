"""The two promises, held against what each release left in tests/releases."""

import hashlib
import json
import os
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from harness import BIN, lines, wait_until
from releases import RELEASES, public_names

# Sentences are for people, and may be reworded.
PROSE = {"message", "finding"}


@pytest.fixture(params=sorted(path.parent for path in RELEASES.glob("*/names.txt")), ids=lambda path: path.name)
def release(request):
    return request.param


def assert_holds(old, new, place):
    """`new` may have more fields, but none of `old` may be missing or different."""
    if isinstance(old, dict):
        for key in old:
            assert key in new, f"{place}.{key}"
            if key not in PROSE:
                assert_holds(old[key], new[key], f"{place}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), place
        for index, pair in enumerate(zip(old, new)):
            assert_holds(*pair, f"{place}[{index}]")
    else:
        assert new == (pytest.approx(old, rel=1e-12) if isinstance(old, float) else old), place


def adopt(local, release):
    local.stop()
    (local.state / "campaignd.db").write_bytes((release / "campaignd.db").read_bytes())
    local.start()


def move_here(local, **others):
    """As if the campaigns had run in this state directory, on this host and with its programs."""
    local.stop()
    with closing(sqlite3.connect(local.state / "campaignd.db")) as connection, connection:
        connection.execute("UPDATE campaigns SET directory = ? || id", (f"{local.state}/work/campaigns/",))
        for path, role in connection.execute("SELECT DISTINCT path, role FROM pins WHERE role <> 'moment'").fetchall():
            here = os.uname().nodename if role == "place" else hashlib.sha256(Path(path).read_bytes()).hexdigest()
            connection.execute("UPDATE pins SET version = ? WHERE path = ?", (others.get(role, here), path))
        connection.execute("UPDATE pins SET version = ? WHERE role = 'moment'", (time.time(),))
    local.start()


def test_a_release_s_database_gives_its_replies_and_its_campaigns_go_on(local, release):
    adopt(local, release)
    for path, reply in json.loads((release / "replies.json").read_text()).items():
        assert_holds(reply, local.get(path), path)

    move_here(local)
    local.ctl("resume", "paused")
    local.ctl("wait", "paused")
    assert [run["repetition"] for run in local.runs("paused")] == list(range(1, 8))


def test_the_same_definition_spelt_otherwise_makes_no_difference(local, release):
    adopt(local, release)
    local.complete({"name": "solver", "oversubscribe": True, "launcher": {"kind": "none"}, "warmup": 0,
                    "command": "echo took $((1000 / {{threads}} + {{repetition}} % 3 + ({{repetition}} == 4) * 300))",
                    "parameters": {"threads": [1, 2]}, "repetitions": 2, "primary": "solve",
                    "metrics": {"solve": {"unit": "ms", "better": "lower", "take": "last", "pattern": r"took (\S+)"}}})
    for pair in local.json("compare", 2, "last")["comparisons"]:
        assert not {each["what"] for each in pair["differences"]} & {"command", "launcher", "metric solve", "warmup"}


def test_a_job_of_release_1_that_ended_unseen_is_read_whole(local):
    """`unread` has the database from the job's start, its files, and what release 1.0.0 made of them."""
    unread = RELEASES / "1.0.0" / "unread"
    local.stop()
    shutil.copyfile(unread / "campaignd.db", local.state / "campaignd.db")
    job = shutil.copytree(unread / "job-1", local.state / "work" / "campaigns" / "1" / "job-1")
    claim = json.loads((job / "claim.json").read_text())
    claim["process"] = f"{os.uname().nodename:.40}/{claim['process'].split('/', 1)[1]}"
    (job / "claim.json").write_text(json.dumps(claim))
    with closing(sqlite3.connect(local.state / "campaignd.db")) as connection, connection:
        connection.execute("UPDATE campaigns SET directory = ?", (str(job.parent),))
        connection.execute("UPDATE jobs SET scheduler_id = ?", (claim["process"],))
    local.start()
    wait_until(lambda: local.status()["state"] != "running")
    for path, reply in json.loads((unread / "replies.json").read_text()).items():
        assert_holds(reply, local.get(path), path)
    assert len(local.jobs()) == 1 and "damaged" not in json.dumps(local.status())


def test_format_1_is_backed_up_and_its_campaigns_are_pinned_to_what_they_ran(local):
    adopt(local, RELEASES / "1.0.0")
    local.stop()
    with closing(sqlite3.connect(local.state / "campaignd.db")) as new, \
            closing(sqlite3.connect(local.state / "campaignd.db.format-1")) as old:
        assert [each.execute("PRAGMA user_version").fetchone()[0] for each in (old, new)] == [1, 2]
        for (table,) in old.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            rows = old.execute(f"SELECT * FROM {table}")
            columns = ", ".join(column[0] for column in rows.description)
            assert sorted(rows, key=str) == sorted(new.execute(f"SELECT {columns} FROM {table}"), key=str), table
        (start,) = old.execute("SELECT start_event FROM jobs WHERE campaign_id = 5").fetchone()
        assert set(new.execute("SELECT path, version FROM pins WHERE campaign_id = 5 AND role <> 'moment'")) == {
            ("host", json.loads(start)["host"]), *old.execute("SELECT path, sha256 FROM hashes WHERE campaign_id = 5")}
    local.start()


@pytest.mark.parametrize("other, cause", [({"program": "0" * 64}, "sleep has changed"), ({"place": "login9"}, "login9")])
def test_a_campaign_of_format_1_does_not_go_on_with_another_program_or_host(local, other, cause):
    adopt(local, RELEASES / "1.0.0")
    move_here(local, **other)
    earlier = len(local.runs("paused"))
    assert cause in local.ctl("resume", "paused", "--wait", status=1).stdout
    local.ctl("retry", "paused", "--accept-changes", "--wait")
    assert [run["apart"] for run in local.runs("paused")] == [True] * earlier + [False] * 7 and earlier


def test_a_release_s_flags_routes_fields_and_keys_are_all_still_there(local, release):
    daemon_help = subprocess.check_output([BIN / "campaignd", "--help"], text=True)
    assert set(lines(release / "names.txt")) - public_names(local, daemon_help) == set()


def test_a_campaign_of_format_1_takes_further_values(local):
    adopt(local, RELEASES / "1.0.0")
    move_here(local)
    local.stop()
    with closing(sqlite3.connect(local.state / "campaignd.db")) as connection, connection:
        connection.execute("UPDATE revisions SET directory = ?", (str(local.home),))
    local.start()
    local.ctl("extend", "2", "--set", "threads=4", "--wait")
    assert [(entry["name"], entry["reference"], entry["runs"]["ok"]) for entry in local.results("2")["configurations"]] == [
        (f"threads={threads}", "threads=1", 9) for threads in (1, 2, 4)]


def test_a_frozen_campaign_of_format_1_takes_none(local):
    adopt(local, RELEASES / "1.0.0")
    move_here(local)
    local.stop()
    with closing(sqlite3.connect(local.state / "campaignd.db")) as connection, connection:
        connection.execute("UPDATE revisions SET directory = ?", (str(local.home),))
        connection.execute("UPDATE specs SET spec = json_set(spec, '$.frozen_from', '/opt/solve')")
    local.start()
    assert "a copy of /opt/solve" in local.ctl("extend", "2", "--set", "threads=4", status=5).stderr
