/* lease.h - the job's plan in memory, and the control file that amends it.
 * Specs stay in the file until they are needed: the kernel counts the agent's own peak size into
 * the max_rss of every process that it starts. */
#pragma once

#include "campaign/text.h"
#include "core/decisions/progress.h"

#include <stdio.h>

/* Whether a launcher of the user's own is able to start the rank wrapper. */
enum wrapper_use { WRAPPER_UNTRIED, WRAPPER_WORKS, WRAPPER_UNUSABLE };

/* One configuration, for the time of this job. */
struct lease {
    int position;
    int64_t plan_offset;
    struct rule rule;
    int quota;     /* the runs after which it leaves this job, even if it needs more */
    int reference; /* a position, or -1 */
    struct progress progress;
    double *samples;
    double tick;
    enum progress_state state;
    bool abandoned;
    bool goes_first;
    int64_t build; /* the id of one that this job has yet to do for it, or -1 */
    int warmups, warmups_done;
    double delay;

    const struct setup *setup; /* NULL until it is prepared */
    struct recipe *recipe;     /* if that is the same for every run, and there is room to keep it */
    enum wrapper_use wrapper;
    const struct profiler_choice *profiler;
    bool binding_checked;
    char *identity;      /* the id of the one that its earlier runs had, or NULL */
    struct watch *watch; /* NULL until it is prepared */
    struct strings warned;
};

/* Starts as {0}. */
struct leases {
    FILE *plan;
    json_object *header; /* the plan's first line */
    struct lease *items;
    size_t count;
    bool in_script;        /* the user's job script has started us */
    char *first_directory; /* where it did */

    char *control_path;
    struct text control; /* as last read */
    double control_read; /* when, on the monotonic clock */
    bool stop;
};

int leases_load(struct leases *leases, const char *directory, struct error *err);
/* Leaves each lease's recipe and watch to its owner. */
void leases_free(struct leases *leases);

/* Reads the control file, unless it was read a moment ago and `now` is false. One that cannot
 * be read changes nothing. */
void leases_follow_control(struct leases *leases, bool now);

/* The caller releases the spec. */
json_object *lease_spec(struct leases *leases, const struct lease *lease, struct error *err);
void lease_set_rule(struct lease *lease, struct rule rule);
bool lease_is_open(const struct lease *lease);
void lease_give_up_profile(struct lease *lease);
/* `sample` and `tick` are of the primary metric, and count only for a successful timed run. */
void lease_record(struct lease *lease, enum run_kind kind, enum run_outcome outcome, double elapsed,
                  double sample, double tick);
