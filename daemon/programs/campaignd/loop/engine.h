/* engine.h - the job loop: gives campaigns their jobs, follows those, and ends the campaigns.
 * The database is its memory. After a restart it reads the jobs that have not ended and goes on
 * along the same path as before. */
#pragma once

#include "loop/lane.h"
#include "loop/locks.h"
#include "loop/workers.h"
#include "store/campaigns.h"

struct engine {
    uv_loop_t *loop;
    struct store *store;
    struct workers workers;
    const char *work_directory;
    const char *agent; /* the program, where it is installed */

    const char *socket; /* the daemon's own, for what `notify` runs */

    /* Called when a campaign has ended and its last job is gone. */
    void (*on_quiet)(void *listener, int64_t campaign);
    void *listener;

    struct driver *drivers; /* one for each job that has not ended */
    struct queue *queues;   /* one for each back end that has had a job */
    int driver_count;
    struct lane visits, launches, local_launches;
    struct locks locks;
    char *fault; /* why jobs cannot be planned, until the next try */
    uv_timer_t retry;
    bool notifying, stopping;
};

/* The caller sets loop, store, work_directory, agent and socket in a zeroed engine. */
int engine_start(struct engine *engine, struct error *err);
/* Starts no more work. Jobs go on without us. */
void engine_stop(struct engine *engine);
/* Once it is stopped and no worker is busy. */
void engine_close(struct engine *engine);

/* Acts on whatever the database now says of the campaign; for 0, of every queued and running
 * one, oldest first. Call it outside any transaction. */
void engine_advance(struct engine *engine, int64_t campaign);

/* The campaign whose job keeps others of this scheduler waiting, or 0. */
int64_t engine_occupant(const struct engine *engine, const char *scheduler);

/* Hexadecimal digits that no other call gives. The caller frees them. */
char *random_token(size_t digits);
