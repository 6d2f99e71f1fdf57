/* configuration.h - what runs, lost jobs and a user's commands do to a configuration's row.
 * No text is copied, so each must last until the row is saved. */
#pragma once

#include "core/decisions/progress.h"
#include "core/decisions/settle.h"
#include "model/stored.h"
#include "stats/summary.h"

/* The runs that it will have at least. */
int configuration_expected(const struct configuration_row *row);

/* Decides its state. `runs` and `tick` are of the primary metric, and needed only by a rule with a
 * precision. Under a spread, the precision counts only while no job has the configuration. */
void configuration_judge(struct configuration_row *row, struct measurements runs, double tick);

/* The rule of a goal's next stage, which does not know of the spread. */
void configuration_take_rule(struct configuration_row *row, struct rule rule);

/* Replaces its cause of failure; NULLs clear it. */
void configuration_blame(struct configuration_row *row, const char *error, const char *output,
                         int64_t run);

/* Counts a run that has its id. */
void configuration_count_run(struct configuration_row *row, const struct run_event *event);

/* After the end of its job. Returns why it gets no further one, or NULL if it may. */
const char *configuration_settle(struct configuration_row *row, const struct job_row *job,
                                 const struct settlement *settlement, int retries,
                                 struct arena *arena);

/* Lets one that was given up, or starved, try again. */
void configuration_reopen(struct configuration_row *row);
/* Takes up profiled runs that were given up. Returns whether there were any. */
bool configuration_reopen_profiles(struct configuration_row *row);

/* Checks what was decoded, and makes 0 of what is not given. */
int extension_check(struct extension *extension, struct error *err);
/* Whether it does more than raise the budget. */
bool extension_adds_runs(struct extension extension);
/* The rule after the extension. It never takes away runs that a configuration has. */
struct rule extension_apply(struct extension extension, struct rule rule,
                            const struct progress *progress, enum progress_state state);
