/* driver.h - gives a job's step function (core/decisions/lifecycle.h) a timer and its turns.
 * A driver does one thing at a time: it submits the job (launch.c), or pays its directory a
 * visit (visit.c). Meanwhile its queue (queue.c) asks the scheduler about it. */
#pragma once

#include "core/decisions/lifecycle.h"
#include "loop/engine.h"
#include "store/jobs.h"

/* One scheduler's queries, each for all its jobs. */
struct queue {
    struct queue *next;
    struct engine *engine;
    const struct scheduler *scheduler;
    void *timer;
    double due;      /* INFINITY while the timer is idle */
    double interval; /* seconds from the next query to the one after it */
    bool busy;
    char *fault; /* why its jobs' states are unknown, or they cannot be cancelled */
};

struct driver {
    struct driver *next;
    struct engine *engine;
    struct queue *queue;
    int64_t campaign;
    int job;
    const char *directory, *key;
    struct arena arena;
    struct job_life life;

    void *timer;
    struct lane *lane; /* the one that it occupies or waits for */
    TAILQ_ENTRY(driver) place;
    double busy_since; /* when its work beside the loop began; else 0 */
    char *complaint;   /* the last one logged */
    int query_slot;    /* its place in the query under way, or -1 */
};

/* `fresh` jobs have just been planned. Others are from before a restart, and are looked up. */
void driver_start(struct engine *engine, const struct campaign *campaign, int job, bool fresh);
/* Frees it. A job that waits for room under a submit limit tries again. */
void driver_close(struct driver *driver);

/* Takes one step, and carries out the effects on timers, turns, the queue and the job's reason.
 * The others are for the caller. Only an ANSWER needs a transaction, and a complaint opens one. */
struct job_effects driver_feed(struct driver *driver, struct job_event event);
/* The user has changed what the campaign's jobs should do. */
void drivers_disturb(struct engine *engine, const struct campaign *campaign);

/* Begins a transaction, and reads the job. Like the commit, it feeds a failure to the job, and then
 * returns false with no transaction left. */
bool driver_begin(struct driver *driver, enum durability durability, struct job_row *job);
bool driver_commit(struct driver *driver);

/* When its lane admits it: starts the work, as workers_run does. `done` starts with
 * driver_leave_lane.
 */
void driver_occupy_lane(struct driver *driver, void (*work)(void *data), void (*done)(void *data),
                        void *data);
void driver_leave_lane(struct driver *driver);

/* What the lanes begin. */
void launch_begin(struct driver *driver);
void visit_begin(struct driver *driver);

void queues_open(struct engine *engine);
void queues_close(struct engine *engine);
void queue_ask_in(struct queue *queue, double seconds);
