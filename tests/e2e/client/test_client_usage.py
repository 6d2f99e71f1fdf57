"""What campaignctl does before a daemon answers: help, mistakes and broken connections."""

import os
import re
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import BIN, PATIENCE, ROOT, Daemon


@pytest.fixture
def absent(home):
    """A daemon that was never started."""
    return Daemon(home)


def test_every_command_has_help_and_a_page_that_agrees(absent):
    manual = (ROOT / "docs" / "commands.md").read_text()
    listed = absent.ctl("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    commands = [line.split()[0] for line in listed.splitlines()]
    assert {"submit", "extend", "experiments"} <= set(commands)
    for command in commands:
        text = absent.ctl(command, "--help").stdout
        assert text == absent.ctl("help", command).stdout
        assert f"campaignctl {command}" in text.split("Examples:")[1]
        assert max(map(len, text.splitlines())) <= 100
        for word in [command, *re.findall(r"^  (--[a-z-]+)", text, re.M)]:
            assert re.search(rf"`(campaignctl )?{word}\b", manual), word


def test_version(absent):
    assert re.fullmatch(r"campaignctl \d+\.\d+\.\d+\n", absent.ctl("--version").stdout)


@pytest.mark.parametrize("words, message", [
    ("", "Commands:"),
    ("reslts", "did you mean 'results'?"),
    ("help reslts", "did you mean 'results'?"),
    ("submit x --dryrun", "did you mean '--dry-run'?"),
    ("--jsno list", "did you mean '--json'?"),
    ("list --limit", "--limit needs a value"),
    ("list --limit 0", "whole number from 1"),
    ("submit x --wait=no", "--wait takes no value"),
    ("status 1 2", "unexpected argument '2'"),
    ("cancel", "cancel needs ID"),
    ("delete", "delete needs ID"),
    ("tag 1", "tag needs ID TAG"),
    ("cancel 1:ranks=2", "applies to a whole campaign"),
    ("results 1:", "name a configuration"),
    ("extend :ranks=2 --by 1", "names no campaign"),
    ("extend 1", "say how far"),
    ("extend 1 --by 2 --max 3", "in one way"),
    ("extend 1 --precision 5", "such as 1%"),
    ("run ./app --threads 2", "put -- before the program"),
    ("run --ranks 2", "run needs -- PROGRAM"),
    ("logs 1 x", "RUN is a number"),
    ("logs 1 2 --job 3", "either a run or a job"),
    ("logs --stdout --stderr", "not both"),
    ("list --socket /" + "x" * 200, "the socket's path"),
])
def test_a_mistake_is_explained(absent, words, message):
    done = absent.ctl(*words.split(), status=2)
    assert message in done.stderr
    assert done.stdout == ""


def test_a_huge_file_is_refused(absent):
    file = absent.write("#" * 5_000_000)
    assert "larger than 4 MiB" in absent.ctl("submit", file, status=2).stderr


@pytest.mark.parametrize("words", ["list", "--json status", "wait 1", "run -- true"])
def test_without_a_daemon_it_says_how_to_start_one(absent, words):
    done = absent.ctl(*words.split(), status=3)
    assert str(absent.socket) in done.stderr and "campaignd --detach" in done.stderr
    assert done.stdout == ""


def test_a_closed_pipe_is_quiet(absent):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([BIN / "campaignctl", "help"], env=absent.env, stdout=writer,
                          stderr=subprocess.PIPE, restore_signals=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


def test_a_full_disk_is_reported(absent):
    with open("/dev/full", "w") as full:
        done = subprocess.run([BIN / "campaignctl", "help"], env=absent.env, stdout=full,
                              stderr=subprocess.PIPE, text=True)
    assert done.returncode == 5 and "cannot write" in done.stderr


def serve(listener, replies):
    """Answers one request with each reply in turn, and returns their idempotency keys."""
    keys = []
    for reply in replies:
        with listener.accept()[0] as connection, connection.makefile("rb") as stream:
            head = b"".join(iter(stream.readline, b"\r\n")).decode()
            stream.read(int(re.search(r"Content-Length: (\d+)", head)[1]))
            keys.append(re.search(r"Idempotency-Key: (\w+)", head)[1])
            connection.sendall(reply)
    return keys


def test_a_broken_submission_is_repeated_with_its_key(absent):
    created = b'HTTP/1.0 201 Created\r\n\r\n{ "id" :7}\n'
    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(PATIENCE)
        listener.bind(str(absent.socket))
        listener.listen()
        served = pool.submit(serve, listener, [b"", created, b"", b"", b""])
        file = absent.write({"command": "true"})
        assert absent.ctl("submit", file, "--json").stdout == '{ "id" :7}\n'
        assert "may have been submitted" in absent.ctl("submit", file, status=3).stderr
        keys = served.result()
    assert keys[0] == keys[1] != keys[2] == keys[3] == keys[4]
