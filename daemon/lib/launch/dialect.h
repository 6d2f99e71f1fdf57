/* dialect.h - say one placement of ranks in the options of each launcher. No I/O.
 * An option of ours is left out where the user's arguments or environment speak of the same. */
#pragma once

#include "launch/mpi.h"
#include "model/spec.h"

struct rank_layout {
    int nodes, ranks, threads;
    int ranks_per_node; /* 0 leaves it to the hostfile */
    int gpus;           /* per rank */
    enum domain map_by, bind_to;
    enum smt smt;
    bool oversubscribe;
    bool crowded; /* the node has fewer CPUs than its threads, whatever the site says */
    const char *hostfile;
    /* These end in NULL, and may be NULL. */
    char *const *arguments;   /* the user's own, which come last */
    char *const *exported;    /* names of variables that remote ranks need */
    char *const *environment; /* the launcher's */
};

/* Both append what follows the launcher's name. */
void dialect_mpirun(enum mpi_family family, const struct rank_layout *layout, struct strings *argv);
/* `plugin` may be NULL. */
void dialect_srun(const char *plugin, const struct rank_layout *layout, struct strings *argv);

/* Sets the variables without which an mpirun would take its placement from the job's allocation. */
void dialect_insist(enum mpi_family family, const struct rank_layout *layout,
                    struct strings *variables);
/* Whether NAME=VALUE is a job's request for GPUs, which srun would add to the step's. */
bool dialect_srun_adds_gpus(const char *entry);
