/* sbatch.h - jobs in Slurm, through its commands: sbatch, squeue, scancel and scontrol. */
#pragma once

#include "schedulers/backend.h"

extern const struct backend sbatch_backend;
