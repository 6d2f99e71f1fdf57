"""How presets are found, merged, stored and suggested."""

import shlex

import pytest
import yaml

from campaign_schema import VALIDATOR
from harness import Daemon

NAMES = {"lammps", "gromacs", "quantum-espresso", "openfoam", "hpl", "hpcg", "stream", "osu", "ior", "nas", "kripke",
         "miniqmc"}
SOLVER = r"""description: Our solver
aliases: [ours]
programs: ['solver*']
output:
  - {when: ' --log (\S+)', from: $1.txt}
metrics:
  solve: {pattern: 'solved in (\S+)', take: sum, unit: s}
  setup: {pattern: 'set up in (\S+)', unit: s, optional: true}
primary: solve
expect: {output: converged, absent: diverged}
"""
PRINTS = r"""[[ $1 != --log ]] || exec > "$2.txt"
printf 'set up in 7\nsolved in 1\nsolved in 2\n%s\n' "${END:-converged}" """


def install_own(daemon, text=SOLVER, name="solver"):
    path = daemon.home / ".config/campaignd/presets" / f"{name}.yaml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.fixture
def user(local):
    install_own(local)
    local.script("solver", PRINTS)
    return local


def measure(daemon, *arguments, status=0, **keys):
    """The primary, and what the one run gave."""
    daemon.submit({"command": "./solver", "preset": "solver", "repetitions": 1} | keys, "--wait", *arguments,
                  status=status)
    values = {name: value for name, value in daemon.runs()[0]["metrics"].items()
              if name not in ("time", "cpu_time", "max_rss")}
    return daemon.results()["primary"], values


def refusal(daemon, **keys):
    return daemon.ctl("submit", daemon.write({"command": "./solver"} | keys), status=2).stderr


def test_the_files_keys_win_one_by_one(user):
    assert measure(user) == ("solve", {"solve": 3, "setup": 7})
    assert measure(user, metrics={"solve": {"take": "last"}, "own": r"up in (\d)"}, primary="setup") == (
        "setup", {"solve": 2, "setup": 7, "own": 7})
    assert measure(user, "--set", "metrics.solve.take=first") == ("solve", {"solve": 1, "setup": 7})
    assert measure(user, metrics={"solve": {"expression": "2 * setup"}}) == ("solve", {"solve": 14, "setup": 7})


def test_parts_can_be_left_out(user):
    failing = {"environment": {"END": "converged, then diverged"}}
    measure(user, status=1, **failing)
    assert "diverged" in user.runs()[0]["error"]
    assert measure(user, expect={"absent": []}, **failing)[0] == "solve"
    preset = {"name": "ours", "without": ["solve", "expect"]}
    assert measure(user, preset=preset, environment={"END": "diverged"}) == ("time", {"setup": 7})
    VALIDATOR.validate({"command": "x", "preset": preset, "metrics": {"solve": {"take": "last"}}})
    assert "has no 'timer'; it has solve, setup, expect" in refusal(user, preset={"name": "ours", "without": "timer"})


def test_it_reads_where_each_variants_command_writes(user):
    (user.home / "in here").mkdir()
    user.script("hidden", "./solver > hidden.out")
    commands = ["./solver | cat", "./solver --log 'a b'", ["./solver", "--log", "n{{ threads }}"],
                "./solver 2>errors >>appended; echo done > other", "cd 'in here' && time ../solver &> \"log.$RANDOM\""]
    variants = [{"name": f"v{i}", "command": command} for i, command in enumerate(commands)]
    variants.append({"name": "own", "command": "./solver", "metrics": {"solve": {"take": "max"}}})
    user.complete({"preset": "solver", "repetitions": 2, "variants": variants})
    assert sorted(run["metrics"]["solve"] for run in user.runs()) == 2 * [2] + 10 * [3]
    told = {"command": "./hidden", "preset": {"name": "solver", "from": "hidden.out"}}
    assert measure(user, **told)[1]["solve"] == 3
    measure(user, status=1, environment={"END": "converged, then diverged"}, **told)
    assert "must be absent: converged, then diverged" in user.runs()[0]["error"]
    measure(user, status=1, command="./solver", preset=told["preset"] | {"from": "missing.out"})
    assert "missing.out" in user.runs()[0]["error"]


def test_it_follows_variables_and_pipes(user):
    user.script("noisy", "echo other > other.txt; ./solver")
    commands = ['./solver > "$OUT"', 'LOG=a.$OUT; ./noisy > /dev/null; ./solver > ${LOG}', "./solver | cat > b.txt",
                "./solver 2>&1 | tee c.txt > /dev/null", "./solver | tee -a d.txt | tail -1"]
    user.complete({"preset": "solver", "repetitions": 2, "environment": {"OUT": "z.txt"},
                   "variants": [{"name": f"v{i}", "command": command} for i, command in enumerate(commands)]})
    assert [run["metrics"]["solve"] for run in user.runs()] == 10 * [3]
    said = refusal(user, preset="solver", command='./solver > "$ELSEWHERE"')
    assert "only the shell knows" in said and "--set preset.from=" in said


def test_one_key_mends_where_it_reads(user):
    install_own(user, SOLVER.replace(", optional: true", ""))
    measure(user, status=1, preset={"name": "solver", "from": "z.tx"}, command="./solver > z.txt")
    offered = [shlex.split(line) for line in user.ctl("status").stdout.splitlines() if "campaignctl reread" in line]
    assert offered == [["campaignctl", "reread", "1", "--set", "preset.from=z.txt"]]
    user.ctl("reread", 1, "--set", "preset.from=z.txt")
    assert user.runs()[0]["outcome"] == "ok"


def test_steps_are_all_counted_or_refused(user):
    for command in ["./solver > a && ./solver > b", "./solver > a; ./solver", "./solver > a; ./solver > a",
                    "./solver --log a; ./solver --log a"]:
        said = refusal(user, preset="solver", command=command)
        assert "`| tee FILE`" in said and "preset.from" in said
    assert user.get("/v1/campaigns")["campaigns"] == []
    for command in ["./solver | tee a && ./solver | tee b", "./solver > a; ./solver >> a"]:
        assert measure(user, command=command)[1]["solve"] == 6
    two = "./solver > a && ./solver > b"
    assert measure(user, command=two, preset={"name": "solver", "from": "a"})[1]["solve"] == 3
    assert measure(user, command=two, metrics={"solve": {"take": "last"}})[1]["solve"] == 2
    assert measure(user, command="./solver > /dev/null; ./solver")[1]["solve"] == 3


def test_only_ones_own_optional_pattern_may_be_a_typo(user):
    def warns():
        return "never-matched" in [warning["code"] for warning in user.results()["warnings"]]

    install_own(user, SOLVER.replace("set up in", "seldom"))
    measure(user)
    assert not warns() and "seldom" not in user.ctl("reread", 1).stdout + user.ctl("reread", 1).stderr
    measure(user, metrics={"setup": r"set upp in (\S+)"})
    assert warns()


def test_its_environment_yields_to_the_files(user):
    install_own(user, SOLVER + "environment: {END: diverged}\n")
    measure(user, status=1)
    measure(user, environment={"END": "converged"})
    measure(user, unset=["END"])


@pytest.mark.parametrize("keys, starts", [
    ({}, [0]), ({"before_each": "echo unrelated"}, [0]), ({"before_each": "rm -f s.cpt"}, [0, 0, 0]),
    ({"before_each": "cp -p fixed.cpt s.cpt"}, [5, 5, 5]), ({"after_each": "rm *.cpt"}, [0, 0, 0]),
    ({"command": "cp fixed.cpt s.cpt; ./gmx mdrun -deffnm s -cpi"}, [5, 5, 5]),
    ({"command": "./gmx mdrun -deffnm s -cpi fixed.cpt"}, [5, 5, 5]), ({"checkpoint": ""}, [0, 1, 2]),
    ({"command": "./gmx mdrun -deffnm s -cpi s.cpt"}, [0]), ({"stage": {"link": ["gmx"]}}, [0, 0, 0])])
def test_no_run_continues_from_another(local, keys, starts):
    local.write("5\n", "fixed.cpt")
    local.script("gmx", 'step=$(cat "${5:-s.cpt}" || echo 0); echo $((step + 1)) > s.cpt\n'
                        'printf "Performance: 8.1\\n Time: 1 $step\\n" > s.log')
    local.submit({"command": "./gmx mdrun -deffnm s -cpi", "preset": "gromacs", "repetitions": 3} | keys, "--wait",
                 status=0 if len(starts) == 3 else 1)
    runs = sorted(local.runs(), key=lambda run: run["id"])
    assert [run["metrics"]["wall"] for run in runs if run["outcome"] == "ok"] == starts
    if len(starts) == 1:
        assert len(runs) == 2 and "would continue from the checkpoint s.cpt" in runs[1]["error"]
        assert (local.home / "s.cpt").read_text() == "1\n"


def test_its_checks_see_a_file_that_after_each_writes(user):
    late = {"command": "true", "after_each": "./solver --log late", "preset": {"name": "solver", "from": "late.txt"}}
    assert measure(user, **late)[1]["solve"] == 3
    measure(user, status=1, environment={"END": "converged, then diverged"}, **late)
    assert "must be absent" in user.runs()[0]["error"]


def test_a_stored_experiment_keeps_what_its_preset_said(user):
    measure(user, name="study", parameters={"threads": 1}, oversubscribe=True)
    install_own(user, SOLVER.replace("take: sum", "take: first"))
    user.ctl("extend", 1, "--set", "threads=2")
    user.ctl("wait", 1)
    user.ctl("submit", "study", "--wait")
    assert [run["metrics"]["solve"] for campaign in (1, 2) for run in user.runs(campaign)][:3] == [3, 3, 3]
    before = user.status()["revision"]
    user.ctl("submit", "study", "--wait", "--preset", "solver")
    assert (user.runs()[0]["metrics"]["solve"], user.status()["revision"]) == (1, before + 1)


def test_a_grown_campaign_keeps_its_reference_with_a_preset(user):
    measure(user, name="study", parameters={"threads": [2, 4]}, oversubscribe=True)
    user.ctl("extend", 1, "--set", "threads=1")
    definition = user.get("/v1/experiments/study")["revisions"][-1]["definition"]
    assert "threads=2" in definition["scaling"]["reference"] and "metrics" not in definition


def test_a_run_without_one_is_read_again_with_one(user):
    user.ctl("run", "--repetitions", 1, "--", "./solver")
    user.ctl("reread", 1, "--set", "preset=solver")
    assert (user.results()["primary"], user.runs()[0]["metrics"]["solve"]) == ("solve", 3)
    assert "preset" not in [warning["code"] for warning in user.results()["warnings"]]
    install_own(user, SOLVER.replace("take: sum", "take: first"))
    user.ctl("reread", 1, "--set", "metrics.setup.optional=false")
    assert user.runs()[0]["metrics"]["solve"] == 3
    user.ctl("reread", 1, "--set", "preset=solver")
    assert user.runs()[0]["metrics"]["solve"] == 1


def test_a_printed_preset_serves_as_a_file_and_ones_own_hides_the_installed(user):
    listed = {preset["name"]: preset for preset in user.get("/v1/presets")["presets"]}
    assert NAMES | {"solver"} <= listed.keys() and not any(preset["error"] for preset in listed.values())
    assert "Quantum ESPRESSO" in user.ctl("presets").stdout
    assert user.ctl("presets", "QE").stdout == listed["quantum-espresso"]["text"]
    user.write(user.ctl("presets", "ours").stdout.replace("take: sum", "take: max"), "mine.yaml")
    assert measure(user, preset="mine.yaml")[1]["solve"] == 2
    install_own(user, ("\ufeff" + SOLVER.replace("\n", "\r\n")).encode("utf-16-le"), "lammps")
    assert measure(user, preset="lammps")[1]["solve"] == 3
    assert user.request("GET", "/v1/presets/..%2Fconfig")[0] == 404


def test_an_unknown_name_lists_the_known(user):
    said = refusal(user, preset="lamps")
    assert "campaign.yaml:3" in said and "did you mean 'lammps'" in said and all(name in said for name in NAMES)
    assert "nowhere.yaml" in refusal(user, preset="nowhere.yaml")
    assert "not a plain file" in refusal(user, preset="/dev/null")
    assert user.get("/v1/campaigns")["campaigns"] == []


@pytest.mark.parametrize("old, new, line, cause", [
    ("take: sum", "take: all", 7, "take"),
    ("solved in (", "solved in ((", 7, "not a regular expression"),
    ("primary: solve", "primary: slove", 9, "not a metric"),
    ("primary: solve", "scaling: none", 9, "scaling is strong or weak"),
    ("primary: solve", "command: rm x", 9, "a preset cannot set command"),
    ("aliases", "alias", 2, "did you mean 'aliases'"),
    (r"(\S+)', from", r"\S+', from", 5, "needs a group"),
    ("  setup", "\tsetup", 8, "tabs"),
])
def test_a_fault_names_the_presets_file_and_line(user, old, new, line, cause):
    path = install_own(user, SOLVER.replace(old, new))
    said = refusal(user, preset="solver")
    assert f"{path}:{line}:" in said and cause in said
    assert user.plan({"command": "./solver", "preset": "lammps"})["primary"] == "loop"


SUGGESTED = {
    "lmp -in in.lj": "lammps", "mpirun -np 4 /opt/bin/lmp_mpi -in x": "lammps", "gmx_mpi -quiet mdrun": "gromacs",
    "srun -n 2 numactl -l pw.x -in si.in": "quantum-espresso", "apptainer exec f.sif simpleFoam": "openfoam",
    "./xhpl": "hpl", "hpcc": "hpl", "xhpcg": "hpcg", "./stream_c.exe": "stream", "osu_allreduce": "osu",
    "osu_mbw_mr": "osu-bandwidth", "ior -w": "ior", "bin/bt.C.x": "nas", "lu-mz.D.16": "nas", "kripke.exe": "kripke",
    "miniqmc_sync_move": "miniqmc", "./solver2": "solver",
    "gmx grompp": None, "./app --mode stream": None, "mpirun -np 2 ./app -o lmp_out": None}


def test_init_names_the_preset_without_a_daemon(home):
    absent = Daemon(home)
    install_own(absent)
    files = {line: yaml.safe_load(absent.ctl("init", "-", "--", *line.split()).stdout) for line in SUGGESTED}
    assert {line: file.get("preset") for line, file in files.items()} == SUGGESTED
    assert "LAMMPS" in absent.ctl("init", "--", "lmp").stderr


def test_run_suggests_one_until_something_is_read(user):
    assert "--preset solver" in user.ctl("run", "--repetitions", 1, "--", "./solver").stderr
    assert "--preset" not in user.ctl("run", "--repetitions", 1, "--preset", "solver", "--", "./solver").stderr
    assert user.results()["primary"] == "solve"
    assert [warning["code"] for warning in user.plan({"command": "cd . && X=1 ./solver"})["warnings"]] == ["preset"]
    assert user.plan({"command": "./solver", "primary": "time"})["warnings"] == []


def test_an_installation_has_them(prefix, home):
    installed = Daemon(home)
    installed.bin = prefix / "bin"
    assert NAMES <= {path.stem for path in (prefix / "share/campaignd/presets").iterdir()}
    assert "preset: gromacs" in installed.ctl("init", "-", "--", "gmx", "mdrun").stdout
