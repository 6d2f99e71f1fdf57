"""The back ends at their interface, backend.h, with shell scripts in the agent's place."""

import json
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from backend_driver import HOLD, Backend, has_started, log_of
from conftest import short_directory
from harness import PATIENCE, Sandbox, alive, lines, wait_until

ROUTES = ["slurm", "sbatch"]


@pytest.fixture(scope="module")
def varied():
    """Nodes of 8 cores with 2 threads each, in several partitions, with features, memory and GPUs."""
    cluster = Sandbox(short_directory(), gpus=2, conf="""
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=100
NodeName=DEFAULT Sockets=2 CoresPerSocket=4 ThreadsPerCore=2
PartitionName=short Nodes=n[1-2] MaxTime=10 MaxNodes=1
PartitionName=narrow Nodes=n[3-4] MaxCPUsPerNode=4 Hidden=YES
PartitionName=closed Nodes=n[1-2] State=DOWN
PartitionName=drained Nodes=n[1-2] State=DRAIN""")
    try:
        cluster.run("scontrol", "update", "nodename=n[1-3]", "availablefeatures=old,ib")
        cluster.run("scontrol", "update", "nodename=n4", "availablefeatures=new,ib")
        yield cluster
    finally:
        cluster.control("down")
        shutil.rmtree(cluster.directory, ignore_errors=True)


@pytest.fixture(params=ROUTES)
def route(request):
    return request.param


@pytest.fixture
def site(home, varied, route):
    yield Backend(route, home, varied)
    varied.run("scancel", f"--user={os.getuid()}")
    wait_until(lambda: not varied.queue(), "the queue to empty")


@pytest.fixture
def plain(home, sandbox, route):
    backend = Backend(route, home, sandbox)
    yield backend
    for job in backend.jobs:
        backend.cancel(job)


@pytest.fixture
def mocked(home):
    """A Slurm back end with a configuration file, for use with a script as its helper."""
    backend = Backend("slurm", home)
    Path(backend.env["SLURM_CONF"]).touch()
    return backend


@pytest.fixture
def here(home):
    return Backend("local", home)


@pytest.fixture
def bystander():
    process = subprocess.Popen(["cat"], stdin=subprocess.PIPE)
    with process:
        yield process
        process.kill()


def identity(pid):
    boot = Path("/proc/sys/kernel/random/boot_id").read_text()[:8]
    start = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19]
    return f"{os.uname().nodename[:40]}/{boot}/{pid}/{start}"


def test_auto_is_slurm_only_with_a_configuration_file(home, sandbox):
    assert Backend("auto", home).call("name") == {"name": "local", "note": ""}
    assert Backend("auto", home, sandbox).call("name") == {"name": "slurm", "note": ""}


@pytest.mark.parametrize("body, words", [
    (None, ""),
    ("echo libslurm.so.38: not found >&2; exit 127", "libslurm.so.38"),
    ("echo fatal: incompatible plugin >&2; exit 1", "incompatible plugin"),
])
def test_auto_falls_back_to_sbatch_and_says_why(home, sandbox, body, words):
    backend = Backend("auto", home, sandbox)
    backend.use_helper(body)
    reply = backend.call("name")
    assert reply["name"] == "sbatch" and words in reply["note"] and bool(reply["note"]) == bool(body)
    assert backend.describe()["nodes"] == 4
    backend.scheduler = "slurm"
    assert "scheduler: sbatch" in backend.describe()["message"]


def test_local_size_is_that_of_the_affinity_mask(here):
    allowed = os.sched_getaffinity(0)
    assert here.describe()["cpus_per_node"] == len(allowed)
    assert here.call("describe", prefix=["taskset", "-c", str(min(allowed))]) == {
        "partition": "", "nodes": 1, "cores_per_node": 1, "cpus_per_node": 1, "gpus_per_node": 0,
        "max_time": None}


def test_local_job_is_started_watched_and_cancelled(here, bystander):
    job = here.start(here.prepare(
        f'echo "$1 $2 $WORD" > "$3/seen"; echo {identity(bystander.pid)}', variables={"WORD": "x"}))
    assert lines(Path(job["directory"], "seen")) == ["job --detach x"]
    assert job["id"] == identity(bystander.pid)
    assert here.status(job, directory="/nonexistent")["presence"] == "running"
    assert here.cancel(job) == {}
    here.reach(job, "ended")
    assert bystander.wait(PATIENCE) == -signal.SIGTERM
    assert here.cancel(job) == {}


def test_local_process_that_took_over_a_pid_is_not_the_job(here, bystander):
    job = here.prepare() | {"id": identity(bystander.pid) + "0"}
    assert here.status(job)["presence"] == "ended"
    assert here.cancel(job) == {}
    bystander.stdin.close()
    assert bystander.wait(PATIENCE) == 0


def test_local_job_with_a_lost_id_is_found_by_its_claim(here, bystander):
    job = here.prepare()
    claim = Path(job["directory"], "claim.json")
    assert here.status(job)["presence"] == "absent"
    claim.write_text('{"owner": "daemon"}')
    assert here.status(job)["presence"] == "absent"
    claim.write_text(json.dumps({"owner": "agent", "process": identity(bystander.pid)}))
    status = here.status(job)
    assert (status["presence"], status["id"]) == ("running", identity(bystander.pid))
    assert here.start(job)["id"] == status["id"]


def test_local_job_on_another_host_ends_only_by_its_journal(here, bystander):
    job = here.prepare() | {"id": "login2/" + identity(bystander.pid).partition("/")[2]}
    journal = Path(job["directory"], "journal.jsonl")
    assert "login2" in here.status(job)["reason"]
    runs = '{"event": "run"}\n' * 5000
    for text, presence in [(runs, "running"), (runs + '{"event": "end"}', "running"),
                           (runs + '{"event": "end"}\n', "ended")]:
        journal.write_text(text)
        assert here.status(job)["presence"] == presence
    assert "login2" in here.cancel(job)["message"]
    assert alive(bystander.pid)


@pytest.mark.parametrize("body, outcome, words", [
    ("echo the plan is damaged >&2; exit 1", "refused", "the plan is damaged"),
    ("kill -KILL $$", "uncertain", "signal 9"),
])
def test_local_agent_that_does_not_start(here, body, outcome, words):
    job = here.submit(here.prepare(body))
    assert job["outcome"] == outcome and words in job["message"]


def test_local_agent_that_is_missing(here):
    job = here.submit(here.prepare() | {"agent": "/nonexistent/agent"})
    assert job["outcome"] == "refused" and "/nonexistent/agent" in job["message"]


@pytest.mark.parametrize("request_, expected", [
    ({}, {"partition": "main", "nodes": 4, "cores_per_node": 8, "cpus_per_node": 16,
          "gpus_per_node": 2, "max_time": None}),
    ({"partition": "short"}, {"partition": "short", "nodes": 2, "max_time": 600}),
    ({"partition": "narrow"}, {"cores_per_node": 2, "cpus_per_node": 4}),
    ({"partition": "short,narrow"}, {"nodes": 2, "cpus_per_node": 16, "max_time": None}),
    ({"exclude": "n[1-2],n4"}, {"nodes": 1}),
    ({"constraint": "old"}, {"nodes": 3}),
    ({"constraint": "ib&(new|old)", "exclude": "n1"}, {"nodes": 3}),
])
def test_describe(site, request_, expected):
    reply = site.describe(**request_)
    assert {key: reply.get(key) for key in expected} == expected, reply


@pytest.mark.parametrize("request_, words", [
    ({"partition": "shrot"}, ["slurm.partition", "shrot"]),
    ({"constraint": "gpu"}, ["slurm.constraint", "gpu"]),
    ({"reservation": "mine"}, ["slurm.reservation", "mine"]),
    ({"exclude": "n9"}, ["slurm.exclude", "n9"]),
    ({"exclude": "n[2-1]"}, ["slurm.exclude"]),
    ({"exclude": "n[1-4]"}, ["slurm.exclude"]),
    ({"nodes": 5}, ["5 nodes", "has 4"]),
    ({"nodes": 2, "constraint": "new"}, ["2 nodes", "has 1"]),
    ({"nodes": 2, "partition": "short"}, ["slurm.partition", "at most 1"]),
    ({"cpus_per_node": 17}, ["17 CPUs"]),
    ({"cpus_per_node": 9, "one_thread_per_core": True}, ["9 cores"]),
    ({"cpus_per_node": 70000}, ["70000 CPUs"]),
    ({"gpus_per_node": 3}, ["3 GPUs"]),
    ({"memory": 65537}, ["slurm.memory"]),
    ({"time": 601, "partition": "short"}, ["slurm.time", "10m"]),
])
def test_what_can_never_run_is_refused_and_leaves_no_job(site, request_, words):
    for reply in site.check(**request_), site.submit(**request_):
        assert reply.get("error") == "invalid", reply
        assert all(word in reply["message"] for word in words), reply["message"]
    assert site.jobs[0]["outcome"] == "refused"
    assert site.cluster.queue() == []


def test_unknown_partition_lists_those_that_exist(site):
    message = site.describe(partition="main,shrot")["message"]
    assert "'shrot'" in message and "short" in message and "main" in message


def test_what_cannot_run_now_passes_the_check(site):
    site.cluster.run("scontrol", "update", "nodename=n4", "state=drain", "reason=test")
    try:
        assert site.describe()["nodes"] == 4
        for request in {"nodes": 4}, {"partition": "closed"}, {"partition": "drained"}:
            assert site.check(**request) == {}
        assert site.check(nodes=3, working_nodes_only=True, exclude=None) == {}
        assert "has 2 that it may use" in site.check(nodes=3, working_nodes_only=True, exclude="n1")["message"]
        assert site.cluster.queue() == []
        assert site.status(site.start(nodes=4))["presence"] == "pending"
        assert site.submit(partition="drained")["outcome"] == "later"
    finally:
        site.cluster.run("scontrol", "update", "nodename=n4", "state=resume")


def test_every_key_reaches_slurm(site):
    job = site.start(nodes=2, cpus_per_node=3, time=61, exclusive=True, memory=500,
                     partition="closed", account="physics", constraint="old", exclude="n4")
    expected = {"NumNodes": "2-2", "NumTasks": "6", "NtasksPerN:B:S:C": "3:0:*:*",
                "TimeLimit": "00:02:00", "OverSubscribe": "NO", "MinMemoryNode": "500M",
                "Partition": "closed", "Account": "physics", "Features": "old",
                "ExcNodeList": "n4", "Requeue": "0", "Comment": job["key"], "JobName": "trial",
                "WorkDir": job["directory"], "StdOut": str(log_of(job))}
    record = site.record(job)
    assert {key: record[key] for key in expected} == expected


@pytest.mark.parametrize("request_, resources", [
    ({"cpus_per_node": 4}, "cpu=4,mem=400M"),
    ({"cpus_per_node": 4, "one_thread_per_core": True, "memory": 64}, "cpu=8,mem=64M"),
    ({"cpus_per_node": 4, "exclusive": True, "memory": 0}, "cpu=16,mem=64G"),
])
def test_what_a_job_is_given(site, request_, resources):
    job = site.start(**request_)
    site.reach(job, "running")
    assert site.record(job)["TRES"].startswith(resources + ",")


def test_each_node_of_a_job_has_its_gpus(plain):
    job = plain.prepare("srun -n4 --gpus-per-task=1 printenv CUDA_VISIBLE_DEVICES | sort")
    assert plain.output(job, nodes=2, cpus_per_node=2, gpus_per_node=2) == ["0", "0", "1", "1"]


def test_reservation_sets_the_nodes_and_the_partition(site):
    site.cluster.run("scontrol", "create", "reservation", "reservationname=ours", "nodes=n2",
                     "partitionname=short", "starttime=now", "duration=60", f"users={os.getuid()}")
    try:
        reply = site.describe(reservation="ours")
        assert (reply["partition"], reply["nodes"]) == ("short", 1)
        job = site.prepare("echo $SLURM_JOB_PARTITION $SLURM_JOB_NODELIST")
        assert site.output(job, reservation="ours", time=60) == ["short n2"]
    finally:
        site.cluster.run("scontrol", "delete", "reservationname=ours")


def steps(shapes, options=""):
    """A script that prints the number of tasks of each step, and whatever srun complains of."""
    return "\n".join(f"srun -N{nodes} -n{ranks} --ntasks-per-node={per_node} -c{threads} {options} "
                     "echo | wc -l" for nodes, ranks, per_node, threads in shapes)


SHAPES = [(2, 16, 8, 1), (2, 4, 2, 4), (2, 2, 1, 8), (1, 1, 1, 1), (2, 4, 2, 3), (1, 8, 8, 1)]


@pytest.mark.parametrize("exclusive", [False, True])
def test_steps_of_any_shape_fit(plain, exclusive):
    log = plain.output(plain.prepare(steps(SHAPES)), nodes=2, cpus_per_node=8, exclusive=exclusive)
    assert log == [str(shape[1]) for shape in SHAPES]


@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize("whole_cores", [False, True])
def test_steps_fit_nodes_with_hardware_threads(site, exclusive, whole_cores):
    job = site.prepare(steps(SHAPES, "--hint=nomultithread" if whole_cores else ""))
    log = site.output(job, nodes=2, cpus_per_node=8, exclusive=exclusive,
                      one_thread_per_core=whole_cores)
    assert log == [str(shape[1]) for shape in SHAPES]


@pytest.mark.parametrize("mpirun", ["mpirun.openmpi", "mpirun.mpich -genvnone"])
def test_mpirun_sees_the_slots(plain, mpirun):
    """Without its option, MPICH gives every rank the SLURMD_NODENAME of the first node."""
    job = plain.prepare(f"{mpirun} /usr/bin/printenv SLURMD_NODENAME | sort | uniq -c")
    log = plain.output(job, nodes=2, cpus_per_node=3)
    assert [line.split()[0] for line in log] == ["3", "3"], log


@pytest.mark.parametrize("folder", ["a b'c\"$(d)", "100%j%%", "back\\slash%j", "é\n"])
def test_any_directory_reaches_the_agent_and_holds_the_log(plain, folder):
    job = plain.prepare('[ "$1" = job ] && [ "$2" = "$PWD" ] && echo out && echo err >&2', folder)
    log_of(job).write_text("before\n")
    assert plain.output(job) == ["before", "out", "err"]


def test_environment_is_the_submitters_with_the_daemons_cluster(plain):
    job = plain.prepare('echo "$ODD|$SLURM_CONF"; greet', variables={
        "ODD": "a 'b' $c", "SLURM_CONF": "/nonexistent", "BASH_FUNC_greet%%": "() { echo hello\n}"})
    assert plain.output(job) == [f"a 'b' $c|{plain.cluster.conf}", "hello"]
    assert plain.output(plain.prepare("echo ran") | {"environment": []}) == ["ran"]


def test_one_query_tells_all_states(site):
    running, failed = site.start(), site.start(site.prepare("exit 3"))
    pending, hidden = site.start(partition="closed"), site.start(partition="narrow")
    site.reach(failed, "ended")
    wait_until(lambda: has_started(running) and has_started(hidden), "the jobs to start")
    wait_until(lambda: site.status(pending)["reason"] == "PartitionDown", "the reason")
    asked = [running, failed, pending, hidden, running | {"id": ""}, running | {"key": "other"},
             running | {"id": failed["id"]}]
    found = site.call("query", jobs=asked)["jobs"]
    assert [(status["presence"], status["state"]) for status in found] == [
        ("running", "RUNNING"), ("ended", "FAILED"), ("pending", "PENDING"), ("running", "RUNNING"),
        ("running", "RUNNING"), ("absent", ""), ("absent", "")]
    assert found[4]["id"] == running["id"]


def test_waiting_job_has_an_expected_start(site):
    site.reach(site.start(nodes=4, exclusive=True, time=600), "running")
    waiting = site.start(time=60)
    assert wait_until(lambda: site.status(waiting)["expected_start"], "an estimate") > 1e9


def test_cancel_needs_the_key_and_lets_the_agent_hear_of_it(site):
    job = site.start(site.prepare("trap 'touch told; exit' TERM; " + HOLD))
    wait_until(lambda: has_started(job), "the job to start")
    assert site.cancel(job, key="another") == {}
    assert site.status(job)["state"] == "RUNNING"
    assert site.cancel(job, id="") == {}
    status = site.reach(job, "ended")
    assert status["cancelled"] and Path(job["directory"], "told").exists()
    assert site.cancel(job) == site.cancel(job, id="999999") == {}


def reconfigure(cluster, settings):
    cluster.control("stop-controller")
    cluster.conf.write_text(cluster.conf.read_text() + settings)
    cluster.control("start-controller")


@pytest.fixture(scope="module")
def filtered():
    """Accounts and limits need a database, so a filter gives Slurm's codes for them."""
    cluster = Sandbox(short_directory(), nodes=1)
    (cluster.directory / "job_submit.lua").write_text("""
        local verdicts = {
            stranger = {slurm.ESLURM_INVALID_ACCOUNT, "no such account"},
            busy = {slurm.ESLURM_ACCOUNTING_POLICY, "QOSMaxSubmitJobPerUserLimit"},
            small = {slurm.ESLURM_ACCOUNTING_POLICY, "QOSMaxWallDurationPerJobLimit"},
            barred = {slurm.ERROR, "ask the help desk"}}
        function slurm_job_submit(job)
            local verdict = verdicts[job.account or job.qos or ""]
            job.comment = "the site's own"
            if not verdict then return slurm.SUCCESS end
            slurm.log_user("%s", verdict[2])
            return verdict[1]
        end
        function slurm_job_modify() return slurm.SUCCESS end""")
    try:
        reconfigure(cluster, "JobSubmitPlugins=lua\n")
        yield cluster
    finally:
        cluster.control("down")
        shutil.rmtree(cluster.directory, ignore_errors=True)


def test_job_is_found_though_a_filter_replaces_its_comment(home, filtered, route):
    backend = Backend(route, home, filtered)
    job = backend.start()
    assert backend.record(job)["Comment"] == "the"
    assert backend.status(job, id="")["id"] == job["id"]
    assert backend.cancel(job, id="") == {}
    assert backend.reach(job, "ended")["cancelled"]


def test_verdicts_of_the_sites_filter(home, filtered, route):
    backend = Backend(route, home, filtered)
    for request, words in [({"account": "stranger"}, "slurm.account"),
                           ({"qos": "small"}, "QOSMaxWallDurationPerJobLimit"),
                           ({"account": "barred"}, "ask the help desk")]:
        job = backend.submit(**request)
        assert job["outcome"] == "refused" and words in job["message"], job["message"]
        assert words in backend.check(**request)["message"]
    assert backend.submit(qos="busy")["outcome"] == "later"
    assert backend.check(qos="busy") == {}


def on_each_route(home, cluster):
    return [Backend(route, home, cluster) for route in ROUTES]


def test_full_queue_means_later(home, own_sandbox):
    backends = on_each_route(home, own_sandbox(nodes=1, conf="MaxJobCount=2"))
    assert backends[0].submit(backends[0].prepare(HOLD))["outcome"] == "accepted"
    backends[0].submit(backends[0].prepare(HOLD))
    for backend in backends:
        assert backend.submit()["outcome"] == "later"
        assert backend.check() == {}


def test_controller_that_is_down(home, own_sandbox):
    def try_everything(backend):
        job = backend.submit()
        assert job["outcome"] == "later"
        for reply in (backend.describe(), backend.check(), backend.call("query", jobs=[job]),
                      backend.cancel(job)):
            assert reply["error"] == "unavailable" and "does not answer" in reply["message"], reply

    cluster = own_sandbox(nodes=1, conf="MessageTimeout=2")
    cluster.control("stop-controller")
    list(ThreadPoolExecutor().map(try_everything, on_each_route(home, cluster)))


def test_submission_to_a_frozen_controller_is_found_by_its_key(home, own_sandbox):
    cluster = own_sandbox(nodes=1, conf="MessageTimeout=3")
    backends = on_each_route(home, cluster)
    controller = int((cluster.directory / "run" / "slurmctld.pid").read_text())
    os.kill(controller, signal.SIGSTOP)
    try:
        jobs = list(ThreadPoolExecutor().map(lambda each: each.submit(each.prepare(HOLD)), backends))
    finally:
        os.kill(controller, signal.SIGCONT)
    assert [job["outcome"] for job in jobs] == ["uncertain"] * 2
    found = [backend.reach(job, "running")["id"] for backend, job in zip(backends, jobs)]
    assert sorted(found) == sorted(cluster.queue())


def test_helper_is_not_started_without_a_configuration(home):
    backend = Backend("slurm", home)
    backend.use_helper(f"touch {home}/ran")
    reply = backend.describe()
    assert reply["error"] == "invalid" and "SLURM_CONF" in reply["message"]
    assert not (home / "ran").exists()


def test_libslurm_that_exits_on_a_bad_configuration(mocked):
    Path(mocked.env["SLURM_CONF"]).write_text("NoSuchKey=1\n")
    message = mocked.describe()["message"]
    assert "exit status 1" in message and "NoSuchKey" in message


@pytest.mark.parametrize("body, outcome, words", [
    (None, "later", "libslurm-dev"),
    ("echo libslurm.so.38: not found >&2; exit 127", "later", "libslurm.so.38"),
    ("kill -KILL $$", "uncertain", "signal 9"),
    ("printf '{\"id\": \"12'", "uncertain", "no answer"),
])
def test_helper_that_fails(mocked, body, outcome, words):
    mocked.use_helper(body)
    job = mocked.submit(mocked.prepare(variables={"TOKEN": "hunter2"}))
    assert job["outcome"] == outcome and words in job["message"]
    assert "hunter2" not in job["message"]
    assert mocked.call("query", jobs=[job])["error"] == "system"


def test_secrets_reach_the_helper_on_its_input_alone(mocked, home):
    mocked.use_helper(f'(echo "$@"; env) > {home}/open; cat > {home}/input; echo \'{{"id": "7"}}\'')
    assert mocked.start(mocked.prepare(variables={"TOKEN": "hunter2"}))["id"] == "7"
    assert "hunter2" in (home / "input").read_text()
    assert "hunter2" not in (home / "open").read_text()


def test_a_refusal_names_the_partition_that_an_expression_first_asked_about(slurm):
    plan = slurm.plan({"command": "true", "parameters": {"ranks": [1000]}, "derive": {"twice": "2 * nodes"},
                       "slurm": {"partition": "other"}})
    assert any("but partition 'other' has" in warning["message"] for warning in plan["warnings"])
