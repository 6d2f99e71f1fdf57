#include "loop/lane.h"

#include "campaign/clock.h"
#include "loop/driver.h"

void lane_open(struct lane *lane, int width, void (*begin)(struct driver *driver))
{
    *lane = (struct lane){.room = width, .begin = begin};
    TAILQ_INIT(&lane->waiting);
}

static void admit(struct lane *lane)
{
    for (struct driver *driver;
         lane->room && (driver = TAILQ_FIRST(&lane->waiting)) && !driver->engine->stopping;) {
        TAILQ_REMOVE(&lane->waiting, driver, place);
        int room = lane->room;
        lane->begin(driver);
        /* A driver that has finished meanwhile is freed only on the loop's next turn. */
        if (lane->room == room)
            driver->lane = NULL;
    }
}

void lane_join(struct lane *lane, struct driver *driver)
{
    driver->lane = lane;
    driver->busy_since = 0;
    TAILQ_INSERT_TAIL(&lane->waiting, driver, place);
    admit(lane);
}

void lane_occupy(struct driver *driver, void (*work)(void *data), void (*done)(void *data),
                 void *data)
{
    driver->lane->room--;
    driver->busy_since = clock_monotonic();
    workers_run(&driver->engine->workers, work, done, data);
}

void lane_leave(struct driver *driver)
{
    struct lane *lane = driver->lane;
    driver->lane = NULL;
    driver->busy_since = 0;
    lane->room++;
    admit(lane);
}
