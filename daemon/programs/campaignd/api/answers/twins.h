/* twins.h - the last net of `--against`: a baseline's twin must give the baseline's stored result.
 * Otherwise something that no copy holds has changed, and has changed for both sides alike. */
#pragma once

#include "api/answers/lineage.h"

struct twins {
    const struct campaign *campaign; /* that has them */
    struct lineage baseline;         /* it and its predecessors; none if it has been deleted */
};

/* The campaign need not have any. The caller clears the baseline. */
struct twins twins_of(struct store *store, const struct campaign *campaign);

/* What was found of one twin, in this metric and the primary one. */
struct twin_check {
    bool checked;      /* there is a stored result to hold it against */
    const char *fault; /* how it did not reproduce the baseline, or NULL */
};

struct twin_check twin_check(struct twins *twins, struct arena *arena,
                             const struct configuration_row *twin, const char *metric,
                             double threshold);

/* Call it before a campaign is deleted: its results go into the specs of its twins. */
void twins_inherit_results(struct store *store, int64_t baseline);
