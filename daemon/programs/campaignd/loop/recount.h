/* recount.h - count a campaign's runs again after they were reread, as if each had just come from
 * its job. Call these within a transaction. */
#pragma once

#include "campaign/table.h"
#include "model/reread.h"
#include "store/campaigns.h"
#include "store/configurations.h"

struct recount {
    int64_t campaign;
    struct configuration_rows before;
    struct recounted *configurations; /* by position */
    size_t judged;                    /* of those */
    TABLE_OF(
        renamed_identities, struct renamed_identity {
            const char *id, *conflict;
            struct identity identity;
        })
    identities;
    struct reread totals;
    int64_t successes_before, successes; /* of timed runs that are not apart */
    bool reshuffled;                     /* a goal would now be given other runs or values */
    int64_t first_failure;               /* of the runs that no longer count */
    const char *first_error;
    int64_t gained[RUN_KIND_COUNT][RUN_OUTCOME_COUNT];
    struct warning_row {
        int configuration;
        struct warning warning;
    } * warnings;
    size_t warning_count;
    struct text_set warned;
    struct arena arena;
};

void recount_begin(struct recount *recount, struct store *store, int64_t campaign);
void recount_clear(struct recount *recount);

/* Takes the runs in their order, and gives each its numbers and identity. */
void recount_run(struct recount *recount, struct store *store, struct reread_run *reread,
                 const char *metrics_hash, struct arena *arena);

/* Once the runs and the campaign's settings are the new ones: gives each configuration its state.
 * Stores nothing. Returns false if the deadline came first, and it must be called again. */
bool recount_judge(struct recount *recount, struct store *store, const struct campaign *campaign,
                   double deadline);

/* After that: stores what follows from the runs, and
 * gives the campaign its state. Returns the least number of runs that it lacks. */
int64_t recount_store(struct recount *recount, struct store *store, struct campaign *campaign,
                      double now);
