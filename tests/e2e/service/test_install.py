"""An installation, used from its prefix alone: programs, man pages, the manual and completion."""

import json
import os
import pty
import re
import select
import shutil
import signal
import subprocess
import time

import pytest

from conftest import short_directory
from harness import PATIENCE, ROOT, alive, environment, install, wait_until

ODD_NAME = "odd $(touch hit) 'name'"


class User:
    """Has an installation in ~/.local, and a daemon started as the README says."""

    def __init__(self, home, slurm_conf=None):
        self.home = home
        self.prefix = install(home / ".local")
        self.env = environment(home, slurm_conf) | {"PATH": f"{self.prefix}/bin:/usr/bin:/bin"}

    def run(self, *command):
        done = subprocess.run(command, cwd=self.home, env=self.env, capture_output=True, text=True,
                              timeout=PATIENCE)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def __enter__(self):
        self.run("campaignd", "--detach")
        self.pid = json.loads((self.home / ".local/state/campaignd/lock").read_text())["pid"]
        return self

    def __exit__(self, *_):
        os.kill(self.pid, signal.SIGTERM)
        wait_until(lambda: not alive(self.pid), "the daemon to stop")

    def measure(self, name, **keys):
        definition = {"name": name, "command": "true", "repetitions": 2} | keys
        (self.home / "study.json").write_text(json.dumps(definition))
        return json.loads(self.run("campaignctl", "submit", "study.json", "--wait", "--json").stdout)

    def man(self, page):
        shown = self.run("env", "MANWIDTH=80", "man", "--warnings=w", page)
        assert shown.stderr == ""
        return " ".join(shown.stdout.split())

    def offers(self, *words):
        return self.run("campaignctl", "--complete", *words).stdout.splitlines()[1::2]


@pytest.fixture(scope="module")
def user():
    home = short_directory()
    with User(home) as installed:
        installed.measure("melt", parameters={"size": [10, 20]}, tags=["baseline"])
        installed.measure(ODD_NAME)
        yield installed
    shutil.rmtree(home)


def test_a_campaign_runs_from_the_prefix(user):
    results = json.loads(user.run("campaignctl", "results", "melt", "--json").stdout)
    assert [entry["runs"]["ok"] for entry in results["configurations"]] == [2, 2]
    schema = user.prefix / "share/campaignd/campaign.schema.json"
    assert str(schema) in user.run("campaignctl", "init", "-").stdout


def test_without_the_libslurm_helper_it_goes_through_sbatch(home, sandbox):
    user = User(home, sandbox.conf)
    (user.prefix / "libexec/campaignd/campaign-slurm").unlink()
    with user:
        status = user.measure("queued", command="test -n \"$SLURM_JOB_ID\"")
    assert (status["state"], status["scheduler"], status["warnings"]) == ("done", "sbatch", [])


def test_every_program_has_the_version_of_the_project(user):
    version = re.search(r"project\(campaignd VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    programs = [*user.prefix.glob("bin/*"), *user.prefix.glob("libexec/campaignd/*")]
    assert len(programs) >= 5
    for program in programs:
        assert user.run(program, "--version").stdout.replace(",", "").split()[:2] == [program.name, version]
    assert f"campaignd {version}" in user.man("campaignd")


def test_the_man_pages_have_every_command_option_and_key(user):
    page = user.man("campaignctl")
    commands = user.offers("")
    assert "submit" in commands
    for command in commands:
        for line in user.run("campaignctl", "help", command).stdout.splitlines():
            if line.startswith(("  --", "  campaignctl")):
                assert " ".join(line.split()) in page
    assert "NAME@previous The one before" in page and "NO_COLOR" in page

    page = user.man("campaignd")
    for line in user.run("campaignd", "--help").stdout.splitlines()[2:]:
        assert " ".join(line.split()) in page

    page = user.man("campaign-file")
    for key, value in json.loads((user.prefix / "share/campaignd/campaign.schema.json").read_text())["properties"].items():
        assert f" {key}: " in page and value["description"].partition(" For example")[0] in page
    assert "metrics.NAME.take: last | first" in page and r"'Loop time of (\S+)'" in page


def test_the_links_of_the_installed_manual_hold(user):
    manual = user.prefix / "share/doc/campaignd"
    assert (manual / "docs/openapi.json").exists() and (manual / "docs/campaign.schema.json").exists()
    assert (manual / "docs/examples/heat/heat.c").exists() and not (manual / "docs/man").exists()
    targets = [page.parent / link for page in manual.rglob("*.md")
               for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())]
    assert targets and [target for target in targets if not target.exists()] == []


@pytest.mark.parametrize("words, offered", [
    (["results", ""], ["1", "2", "last", "melt", ODD_NAME]),
    (["compare", "1", "m"], ["melt"]),
    (["status", "melt@"], ["melt@baseline", "melt@previous"]),
    (["results", "1:"], ["1:size=10", "1:size=20"]),
    (["token", ""], ["create", "list", "revoke"]),
    (["submit", "x", "--set", "scheduler=s"], ["scheduler=sbatch", "scheduler=slurm"]),
    (["--socket", "missing", "status", ""], ["last"]),
    (["cancel", "1", ""], []),
    (["run", "--", "./app", "--"], []),
    (["nonsense", "--nothing", "x"], []),
])
def test_what_is_offered(user, words, offered):
    assert sorted(user.offers(*words)) == offered


def test_a_daemon_that_hangs_does_not_hang_completion(user):
    os.kill(user.pid, signal.SIGSTOP)
    try:
        done = subprocess.run(["campaignctl", "--complete", "status", ""], env=user.env,
                              capture_output=True, text=True, timeout=PATIENCE / 2)
    finally:
        os.kill(user.pid, signal.SIGCONT)
    assert done.stdout.splitlines()[1::2] == ["last"]


SHELLS = {
    "bash": (["bash", "--norc", "-i"], "source /usr/share/bash-completion/bash_completion"),
    "zsh": (["zsh", "-f", "-i"],
            "bindkey -e; fpath+=(~/.local/share/zsh/site-functions); autoload compinit; compinit -u -D"),
}
TYPED = {
    "campaignctl subm\t": ["submit"],
    "campaignctl --json extend --prec\t": ["--json", "extend", "--precision"],
    "campaignctl results me\t": ["results", "melt"],
    "campaignctl results melt@b\t": ["results", "melt@baseline"],
    "campaignctl results melt:size=2\t": ["results", "melt:size=20"],
    "campaignctl status od\t": ["status", ODD_NAME],
    "campaignctl status odd\\ \t": ["status", ODD_NAME],
    'campaignctl status "me\t': ["status", "melt"],
    "campaignctl list --experiment=m\t": ["list", "--experiment=melt"],
    "campaignctl submit stu\t--set slurm.part\tmain": ["submit", "study.json", "--set", "slurm.partition=main"],
    "campaignctl submit me\t": ["submit", "melt"],
    "campaignctl run -- sha256su\t": ["run", "--", "sha256sum"],
    "campaignd --deta\t--config stu\t": ["--detach", "--config", "study.json"],
}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_in_a_real_shell(user, shell):
    """Each line is completed, and then given to a function that prints the words it gets."""
    command, setup = SHELLS[shell]
    terminal, inside = pty.openpty()
    process = subprocess.Popen(["setsid", "--ctty", *command], stdin=inside, stdout=inside, stderr=inside,
                               cwd=user.home, env=user.env | {"TERM": "xterm", "PS1": "ready>"})

    def enter(keys):
        os.write(terminal, keys.encode() + b"\n")
        screen, deadline = b"", time.monotonic() + PATIENCE
        while not (found := re.search(rb"\x1e(.*)\x1f.*ready>", screen, re.DOTALL)):
            assert select.select([terminal], [], [], max(0, deadline - time.monotonic()))[0], screen
            screen += os.read(terminal, 65536)
        return found[1].decode().split("\x1f")

    try:
        enter(setup + r"; words() { shift; printf '\036'; printf '%s\037' "'"$@"; }; words')
        assert {keys: enter(keys + "\x01words ") for keys in TYPED} == TYPED
        assert not (user.home / "hit").exists()
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(inside)
