/* driver.h - follow one job from its submission to its end.
 * A driver does one thing at a time: it submits the job (launch.h), or pays its directory a
 * visit (visit.h). What it learns goes into the database before it acts on it. */
#pragma once

#include "loop/engine.h"
#include "model/scheduler.h"

enum claimant {
    CLAIMANT_UNKNOWN,
    CLAIMANT_AGENT,
    CLAIMANT_DAEMON,
};

struct driver {
    struct driver *next;
    struct engine *engine;
    const struct scheduler *scheduler;
    int64_t campaign;
    int job;
    char *directory;

    uv_timer_t timer;
    struct lane *lane; /* the one that it occupies or waits for */
    TAILQ_ENTRY(driver) place;
    double busy_since; /* when its work beside the loop began; else 0 */
    double since;      /* when it was last submitted, started or disturbed; sets the pace */
    double retry_wait; /* seconds; doubles with each failure in a row */
    char *complaint;   /* the last one logged */
    bool deferred;     /* that was only the scheduler's "not now" */

    bool unsubmitted; /* known for certain: we planned it, and the scheduler has not taken it */
    bool has_turn;    /* a campaign submits its jobs one by one */
    bool control_stale;
    bool revoked;  /* it has gone wrong, and its control file says to stop */
    bool unwanted; /* the queue is to cancel it */
    bool cancel_sent;
    bool withdrawn; /* it will not start, through no fault of its own */
    enum claimant claimant;
    char *unanswered, *storage_fault; /* see struct job_facts */

    /* The scheduler's latest word on it. */
    struct job_status status;
    char *key;
    int query_slot;       /* its place in the query under way, or -1 */
    bool had_started;     /* when that query began */
    bool requeued;        /* it was pending after that */
    bool forgotten;       /* see struct job_facts */
    double missing_since; /* when it was first looked for in vain by its key alone; else 0 */
    double gone_since;    /* when the scheduler was first seen to be done with it; else 0 */
    double journal_ended; /* when its last event was read; else 0 */
    bool query_failed;    /* the last one since then */
};

/* `fresh` jobs have just been planned. Others are from before a restart, and are looked up. */
void driver_start(struct engine *engine, const struct campaign *campaign, int job, bool fresh);
void driver_close(struct driver *driver);

/* The user has changed what the campaign's jobs should do. */
void drivers_disturb(struct engine *engine, const struct campaign *campaign);

/* For the parts of a driver, and its queue: */

/* Takes the next step in this many seconds, or when the one under way is done. */
void driver_wake(struct driver *driver, double seconds);
/* Logs the failure, shows it as the job's reason, and tries again later. */
void driver_stumble(struct driver *driver, const struct error *err);
/* The scheduler has no room for the job now. The campaign's next one tries, after a while. */
void driver_defer(struct driver *driver, const struct error *err);
/* Forgets the failures so far. */
void driver_recover(struct driver *driver);
/* The scheduler has the job, or may have. */
void driver_submitted(struct driver *driver);
/* The job's end is committed: frees the driver, and lets the next jobs start. */
void driver_finish(struct driver *driver);
/* Within a transaction: sets the job's reason. */
void driver_explain(const struct driver *driver, const char *reason, double expected_start);
