#include "agent/process/background.h"

#include "campaign/clock.h"

#include <stdlib.h>
#include <sys/resource.h>

/* Seconds. A process that started earlier before the command's end has run beside its work. */
#define LAST_MOMENT 0.05
/* Seconds of CPU time. The `sleep` of a monitoring loop may be fresh too, but it is idle. */
#define BUSY 0.025

static double reaped_cpu_time(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

struct background background_look(const struct pids *spared, double ended)
{
    struct background background = {.cpu_before = reaped_cpu_time()};
    struct pids children = children_list(spared);
    for (size_t i = 0; i < children.count; i++)
        background.fresh |= !is_dying(children.items[i]) &&
                            age_of(children.items[i]) < clock_monotonic() - ended + LAST_MOMENT;
    free(children.items);
    return background;
}

bool background_has_work(struct background background, double seconds, double lingered)
{
    return background.fresh &&
           (lingered > seconds || reaped_cpu_time() - background.cpu_before > BUSY);
}
