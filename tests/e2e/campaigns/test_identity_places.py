"""Runs on another host or cluster, or with another job's program, never share a figure."""

import os
import shutil
import subprocess

import pytest

from changing import VALUE, error_of, medians, values
from harness import BIN, wait_until


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a process another host name")
def test_a_local_campaign_does_not_go_on_on_another_host(local):
    local.complete(VALUE | {"command": "echo t $(hostname | wc -c)", "repetitions": 2})
    local.stop()
    rename = 'hostname another-login-node && exec "$@"'
    local.process = subprocess.Popen(["unshare", "--uts", "sh", "-c", rename, "sh", BIN / "campaignd", "--state-dir",
                                      local.state], env=local.env, stderr=subprocess.DEVNULL)
    wait_until(local.answers)
    local.ctl("extend", 1, "--by", 1, "--wait", status=1)
    assert f"on the host {os.uname().nodename}, but this is another-login-node" in error_of(local)
    assert len(local.runs()) == 2
    local.ctl("retry", 1, "--accept-changes", "--wait")
    assert values(local) == [len("another-login-node\n")] * 3


def test_a_campaign_does_not_go_on_on_another_cluster_of_the_same_name(slurm, own_sandbox):
    slurm.complete(VALUE | {"command": "echo t $SLURM_CPUS_ON_NODE", "repetitions": 2})
    slurm.stop()
    slurm.env["SLURM_CONF"] = str(own_sandbox(nodes=1).conf)
    slurm.start()
    slurm.ctl("extend", 1, "--by", 1, "--wait", status=1)
    assert "was measured on the cluster sandbox at" in error_of(slurm) and len(slurm.runs()) == 2


def test_of_two_jobs_that_make_different_programs_only_one_counts(slurm):
    """Both are planned before either has run, so only the daemon can tell."""
    setup = """touch ready$SLURM_NNODES; until test -e ready1 -a -e ready2; do sleep 0.02; done
        [ $SLURM_NNODES = 1 ] || until test -e ran; do sleep 0.02; done
        printf '#!/bin/sh\\necho t %s\\n' $SLURM_NNODES > new; chmod +x new; mv new app"""
    slurm.submit(VALUE | {"command": "./app", "launcher": "none", "setup": setup, "parameters": {"nodes": [1, 2]},
                          "repetitions": 1})
    wait_until(slurm.runs)
    (slurm.home / "ran").touch()
    slurm.ctl("wait", 1, status=1)
    assert values(slurm) == [1] and f"another {slurm.home}/app" in slurm.status()["configurations"][1]["error"]
    slurm.ctl("retry", 1, "--wait")
    assert values(slurm) == [1, 1]


ARGON = """[ defaults ]
1 2
[ atomtypes ]
AR 39.948 0 A 0.34 0.99
[ moleculetype ]
AR 1
[ atoms ]
1 AR 1 AR AR 1 0
[ system ]
argon
[ molecules ]
AR 512
"""


@pytest.mark.application
def test_gromacs_runs_against_its_baseline(local):
    atoms = [f"{i + 1:5}AR   {'AR':>5}{i + 1:5}" + "".join(f"{i // 8**axis % 8 * 0.38:8.3f}" for axis in range(3))
             for i in range(512)]
    local.write("\n".join(["argon", "512", *atoms, "3.04 3.04 3.04", ""]), "conf.gro")
    local.write(ARGON, "topol.top")
    local.write("nsteps = 200\ndt = 0.002\n", "grompp.mdp")
    subprocess.run([shutil.which("gmx"), "grompp"], cwd=local.home, env=local.env, check=True, capture_output=True)
    local.write("", "md.log")
    definition = {"command": "gmx -nobackup mdrun -nt 1 -s topol.tpr -g md.log", "repetitions": 7, "primary": "t",
                  "goal": {"kind": "compare", "threshold": "90%"},
                  "metrics": {"t": {"pattern": r"Performance: +(\S+)", "from": "md.log", "better": "higher"}}}
    local.complete(definition, "--set", "goal=")
    results = local.complete(definition, "--against", 1)
    assert medians(results).keys() == {"default", "baseline"} and {run["outcome"] for run in local.runs()} == {"ok"}
    assert len({run["identity"] for campaign in (1, 2) for run in local.runs(campaign)}) == 1
    identity = local.get("/v1/campaigns/2/runs/1/identity")
    files = {os.path.basename(file["path"]): file["role"] for file in identity["files"]}
    assert [role for name, role in files.items() if name.startswith("libgromacs")] == ["library"]
    assert files["topol.tpr"] == "input" and "md.log" not in files
