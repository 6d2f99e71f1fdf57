/* apart.h - configurations that were not interleaved, as when `extend --set` has added one of them.
 * The machine may have changed in between, so their ratio allows for an offset: see
 * stats/offsets.h. */
#pragma once

#include "api/answers/lineage.h"

/* Whether most runs of each were in a job that the other had runs in. Both are of one campaign. */
bool shared_jobs(const struct reading *a, const struct reading *b);
/* With what its clocks tell of other work on a machine that is not allocated. */
struct level level_read(struct store *store, const struct campaign *campaign,
                        const struct configuration_row *row, const struct reading *reading);

/* One metric of a configuration. */
struct stint {
    struct allocation_list jobs;
    bool measured; /* the rest is known */
    struct level level;
    struct offset history;
};

/* Remembers what it has read of one campaign's configurations. Starts as {0}. */
struct apart {
    struct store *store;
    const struct campaign *campaign;
    const struct configuration_rows *rows;
    struct lineage earlier;
    bool has_earlier;
    TABLE_OF(stints, struct stint) stints; /* by position and metric */
};

/* It borrows all four. */
struct widener apart_widener(struct apart *apart, struct store *store,
                             const struct campaign *campaign,
                             const struct configuration_rows *rows);
void apart_clear(struct apart *apart);
