/* twins.h - the last net of `--against`: a baseline's twin must give the baseline's stored result.
 * Otherwise something that no copy holds has changed, and has changed for both sides alike. */
#pragma once

#include "api/answers/lineage.h"

struct twins {
    const struct campaign *campaign; /* that has them */
    struct lineage baseline;         /* it and its predecessors; none if it has been deleted */
    bool unchecked;                  /* one had no stored result to be held against */
};

/* The campaign need not have any. The caller clears the baseline. */
struct twins twins_of(struct store *store, const struct campaign *campaign);

/* How the twin did not reproduce the baseline, in this metric or the primary one; or NULL. */
const char *twin_fault(struct twins *twins, struct arena *arena,
                       const struct configuration_row *twin, const char *metric, double threshold);

/* Call it before a campaign is deleted: its results go into the specs of its twins. */
void twins_inherit_results(struct store *store, int64_t baseline);
