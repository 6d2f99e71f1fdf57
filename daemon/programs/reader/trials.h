/* trials.h - how each metric and expected pattern fares over the runs, to tell a typo by. */
#pragma once

#include "model/reread.h"
#include "reading/criteria.h"

struct trial {
    struct reading_trial fate;
    bool is_new;
};

/* Configurations share the trial of a definition. Starts as {0}. */
struct trials {
    TABLE_OF(trial_table, struct trial) all;
    struct arena arena;
};

/* A spec's trials, in the order of its metrics and of `expect.output`. */
struct trial_links {
    struct trial **metrics, **outputs;
};

struct trial_links trials_link(struct trials *trials, const struct spec *spec,
                               const struct reading_plan *plan, struct arena *arena);

struct trial_run {
    int64_t id;
    const struct findings *findings;
    const struct run_evidence *evidence;
    bool lacks_text; /* so what it misses is no sign of a mistake */
};

void trials_note_metric(struct trials *trials, struct trial *trial, const struct trial_run *run,
                        const struct metric_definition *metric, bool had_value);
/* `source` is the pattern, filled in. */
void trials_note_expectation(struct trials *trials, struct trial *trial,
                             const struct trial_run *run, const char *source);

/* Those that any run was put to. Expressions come last, as they fail with what they use. */
struct reading_trial_list trials_list(struct trials *trials);
void trials_free(struct trials *trials);
