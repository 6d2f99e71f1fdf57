"""Each preset, on output in the layouts that its code prints. The figures are made up."""

import pytest

LAMMPS = """Loop time of 2.5 on 4 procs for 100 steps with 9 atoms

Section |  min time  |  avg time  |  max time  |%varavg| %total
---------------------------------------------------------------
Pair    | 1.5        | 2          | 2.25       |   1.0 | 80.00
Other   |            | 0.5        |            |       | 20.00

Section |  min time  |  avg time  |  max time  |%varavg| %total
---------------------------------------------------------------
Pair    | 1          | 1.75       | 2          |   1.0 | 90.00
Reduce  | 0.1        | 0.125      | 0.2        |   1.0 | 10.00

"""
LAMMPS_END = "Total wall time: 0:00:05\n"
LAMMPS_OLD = "Loop time of 3 on 1 procs for 9 steps\n\nPair  time (%) = 2.25 (75)\nOutpt time (%) = 0.75 (25)\n"

GROMACS = """ Computing:                               M-Number         M-Flops  % Flops
--------------------------------------------------------------------------------
 Virial                                   0.125000           2.250   100.0
--------------------------------------------------------------------------------
 Total                                                       2.250   100.0
--------------------------------------------------------------------------------
 Activity:              Num   Num      Call    Wall time         Giga-Cycles
--------------------------------------------------------------------------------
 Force                     3    2        501      70.000       1260.000  65.6
 PME mesh *                1    2        501      60.000        360.000  18.8
 PME wait for PP *                                20.000        120.000   6.2
 Wait + Recv. PME F        3    2        501       9.000        162.000   8.4
 Rest                                              1.000         18.000   0.9
--------------------------------------------------------------------------------
 Total                                            80.000       1920.000 100.0
--------------------------------------------------------------------------------
 Breakdown of PME mesh activities
--------------------------------------------------------------------------------
 PME 3D-FFT                1    2       1002      45.000        270.000  14.1
--------------------------------------------------------------------------------

       Time:      640.000       80.000      800.0
                         1:20
Performance:        1.082       22.178
Finished mdrun on rank 0
"""
GROMACS_VALUES = {"performance": 1.082, "wall": 80, "timer.Force": 70, "timer.PME mesh": 60, "timer.Rest": 1,
                  "timer.PME wait for PP": 20, "timer.Wait + Recv. PME F": 9, "pme.3D-FFT": 45}


def espresso(wall, progress=""):
    return f"""{progress}
     electrons    :     60.00s CPU     62.50s WALL (       1 calls)
     h_psi:calbec :      1.00s CPU      1.25s WALL (      30 calls)

     Called by h_psi:
     h_psi:calbec :      1.00s CPU      1.25s WALL (      30 calls)

     PWSCF        :   1m 1.00s CPU {wall:>10} WALL


   This run was terminated on:  12: 0: 0   1Jan2026

   JOB DONE.
"""


ESPRESSO_TIMERS = {"timer.electrons": 62.5, "timer.h_psi:calbec": 1.25}
ESPRESSO_SO_FAR = """     electrons    :      6.00s CPU      7.00s WALL (       1 calls)
     PHONON       :      8.00s CPU      9.00s WALL
"""

FOAM = """GAMG:  Solving for p, Initial residual = 1, Final residual = 1e-07, No Iterations 12
ExecutionTime = 0.5 s  ClockTime = 2 s
GAMG:  Solving for p, Initial residual = 0.1, Final residual = 1e-07, No Iterations 8
ExecutionTime = 41.25 s  ClockTime = 65 s

End
"""
FOAM_VALUES = {"clock": 65, "execution_cpu": 41.25, "iterations.p": 20}

HPL = """WR11C2R4       20000   192     2     2              50.00             1.0668e+02
Max aggregated wall time rfact . . . :               2.50
+ Max aggregated wall time pfact . . :               1.25
||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   2.50000000e-03 ...... PASSED
WR11C2R4       10000   192     2     2               8.00             8.3352e+01
||Ax-b||_oo/(eps*(||A||_oo*||x||_oo+||b||_oo)*N)=   3.50000000e-03 ...... PASSED
              0 tests skipped because of illegal input values.
"""

HPCG = """Benchmark Time Summary::SpMV=9.5
Benchmark Time Summary::Total=60.5
Floating Point Operations Summary::Raw SpMV=1.9e+10
GFLOP/s Summary::Raw SpMV=2
Final Summary::HPCG result is VALID with a GFLOP/s rating of=1.75
Final Summary::HPCG 2.4 rating for historical reasons is=1.8
"""
HPCG_OLD = """Benchmark Time Summary:
  SpMV: 9.5
GFLOP/s Summary:
  Raw SpMV: 2
__________ Final Summary __________:
  HPCG result is VALID with a GFLOP/s rating of: 1.75
"""

STREAM = """Function    Best Rate MB/s  Avg time     Min time     Max time
Copy:           16000.0     0.011000     0.010000     0.012000
Triad:          12000.0     0.021000     0.020000     0.022000
Solution Validates: avg error less than 1.000000e-13 on all three arrays
"""

OSU = """# Datatype: MPI_CHAR.
# Size      {}
1                       0.25
1024                    9.50
"""
LATENCIES = {"small_latency": 0.25, "latency.1": 0.25, "latency.1024": 9.5}
BANDWIDTHS = {"peak_bandwidth": 9.5, "bandwidth.1": 0.25, "bandwidth.1024": 9.5}

IOR = """write     100.00     400.00     0.002500    1024.00    256.00     0.250000   1.50       0.125000   2.00       0
read      800.00     3200       0.000300    1024.00    256.00     0.062500   0.125000   0.031250   0.250000   0
Summary of all tests:
Operation   Max(MiB)   Min(MiB)  Mean(MiB)     StdDev
write 100.00 100.00 100.00 0.00 400.00 400.00 400.00 0.00 2.00000 NA NA 0 2 2 1 0 0 1 0 0 1 1048576 262144 2.0 POSIX 0
read 800.00 800.00 800.00 0.00 3200.00 3200.00 3200.00 0.00 0.25000 NA NA 0 2 2 1 0 0 1 0 0 1 1048576 262144 2.0 POSIX 0
Finished            : Thu Jan  1 12:00:00 2026
"""
IOR_READ = {"operation.read": 800, "timer.read.open": 0.0625, "timer.read.transfer": 0.125, "timer.read.close": 0.03125}
IOR_WRITE = {"operation.write": 100, "timer.write.open": 0.25, "timer.write.transfer": 1.5, "timer.write.close": 0.125}

NAS = """ Time in seconds =                    12.50
 Mop/s total     =                  4000.00
 Mop/s/process   =                  1000.00
 Verification    =               SUCCESSFUL
"""
NAS_VALUES = {"benchmark": 12.5, "rate": 4000}

KRIPKE = """  iter 0: particle count=1.000000e+09, change=1.000000e+00
  Timer                    Count       Seconds
  ----------------  ------------  ------------
  Generate                     1       3.00000
  Solve                        1       4.50000
  SweepSolver                 10       2.25000

TIMER_DATA:4.500000,2.250000
  Throughput:         2.500000e+07 [unknowns/(second/iteration)]
END
"""

MINIQMC = """Stack timer profile in seconds
Timer                Inclusive_time  Exclusive_time  Calls       Time_per_call
Setup                   0.2500     0.2500              1       0.250000000
Total                   8.0000     0.5000              1       8.000000000
  New Gradient          5.0000     3.0000            100       0.050000000
    Determinant         2.0000     2.0000            100       0.020000000
  Determinant           2.5000     2.5000             50       0.050000000

Total throughput ( N_walkers * N_elec^3 / Total time ) = 7.07789e+06
Diffusion throughput ( N_walkers * N_elec^3 / Diffusion time ) = 1.1e+07
"""

# The preset, the command, where it writes, what it writes, and the values, the primary's first.
GOOD = [
    ("lammps", "lmp", "", 2 * LAMMPS + LAMMPS_END, {"loop": 5, "timer.Pair": 4, "timer.Other": 1}),
    ("lammps", "lmp_serial", "", LAMMPS_OLD, {"loop": 3, "timer.Pair": 2.25, "timer.Outpt": 0.75}),
    *(("lammps", f"lmp -p 2x1 {options}", file, LAMMPS_OLD, {"loop": 3, "timer.Pair": 2.25, "timer.Outpt": 0.75})
      for options, file in [("-log a", "screen.0"), ("-sc s", "s.0"), ("-sc s -ps p", "p.0"), ("-sc none -l a", "a.0"),
                            ("-pscreen none -plog b", "b.0"), ("-screen none", "log.lammps.0")]),
    ("gromacs", "gmx_mpi mdrun -deffnm prod -g bench", "bench.log", GROMACS, GROMACS_VALUES),
    ("gromacs", "gmx mdrun -cpi -noappend", "md.part0002.log", GROMACS, GROMACS_VALUES),
    ("gromacs", "job.sh", "npt.log", GROMACS, GROMACS_VALUES),
    ("qe", "pw.x", "", espresso("1m15.00s"), {"wall": 75} | ESPRESSO_TIMERS),
    ("qe", "pw.x", "", espresso("1h32m"), {"wall": 5520} | ESPRESSO_TIMERS),
    ("espresso", "ph.x", "", espresso("2m 3.50s", ESPRESSO_SO_FAR), {"wall": 123.5} | ESPRESSO_TIMERS),
    ("qe", "both.sh", "", espresso("1h 2m") + espresso("5.00s"),
     {"wall": 3725, "timer.electrons": 125, "timer.h_psi:calbec": 2.5}),
    ("openfoam", "simpleFoam -parallel", "", FOAM, FOAM_VALUES),
    ("openfoam", "foamRun", "", FOAM.replace("41.25 s", "00:00:41.25").replace("65 s", "00:01:05"), FOAM_VALUES),
    ("hpl", "xhpl", "", HPL, {"rate": 106.68, "solve": 58, "problem.WR11C2R4 20000 192": 106.68,
                              "problem.WR11C2R4 10000 192": 83.352, "timer.rfact": 2.5, "timer.pfact": 1.25}),
    ("hpcg", "xhpcg", "HPCG-Benchmark_3.1_$$.txt", HPCG, {"rate": 1.75, "timer.SpMV": 9.5, "kernel.SpMV": 2}),
    ("hpcg", "xhpcg", "HPCG-Benchmark-3.0_$$.yaml", HPCG_OLD, {"rate": 1.75, "timer.SpMV": 9.5}),
    ("stream", "stream", "", STREAM,
     {"triad": 12000, "rate.Copy": 16000, "rate.Triad": 12000, "triad_time": 0.02}),
    ("osu", "osu_latency", "", OSU.format("Latency (us)"), LATENCIES),
    ("osu", "osu_allreduce", "", OSU.format("Avg Latency(us)"), LATENCIES),
    ("osu", "osu_barrier", "", "# Avg Latency(us)\n             1.50\n", {"small_latency": 1.5}),
    ("osu", "osu_bw", "", OSU.format("Bandwidth (MB/s)"), BANDWIDTHS),
    ("osu-bandwidth", "pairs.sh", "", OSU.format("MB/s        Messages/s"), BANDWIDTHS),
    ("ior", "ior", "", IOR, {"bandwidth": 100, "operation.read": 800} | IOR_WRITE),
    ("ior", "ior -r", "", "".join(line for line in IOR.splitlines(True) if not line.startswith("write")),
     {"bandwidth": 800} | IOR_READ),
    ("nas", "cg.B.4", "", NAS + " timer  2(conjg   ) :      9.0000     11.0000     10.0000\n",
     NAS_VALUES | {"timer.conjg": 10}),
    ("npb", "bt.C.x", "", NAS + "  xsolve  :    2.500  ( 20.00%)\n    --> sub-rhs:    1.000  (  8.00%)\n",
     NAS_VALUES | {"timer.xsolve": 2.5}),
    ("nas", "ft.C.x", "", NAS + " timer  3(      fft       ) :   5.0000 ( 40.00%)\n", NAS_VALUES | {"timer.fft": 5}),
    ("nas", "is.C.x", "", NAS + " Initialization :    1.000 (20.00%)\n Benchmarking   :    4.000 (80.00%)\n",
     NAS_VALUES | {"timer.Benchmarking": 4}),
    ("kripke", "kripke.exe", "", KRIPKE,
     {"solve": 4.5, "generate": 3, "timer.Solve": 4.5, "timer.SweepSolver": 2.25, "throughput": 2.5e7}),
    ("miniqmc", "miniqmc", "", MINIQMC,
     {"throughput": 7.07789e6, "total": 8, "setup": 0.25, "timer.Total": 0.5,
      "timer.New Gradient": 3, "timer.Determinant": 4.5}),
]

# These exit with 0 too. The last part is from the reason why the run fails.
BAD = [
    ("lammps", "lmp", "", LAMMPS, "Total wall time"),
    ("lammps", "lmp", "", "Wall time limit reached\n" + LAMMPS + LAMMPS_END, "limit reached"),
    ("gromacs", "gmx mdrun", "md.log", "Received the TERM signal, stopping\n" + GROMACS, "TERM signal"),
    ("qe", "pw.x", "", espresso("9.00s", "     convergence NOT achieved after 100 iterations"), "NOT achieved"),
    ("qe", "pw.x", "", espresso("9.00s", "     The maximum number of steps has been reached."), "number of steps"),
    ("openfoam", "icoFoam", "", FOAM.replace("= 0.1,", "= -nan,"), "nan"),
    ("openfoam", "icoFoam", "", FOAM.replace("End", ""), "End"),
    ("hpl", "xhpl", "", HPL.replace("PASSED", "FAILED", 1), "FAILED"),
    ("hpl", "xhpl", "", HPL.replace(" 0 tests", " 1 tests"), "1 tests skipped"),
    ("hpcg", "xhpcg", "HPCG-Benchmark_3.1_$$.txt", "Final Summary::HPCG result is=INVALID.\n", "INVALID"),
    ("stream", "stream", "", STREAM.replace("Solution Validates", "Failed Validation"), "Failed Validation"),
    ("stream", "stream", "", STREAM.replace("Best Rate MB/s", "Rate (GB/s)"), "MB/s"),
    ("osu", "pairs.sh", "", OSU.format("Bandwidth (MB/s)"), "small_latency"),
    ("osu-bandwidth", "pairs.sh", "", OSU.format("Latency (us)"), "MB/s"),
    ("osu", "osu_latency", "", OSU.format("Latency (us)").replace("9.50", "9.50      Fail"), "Fail"),
    ("ior", "ior", "", "WARNING: Incorrect data on read (4 errors found).\n" + IOR, "Incorrect data"),
    ("nas", "cg.B.x", "", NAS.replace("  SUCC", "UNSUCC"), "UNSUCCESSFUL"),
    ("kripke", "kripke", "", KRIPKE.replace("END", ""), "END"),
]


def run_once(daemon, preset, command, file, output, status=0):
    daemon.write(output, "output")
    daemon.script(command.split()[0], f"cat output > {file}" if file else "cat output")
    daemon.submit({"command": "./" + command, "preset": preset, "repetitions": 1}, "--wait", status=status)
    return daemon.runs()[0]


@pytest.mark.parametrize("preset, command, file, output, values", GOOD, ids=[case[1] for case in GOOD])
def test_it_gives_exactly_these_values(local, preset, command, file, output, values):
    run = run_once(local, preset, command, file, output)
    if preset == "openfoam":
        values = {"wall": run["metrics"]["time"]} | values
    built_in = ("time", "cpu_time", "max_rss")
    assert {name: value for name, value in run["metrics"].items() if name not in built_in} == pytest.approx(values)
    assert local.results()["primary"] == next(iter(values))
    assert "never-matched" not in [warning["code"] for warning in local.results()["warnings"]]


@pytest.mark.parametrize("preset, command, file, output, reason", BAD, ids=[case[4] for case in BAD])
def test_a_run_that_went_wrong_does_not_count(local, preset, command, file, output, reason):
    run = run_once(local, preset, command, file, output, status=1)
    assert run["outcome"] != "ok" and reason in run["error"]
