#include "schedulers/local/topology.h"

#include "campaign/files.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* The most that Linux can be built for. A plain cpu_set_t ends at 1024. */
enum { MOST_CPUS = 8192, SET_BYTES = MOST_CPUS / 8 };

/* A core goes by the number of its first hardware thread. */
static size_t core_of(const char *directory, size_t cpu)
{
    struct error err;
    AUTO_FREE char *path = xformat("%s/cpu%zu/topology/thread_siblings_list", directory, cpu);
    AUTO_TEXT struct text siblings = {0};
    if (file_read(path, 0, 16, &siblings, &err) < 0 || siblings.length == 0)
        return cpu;
    return strtoul(siblings.data, NULL, 10);
}

int topology_read(const char *directory, struct topology *topology, struct error *err)
{
    cpu_set_t cpus[MOST_CPUS / CPU_SETSIZE];
    cpu_set_t cores[MOST_CPUS / CPU_SETSIZE] = {0};
    if (sched_getaffinity(getpid(), SET_BYTES, cpus) < 0)
        return error_errno(err, "cannot tell which CPUs the daemon may use");
    for (size_t cpu = 0; cpu < MOST_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, SET_BYTES, cpus))
            CPU_SET_S(core_of(directory, cpu), SET_BYTES, cores);
    topology->cores = CPU_COUNT_S(SET_BYTES, cores);
    topology->cpus = CPU_COUNT_S(SET_BYTES, cpus);
    return 0;
}
