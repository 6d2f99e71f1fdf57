"""Runs the real programs, each test in a directory and with a daemon of its own."""

import http.client
import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("CAMPAIGN_BIN", ROOT / "build" / "bin")).resolve()
PATIENCE = 120  # seconds after which a hang fails its test


def wait_until(condition, what="a condition"):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)
    return value


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] not in "ZX"
    except OSError:
        return False


def lines(path):
    return path.read_text().splitlines() if path.exists() else []


def environment(home, slurm_conf=None):
    """Without a sandbox SLURM_CONF names a missing file, so no test can reach a real cluster."""
    kept = ("PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "LSAN_OPTIONS", "OPENBLAS_CORETYPE")
    # Open MPI 4 fails to start if another mpirun removes their common directory in /tmp just then.
    # A sandbox gives each of its nodes a directory.
    apart = {} if slurm_conf else {"OMPI_MCA_orte_tmpdir_base": str(home / ".mpi")}
    return {name: os.environ[name] for name in kept if name in os.environ} | apart | {
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "SLURM_CONF": str(slurm_conf or home / "no-slurm.conf"),
        "OMPI_ALLOW_RUN_AS_ROOT": "1",
        "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
        "OMPI_MCA_btl_tcp_if_include": "lo",
        "OMPI_MCA_oob_tcp_if_include": "lo",
        "UCX_NET_DEVICES": "lo",
        "HYDRA_IFACE": "lo",
    }


def install(prefix):
    """The lock is for the files that installing writes in the build directory."""
    subprocess.run(["flock", BIN, "cmake", "--install", BIN.parent, "--prefix", prefix], check=True,
                   stdout=subprocess.DEVNULL, timeout=PATIENCE)
    return prefix


class Sandbox:
    """A private Slurm cluster."""

    def __init__(self, directory, nodes=4, cpus=16, gpus=0, conf=""):
        self.directory = directory
        self.conf = directory / "slurm.conf"
        self.env = environment(directory, self.conf) | {"SLURM_SANDBOX_CONF": conf}
        self.control("up", nodes, cpus, gpus)

    def control(self, action, *arguments):
        self.run(ROOT / "tests" / "slurm-sandbox", action, self.directory, *arguments)

    def run(self, *command):
        words = [str(word) for word in command]
        return subprocess.run(words, env=self.env, check=True, stdout=subprocess.PIPE, text=True,
                              timeout=PATIENCE).stdout

    def queue(self):
        return self.run("squeue", "--noheader", "--format=%i").split()


class UnixConnection(http.client.HTTPConnection):
    def __init__(self, path):
        super().__init__("localhost", timeout=PATIENCE)
        self.path = path

    def connect(self):
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.settimeout(PATIENCE)
        self.sock.connect(str(self.path))


class Daemon:
    """A campaignd, and campaignctl pointed at it. `home` is where the user's files are."""

    bin = BIN
    identity = {}  # Popen's arguments for who runs the programs

    def __init__(self, home, slurm_conf=None, scheduler=None):
        self.scheduler = scheduler  # that of every campaign file submitted through `ctl`
        self.home = home
        self.state = home / "state"
        self.socket = home / "sock"
        self.log = home / "daemon.log"
        self.env = environment(home, slurm_conf) | {"CAMPAIGN_SOCKET": str(self.socket)}
        self.process = None

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen([self.bin / "campaignd", "--state-dir", self.state],
                                            env=self.env, stdout=log, stderr=log, **self.identity)
        wait_until(self.answers, "the daemon to answer")

    def answers(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.request("GET", "/v1/health")[0] == 200
        except OSError:
            return False

    def stop(self):
        self.process.terminate()
        assert self.process.wait(PATIENCE) == 0, self.log.read_text()

    def kill(self):
        self.process.send_signal(signal.SIGKILL)
        self.process.wait(PATIENCE)

    def close(self):
        """Ends whatever a test left running."""
        if self.process.poll() is not None:
            self.start()
        for campaign in self.get("/v1/campaigns?limit=1000")["campaigns"]:
            self.request("POST", f"/v1/campaigns/{campaign['id']}/cancel")
            wait_until(lambda: not self.status(campaign["id"])["jobs"], "its jobs to end")
        self.stop()

    def request(self, method, path, body=None, headers=None):
        """Returns the status and the decoded reply."""
        connection = UnixConnection(self.socket)
        try:
            data = json.dumps(body) if isinstance(body, dict) else body
            connection.request(method, path, data, headers or {})
            reply = connection.getresponse()
            content = reply.read()
        finally:
            connection.close()
        is_json = "json" in reply.getheader("Content-Type", "")
        return reply.status, json.loads(content.decode()) if is_json else content

    def get(self, path):
        status, reply = self.request("GET", path)
        assert status == 200, reply
        return reply

    def await_control(self, text):
        """A command's reply may come before the latest job has been told of it."""
        control = Path(self.jobs()[-1]["directory"]) / "control.json"
        wait_until(lambda: text in control.read_text(), "the control file")

    def ctl(self, *arguments, status=0, env=None):
        if self.scheduler and arguments[0] == "submit":
            arguments = (*arguments, "--set", f"scheduler={self.scheduler}")
        done = subprocess.run([self.bin / "campaignctl", *map(str, arguments)], cwd=self.home,
                              env=self.env | (env or {}), capture_output=True, text=True,
                              timeout=5 * PATIENCE, **self.identity)
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, command, *arguments, **options):
        return json.loads(self.ctl(command, "--json", *arguments, **options).stdout)

    def write(self, definition, name="campaign.yaml"):
        """Saves a campaign file from its text, or from a dict as JSON."""
        text = definition if isinstance(definition, str) else json.dumps(definition, indent=1)
        (self.home / name).write_text(text)
        return name

    def script(self, name, body):
        path = self.home / name
        path.write_text("#!/bin/bash\n" + body + "\n")
        path.chmod(0o755)
        return path

    def submit(self, definition, *arguments, **options):
        return self.json("submit", self.write(definition), *arguments, **options)["id"]

    def plan(self, definition, *arguments, **options):
        return self.json("submit", self.write(definition), "--dry-run", *arguments, **options)

    def complete(self, definition, *arguments, **options):
        """Runs a campaign to its end and returns its results."""
        return self.results(self.submit(definition, "--wait", *arguments, **options))

    def status(self, campaign="last"):
        return self.get(f"/v1/campaigns/{campaign}")

    def results(self, campaign="last"):
        return self.get(f"/v1/campaigns/{campaign}/results")

    def runs(self, campaign="last"):
        return self.get(f"/v1/campaigns/{campaign}/runs?limit=1000")["runs"]

    def jobs(self, campaign="last"):
        return self.get(f"/v1/campaigns/{campaign}/jobs")["jobs"]
