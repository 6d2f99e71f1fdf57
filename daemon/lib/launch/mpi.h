/* mpi.h - tell which MPI a program links, and which one an mpirun belongs to.
 * Neither is executed: the only programs that run are the system's ldd and `srun --mpi=list`. */
#pragma once

#include "campaign/table.h"
#include "model/identity.h"

struct mpi_linkage {
    bool dynamic; /* false for a script or a static program, which may use any MPI */
    enum mpi_family family;
    bool pmix;     /* it links the PMIx client */
    bool cray;     /* it starts through Cray's own process manager */
    char *library; /* the MPI library's path; NULL if it has none or the loader misses it */
};

TABLE_OF(linkages, struct mpi_linkage);

/* Remembers what ldd and srun have said. Starts as {0}. */
struct mpi_cache {
    struct linkages programs; /* by the path, and where the loader searches */
    struct text_map plugins;  /* what each srun offers */
};

void mpi_cache_clear(struct mpi_cache *cache);

/* Reads what ldd printed. The caller frees `library`. */
struct mpi_linkage mpi_parse_libraries(const char *listing);
/* The result's `library` is lent until the cache is cleared. */
struct mpi_linkage mpi_linked(struct mpi_cache *cache, const char *program,
                              char *const *environment);

enum mpi_family mpi_of_launcher(const char *path);
/* The mpirun that suits the program, else any; as a name if PATH finds it, else as a path.
 * NULL if there is none. The caller frees it. */
char *mpi_choose_launcher(const struct mpi_linkage *linkage, char *const *environment,
                          const char *directory);

/* The value for srun's --mpi that such a program needs, or NULL to leave the site's default. */
const char *mpi_wanted_plugin(const struct mpi_linkage *linkage, char *const *environment);
bool mpi_plugin_offered(struct mpi_cache *cache, const char *srun, char *const *environment,
                        const char *plugin);
