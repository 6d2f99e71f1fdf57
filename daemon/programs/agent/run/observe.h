/* observe.h - turn what is known of a finished command into a run's built-in metrics, its
 * details, and warnings about its placement. No I/O. */
#pragma once

#include "agent/output/criteria.h"
#include "agent/process/supervisor.h"
#include "agent/ranks/records.h"
#include "model/run.h"

struct observation {
    const struct ending *ending;
    const struct rank_records *records; /* with no ranks if nothing is known of them */
    int planned_ranks;
    bool has_launcher; /* ours */
    bool own_launcher; /* the command starts one */
    bool sized;        /* the campaign file gives ranks or nodes */
};

/* The ranks that ran; the planned number where nothing speaks against it; else 0. */
int observe_ranks(const struct observation *observation);
/* Whether the command's work went on in the background, after its time was taken. */
bool observe_untimed(const struct observation *observation);
/* A sentence on a rank that failed, or on a command on the left of a pipe; else NULL. `errors` is
 * the end of the run's error output. */
const char *observe_failure(const struct observation *observation, const char *errors);

void observe_details(const struct observation *observation, struct run_details *details);
/* For a command that succeeded. */
void observe_metrics(const struct observation *observation, struct findings *findings);

#define UNTIMED_ADVICE                                                                             \
    "the command left its work running in the background, where it is not timed; end it with "     \
    "`wait`, or start a mere helper in `before_each`"

/* To the nanosecond, which keeps the journal short. */
double observe_round(double seconds);
