#include "launch/mpi.h"

#include "campaign/files.h"
#include "campaign/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Seconds. ldd may have to walk a slow file system; srun only reads its configuration. */
enum { LDD_DEADLINE = 30, SRUN_DEADLINE = 10 };
/* Intel's library lies as deep as PREFIX/lib/release/libmpi.so.12. */
enum { DEEPEST_LIBRARY = 3 };

void mpi_cache_clear(struct mpi_cache *cache)
{
    FOR_EACH_VALUE (linkage, cache->programs)
        free(linkage->library);
    table_free(&cache->programs);
    table_free(&cache->plugins);
}

/* Whether the directory that holds `path` has the executable `name`. */
static bool is_beside(const char *path, const char *name)
{
    AUTO_FREE char *sibling = xformat("%.*s%s", (int)(path_basename(path) - path), path, name);
    return access(sibling, X_OK) == 0;
}

/* The program `name` of the installation that `library` belongs to, or NULL. */
static char *installed_with(const char *library, const char *name)
{
    AUTO_FREE char *folder = library ? realpath(library, NULL) : NULL;
    AUTO_FREE char *relative = xformat("bin/%s", name);
    for (int level = 0; folder && level < DEEPEST_LIBRARY && strchr(folder, '/'); level++) {
        *strrchr(folder, '/') = '\0';
        if (is_beside(folder, relative))
            return xformat("%.*s%s", (int)(path_basename(folder) - folder), folder, relative);
    }
    return NULL;
}

/* ---- Programs ---- */

static enum mpi_family family_of_library(const char *name)
{
    /* Every MPI with MPICH's ABI has the number 12. */
    if (string_starts(name, "libmpich.so") || string_starts(name, "libmpi.so.12"))
        return MPI_MPICH;
    return string_starts(name, "libmpi.so.20") || string_starts(name, "libmpi.so.40") ? MPI_OPEN_MPI
                                                                                      : MPI_UNKNOWN;
}

struct mpi_linkage mpi_parse_libraries(const char *listing)
{
    struct mpi_linkage linkage = {.dynamic = strstr(listing, " => ") != NULL,
                                  .pmix = strstr(listing, "\tlibpmix.so") != NULL,
                                  .cray = strstr(listing, "/opt/cray/") != NULL};
    FOR_EACH_PART (line, listing, "\n") {
        const char *path = strstr(line, " => /");
        const char *end = strstr(line, " (0x");
        if (!(linkage.family = family_of_library(line + strspn(line, " \t"))))
            continue;
        if (path && end > path)
            linkage.library = xstrndup(path + 4, (size_t)(end - path - 4));
        break;
    }
    if (strstr(listing, "\tlibopen-pal.so"))
        linkage.family = MPI_OPEN_MPI;
    return linkage;
}

static struct mpi_linkage inspect(const char *program, char *search)
{
    /* $ORIGIN is where the file really lies. Nothing else of the user's environment is passed,
     * since LD_PRELOAD or BASH_ENV would run their code. */
    AUTO_FREE char *real = realpath(program, NULL);
    AUTO_FREE char *ldd = program_find("ldd", NULL, "/");
    struct process_request request = {.argv = (char *[]){ldd, real, NULL},
                                      .environment = (char *[]){"LC_ALL=C", search, NULL},
                                      .deadline = LDD_DEADLINE};
    AUTO_RESULT struct process_result result = {0};
    if (!real || !ldd || process_run(&request, &result, IGNORED) < 0)
        return (struct mpi_linkage){0};
    struct mpi_linkage linkage = mpi_parse_libraries(text_string(&result.output));
    AUTO_FREE char *intel_tool = installed_with(linkage.library, "impi_info");
    if (linkage.family == MPI_MPICH && intel_tool)
        linkage.family = MPI_INTEL;
    return linkage;
}

struct mpi_linkage mpi_linked(struct mpi_cache *cache, const char *program,
                              char *const *environment)
{
    const char *folders = environment_get(environment, "LD_LIBRARY_PATH");
    AUTO_FREE char *search = xformat("LD_LIBRARY_PATH=%s", folders ? folders : "");
    AUTO_FREE char *key = xformat("%s\n%s", program, search);
    if (!TABLE_GET(cache->programs, key))
        *TABLE_PUT(&cache->programs, key) = inspect(program, search);
    return *TABLE_GET(cache->programs, key);
}

/* ---- mpirun ---- */

enum mpi_family mpi_of_launcher(const char *path)
{
    AUTO_FREE char *real = path ? realpath(path, NULL) : NULL;
    if (!real)
        return MPI_UNKNOWN;
    /* Its own name comes first, as /usr/bin may hold the tools of several. */
    const char *name = path_basename(real);
    if (string_equals(name, "orterun") || string_starts(name, "prte") || strstr(name, "openmpi"))
        return MPI_OPEN_MPI;
    if (is_beside(real, "impi_info") || is_beside(real, "hydra_bstrap_proxy"))
        return MPI_INTEL;
    if (strstr(name, "hydra") || strstr(name, "mpich"))
        return MPI_MPICH;
    return is_beside(real, "ompi_info") ? MPI_OPEN_MPI : MPI_UNKNOWN;
}

char *mpi_choose_launcher(const struct mpi_linkage *linkage, char *const *environment,
                          const char *directory)
{
    const char *search = environment_get(environment, "PATH");
    /* Intel's mpirun is a script that would take mpiexec.hydra from PATH. */
    AUTO_FREE char *own =
        installed_with(linkage->library, linkage->family == MPI_INTEL ? "mpiexec.hydra" : "mpirun");
    const char *const candidates[] = {"mpirun", "mpiexec", own, "mpirun.openmpi", "mpirun.mpich"};
    const char *first = NULL;
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        AUTO_FREE char *path =
            candidates[i] ? program_find(candidates[i], search, directory) : NULL;
        if (!path)
            continue;
        /* One that we cannot place is a site's own, and trusted to be the right one. */
        enum mpi_family family = mpi_of_launcher(path);
        if (!linkage->family || !family || family == linkage->family)
            return xstrdup(candidates[i]);
        first = first ? first : candidates[i];
    }
    return xstrdup(first);
}

/* ---- srun ---- */

const char *mpi_wanted_plugin(const struct mpi_linkage *linkage, char *const *environment)
{
    if (!linkage->family || linkage->cray)
        return NULL;
    const char *client = environment_get(environment, "I_MPI_PMI_LIBRARY");
    if (linkage->family == MPI_INTEL && client && !strstr(client, "libpmi2"))
        return strstr(client, "libpmix") ? "pmix" : NULL;
    return linkage->family == MPI_OPEN_MPI || linkage->pmix ? "pmix" : "pmi2";
}

bool mpi_plugin_offered(struct mpi_cache *cache, const char *srun, char *const *environment,
                        const char *plugin)
{
    if (!map_get(cache->plugins, srun)) {
        struct process_request request = {.argv = (char *[]){(char *)srun, "--mpi=list", NULL},
                                          .environment = environment,
                                          .deadline = SRUN_DEADLINE};
        AUTO_RESULT struct process_result result = {0};
        bool listed = process_run(&request, &result, IGNORED) == 0 && process_succeeded(&result);
        /* Releases before 22.05 print the list as messages. */
        text_append(&result.output, text_string(&result.errors));
        map_set(&cache->plugins, srun, listed ? result.output.data : "");
    }
    AUTO_FREE char *line_end = xformat("%s\n", plugin);
    return strstr(map_get(cache->plugins, srun), line_end) != NULL;
}
