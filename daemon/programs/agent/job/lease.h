/* lease.h - the job's plan in memory, and the control file that amends it.
 * Specs stay in the file until they are needed: the kernel counts the agent's own peak size into
 * the max_rss of every process that it starts. */
#pragma once

#include "campaign/table.h"
#include "core/decisions/progress.h"
#include "model/job_files.h"
#include "model/run.h"

/* Whether a launcher of the user's own is able to start the rank wrapper. */
enum wrapper_use { WRAPPER_UNTRIED, WRAPPER_WORKS, WRAPPER_UNUSABLE };

/* One configuration, for the time of this job. It starts as its struct lease_line says. */
struct lease {
    int position;
    int64_t plan_offset;
    struct rule rule;
    int quota, reference;
    struct progress progress;
    struct numbers samples;
    double tick;
    const char *identity;
    enum progress_state state;
    bool abandoned;
    bool goes_first;
    struct texts excused;
    bool has_matched_all; /* some run has had each thing that it seeks */
    int build;            /* the id of one that this job has yet to do for it, or 0 */
    int warmups, warmups_done;
    double delay;

    const struct setup *setup; /* NULL until it is prepared, as is the next */
    struct watch *watch;
    struct recipe *recipe; /* if that is the same for every run, and there is room to keep it */
    enum wrapper_use wrapper;
    const struct profiler_choice *profiler;
    bool binding_checked;
    struct texts warned;
};

/* Starts as {0} with an arena. */
struct leases {
    struct arena *arena;
    FILE *plan;
    struct lease *items; /* in the order of their positions */
    size_t count;
    bool in_script;              /* the user's job script has started us */
    const char *first_directory; /* where it did */

    struct text_set matched; /* see core/decisions/sought.h */

    const char *control_path;
    char *control;       /* as last read */
    double control_read; /* when, on the monotonic clock */
    bool own_rules;      /* we pursue the goal, so the daemon's rules lag behind ours */
    bool stop;
};

int leases_load(struct leases *leases, const char *directory, struct plan_header *header,
                struct error *err);
/* NULL if the job lacks that configuration. */
struct lease *leases_find(const struct leases *leases, int position);

/* Reads the control file, unless it was read a moment ago and `now` is false. One that cannot
 * be read changes nothing. */
void leases_follow_control(struct leases *leases, bool now);

const struct spec *lease_spec(struct leases *leases, const struct lease *lease, struct arena *arena,
                              struct error *err);
void lease_set_rule(struct lease *lease, struct rule rule);
bool lease_is_open(const struct lease *lease);
void lease_give_up_profile(struct lease *lease);
void lease_record(struct lease *lease, const struct run *run, double elapsed, const char *primary);
