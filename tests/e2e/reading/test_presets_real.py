"""The presets on the real programs. Each expected value comes from the run's output by plain splitting."""

import shutil
import subprocess

import pytest

from harness import PATIENCE, ROOT

pytestmark = pytest.mark.application
EXAMPLES = ROOT / "docs" / "examples"


def prepare(daemon, example, *commands):
    """Copies an example into the user's directory."""
    shutil.copytree(EXAMPLES / example, daemon.home, dirs_exist_ok=True)
    for command in commands:
        subprocess.run(command.split(), cwd=daemon.home, env=daemon.env, check=True, capture_output=True,
                       timeout=PATIENCE)


def require(program):
    assert shutil.which(program), f"{program} is missing; tests/install-packages slow installs it"


def run_once(daemon, preset, command, status=0, **keys):
    daemon.submit({"command": command, "preset": preset, "repetitions": 1, "oversubscribe": True} | keys, "--wait",
                  status=status)
    return daemon.runs()[0]


def rows(text, start):
    """The words of each line that starts so."""
    return [line.split() for line in text.splitlines() if line.strip().startswith(start)]


def output_of(daemon, run):
    return daemon.ctl("logs", "last", run["id"], "--stdout").stdout


def submit_example(daemon):
    """Its campaign file, which has at most four lines, at 1 and 2 ranks. Returns the printed results."""
    assert len((daemon.home / "campaign.yaml").read_text().splitlines()) <= 4
    daemon.ctl("submit", "campaign.yaml", "--wait", "--set", "repetitions=1", "--set", "oversubscribe=true")
    assert sorted(run["configuration"] for run in daemon.runs()) == ["ranks=1", "ranks=2"]
    return daemon.ctl("results").stdout


def has_row(table, member):
    """With a figure for both scales."""
    return any(sum(word[0].isdigit() for word in row) >= 2 for row in rows(table, member))


@pytest.mark.parametrize("options, log", [("", None), ("-screen none", "log.lammps"), ("-sc none -l a.log", "a.log")])
def test_lammps_adds_up_its_runs(local, options, log):
    melt = (EXAMPLES / "lammps" / "in.lj").read_text().replace("0 14", "0 4")
    local.write(melt + "minimize 0 0 5 5\ntimer full\nrun 10\n", "in.lj")
    run = run_once(local, "lammps", f"lmp -in in.lj {options}", parameters={"ranks": 2})
    text = (local.home / log).read_text() if log else output_of(local, run)
    assert len(rows(text, "Loop time")) == 3
    assert run["metrics"]["loop"] == pytest.approx(sum(float(row[3]) for row in rows(text, "Loop time")))
    assert run["metrics"]["timer.Pair"] == pytest.approx(sum(float(row[4]) for row in rows(text, "Pair ")))
    timers = [value for name, value in run["metrics"].items() if name.startswith("timer.")]
    assert sum(timers) == pytest.approx(run["metrics"]["loop"], rel=0.01)


def test_gromacs_gives_its_timers_as_a_table(local):
    prepare(local, "gromacs", "./prepare 10")
    table = submit_example(local)
    assert "ns/day" in table and all(has_row(table, member) for member in ("Force", "PME mesh", "Neighbor search"))
    # The first run's log has become a backup.
    for run, log in zip(sorted(local.runs(), key=lambda run: run["id"]), ["#water.log.1#", "water.log"]):
        text = (local.home / log).read_text()
        assert run["metrics"]["performance"] == float(rows(text, "Performance:")[0][1])
        assert run["metrics"]["timer.Force"] == float(rows(text, "Force  ")[0][4])

    run = run_once(local, "gromacs", "gmx_mpi mdrun -s water.tpr -npme 1", parameters={"ranks": 2})
    text, values = (local.home / "md.log").read_text(), run["metrics"]
    assert values["timer.PME mesh"] == float(rows(text, "PME mesh *")[0][6])
    assert values["pme.spread"] == float(rows(text, "PME spread")[0][5]) and "timer.PME spread" not in values
    assert values["wall"] == float(rows(text, "Time:")[-1][2])

    local.ctl("run", "--repetitions", 1, "--", "gmx", "mdrun", "-nt", 1, "-s", "water.tpr")
    local.ctl("reread", "last", "--set", "preset=gromacs", "--set", "preset.from=stderr")
    assert local.runs()[0]["metrics"]["performance"] == float(
        rows((local.home / "md.log").read_text(), "Performance:")[0][1])


def test_lammps_in_partitions(local):
    local.write((EXAMPLES / "lammps" / "in.lj").read_text().replace("0 14", "0 4"), "in.lj")
    run = run_once(local, "lammps", "lmp -in in.lj -partition 2x1", parameters={"ranks": 2})
    assert run["metrics"]["loop"] == float(rows((local.home / "screen.0").read_text(), "Loop time")[0][3])


def test_gromacs_must_use_its_ranks_and_start_afresh(local):
    prepare(local, "gromacs", "./prepare 2")
    for folder in "ab":
        (local.home / folder).mkdir()
        shutil.copy(local.home / "water.tpr", local.home / folder)
    two = {"parameters": {"ranks": 2}}
    # The two copies would race to rename backups and checkpoints.
    run = run_once(local, "gmx", "gmx mdrun -ntmpi 1 -deffnm water -nobackup -noconfout", status=1, **two)
    assert "used 1 of the 2 ranks" in run["error"] and "gmx_mpi" in run["error"] and len(local.runs()) == 1
    run_once(local, "gmx", "gmx_mpi mdrun -deffnm water -multidir a b", **two)
    run_once(local, "gmx", "gmx mdrun -ntmpi 1 -deffnm water")
    run = run_once(local, "gmx", "gmx mdrun -ntmpi 1 -deffnm water -cpi", status=1)
    assert "checkpoint water.cpt" in run["error"]

    for number in range(1, 100):
        local.write("mine", f"#md.log.{number}#")
    local.write("mine", "md.log")
    run_once(local, "gmx", "gmx mdrun -ntmpi 1 -s water.tpr -cpi water.cpt -noappend -nsteps 2")
    run_once(local, "gmx", "gmx mdrun -ntmpi 2 -s water.tpr", launcher="none", **two)
    assert (local.home / "#md.log.100#").read_text() == "mine"


def test_hpl_and_stream_within_hpc_challenge(local):
    settings = (EXAMPLES / "hpcc" / "hpccinf.txt").read_text().replace("1            how many matrix", "2 matrix")
    local.write(settings.replace("800 ", "150 200 "), "hpccinf.txt")
    report = local.home / "hpccoutf.txt"
    run = run_once(local, "hpl", "hpcc", parameters={"ranks": 2})
    rates = [float(row[6]) for row in rows(report.read_text(), "WR")]
    assert len(rates) == 2 and run["metrics"]["rate"] == max(rates)

    run = run_once(local, "stream", "hpcc", parameters={"ranks": 2})
    assert run["metrics"]["triad"] == 2 * float(rows(report.read_text(), "StarSTREAM_Triad")[-1][0].split("=")[1])

    local.write(settings.replace("800 ", "150 200 ").replace("16.0 ", "1e-9 "), "hpccinf.txt")
    assert "FAILED" in run_once(local, "hpl", "hpcc", status=1, parameters={"ranks": 2})["error"]


@pytest.mark.slow
def test_quantum_espresso_gives_its_timers_as_a_table(local):
    require("pw.x")
    prepare(local, "quantum-espresso")
    small = (local.home / "si.in").read_text().replace("ecutwfc = 60", "ecutwfc = 15").replace("7 7 7", "3 3 3")
    local.write(small, "si.in")
    table = submit_example(local)
    assert all(has_row(table, member) for member in ("electrons", "c_bands", "h_psi"))
    for run in local.runs():
        text = output_of(local, run)
        assert run["metrics"]["wall"] == float(rows(text, "PWSCF  ")[0][4].rstrip("s"))
        assert {name: value for name, value in run["metrics"].items() if name.startswith("timer.")} == {
            f"timer.{row[0]}": float(row[4].rstrip("s")) for row in rows(text, "") if row[-1:] == ["calls)"]}

    local.write(small.replace("&electrons", "&electrons electron_maxstep = 2"), "si.in")
    run = run_once(local, "qe", "pw.x -in si.in > si.out", status=1, expect={"status": [0, 2]})
    assert "convergence NOT achieved" in run["error"]


CAVITY = {
    "system/controlDict": "startFrom startTime; startTime 0; stopAt endTime; endTime 0.05; deltaT 0.01;"
                          "writeControl timeStep; writeInterval 1000;",
    "system/blockMeshDict": "vertices ((0 0 0) (1 0 0) (1 1 0) (0 1 0) (0 0 1) (1 0 1) (1 1 1) (0 1 1));"
                            "blocks (hex (0 1 2 3 4 5 6 7) (8 8 8) simpleGrading (1 1 1));"
                            "boundary (lid {type wall; faces ((4 5 6 7));}); defaultPatch {name walls; type wall;}",
    "system/decomposeParDict": "numberOfSubdomains 2; method simple; simpleCoeffs {n (2 1 1); delta 0.001;}",
    "system/fvSchemes": "ddtSchemes {default Euler;} gradSchemes {default Gauss linear;}"
                        "divSchemes {default Gauss linear;} laplacianSchemes {default Gauss linear orthogonal;}"
                        "interpolationSchemes {default linear;} snGradSchemes {default orthogonal;}",
    "system/fvSolution": 'solvers {"p.*" {solver PCG; preconditioner DIC; tolerance 1e-6;}'
                         "U {solver smoothSolver; smoother GaussSeidel; tolerance 1e-6;}}"
                         "PISO {nCorrectors 1; pRefCell 0; pRefValue 0;}",
    "constant/transportProperties": "nu 0.05;",
    "0/U": "dimensions [0 1 -1 0 0 0 0]; internalField uniform (0 0 0);"
           "boundaryField {lid {type fixedValue; value uniform (1 0 0);} walls {type noSlip;}}",
    "0/p": 'dimensions [0 2 -2 0 0 0 0]; internalField uniform 0; boundaryField {".*" {type zeroGradient;}}',
}


@pytest.mark.slow
def test_openfoam_is_timed_more_finely_than_by_its_clock(local):
    require("icoFoam")
    for path, text in CAVITY.items():
        kind = {"0/U": "volVectorField", "0/p": "volScalarField"}.get(path, "dictionary")
        folder, name = path.split("/")
        (local.home / folder).mkdir(exist_ok=True)
        local.write(f"FoamFile {{version 2.0; format ascii; class {kind}; object {name};}}\n{text}\n", path)
    keys = {"environment": {"WM_PROJECT_DIR": "/usr/share/openfoam"}, "before_each": "blockMesh && decomposePar -force"}
    for command, ranks in [("icoFoam > log.icoFoam", 1), ("icoFoam -parallel", 2)]:
        run = run_once(local, "openfoam", command, parameters={"ranks": ranks}, **keys)
        text = output_of(local, run) if ranks == 2 else (local.home / "log.icoFoam").read_text()
        last = rows(text, "ExecutionTime")[-1]
        assert (run["metrics"]["execution_cpu"], run["metrics"]["clock"]) == (float(last[2]), float(last[6]))
        assert run["metrics"]["iterations.p"] == sum(int(row[-1]) for row in rows(text, "DICPCG:"))
        assert local.results()["primary"] == "wall"
        assert run["metrics"]["wall"] == pytest.approx(run["metrics"]["time"] - run["metrics"].get("launch_time", 0))
    assert "add -parallel" in run_once(local, "foam", "icoFoam", status=1, parameters={"ranks": 2}, **keys)["error"]
