#include "loop/trouble.h"

#include "campaign/units.h"
#include "loop/driver.h"

#include <math.h>

/* Seconds. A visit takes milliseconds, and a submission to a busy controller some seconds. */
enum { STALLED_VISIT = 3, STALLED_LAUNCH = 15 };

static char *describe_stall(const struct driver *driver)
{
    double seconds =
        driver->busy_since ? floor(driver->engine->platform->monotonic() - driver->busy_since) : 0;
    bool submits = job_is_unsubmitted(&driver->life);
    if (seconds < (submits ? STALLED_LAUNCH : STALLED_VISIT))
        return NULL;
    return xformat("%s%s has not answered for %s; work goes on once it does",
                   submits ? "the scheduler or the file system of " : "the file system of ",
                   driver->directory, format_duration(seconds).text);
}

static char *describe_driver(const struct driver *driver)
{
    char *stall = describe_stall(driver);
    if (stall)
        return stall;
    if (driver->life.setback == SETBACK_FAULT)
        return xformat("job %d is held up, and goes on once this is put right: %s", driver->job,
                       driver->complaint);
    return xstrdup(driver->queue->fault);
}

static bool is_in_line(const struct driver *driver)
{
    return driver->lane && !driver->busy_since;
}

char *trouble_describe(const struct engine *engine, int64_t campaign)
{
    if (engine->fault)
        return xformat("no job can be planned until this is put right: %s", engine->fault);
    char *trouble = NULL;
    const struct lane *lane = NULL;
    for (const struct driver *driver = engine->drivers; driver && !trouble; driver = driver->next) {
        if (campaign && driver->campaign != campaign)
            continue;
        trouble = describe_driver(driver);
        lane = is_in_line(driver) ? driver->lane : lane;
    }
    /* Its jobs may be in line behind those of others. */
    for (const struct driver *driver = engine->drivers; driver && !trouble && lane;
         driver = driver->next)
        trouble = driver->lane == lane ? describe_stall(driver) : NULL;
    return trouble;
}
