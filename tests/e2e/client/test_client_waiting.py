"""Waiting for a campaign: the bar, plain lines, Ctrl-C and a daemon that restarts."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
from contextlib import closing

import pytest

from harness import BIN, PATIENCE, wait_until

COLOUR = re.compile(r"\x1b\[[\d;]*m")
ESCAPE = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


class Client:
    """A campaignctl in the background, on a terminal of that many columns or else on a pipe."""

    def __init__(self, daemon, arguments, columns=None, env=None):
        self.reader, writer = pty.openpty() if columns else os.pipe()
        if columns:
            fcntl.ioctl(writer, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
        self.process = subprocess.Popen(
            [BIN / "campaignctl", *map(str, arguments)], cwd=daemon.home, stdout=writer,
            stderr=writer, env=daemon.env | {"TERM": "xterm"} | (env or {}), start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0)) if columns else None)
        os.close(writer)
        self.received = b""

    @property
    def text(self):
        return self.received.decode(errors="replace")

    def read(self):
        assert select.select([self.reader], [], [], PATIENCE)[0], self.text
        try:
            more = os.read(self.reader, 65536)
        except OSError:  # how a terminal reports its end
            more = b""
        self.received += more
        return more

    def expect(self, pattern):
        wait_until(lambda: re.search(pattern, ESCAPE.sub("", self.text)) or self.fail_at_end())

    def fail_at_end(self):
        assert self.read(), self.text

    def finish(self):
        while self.read():
            pass
        return self.process.wait(PATIENCE)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.reader)


@pytest.fixture
def start(local):
    started = []

    def start_client(*arguments, **options):
        started.append(Client(local, arguments, **options))
        return started[-1]

    yield start_client
    for client in started:
        client.close()


@pytest.fixture
def gated(local):
    """A campaign file whose third run of four lasts until `release`."""
    gate = local.script("gate", 'until (($1 != 3)) || [[ -e open ]]; do sleep 0.02; done')
    return local.write({"name": "gated", "command": [str(gate), "{{repetition}}"],
                        "repetitions": 4})


def release(daemon):
    (daemon.home / "open").touch()


def test_a_terminal_gets_a_bar_and_then_the_results(local, gated, start):
    client = start("submit", gated, "--wait", columns=100)
    client.expect(r"running \[█+░+\]  50%  2/4 runs, about .* left")
    release(local)
    assert client.finish() == 0
    after_erasing = client.text.rpartition("\x1b[J")[2]
    assert "median" in after_erasing and "█" not in after_erasing
    assert COLOUR.search(client.text)


def test_ctrl_c_leaves_the_campaign_running(local, gated, start):
    client = start("submit", gated, "--wait", columns=80)
    client.expect("2/4 runs")
    os.write(client.reader, b"\x03")
    assert client.finish() == -signal.SIGINT
    for part in ["keeps running", "campaignctl watch 1", "campaignctl cancel 1"]:
        assert part in client.text
    release(local)
    assert local.json("wait")["state"] == "done"


def test_watch_shows_jobs_and_configurations_within_the_terminal(local, gated, start):
    local.ctl("submit", gated)
    client = start("watch", columns=40, env={"NO_COLOR": "1", "LANG": "C"})
    client.expect(r"(?s)\[#+-+\].*job +state.*configuration +state.*running +2/4")
    assert max(map(len, ESCAPE.sub("", client.text).splitlines())) < 40
    release(local)
    assert client.finish() == 0
    assert "campaignctl results 1" in client.text and not COLOUR.search(client.text)


@pytest.mark.parametrize("options", [{}, {"columns": 80, "env": {"TERM": "dumb"}}])
def test_elsewhere_there_are_plain_lines_and_only_on_change(local, gated, start, options):
    client = start("submit", gated, "--wait", **options)
    client.expect("running: 2/4 runs")
    release(local)
    assert client.finish() == 0
    progress = re.findall(r"^\w+: \d/4 runs.*", client.text, re.M)
    assert len(progress) == len(set(progress)) and "\x1b" not in client.text


def test_a_restart_of_the_daemon_is_ridden_out(local, gated, start):
    client = start("submit", gated, "--wait")
    client.expect("/4 runs")
    local.kill()
    client.expect("does not answer")
    local.start()
    client.expect("is back")
    release(local)
    assert client.finish() == 0 and "median" in client.text


def test_a_pause_keeps_it_waiting_and_says_why(local, gated, start):
    client = start("submit", gated, "--wait")
    client.expect("/4 runs")
    assert "is paused" in local.ctl("pause", 1).stdout
    client.expect("paused: .*campaignctl resume 1")
    local.ctl("resume", 1)
    release(local)
    assert client.finish() == 0


def test_last_stays_the_same_campaign_and_cancelling_it_gives_1(local, gated, start):
    local.ctl("submit", gated)
    client = start("wait", "last", columns=80)
    client.expect("0%")
    local.ctl("submit", gated)
    client.expect(r"2/4 runs")
    assert "is cancelled" in local.ctl("cancel", 1).stdout
    assert client.finish() == 1
    assert "Campaign 1 (gated) was cancelled" in ESCAPE.sub("", client.text)


def test_a_pending_job_says_why(own_sandbox, start_daemon):
    cluster = own_sandbox(nodes=1)
    daemon = start_daemon(cluster)
    blocker = cluster.run("sbatch", "--parsable", "--exclusive", "--output=/dev/null", "--wrap",
                          "sleep 600").strip()
    with closing(Client(daemon, ["run", "--repetitions", 1, "--", "true"], columns=100)) as client:
        client.expect("(?i)resources")
        assert re.search(r"(?i)pending +\d+ .*resources", daemon.ctl("status").stdout)
        cluster.run("scancel", blocker)
        assert client.finish() == 0


def test_a_warning_is_said_once_to_one_reader(local):
    name = local.write("My notes on this\ncommand: 'true'\nrepetitions: 1\n")
    apart = local.ctl("submit", name, "--wait")
    (warning,) = [line for line in apart.stderr.splitlines() if line.startswith("warning:")]
    assert warning in apart.stdout
    together = subprocess.run([BIN / "campaignctl", "submit", name, "--wait"], cwd=local.home, env=local.env, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=PATIENCE, check=True)
    assert together.stdout.count(warning) == 1
