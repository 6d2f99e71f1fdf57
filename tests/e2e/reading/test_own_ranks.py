"""A program's own count of its ranks is held against those that were started."""

import json

import pytest

from test_presets_outputs import FOAM, GROMACS, HPCG, HPL, IOR, KRIPKE, LAMMPS_END, MINIQMC, NAS, STREAM, espresso

COUNTED = {"command": "./app", "metrics": {"t": {"pattern": r"took (\d+)", "take": "last"}}, "oversubscribe": True,
           "expect": {"ranks": r"on (\d+) ranks"}, "repetitions": 2}


def outcomes(daemon):
    return sorted((run["configuration"], run["outcome"]) for run in daemon.runs())


def test_copies_fail_once_and_reread_agrees(local):
    local.script("app", "echo on 1 ranks; echo took 3")
    local.submit(COUNTED | {"parameters": {"ranks": [1, 2]}}, "--wait", status=1)
    expected = [("ranks=1", "ok"), ("ranks=1", "ok"), ("ranks=2", "failed")]
    assert outcomes(local) == expected
    error = next(run["error"] for run in local.runs() if run["outcome"] == "failed")
    assert "used 1 of the 2 ranks ('on 1 ranks')" in error and error in " ".join(local.ctl("status").stdout.split())
    state = local.status()["state"]
    local.ctl("reread", 1, "--set", "metrics.t.take=first")
    assert (outcomes(local), local.status()["state"]) == (expected, state)
    local.ctl("reread", 1, "--set", "expect.ranks=")
    assert outcomes(local)[-1] == ("ranks=2", "ok")
    local.ctl("reread", 1, "--set", r"expect.ranks=on (\d+) r")
    assert outcomes(local) == expected


def test_right_runs_pass_and_a_commands_own_launcher_is_no_excuse(local):
    local.script("app", 'echo on "${1:-$OMPI_COMM_WORLD_SIZE}" ranks; echo took 3')
    mpirun = "mpirun --oversubscribe -np"
    two, own = {"parameters": {"ranks": 2}}, {"launcher": "none"}
    variants = {"plain": two, "silent": two | {"command": "echo took 3"},
                "serial-step": two | {"command": "./app 1; ./app"},
                "threads": two | {"command": "./app 1", "launcher": "none"},
                "own": own | {"command": f"{mpirun} 2 ./app"},
                "own-two": own | {"command": f"{mpirun} 3 true; {mpirun} 2 ./app"},
                "copies": own | {"command": f"{mpirun} 2 ./app 1"}}
    local.submit(COUNTED | {"repetitions": 1, "variants": [{"name": name} | keys for name, keys in variants.items()]},
                 "--wait", status=1)
    before = outcomes(local)
    assert len(before) == len(variants) and [name for name, outcome in before if outcome != "ok"] == ["copies"]
    local.ctl("reread", 1)
    assert outcomes(local) == before


def lammps(procs, tasks):
    return (f"Loop time of 2.5 on {procs} procs for 9 steps with 9 atoms\n\nPerformance: 9 tau/day\n"
            f"99.0% CPU use with {tasks} MPI tasks x {procs // tasks} OpenMP threads\n" + LAMMPS_END)


def nas(lines):
    return NAS.replace(" Mop/s total", lines + " Mop/s total")


# The preset, its output, and the fewest ranks at which that falls short.
SAMPLES = [
    ("lammps", lammps(4, 4), 5), ("lammps", lammps(4, 1), 2),
    ("lammps", "Loop time of 2.5 on 2 procs for 9 steps\n" + LAMMPS_END, 3),
    ("lammps", "Processor partition = 0\n" + lammps(1, 1), None),
    ("gromacs", "Using 4 MPI processes\n" + GROMACS, 5), ("gromacs", "Using 4 MPI threads\n" + GROMACS, 2),
    ("gromacs", "This is simulation 0 out of 2 running\nUsing 1 MPI process\n" + GROMACS, None),
    ("qe", espresso("1.00s", "     Parallel version (MPI), running on     2 processors"), 3),
    ("qe", espresso("1.00s", "     Parallel version (MPI & OpenMP), running on       8 processor cores\n"
                             "     Number of MPI processes:                 2"), 3),
    ("qe", espresso("1.00s", "     Serial version"), 2),
    ("openfoam", "nProcs : 1\nnProcs : 3\n" + FOAM, 4), ("hpl", HPL, 5),
    ("hpcg", "Machine Summary::Distributed Processes=2\n" + HPCG, 3), ("ior", "tasks               : 2\n" + IOR, 3),
    ("kripke", "    Total MPI tasks:       2\n" + KRIPKE, 3), ("miniqmc", "MPI processes = 2\n" + MINIQMC, 3),
    ("nas", nas(" Total processes =   5\n Active processes=   4\n"), 5), ("nas", nas(" Total processes =  4\n"), 5),
    ("nas", nas(" Total threads   =   4\n"), 2), ("nas", NAS, 2),
    ("stream", STREAM, 2), ("stream", "Data is distributed across 2 MPI ranks\n" + STREAM, 3),
]


def test_each_preset_finds_its_codes_count(local):
    def fails(preset, ranks):
        keys = {"preset": preset, "parameters": {"ranks": ranks}, "oversubscribe": True}
        file = local.write({"command": "./app"} | keys)
        reading = json.loads(local.ctl("submit", file, "--dry-run", "--sample", "output", "--json").stdout)["sample"][0]
        assert reading["fails"] == any(entry["fails"] and entry["ranks"] for entry in reading["expect"]), reading
        return reading["fails"]

    local.script("app", "true")
    for preset, output, short in SAMPLES:
        local.write(output, "output")
        assert not fails(preset, short - 1 if short else 4), output
        assert not short or fails(preset, short), output
    assert not fails("stream", [8, 2])


@pytest.mark.parametrize("check, cause", [(r"on (\w+) ranks", "no whole number in: on some ranks"),
                                          ({"count": "some", "advice": "add --mpi"}, "; add --mpi")])
def test_the_error_says_what_to_mend(local, check, cause):
    local.script("app", "echo on some ranks; echo took 3")
    local.submit(COUNTED | {"parameters": {"ranks": 2}, "expect": {"ranks": check}}, "--wait", status=1)
    assert cause in local.runs()[0]["error"]


def test_copies_get_no_advice_on_their_matches(local):
    local.script("app", "echo on 1 ranks; echo took 3")
    local.submit(COUNTED | {"parameters": {"ranks": 2}, "metrics": {"t": r"took (\d+)"}}, "--wait", status=1)
    assert not {"several-matches", "one-rank-worlds"} & {warning["code"] for warning in local.results()["warnings"]}
