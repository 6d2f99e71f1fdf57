/* engine.h - the job loop: gives campaigns their jobs, follows those, and ends the campaigns.
 * The database is its memory. */
#pragma once

#include "loop/locks.h"
#include "loop/platform.h"
#include "store/campaigns.h"

#include <sys/queue.h>

struct driver;
struct planning;

/* A bound on the drivers that do one kind of thing at once. Without it, a thousand jobs would mean
 * a thousand threads, and as many calls to the scheduler. */
struct lane {
    int room;                             /* for this many more */
    void (*begin)(struct driver *driver); /* occupies it, if it has work beside the loop */
    TAILQ_HEAD(, driver) waiting;
};

struct engine {
    const struct platform *platform;
    uv_loop_t *loop;
    struct store *store;
    const char *work_directory;
    const char *agent, *planner; /* the programs, where they are installed */
    const char *socket;          /* the daemon's own, for what `notify` runs */

    /* Called when a campaign has ended and its last job is gone. */
    void (*on_quiet)(void *listener, int64_t campaign);
    void *listener;

    struct workers workers;
    struct driver *drivers; /* one for each job that has not ended */
    struct queue *queues;   /* one for each scheduler */
    int driver_count;
    struct lane visits, launches, local_launches;
    struct locks locks;
    struct text_set growing; /* the ids of campaigns whose goals wait for the planner */
    void (*on_growth)(struct engine *engine, int64_t campaign, const struct planning *answer);
    struct text_set rereads; /* the ids of campaigns that are being reread */
    char *fault;             /* why jobs cannot be planned, until the next try */
    void *retry;             /* its timer */
    bool notifying, stopping;
};

/* Acts on whatever the database now says of the campaign; for 0, of every queued and running
 * one, oldest first. Call it outside any transaction. */
void engine_advance(struct engine *engine, int64_t campaign);

/* The campaign whose job keeps others of the named scheduler waiting, or 0. */
int64_t engine_occupant(const struct engine *engine, const char *name);

/* A sentence on a fault of the storage or the scheduler that holds up this campaign, or for 0 any
 * campaign; or NULL. The caller frees it. It comes from memory, as the database may be at fault. */
char *trouble_describe(const struct engine *engine, int64_t campaign);

/* Starts the next `notify` command that is due, unless one is under way. Call it outside any
 * transaction. */
void notify_next(struct engine *engine);

/* Within a transaction, records up to `room` jobs with their leases and locks, and returns their
 * number. If the budget reaches to none, and none is running that could leave some over, it ends
 * what is still open. */
int dispatch_jobs(struct store *store, struct locks *locks, const struct campaign *campaign,
                  struct workload workload, int room, double now);
