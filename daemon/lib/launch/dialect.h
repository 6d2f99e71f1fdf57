/* dialect.h - say one placement of ranks in the options of each launcher. No I/O.
 * An option of ours is left out where the user's arguments or environment speak of the same. */
#pragma once

#include "launch/mpi.h"
#include "model/spec.h"

struct layout {
    int nodes, ranks, threads;
    int ranks_per_node;           /* 0 leaves it to the hostfile */
    int gpus;                     /* per rank */
    const char *map_by, *bind_to; /* as the keys of `launcher` take them, or NULL */
    enum smt smt;
    bool oversubscribe;
    bool crowded; /* the node has fewer CPUs than its threads, whatever Slurm says of it */
    const char *hostfile;
    /* These end in NULL, and may be NULL. */
    char *const *arguments;   /* the user's own, which come last */
    char *const *exported;    /* names of variables that remote ranks need */
    char *const *environment; /* the launcher's */
};

/* Both append what follows the launcher's name. */
void dialect_mpirun(enum mpi_family family, const struct layout *layout, struct strings *argv);
/* `plugin` may be NULL. */
void dialect_srun(const char *plugin, const struct layout *layout, struct strings *argv);

/* Whether Open MPI's options keep the ranks per node only if that is each node's number of slots.
 */
bool dialect_relies_on_slots(const struct layout *layout);
