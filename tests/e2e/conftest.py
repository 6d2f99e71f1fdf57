import shutil
import tempfile
from pathlib import Path

import pytest

from harness import Daemon, Sandbox, install


def short_directory():
    """pytest's own paths are too long for sockets."""
    return Path(tempfile.mkdtemp(prefix="campaign-", suffix="_a"))


@pytest.fixture
def home():
    directory = short_directory()
    yield directory
    shutil.rmtree(directory, ignore_errors=True)


@pytest.fixture
def prefix(home):
    return install(home / "an installation")


@pytest.fixture(scope="session")
def sandbox():
    """4 nodes of 16 CPUs and 2 GPUs, shared by tests that leave it as they found it. All are in
    the default partition `main`, and the last two also in `other`."""
    cluster = Sandbox(short_directory(), gpus=2, conf="PartitionName=other Nodes=n[3-4]")
    yield cluster
    cluster.control("down")
    shutil.rmtree(cluster.directory, ignore_errors=True)


@pytest.fixture
def own_sandbox(home):
    """Starts a cluster for this test alone, to configure or to break."""
    started = []

    def start(**options):
        started.append(Sandbox(home / f"slurm{len(started)}", **options))
        return started[-1]

    yield start
    for cluster in started:
        cluster.control("down")


@pytest.fixture
def start_daemon(home, own_sandbox):
    """Depends on own_sandbox so that daemons stop before their clusters."""
    started = []

    def start(cluster=None, scheduler=None):
        started.append(Daemon(home, cluster and cluster.conf, scheduler))
        started[-1].start()
        return started[-1]

    yield start
    for daemon in started:
        daemon.close()


@pytest.fixture
def local(start_daemon):
    return start_daemon()


@pytest.fixture
def slurm(sandbox, start_daemon):
    return start_daemon(sandbox)


@pytest.fixture
def sbatch(sandbox, start_daemon):
    return start_daemon(sandbox, "sbatch")


@pytest.fixture(params=["slurm", "sbatch"])
def on_cluster(request):
    """Runs the test through libslurm and through sbatch."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["local", "slurm", pytest.param("sbatch", marks=pytest.mark.slow)])
def daemon(request):
    """Runs the test on each back end, but on sbatch only with the slow tests."""
    return request.getfixturevalue(request.param)
