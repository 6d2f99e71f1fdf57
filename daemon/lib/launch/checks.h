/* checks.h - what would keep a launch from working. Each fails with the cause and the remedy. */
#pragma once

#include "launch/launch.h"

int check_directory(const char *directory, struct error *err);
/* That the program of one part of the launch's line is there. */
int check_found(const struct launch *launch, const struct command *part, struct error *err);
/* That the mpirun can start the ranks of the MPI that the program links. */
int check_same_mpi(const struct launch *launch, struct error *err);
/* That the launcher is not given another launcher to start. */
int check_single_launcher(const struct launch *launch, struct error *err);
