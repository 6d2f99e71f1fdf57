"""What one run inherits, how it is judged, and what it may leave behind."""

import json
import os
import re
import resource
import signal
import subprocess
import sys

import pytest

from agent_jobs import AGENT, LAST_CHANCE, jobs, lease  # noqa: F401
from harness import lines

PRINT_ARGUMENTS = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]
AWKWARD = ["a b", "it's", '"x"', "$(touch hacked)", "1,2", "two\nlines", "", ":", "^", "-np", "*"]
STUBBORN = "setsid bash -c 'trap \"\" TERM; echo $$ >> pids; sleep 1000 & echo $! >> pids; wait' &"
AWAIT_STUBBORN = STUBBORN + " until [ -s pids ]; do sleep 0.02; done"
NONE_ALIVE = "for pid in $(cat pids 2>/dev/null); do ! kill -0 $pid || touch overlap; done"


def failure(jobs, command, **spec):
    [run] = jobs.complete(lease(command, progress=LAST_CHANCE, **spec)).runs
    assert run["outcome"] == "failed"
    return run


def metric(pattern=r"v=(\S+)", **options):
    return {"metrics": {"v": {"pattern": pattern} | options}}


@pytest.mark.parametrize("launcher", [{"kind": "none"}, {"kind": "mpirun"},
                                      {"kind": "text", "text": "A=1 env\n"}])
@pytest.mark.parametrize("suffix", ["", " | cat"])
def test_values_reach_the_program_unchanged(jobs, launcher, suffix):
    values = {f"v{index}": value for index, value in enumerate(AWKWARD)}
    words = " ".join("{{%s}}" % name for name in values)
    command = f"{sys.executable} -c '{PRINT_ARGUMENTS[2]}' {words}{suffix}"
    job = jobs.complete(lease(command, values=values, launcher=launcher))
    assert json.loads(job.output(job.run)) == AWKWARD


def test_a_run_starts_from_a_clean_slate(jobs):
    def spoil():
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])

    job = jobs.plan(lease(["grep", "^Sig[BI]", "/proc/self/status"]),
                    lease(["ls", "/proc/self/fd"]),
                    lease("readlink /dev/fd/0; umask; ulimit -s; echo $A $PWD",
                          environment={"A": "$HOME"}), umask=0o027, stack_limit=4 << 20)
    job.start(preexec_fn=spoil).wait()
    signals, descriptors, rest = (job.output(run).split() for run in
                                  sorted(job.runs, key=lambda run: run["configuration"]))
    assert [int(mask, 16) & 0x7fffffff for mask in signals[1::2]] == [0, 0]
    assert descriptors == ["0", "1", "2", "3"]
    assert rest == ["/dev/null", "0027", "4096", "$HOME", str(jobs.home)]


def test_reopening_a_stream_does_not_truncate_the_log(jobs):
    job = jobs.complete(lease("echo {{repetition}} > /dev/stderr", runs=2))
    assert job.text("stderr.log") == "1\n2\n"


def test_a_script_needs_no_interpreter_line_but_a_wrong_one_is_named(jobs):
    path = jobs.home / "script"
    path.write_text("echo plain\n")
    path.chmod(0o755)
    job = jobs.complete(lease("./script"))
    assert job.output(job.run) == "plain\n"
    path.write_text("#!/bin/no-such-shell\n")
    assert "interpreter" in failure(jobs, "./script")["error"]


@pytest.mark.parametrize("spec, words", [
    ({"command": "no-such-program"}, "no-such-program was not found on PATH"),
    ({"command": "true", "directory": "nowhere"}, "nowhere does not exist"),
    ({"command": "true", "launcher": {"kind": "text", "text": "no-such-launcher"}}, "launcher"),
    ({"command": "true {{unknown}}"}, "unknown placeholder"),
])
def test_what_cannot_start_is_abandoned_and_the_rest_goes_on(jobs, spec, words):
    job = jobs.complete(lease(**spec), lease("true"))
    [abandon] = job.events("abandon")
    assert words in abandon["error"] and job.run["configuration"] == 1


def test_a_failure_shows_the_end_of_its_output_as_valid_text(jobs):
    run = failure(jobs, r"seq 1000; printf 'bad \377\0 bytes\n'; kill -SEGV $$")
    assert run["output"].splitlines() == [*map(str, range(982, 1001)), "bad \ufffd\ufffd bytes"]
    assert run["details"]["signal"] == signal.SIGSEGV and "Segmentation" in run["error"]


def test_a_time_out_leaves_nothing_alive_for_the_next_run(jobs):
    job = jobs.complete(lease(NONE_ALIVE + "; " + STUBBORN + " wait", timeout=1,
                              progress={"failures": 1}))
    assert job.outcomes == ["timeout"] * 2 and "`timeout`" in job.runs[0]["error"]
    assert not jobs.survivors() and not (jobs.home / "overlap").exists()


def test_stragglers_neither_hang_the_agent_nor_meet_the_next_run(jobs):
    job = jobs.complete(lease(NONE_ALIVE + "; " + AWAIT_STUBBORN + "; sleep 0.3", runs=2))
    assert (job.outcomes, job.warnings) == (["ok"] * 2, ["stragglers"])
    assert not jobs.survivors() and not (jobs.home / "overlap").exists()


def test_a_run_that_signals_its_group_spares_the_agent(jobs):
    assert failure(jobs, "kill 0")["details"]["signal"] == signal.SIGTERM


# ---- setup and hooks


def test_setup_runs_once_per_text_and_its_state_reaches_the_runs(jobs):
    setup = "echo {{v}} >> setups; export A={{v}} B=setup; unset LANG\n"
    setup += "umask 002; ulimit -n 77; cd /"
    job = jobs.complete(*[lease("echo $A $B ${LANG-none} $(umask) $(ulimit -n) $PWD", runs=2,
                                setup=setup, values={"v": value}, environment={"B": "own"})
                          for value in "xxy"])
    assert sorted(lines(jobs.home / "setups")) == ["x", "y"]
    for run in job.runs:
        assert job.output(run) == f"{'xxy'[run['configuration']]} own none 0002 77 {jobs.home}\n"


def test_setup_can_lift_the_stack_limit(jobs):
    if resource.getrlimit(resource.RLIMIT_STACK)[1] != resource.RLIM_INFINITY:
        pytest.skip("the hard limit forbids it")
    job = jobs.complete(lease("ulimit -s", setup="ulimit -s unlimited"), stack_limit=1 << 22)
    assert job.output(job.run) == "unlimited\n"


def test_setup_loads_real_modules_and_sloppy_vendor_scripts(jobs):
    (jobs.home / "modules" / "tool").mkdir(parents=True)
    (jobs.home / "modules" / "tool" / "1.0").write_text("#%Module\nsetenv TOOL loaded\n")
    (jobs.home / "vars.sh").write_text("false\nwhich no-such-tool\nexport VENDOR=set$#\n")
    setup = "module use $PWD/modules\nmodule load tool\nsource ./vars.sh"
    job = jobs.complete(lease("echo $TOOL $VENDOR", setup=setup))
    assert job.output(job.run) == "loaded set0\n"
    assert job.events("prepared")[0]["modules"] == ["tool/1.0"]


@pytest.mark.parametrize("ending", ["exit 0", "trap 'echo bye' EXIT", "set -eu", "false && true"])
def test_setup_may_end_in_its_own_way(jobs, ending):
    job = jobs.complete(lease("echo $A", setup="export A=kept\n" + ending))
    assert job.output(job.run) == "kept\n"


@pytest.mark.parametrize("setup, output", [
    ("echo first\nfalse\ntouch went-on", "first\nsetup: line 2 failed"),
    ("module load no-such-module\ntouch went-on", "no-such-module"),
    ("source ./missing.sh; touch went-on", "missing.sh"),
    ("if then", "syntax error"),
])
def test_a_failing_setup_abandons_those_that_use_it(jobs, setup, output):
    job = jobs.complete(lease("true", setup=setup), lease("true"), lease("true", setup=setup))
    abandoned = job.events("abandon")
    assert sorted(event["configuration"] for event in abandoned) == [0, 2]
    assert all(output in event["output"] for event in abandoned)
    assert job.run["configuration"] == 1 and "`setup` failed" in job.end["error"]
    assert not (jobs.home / "went-on").exists()


def test_what_setup_starts_lasts_as_long_as_the_job(jobs):
    # It detaches only once a run is under way, as a slow daemon would, and it keeps printing.
    jobs.script("server", "echo $$ >> pids; while echo serving; do sleep 0.02; done")
    setup = "(until [ -e begun ]; do sleep 0.02; done; setsid ./server &) &"
    command = "touch begun; until [ -s pids ]; do sleep 0.02; done; sleep 0.1; kill -0 $(cat pids)"
    job = jobs.complete(lease(command, runs=3, setup=setup))
    assert (job.outcomes, job.warnings) == (["ok"] * 3, [])
    assert "serving" in job.text("job.log") and not jobs.survivors()


def test_what_before_each_starts_lasts_as_long_as_its_run(jobs):
    is_alive = "kill -0 $(tail -1 pids)"
    job = jobs.complete(lease(is_alive, runs=2, after_each=is_alive,
                              before_each=NONE_ALIVE + "; setsid sleep 1000 & echo $! >> pids"))
    assert job.outcomes == ["ok"] * 2
    assert not jobs.survivors() and not (jobs.home / "overlap").exists()


def test_hooks_surround_the_run_but_are_no_part_of_it(jobs):
    job = jobs.complete(lease("echo v=2; cat note", before_each="echo v=1; echo fresh > note",
                              after_each="echo v=3; rm note", **metric()))
    assert (job.output(job.run), job.run["metrics"]["v"]) == ("v=2\nfresh\n", 2)
    assert not (jobs.home / "note").exists()


@pytest.mark.parametrize("hook", ["before_each", "after_each"])
def test_a_hook_that_fails_or_hangs_fails_the_run(jobs, hook):
    run = failure(jobs, "echo noise >&2", **{hook: "echo why\nfalse\ntrue"})
    assert hook in run["error"] and run["output"] == "why"
    job = jobs.complete(lease("true", timeout=1, progress=LAST_CHANCE, **{hook: "sleep 1000"}))
    assert job.outcomes == ["timeout"] and hook in job.runs[0]["error"]


def test_before_each_may_provide_the_program(jobs):
    job = jobs.complete(lease("./made hello", before_each="cp /bin/echo made", stage={}))
    assert job.output(job.run) == "hello\n"


# ---- stage


def test_each_run_is_staged_into_a_directory_of_its_own(jobs):
    for name in ("data", "tree"):
        (jobs.home / name).mkdir()
        (jobs.home / name / "file").write_text(name + "\n")
    jobs.script("app", "cat data/file tree/file; echo spoilt > tree/file; pwd")
    stage = {"link": ["data/"], "copy": ["tree//"]}
    job = jobs.complete(lease("./app", runs=2, warmup=2, stage=stage),
                        lease("./app | cat", stage=stage))
    directories = [run["details"]["directory"] for run in job.runs]
    assert len(set(directories)) == 5
    for run, directory in zip(job.runs, directories):
        assert job.output(run) == f"data\ntree\n{directory}\n"
        assert os.path.islink(f"{directory}/data")


def test_a_staged_program_runs_from_its_copy(jobs):
    source = jobs.script("bin/app", 'realpath "$0"')
    job = jobs.complete(lease("./app", stage={"copy": ["bin/app"]}))
    assert job.output(job.run) == job.run["details"]["directory"] + "/app\n"
    assert job.events("prepared")[0]["program"] == source


def test_run_dir_alone_does_not_move_the_run(jobs):
    job = jobs.complete(lease("pwd; ls -d {{run_dir}}"))
    assert job.output(job.run).split() == [str(jobs.home), job.run["details"]["directory"]]


@pytest.mark.parametrize("how", ["link", "copy"])
def test_a_missing_source_fails_the_run(jobs, how):
    run = failure(jobs, "true", stage={how: ["gone.txt"]})
    assert "gone.txt" in run["error"] + run["output"]


# ---- metrics and expectations


def test_fortran_numbers_are_read_whole(jobs):
    run = jobs.complete(lease("echo v=1.5D+03", **metric("v=([0-9.]+)"))).run
    assert (run["metrics"]["v"], run["ticks"]) == (1500, {"v": 100})


@pytest.mark.parametrize("text", ["****", "NaN", "1,234"])
def test_what_is_no_number_fails_the_run_even_if_optional(jobs, text):
    assert f"'{text}'" in failure(jobs, ["echo", f"v={text}"], **metric(optional=True))["error"]


def test_only_an_optional_metric_may_be_missing(jobs):
    assert "no match in stdout" in failure(jobs, "echo v=1 >&2", **metric())["error"]
    assert "v" not in jobs.complete(lease("true", **metric(optional=True))).run["metrics"]
    assert "primary" in failure(jobs, "true", primary="v", **metric(optional=True))["error"]


def test_several_matches_warn_once_unless_take_says_which(jobs):
    twice = "echo v=1; echo v=2"
    job = jobs.complete(lease(twice, runs=3, **metric()), lease(twice, **metric(take="last")))
    assert [(event["configuration"], event["code"]) for event in job.events("warning")] == [
        (0, "several-matches")]


def test_a_file_that_the_run_did_not_touch_has_no_value(jobs):
    run = failure(jobs, "true", before_each="echo v=1 > out", **metric(**{"from": "out"}))
    assert "did not write" in run["error"]


def test_expectations_hold_for_both_streams(jobs):
    expect = {"expect": {"output": ["^END {{v}}$"], "absent": ["FAIL"]}, "values": {"v": "a+b"}}
    assert jobs.complete(lease("echo END a+b >&2", **expect)).outcomes == ["ok"]
    assert "lacks" in failure(jobs, "echo END aab", **expect)["error"]
    run = failure(jobs, "echo END a+b; echo test 3 FAILED >&2", **expect)
    assert "test 3 FAILED" in run["error"]


def test_much_output_is_searched_whole_without_growing_the_agent(jobs):
    flood = lease("echo v=1; head -c 50000000 /dev/zero; echo; echo v=2", **metric(take="sum"),
                  progress={"goes_first": True})
    alone = jobs.complete(lease(["true"])).run
    flooded, after = jobs.complete(flood, lease(["true"])).runs
    assert flooded["metrics"]["v"] == 3
    assert after["metrics"]["max_rss"] < alone["metrics"]["max_rss"] + (8 << 20)


def test_a_large_report_does_not_count_towards_the_next_runs_memory(jobs, monkeypatch, tmp_path):
    # The sanitizer would hold on to what is freed.
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0")
    (tmp_path / "report").write_text('{"mesh": "%s", "t": 1.5}' % ("x" * (60 << 20)))
    first, second = jobs.complete(lease(["cat", str(tmp_path / "report")], runs=2, metrics={"t": {"path": "t"}})).runs
    assert second["metrics"]["t"] == 1.5
    assert second["metrics"]["max_rss"] < first["metrics"]["max_rss"] + (30 << 20)


def test_the_metrics_of_many_configurations_do_not_grow_the_agent(jobs, monkeypatch):
    # The sanitizer would hold on to what is freed.
    monkeypatch.setenv("ASAN_OPTIONS", os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=0")
    wide = lease(["echo", "v=1"], runs=2, metrics={f"v{i}": {"pattern": r"v=(\S+)"} for i in range(200)})
    sizes = [run["metrics"]["max_rss"] for run in jobs.complete(*[wide] * 32).runs]
    assert max(sizes) < min(sizes) + (48 << 20)


def test_the_agent_needs_no_library_that_could_have_been_built_into_it():
    linked = subprocess.run(["ldd", AGENT], capture_output=True, text=True, check=True).stdout
    paths = re.findall(r"=> (\S*/lib(?:lua|yaml|pcre2|json-c|nettle)\S*)", linked)
    assert not [path for path in paths if os.path.exists(re.sub(r"(-0)?\.so.*", ".a", path))]
