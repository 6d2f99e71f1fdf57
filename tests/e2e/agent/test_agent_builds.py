"""Builds, and the hashes of what the runs depend on."""

import hashlib
import os

import pytest

from agent_jobs import jobs, lease  # noqa: F401
from harness import lines, wait_until

MAKE = "cp /bin/true {{build_dir}}/app"


def built(jobs, number, text, command="{{build_dir}}/app", pending=True, **spec):
    values = {"build_dir": f"{jobs.home}/builds/{number}"}
    return lease(command, build={"id": number, "text": text}, values=values,
                 progress={"builds": pending}, **spec)


def builds(job):
    return [(event["build"], event["outcome"]) for event in job.events("built")]


def test_each_build_runs_once_and_before_any_run(jobs):
    stale = jobs.script("stale", "")
    (jobs.home / "builds/1").mkdir(parents=True)
    (jobs.home / "builds/1/old").symlink_to(stale)
    text = f"echo $A $B ${{C-none}} $PWD; sleep 0.1; {MAKE}"
    spec = {"setup": "export A=a", "environment": {"B": "b", "C": "{{repetition}}"}, "timeout": 60}
    job = jobs.complete(lease("true"), built(jobs, 1, text, **spec), built(jobs, 2, MAKE),
                        built(jobs, 1, text, **spec))
    names = [event["event"] for event in job.events() if event["event"] != "pinned"]
    assert names[1:5] == ["building", "built"] * 2
    assert (builds(job), job.outcomes) == ([(1, "ok"), (2, "ok")], ["ok"] * 4)
    first = job.events("built")[0]
    assert [first["output"]] == lines(jobs.home / "builds/1.log") == [f"a b none {jobs.home}"]
    assert first["elapsed"] >= 0.1 and first["error"] is None
    assert os.listdir(jobs.home / "builds/1") == ["app"] and os.path.exists(stale)

    later = jobs.complete(built(jobs, 1, text, pending=False, **spec))
    assert (builds(later), later.outcomes) == ([], ["ok"])


def test_a_failed_build_or_setup_skips_only_its_configurations(jobs):
    job = jobs.complete(built(jobs, 1, f"echo broken >&2; false; {MAKE}"), built(jobs, 2, MAKE),
                        built(jobs, 3, MAKE, setup="echo no module; false"), built(jobs, 1, ""))
    broken, _, unset = job.events("built")
    assert builds(job) == [(1, "failed"), (2, "ok"), (3, "failed")]
    assert (broken["error"], broken["output"]) == ("`build` failed with exit status 1", "broken")
    assert "`setup` failed" in unset["error"] and "no module" in unset["output"]
    assert (job.run["configuration"], job.events("abandon"), job.end["reason"]) == (1, [], "finished")


def test_a_missing_product_names_the_key_the_path_and_the_configuration(jobs):
    job = jobs.complete(built(jobs, 1, "true", "{{build_dir}}/app > log", name="gcc"),
                        built(jobs, 1, "true", "./app", name="gcc",
                              stage={"link": ["{{build_dir}}/app"]}))
    errors = [event["error"] for event in job.events("abandon")]
    assert len(errors) == 2 and not job.runs
    assert all(word in error for error in errors for word in ("`build`", "builds/1/app", "gcc"))


def test_runs_may_start_in_a_directory_that_the_build_makes(jobs):
    text = "mkdir {{build_dir}}/bin; cp /bin/pwd {{build_dir}}/bin"
    job = jobs.complete(built(jobs, 1, text, "./pwd", directory="{{build_dir}}/bin", setup="true"))
    assert job.output(job.run) == f"{jobs.home}/builds/1/bin\n"


def test_a_build_that_is_cut_fails_only_if_it_had_the_whole_job(jobs):
    alone = jobs.plan(built(jobs, 1, "sleep 1000"), lease("true"), duration=1).start()
    second = jobs.plan(built(jobs, 2, MAKE), built(jobs, 3, "sleep 1000"), duration=3).start()
    after = jobs.plan(built(jobs, 4, "true", "sleep 1000"), duration=3).start()
    assert [job.wait().end["reason"] for job in (alone, second, after)] == ["time"] * 3
    assert builds(alone) == [(1, "failed")] and "slurm.time" in alone.events("built")[0]["error"]
    assert builds(second) == [(2, "ok"), (3, "interrupted")] and not second.runs
    assert (after.outcomes, after.events("abandon")) == (["interrupted"], [])


def test_a_signal_interrupts_a_build(jobs):
    job = jobs.plan(built(jobs, 1, "echo $$ >> pids; sleep 1000"), built(jobs, 2, MAKE)).start()
    wait_until(jobs.pids)
    job.process.terminate()
    assert (builds(job.wait()), job.end["reason"]) == ([(1, "interrupted")], "signal")
    assert not jobs.survivors()


def test_a_pause_is_honoured_between_builds(jobs):
    stop = """echo '{"action": "stop"}' > job-1/control.json"""
    job = jobs.complete(built(jobs, 1, stop), built(jobs, 2, MAKE))
    assert (builds(job), job.end["reason"], job.runs) == ([(1, "ok")], "stopped", [])


# ---- Fingerprints


def hashes(job, path):
    return [event["sha256"] for event in job.events("fingerprint") if event["path"] == str(path)]


def test_a_fingerprint_is_sent_once_and_its_change_ends_the_configurations_that_have_it(jobs):
    image, pipe = jobs.home / "image", jobs.home / "pipe"
    os.mkfifo(pipe)
    paths = [str(image), str(pipe), f"{jobs.home}/gone"]
    change = "[ {{repetition}} != 2 ] || eval 'echo -n more >> image'"
    spec = {"fingerprint": paths, "setup": "echo -n made > image"}
    job = jobs.complete(lease(change, runs=3, **spec), lease("true", runs=3, **spec), lease("true", runs=3))
    assert hashes(job, image) == [hashlib.sha256(b"made").hexdigest()]
    assert hashes(job, pipe) == hashes(job, paths[2]) == [None]
    assert job.warnings == ["no-fingerprint"] * 2
    assert sorted((event["configuration"], event["changed"]) for event in job.events("abandon")) == [
        (0, str(image)), (1, str(image))]


@pytest.mark.parametrize("change", ["mv one/a one/b", "echo >> one/a", "touch one/new"])
def test_a_directory_is_known_by_its_names_and_contents(jobs, change):
    for name in ("one", "two"):
        jobs.script(f"{name}/a", "same")
        (jobs.home / name / "loop").symlink_to(".")
    job = jobs.complete(lease(f"[ {{{{repetition}}}} != 2 ] || eval '{change}'", runs=4,
                              fingerprint=[f"{jobs.home}/one", f"{jobs.home}/two/"]))
    assert hashes(job, jobs.home / "one") == hashes(job, f"{jobs.home}/two/") != [None]
    assert job.outcomes == ["ok", "interrupted"] and "/one" in job.events("abandon")[0]["changed"]
